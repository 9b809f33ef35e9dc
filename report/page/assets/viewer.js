// @ts-check
// A moment's pictures at full size, one in the place of the other: a flip shows what a glance from side to side misses.

function startViewer() {
  const dialog = /** @type {HTMLDialogElement} */ (element("viewer"));
  const shown = /** @type {HTMLImageElement} */ (element("viewer-picture"));
  /** @type {HTMLImageElement[]} */
  let pair = [];

  const flip = () => {
    const [next] = pair.reverse();
    shown.src = next.src;
    element("viewer-title").textContent = shown.alt = next.alt;
  };
  for (const figure of document.querySelectorAll("figure")) {
    const pictures = [...figure.querySelectorAll("img")];
    for (const picture of pictures) {
      picture.parentElement?.addEventListener("click", () => {
        pair = [...pictures.filter((other) => other !== picture), picture];
        shown.width = Math.max(...pictures.map((each) => Number(each.getAttribute("width"))));
        flip();
        dialog.showModal();
      });
    }
  }
  shown.addEventListener("click", flip);
  element("flip").addEventListener("click", flip);
  element("fit").addEventListener("click", () => (element("fit").textContent = dialog.classList.toggle("fit") ? "Full size" : "Fit"));
}
