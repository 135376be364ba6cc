// While something on the page has data-poll="SECONDS", the parts marked data-live are kept up to date.

import { say } from "./api.js";

const shown = new Map();

function isInUse(part) {
  const typed = [...part.querySelectorAll("input, textarea")].some((field) => field.value !== field.defaultValue);
  return typed || part.querySelector("input:focus, textarea:focus, select:focus, :active");
}

function replace(part, fresh) {
  const controls = (within) => [...within.querySelectorAll("a, button")];
  const focused = controls(part).indexOf(document.activeElement);
  shown.set(part.id, fresh.innerHTML);
  part.replaceWith(fresh);
  controls(fresh)[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const reply = await fetch(location.href, { headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== (shown.get(part.id) ?? part.innerHTML) && !isInUse(part)) replace(part, fresh);
  }
}

function poll() {
  const seconds = document.querySelector("[data-poll]")?.dataset.poll;
  if (!seconds) return;
  const unreachable = () => say("The server does not answer. Check that it is still running.", { bad: true });
  setTimeout(() => (document.hidden ? poll() : refresh().catch(unreachable).then(poll)), 1000 * seconds);
}

poll();
