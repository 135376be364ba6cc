// Opens Mirador on the manifest that the page names, with every mark drawn.

const { manifest, canvas, search } = document.getElementById("mirador").dataset;
const MARK = "#e0002a";
const mended = new WeakSet();

// Mirador scales its overlay by the first image's pixels, though annotations are in canvas coordinates.
// Its viewport is in canvas coordinates, so the viewport's own scale is the right one.
function OverlayInCanvasCoordinates({ viewer }) {
  if (viewer && !mended.has(viewer)) {
    mended.add(viewer);
    const mend = (image) => {
      image.viewportToImageZoom = (zoom) => zoom * viewer.viewport.getContainerSize().x;
    };
    for (let n = 0; n < viewer.world.getItemCount(); n++) mend(viewer.world.getItemAt(n));
    viewer.world.addHandler("add-item", ({ item }) => mend(item));
  }
  return null;
}

window.mirador = Mirador.viewer(
  {
    id: "mirador",
    windows: [{ manifestId: manifest, canvasId: canvas || undefined, defaultSearchQuery: search || undefined }],
    window: {
      allowClose: false,
      allowMaximize: false,
      allowFullscreen: true,
      highlightAllAnnotations: true,
      forceDrawAnnotations: true,
      sideBarOpen: window.innerWidth > 700,
      sideBarPanel: search ? "search" : "annotations",
      // Side by side, Mirador scales pages to one height but not their annotations.
      views: [{ key: "single" }, { key: "gallery" }],
    },
    workspaceControlPanel: { enabled: false },
    theme: { palette: { annotations: { default: { strokeStyle: MARK } } } },
  },
  [{ target: "OpenSeadragonViewer", mode: "add", component: OverlayInCanvasCoordinates }],
);
