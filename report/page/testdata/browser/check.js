// Checks the pages that TestSamplesReadWithoutScripts has written to SAMPLES, in each of BROWSERS. `make check-page` runs it.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { launch } from "./browsers.js";
import { DESKTOP, PHONE, read } from "./reader.js";

const HOSTILE = `="'><img src=x onerror=alert(1)></script><!--<script>&amp;{{.}}`;
const PLOT = "#timeline .u-over", WHOLE_LADDER = /^0:00\.000 to 2:13:19\.960\. The line is the mean of about \d+ frames/, WHOLE_SINGLE = /^1:00\.000 to 1:29\.960/;

/** Checks that depend on the screen and the colour scheme. */
const looks = (scheme, screen) => ({
  async "ladder: it fits, and its first screen has the failure and each rendition's result"(reader, page) {
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), { light: "rgb(245, 246, 248)", dark: "rgb(18, 21, 26)" }[scheme]);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    for (const selector of ["#failures code", ...[1, 2, 3].map((n) => `#summary tbody tr:last-child > :nth-child(${n})`)]) {
      const { right, bottom, width } = await reader.box(selector);
      assert.ok(width > 0 && right <= screen.width - 16 && bottom <= screen.height, selector);
    }
    for (const id of ["timeline", "distribution", "curves"]) assert.equal(await reader.colours(id), "c0,c1,c2", id);
  },
  async "batch: it fits, with a video's name, result and bit rate together"(reader, page) {
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    assert.ok((await reader.box("#lines tbody:nth-of-type(2) td.n")).right <= screen.width - 16);
    assert.equal(await reader.colours("curves"), "c0,c1");
  },
});

const byMouse = {
  async "ladder: dragging zooms, and the pointer finds a dip of one frame"(reader, page) {
    await reader.says("#span", WHOLE_LADDER);
    await page.mouse.move(...await reader.at(PLOT, 123456 / 199999));
    await reader.says("#readout-0", /^12\.50 · frame 123456 · 1:22:18\.240$/);
    await reader.says("#readout-1", /^\d\d\.\d\d · frame 61728 · 1:22:18\.240$/);
    await page.mouse.move(...await reader.at(PLOT, 0.25));
    await page.mouse.down();
    await page.mouse.move(...await reader.at(PLOT, 0.5));
    await page.mouse.up();
    await reader.says("#span", /^33:\d\d\.\d+ to 1:06:\d\d/);
    await page.mouse.click(...await reader.at(PLOT, 0.5), { count: 2 });
    await reader.says("#span", WHOLE_LADDER);
  },
  async "ladder: the view outlives hiding every rendition, and a link shows its own"(reader, page) {
    for (const index of [0, 1, 2, 2]) await page.click(`#show-${index}`);
    await reader.says("#span", WHOLE_LADDER);
    assert.equal(await reader.colours("timeline"), "c2");
    await page.click("#gates tbody tr:nth-child(2) li:nth-child(2) .link");
    assert.equal(await reader.colours("timeline"), "c1,c2");
    await reader.says("#shaded", /those of low\.mp4 are shaded/);
    await page.select("#metric", "psnr_y");
    await reader.says("#span", /^0:00\.000 to 0:04\.240/);
  },
  async "ladder: every stretch can be listed, and the curve has the gate"(reader, page) {
    for (let clicks = 0; clicks < 4; clicks++) await page.click("#gates .more");
    await reader.says("#gates li:nth-child(2000)", /^26:39\.200 to 26:39\.440 frames 19990 to 19992, mean 49\.00/);
    assert.equal((await reader.box("#gates .more")).width, 0);
    assert.match(await page.$eval("#curves", (chart) => chart.ariaLabel), /^vmaf\.min .* low\.mp4: 49\.00 at 400 kb\/s, fails a gate\. middle\S+ 74\.00 at 1\.5 Mb\/s\. high/);
    const down = await page.evaluate(() => charts.get("curves").valToPos(50, "y") / charts.get("curves").over.clientHeight);
    const line = await Promise.all([0, 1, 2, 3, 4, 5].map((pixel) => reader.pixel("#curves canvas", "#curves .u-over", 0.7 + pixel / 500, down)));
    assert.ok(line.some(([red, , , opacity]) => opacity > 40 && red < 150), "the gate's line is missing");
  },
  async "single: each stretch is shaded, the name blanks nothing, and 100 is not past 100"(reader, page) {
    await page.click(".legend .label");
    await reader.says("#span", WHOLE_SINGLE);
    assert.equal(await reader.colours("timeline"), "c0");
    const shaded = await Promise.all([190, 215, 240, 590, 606, 622].map(async (frame) => (await reader.pixel("#timeline canvas", PLOT, frame / 749, 0.35))[3] > 0));
    assert.deepEqual(shaded, [false, true, false, false, true, false]);
    const [edges, shares] = await page.evaluate(() => charts.get("distribution").data.map((series) => [...series]));
    assert.equal(edges[shares.findLastIndex((share) => share > 0) + 1], 100);
  },
  async "awkward: markup stays text, and every kind of number is shown"(reader, page) {
    assert.equal(await reader.text(".facts dd"), HOSTILE);
    await page.click(".picture");
    assert.equal(await reader.text("#viewer-title"), `${HOSTILE.split("/")[1]} · ${HOSTILE} -∞ · frame 0`);
    await reader.press("Escape");
    assert.equal(await page.$$eval("img:not([src^='data:'])", (all) => all.length), 0);
    await page.mouse.click(...await reader.at(PLOT, 0.5));
    for (const [key, value] of [[HOSTILE, "NaN"], ["infinite", "-∞"], ["even", "100.00"], ["zero", "0.0000"], ["vast", "1.00e-30"], ["close", "1.0000"]]) {
      await page.select("#metric", key);
      assert.equal((await reader.text("#readout-0")).split(" ")[0], value);
    }
  },
  "empty: it opens": (reader) => reader.says("h1", /^0 renditions/),
};

