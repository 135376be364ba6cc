// Calling the JSON API, and telling the user what came of it.

export const root = document.documentElement.dataset.root;

/** `request` is a method and a path, such as "PUT /pages/7/verdict". A file is sent as it is. */
export async function call(request, body) {
  const [method, path] = request.split(" ");
  const options = { method, body };
  if (body !== undefined && !(body instanceof Blob)) {
    Object.assign(options, { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
  }
  const reply = await fetch(`${root}/api${path}`, options).catch(() => {
    throw new Error("The server does not answer. Check that it is running, and try again.");
  });
  if (reply.ok) return reply.json();
  const refusal = await reply.json().catch(() => ({ error: `The server answered ${reply.status}. Try again.` }));
  throw new Error(refusal.error);
}

let writes = Promise.resolve();
let unsaved = 0;

/** Writes go one after another, so a quick undo never overtakes what it undoes. */
export function inTurn(write) {
  unsaved += 1;
  const result = writes.then(write);
  writes = result.catch(() => {}).finally(() => (unsaved -= 1));
  return result;
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

const toast = document.getElementById("toast");
let fading;

export function say(message, { bad = false, undo } = {}) {
  toast.replaceChildren(message);
  toast.classList.toggle("bad", bad);
  clearTimeout(fading);
  if (undo) toast.append(Object.assign(document.createElement("button"), { textContent: "Undo", onclick: undo }));
  fading = setTimeout(() => toast.replaceChildren(), bad || undo ? 15000 : 4000);
}

export function complain(error) {
  say(error.message, { bad: true });
}
