const form = document.getElementById("causes");
const cards = [...form.querySelectorAll("fieldset")];
const causeOf = (card) => card.querySelector(":checked")?.value ?? "";
const tallyOf = (card) => form.querySelector(`[data-tally="${card.dataset.system}"]`);
const keyOf = (card) => JSON.stringify([location.pathname, tallyOf(card).cells[0].textContent, card.dataset.page]);

function count() {
  for (const cell of form.querySelectorAll("[data-cause]")) {
    const own = cards.filter((card) => tallyOf(card) === cell.parentElement);
    cell.textContent = own.filter((card) => causeOf(card) === cell.dataset.cause).length;
  }
}

form.addEventListener("change", (event) => {
  count();
  localStorage.setItem(keyOf(event.target.closest("fieldset")), event.target.value);
});

form.querySelector("button").addEventListener("click", () => {
  const sorted = cards.map((card) => ({
    system: tallyOf(card).cells[0].textContent,
    page: card.dataset.page,
    cause: causeOf(card) || null,
  }));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(sorted, null, 1)], { type: "application/json" }));
  link.download = "false-hits.json";
  link.click();
});

function restore() {
  for (const card of cards) {
    const saved = localStorage.getItem(keyOf(card));
    for (const input of card.querySelectorAll("input")) input.checked = input.value === saved;
  }
  count();
  form.inert = false;
}

// A page from a file that touches localStorage while it loads sometimes gets, in Chromium, an empty one that is never
// saved. The browser answers this question only once it has finished opening the page.
form.inert = true;
indexedDB.databases().finally(restore);