const byKeyboard = {
  async "single: the arrows step a cursor, and + zooms on it"(reader) {
    await reader.tabTo("#timeline");
    await reader.press("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft");
    await reader.says("#readout-0", /^100\.00 · frame 1501 · 1:00\.040$/);
    for (let presses = 0; presses < 6; presses++) await reader.shifted("ArrowRight");
    await reader.says("#readout-0", /^20\.00 · frame 1729 /);
    const { left } = await reader.box(".mark");
    await reader.press("+", "+");
    await reader.says("#span", /^1:08\.\d+ to 1:11\.\d+/);
    assert.ok(Math.abs((await reader.box(".mark")).left - left) < 1);
    await reader.press("End");
    await reader.says("#span", / to 1:29\.960/);
    await reader.tabTo("#whole", true);
    await reader.press("Enter");
    await reader.says("#span", WHOLE_SINGLE);
    assert.ok(await reader.hasFocus("#whole[aria-disabled=true]"));
  },
  async "ladder: a link marks its frame and moves the focus"(reader) {
    await reader.tabTo("#moments .link");
    await reader.press("Enter");
    await reader.says("#span", /^1:22:16\.240 to 1:22:20\.240\. Every frame is shown/);
    await reader.says("#readout-0", /^12\.50 · frame 123456 /);
    assert.ok(await reader.hasFocus("#timeline") && (await reader.box(".mark")).top > 0);
    await reader.press("ArrowRight");
    await reader.says("#readout-0", /frame 123457 /);
  },
  async "ladder: the viewer flips, magnifies, wipes and maps the difference"(reader, page) {
    const distortedIsSeen = () => page.$eval("#over", (picture) => getComputedStyle(picture).visibility === "visible");
    await reader.tabTo(".picture[data-view=reference]");
    await reader.press("Enter");
    await reader.says("#viewer-title", /^high\.mp4 · vmaf 12\.50 · frame 123456$/);
    assert.equal(await distortedIsSeen(), false);
    await reader.press(" ", "+", "+");
    await reader.says("#left-side", /^Distorted$/);
    await reader.says("#magnification", /^400%$/);
    assert.ok(await distortedIsSeen() && (await reader.box("#over")).width === 4 * 512);
    await reader.tabTo("#wipe", true);
    await reader.press("Enter");
    await reader.tabTo("#wiper");
    await reader.press("ArrowRight");
    assert.match(await page.$eval("#over", (picture) => getComputedStyle(picture).clipPath), /51%/);
    await reader.tabTo("#difference", true);
    await reader.press("Enter");
    // The second rendition's reference is a copy of the first's. The damage is at 892,132 of 960x540.
    for (const [button, x, y] of [["#next", (892 - 448) / 512, 0.46], ["#area-whole", 892 / 960, 132 / 540]]) {
      await reader.tabTo(button, button === "#next");
      await reader.press("Enter");
      await page.waitForFunction((width) => document.getElementById("heat").width === width, {}, button === "#next" ? 512 : 120);
      assert.ok((await reader.pixel("#heat", "#heat", x, y))[1] > 200);
      assert.deepEqual(await reader.pixel("#heat", "#heat", 0.2, 0.5), [0, 0, 0, 255]);
    }
    await reader.says("#viewer-title", /^low\.mp4 · vmaf 55\.00/);
    await reader.press("Escape");
    assert.ok(await reader.hasFocus(".picture[data-view=reference]"));
  },
  async "batch: the table has the failures first, and filters and sorts"(reader, page) {
    const names = () => page.$$eval("#lines tbody th bdi", (all) => all.map((name) => name.textContent));
    assert.deepEqual((await names()).slice(0, 2), ["<img src=x onerror=alert(1)>.mp4", "title0_x26_0.mp4"]);
    await reader.tabTo("#more");
    await reader.press("Enter");
    assert.equal((await names()).length, 401);
    await reader.tabTo("#filter", true);
    await page.keyboard.type("TITLE7. x264");
    await reader.says("#matches", /^4 of 401$/);
    await reader.tabTo("#lines th.n button");
    await reader.press("Enter", "Enter");
    assert.deepEqual(await names(), [3, 2, 1, 0].map((rung) => `title7_x26_${rung}.mp4`));
    await reader.tabTo("#result", true);
    await reader.press("f");
    await reader.says("#matches", /^0 of 401$/);
    await reader.tabTo("#reference");
    await reader.press("ArrowDown");
    assert.match(await page.$eval("#curves", (chart) => chart.ariaLabel), /title1_av1_0\.mp4: 49\.75 at 200 kb\/s, fails/);
    assert.equal(await reader.text("#curves-key .c1"), `av1${HOSTILE}`);
  },
};

