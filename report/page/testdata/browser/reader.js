// A sample page, opened as a file and used as a person would.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

export const DESKTOP = { width: 1280, height: 900 }, PHONE = { width: 360, height: 740, deviceScaleFactor: 2, hasTouch: true };

class Reader {
  constructor(page) { this.page = page; }

  settle() { return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))); }

  text(selector) { return this.page.$eval(selector, (found) => found.textContent.replace(/\s+/g, " ").trim()); }

  async says(selector, pattern) {
    await this.settle();
    assert.match(await this.text(selector), pattern);
  }

  box(selector) { return this.page.$eval(selector, (found) => found.getBoundingClientRect().toJSON()); }

  /** The place in the window that lies at some share of an element's width, once that is in view. */
  async at(selector, share) {
    await this.page.$eval(selector, (found) => found.scrollIntoView({ block: "nearest" }));
    const { left, top, width, height } = await this.box(selector);
    return [Math.round(left + share * width), Math.round(top + height / 2)];
  }

  async press(...keys) { for (const key of keys) await this.page.keyboard.press(key); }

  async shifted(key) {
    await this.page.keyboard.down("Shift");
    await this.press(key);
    await this.page.keyboard.up("Shift");
  }

  hasFocus(selector) { return this.page.evaluate((wanted) => document.activeElement.matches(wanted), selector); }

  async tabTo(selector, backwards = false) {
    for (let presses = 0; !(await this.hasFocus(selector)); presses++) {
      assert.ok(presses < 60, `Tab does not reach ${selector}`);
      await (backwards ? this.shifted("Tab") : this.press("Tab"));
    }
  }

  /** Moves some fingers across an element, each from one share of its width to another. */
  async swipe(selector, ...fingers) {
    const touches = [];
    for (const [from] of fingers) touches.push(await this.page.touchscreen.touchStart(...await this.at(selector, from)));
    for (const part of [0.5, 1]) {
      for (const [i, [from, to]] of fingers.entries()) if (from !== to) await touches[i].move(...await this.at(selector, from + part * (to - from)));
    }
    // The fingers rest before they lift. Chromium would else take them for a fling, and the next tap for stopping that.
    if (fingers.some(([from, to]) => from !== to)) await sleep(200);
    for (const touch of touches) await touch.end();
  }

  /** The red, green, blue and opacity of a canvas, at shares of the box of an element that lies over it. */
  async pixel(canvas, over, x, y) {
    await this.settle();
    return this.page.$eval(canvas, (found, inner, across, down) => {
      const own = found.getBoundingClientRect(), box = document.querySelector(inner).getBoundingClientRect(), scale = found.width / own.width;
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(found, -Math.floor(scale * (box.left - own.left + across * box.width)), -Math.floor(scale * (box.top - own.top + down * box.height)));
      return [...copy.getImageData(0, 0, 1, 1).data];
    }, over, x, y);
  }

  /** Which of the first three renditions' colours a chart has. */
  async colours(id) {
    await this.settle();
    return this.page.$eval(`#${id} canvas`, (canvas) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const pixels = [...new Set(new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer))];
      return ["c0", "c1", "c2"].filter((name) => {
        const own = colour(name).match(/\w\w/g).map((part) => parseInt(part, 16));
        return pixels.some((pixel) => pixel >>> 24 > 128 && own.every((part, i) => Math.abs(((pixel >> (8 * i)) & 255) - part) < 4));
      }).join();
    });
  }
}

/** Opens a page for a check. Any word in the console, any dialogue and any request fails it. */
export async function read(browser, sample, screen, check) {
  const page = await browser.newPage(), url = pathToFileURL(`${process.env.SAMPLES}/${sample}.html`).href, faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
  page.on("request", (request) => request.url() === url || request.url().startsWith("data:") || faults.push(request.url()));
  try {
    // Firefox tells its driver of neither a request that the page's policy has refused nor one for a file.
    await page.evaluateOnNewDocument(() => {
      for (const type of ["securitypolicyviolation", "error"]) addEventListener(type, (event) => console.error(`${type}: ${event.blockedURI ?? event.target.src}`), true);
    });
    await page.setViewport(screen);
    await page.goto(url);
    await page.waitForFunction(() => !document.getElementById("timeline") || document.querySelector("#timeline canvas"));
    await check(new Reader(page), page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
