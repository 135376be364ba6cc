// Searching with a photograph that is chosen, dropped or pasted.

import { call, complain, root, say } from "./api.js";

async function search(file) {
  if (!file) return;
  say("Reading the handwriting…");
  const { upload } = await call("POST /uploads", file);
  location.assign(`${root}/similar?upload=${upload}`);
}

const zone = document.getElementById("drop");
if (zone) {
  zone.addEventListener("change", ({ target }) => search(target.files[0]).catch(complain));
  addEventListener("paste", ({ clipboardData }) => search(clipboardData.files[0]).catch(complain));
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      zone.classList.toggle("ready", type === "dragover");
      if (type === "drop") search(event.dataTransfer.files[0]).catch(complain);
    });
  }
}
