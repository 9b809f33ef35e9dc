// @ts-check
// A worst frame's pictures, one in the place of the other: a flip shows what a glance from side to side misses.

/** The screen's pixels that a picture's pixel may take, each way. */
const ZOOMS = [0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32];

/** The colours of a difference, from none up to LARGEST steps of 255. The scale is the same for all pictures, and finer near 0. */
const HEAT = [[0, 0, 0], [50, 20, 120], [190, 40, 90], [250, 150, 20], [255, 255, 220]], LARGEST = 64;

/** @param {number} difference */
function heatOf(difference) {
  const place = (HEAT.length - 1) * Math.sqrt(Math.min(difference / LARGEST, 1)), below = Math.min(Math.floor(place), HEAT.length - 2);
  return [...HEAT[below].map((part, i) => part + (HEAT[below + 1][i] - part) * (place - below)), 255];
}

/** @param {HTMLImageElement} picture It must have been decoded. */
function pixelsOf(picture) {
  const { naturalWidth: width, naturalHeight: height } = picture;
  const ctx = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d"));
  ctx.drawImage(picture, 0, 0);
  return ctx.getImageData(0, 0, width, height);
}

/**
 * Colours each pixel by the largest difference of its red, green and blue.
 * @param {ImageData} picture
 * @param {ImageData} [other] Without it, the picture is a difference already.
 */
function heatMap(picture, other) {
  const { data } = picture, colours = Array.from({ length: 256 }, (_, difference) => heatOf(difference));
  /** @param {number} at */
  const difference = (at) => Math.abs(data[at] - (other?.data[at] ?? 0));
  for (let i = 0; i < data.length; i += 4) data.set(colours[Math.max(difference(i), difference(i + 1), difference(i + 2))], i);
  return picture;
}

class Viewer {
  figures = [...document.querySelectorAll("figure")].filter((figure) => figure.querySelector("img"));
  place = 0;
  /** "crop" or "whole". */ area = "crop";
  /** "reference", "distorted", "wipe" or "difference". */ view = "distorted";
  /** One of ZOOMS. */ zoom = 1;
  wiper = /** @type {HTMLInputElement} */ (element("wiper"));

