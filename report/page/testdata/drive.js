// @ts-check
// Uses the pages as a reader would, each in a frame, and posts what it saw to browser_test.go.

/** @type {Record<string, string>} */
const seen = {};

const settle = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));

/** @param {string} name */
async function load(name) {
  const frame = document.createElement("iframe");
  Object.assign(frame, { src: name, width: 1200, height: 900 });
  document.body.replaceChildren(frame);
  await new Promise((resolve) => frame.addEventListener("load", resolve));
  await settle();
  const page = /** @type {Document} */ (frame.contentDocument);

  /** @param {string} selector */
  const find = (selector) => /** @type {HTMLElement} */ (page.querySelector(selector));
  return {
    frame, page, find,
    /** @param {string} selector */
    text: (selector) => find(selector).innerText,
    /** @param {string} selector */
    click: (selector) => (find(selector).click(), settle()),
    /**
     * @param {string} type
     * @param {number} share Of the chart's width.
     */
    mouse(type, share) {
      const over = find("#timeline .u-over"), box = over.getBoundingClientRect();
      if (type === "mousemove") over.dispatchEvent(new MouseEvent("mouseenter"));
      over.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX: box.left + share * box.width, clientY: box.top + 50, movementX: 1 }));
      return settle();
    },
    /** @param {string} key */
    choose(key) {
      Object.assign(find("#metric"), { value: key }).dispatchEvent(new Event("change", { bubbles: true }));
      return settle();
    },
    /**
     * The colours of the renditions that a chart shows.
     * @param {string} id
     */
    colours(id) {
      const canvas = /** @type {HTMLCanvasElement} */ (find(`#${id} canvas`));
      const pixels = new Uint32Array(canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data.buffer ?? new ArrayBuffer(0));
      const style = getComputedStyle(page.documentElement);
      return ["c0", "c1", "c2"].filter((name) => {
        const own = [1, 3, 5].map((at) => parseInt(style.getPropertyValue(`--${name}`).slice(at, at + 2), 16));
        return pixels.some((pixel) => pixel >>> 24 > 128 && own.every((part, i) => Math.abs(((pixel >> (8 * i)) & 255) - part) < 4));
      }).join();
    },
  };
}

async function useLadder() {
  const { frame, page, find, text, click, mouse, choose, colours } = await load("ladder");
  seen.whole = text("#span");
  for (const id of ["timeline", "distribution", "ladder"]) seen[id] = colours(id);

  await mouse("mousemove", 0.25);
  await mouse("mousedown", 0.25);
  await mouse("mousemove", 0.5);
  await mouse("mouseup", 0.5);
  seen.dragged = text("#span");
  await mouse("dblclick", 0.5);
  seen.reset = text("#span");

  await click("#moments .link");
  await mouse("mousemove", 0.5);
  Object.assign(seen, { moment: text("#span"), dip: text("#readout-0"), halfRate: text("#readout-1"), close: colours("timeline") });
  await click("#later");
  seen.later = text("#span");
  await choose("psnr_y");
  seen.otherMetric = text("#span");
  await click("#show-1");
  seen.hidden = colours("timeline");

  await click("#moments .picture");
  seen.viewer = text("#viewer-title");
  await click("#flip");
  await /** @type {HTMLImageElement} */ (find("#viewer-picture")).decode();
  seen.flipped = text("#viewer-title");

  frame.width = "360";
  await settle();
  await settle();
  seen.narrow = String(page.documentElement.scrollWidth <= 360 && find("#timeline canvas").clientWidth < 360);
}

async function useAwkward() {
  const { page, text, mouse, choose } = await load("awkward");
  Object.assign(seen, { facts: text(".facts"), images: String(page.querySelectorAll("img[src]").length) });
  for (const [i, { value }] of [...page.querySelectorAll("option")].entries()) {
    await choose(value);
    await mouse("mousemove", 0.5);
    seen[`value ${i}`] = text("#readout-0").split(" ")[0];
  }
}

useLadder().then(useAwkward).then(() => load("empty"))
  .catch((error) => (seen.error = String(error.stack)))
  .then(() => fetch("seen", { method: "POST", body: JSON.stringify(seen) }));
