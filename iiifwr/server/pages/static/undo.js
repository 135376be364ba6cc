// The Undo button of the pages that edit: it takes back this tab's changes, last first.

import { call, complain, inTurn } from "./api.js";

/** Returns the function that records a change. `show(page)` is called for the page of each one that is undone. */
export function undoing(editor, show) {
  const button = document.getElementById("undo");
  const done = [];
  button?.addEventListener("click", () => {
    editor().settle();
    inTurn(async () => {
      const last = done.pop();
      if (!last) throw new Error("There is nothing more to undo here. Earlier changes are under History.");
      await call(`POST /history/${last.change}/undo`);
      await show(last.page);
    }).catch(complain);
  });
  return (page, change) => change && done.push({ page, change });
}
