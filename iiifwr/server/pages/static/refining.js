// Refining a search loads its page again. The reader stays where they were, and the rejected pieces stay open.

const PLACE = "iiifwr refining";
const rejected = document.querySelector("details.rejected");

document.addEventListener("click", ({ target }) => {
  if (!target.closest("a[data-refines]")) return;
  sessionStorage.setItem(PLACE, JSON.stringify({ top: scrollY, open: rejected?.open }));
});

const place = JSON.parse(sessionStorage.getItem(PLACE));
sessionStorage.removeItem(PLACE);
if (place?.open && rejected) rejected.open = true;
if (place) scrollTo({ top: place.top, behavior: "instant" });
