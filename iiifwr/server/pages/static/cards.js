// The card that shows one mark beside its page.

import { root } from "./api.js";

export const xywh = (box) => box.map((side, n) => Math.max(Math.round(side), n < 2 ? 0 : 1)).join(",");
export const cropOf = (page, box) => `${root}/pages/${page.id}/crop?xywh=${xywh(box)}&height=300`;

export function newCard() {
  return document.getElementById("mark-card").content.firstElementChild.cloneNode(true);
}

/** The tags that have no button. */
export function ownTags(card, mark) {
  const offered = [...card.querySelectorAll("[data-tag]")].map((button) => button.dataset.tag);
  return mark.tags.filter((tag) => !offered.includes(tag));
}

function standing(mark) {
  if (mark.score !== null) return ["predicted", `model's guess, ${mark.score.toFixed(2)}`];
  if (mark.unsaved) return ["unprocessed", "new box, not saved"];
  return ["confirmed", mark.who ? `by ${mark.who}` : "confirmed"];
}

export function fillCard(card, page, mark, selected) {
  const part = (selector) => card.querySelector(selector) ?? {};
  const [kind, words] = standing(mark);
  card.classList.toggle("selected", selected);
  Object.assign(part("img"), { src: cropOf(page, mark.box), alt: `Mark at ${xywh(mark.box)}` });
  Object.assign(part(".badge"), { className: `badge ${kind}`, textContent: words });
  part(".said").textContent = [mark.tags.join(", "), mark.transcription && `“${mark.transcription}”`, mark.note]
    .filter(Boolean)
    .join(" · ");
  const query = mark.score === null ? `box=${page.id}:${xywh(mark.box)}` : `mark=${mark.id}`;
  part("[data-do=find]").href = `${root}/similar?${query}`;
  part("[data-do=confirm]").hidden = kind === "confirmed";
  for (const button of card.querySelectorAll("[data-tag]")) button.ariaPressed = mark.tags.includes(button.dataset.tag);
  for (const field of card.querySelectorAll("input:not(:focus), textarea:not(:focus)")) {
    field.value = field.name === "tags" ? ownTags(card, mark).join(", ") : mark[field.name];
  }
}