const byTouch = {
  async "single: a tap reads a frame, one finger zooms in, and two zoom out"(reader, page) {
    await reader.swipe(PLOT, [215 / 749, 215 / 749]);
    await reader.says("#readout-0", /^20\.00 · frame 171\d /);
    await reader.swipe(PLOT, [0.42, 0.62]);
    await reader.says("#span", /^1:12\.\d+ to 1:18\.\d+/);
    await reader.swipe(PLOT, [0.1, 0.3], [0.9, 0.7]);
    await reader.says("#span", /^1:09\.\d+ to 1:21\.\d+/);
    await page.tap("#whole");
    await reader.says("#span", WHOLE_SINGLE);
  },
  async "ladder: a tap flips the picture, and a finger wipes"(reader, page) {
    await page.tap(".picture[data-view=reference]");
    await reader.says("#left-side", /^Reference$/);
    await page.tap("#layers");
    await reader.says("#left-side", /^Distorted$/);
    await page.tap("#wipe");
    await reader.swipe("#layers", [0.5, 0.25]);
    assert.ok(Math.abs(await page.$eval("#wiper", (wiper) => wiper.valueAsNumber) - 25) <= 1);
    assert.ok((await reader.box("#magnify")).right <= PHONE.width);
  },
};

for (const name of process.env.BROWSERS.split(" ")) {
  for (const scheme of ["light", "dark"]) {
    describe(`${name}, ${scheme}`, () => {
      let browser;
      before(async () => (browser = await launch(name, scheme)));
      after(() => browser?.close());
      const uses = scheme === "light" ? [[DESKTOP, "mouse", byMouse], [DESKTOP, "keyboard", byKeyboard]] : [[PHONE, "touch", byTouch]];
      for (const [screen, way, checks] of [[DESKTOP, "desktop", looks(scheme, DESKTOP)], [PHONE, "phone", looks(scheme, PHONE)], ...uses]) {
        for (const [title, check] of Object.entries(checks)) it(`${way}, ${title}`, () => read(browser, title.split(":")[0], screen, check));
      }
    });
  }
}