  constructor() {
    for (const copy of /** @type {NodeListOf<HTMLImageElement>} */ (document.querySelectorAll("img[data-same]"))) {
      copy.src = /** @type {HTMLImageElement} */ (element(copy.dataset.same ?? "")).src;
    }
    this.figures.forEach((figure, place) => {
      for (const button of /** @type {NodeListOf<HTMLElement>} */ (figure.querySelectorAll(".picture"))) {
        button.addEventListener("click", () => {
          button.focus(); // so that closing comes back to it
          /** @type {HTMLDialogElement} */ (element("viewer")).showModal();
          this.view = button.dataset.view ?? "";
          this.load(place, button.dataset.area);
        });
      }
    });
    const flip = () => this.show(this.view === "distorted" ? "reference" : "distorted");
    const magnify = () => this.magnify(1), reduce = () => this.magnify(-1);
    onClick({
      flip, magnify, reduce, "wipe": () => this.show("wipe"), "difference": () => this.show("difference"),
      "layers": () => this.view === "wipe" || flip(),
      "area-crop": () => this.load(this.place, "crop"), "area-whole": () => this.load(this.place, "whole"),
      "previous": () => this.load(this.place - 1), "next": () => this.load(this.place + 1),
    });
    onKey(element("viewer"), { "+": magnify, "=": magnify, "-": reduce });
    onKey(element("stage"), { " ": flip, "Enter": flip });
    this.wiper.addEventListener("input", () => this.show("wipe"));
    for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
      element("layers").addEventListener(type, ({ buttons, clientX }) => {
        if (this.view !== "wipe" || !buttons) return;
        const { left, width } = element("layers").getBoundingClientRect();
        this.wiper.valueAsNumber = 100 * (clientX - left) / width;
        this.show("wipe");
      });
    }
    const bar = make("i");
    bar.style.background = `linear-gradient(to right, ${HEAT.map((rgb) => `rgb(${rgb})`)})`;
    element("scale").append("0", bar, `${LARGEST} of 255`);
  }

  /**
   * @param {string} view
   * @returns {HTMLImageElement | null} A video that was scored on its own has only "distorted".
   */
  picture(view) { return this.figures[this.place].querySelector(`[data-part="${this.area} ${view}"]`); }

  /** In the pictures' own pixels. */
  size() { return ["width", "height"].map((side) => Number(this.picture("distorted")?.getAttribute(side))); }

  /**
   * Shows a frame's pictures, as large as they fit.
   * @param {number} place
   */
  load(place, area = this.area) {
    Object.assign(this, { place: clamp(place, 0, this.figures.length - 1), area });
    const figure = this.figures[this.place], distorted = /** @type {HTMLImageElement} */ (this.picture("distorted"));
    element("viewer-title").textContent = figure.dataset.title ?? "";
    element("under").setAttribute("src", (this.picture("reference") ?? distorted).src);
    element("over").setAttribute("src", distorted.src);
    element("region").style.cssText = figure.querySelector("i")?.style.cssText ?? "";
    element("viewer").dataset.area = area;
    element("views").hidden = !this.picture("reference");
    for (const each of ["crop", "whole"]) element(`area-${each}`).setAttribute("aria-pressed", String(each === area));
    dim({ previous: this.place === 0, next: this.place === this.figures.length - 1 });
    this.show(this.view);

    const [width, height] = this.size(), stage = element("stage");
    const room = devicePixelRatio * Math.min(stage.offsetWidth / width, stage.offsetHeight / height);
    this.zoom = ZOOMS.filter((zoom) => zoom <= room).at(-1) ?? ZOOMS[0];
    this.magnify(0);
  }

  /** @param {string} view */
  show(view) {
    element("viewer").dataset.view = this.view = this.picture("reference") ? view : "distorted";
    const sides = { reference: ["Reference"], distorted: ["Distorted"], wipe: ["Reference", "Distorted"], difference: ["Difference"] }[this.view] ?? [];
    ["left-side", "right-side"].forEach((id, side) => (element(id).textContent = sides[side] ?? ""));
    for (const id of ["wipe", "difference"]) element(id).setAttribute("aria-pressed", String(id === this.view));
    element("layers").style.setProperty("--wipe", `${this.wiper.value}%`);
    if (this.view === "difference") this.paintDifference();
  }

  async paintDifference() {
    // The overviews are lossy, so the whole frame's map was made beforehand.
    const pictures = (this.area === "whole" ? ["difference"] : ["reference", "distorted"]).flatMap((view) => this.picture(view) ?? []);
    const { place, area } = this;
    await Promise.all(pictures.map((picture) => picture.decode()));
    if (place !== this.place || area !== this.area) return;
    const [picture, other] = pictures.map(pixelsOf), { width, height } = picture;
    Object.assign(/** @type {HTMLCanvasElement} */ (element("heat")), { width, height }).getContext("2d")?.putImageData(heatMap(picture, other), 0, 0);
  }

  /**
   * What is in the middle stays there.
   * @param {number} steps Among ZOOMS.
   */
  magnify(steps) {
    this.zoom = ZOOMS[clamp(ZOOMS.indexOf(this.zoom) + steps, 0, ZOOMS.length - 1)];
    const stage = element("stage"), [width, height] = this.size(), scale = this.zoom / devicePixelRatio;
    const x = (stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth, y = (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight;
    Object.assign(element("layers").style, { width: `${width * scale}px`, height: `${height * scale}px` });
    stage.scrollTo(x * stage.scrollWidth - stage.clientWidth / 2, y * stage.scrollHeight - stage.clientHeight / 2);
    const reduced = this.area === "whole" ? width / Number(this.figures[this.place].dataset.width) : 1;
    element("magnification").textContent = `${Math.round(100 * this.zoom * reduced)}%`;
    dim({ reduce: this.zoom === ZOOMS[0], magnify: this.zoom === ZOOMS.at(-1) });
  }
}
