// @ts-check
// The renditions' scores against their bit rates, as curves.go has put them in the page.

/**
 * @typedef {{name: string, axis: string, limit: number | null}} Measure
 * @typedef {{label: string, reference: number, group: number, colour: number, rate: number, failed: boolean, onHull: boolean, values: (number | null)[]}} Point
 * @typedef {{measures: Measure[], points: Point[], references: string[], groups: string[], hull: string}} Curves
 * @typedef {Point & {x: number, y: number}} Placed A point with the logarithm of its rate, and its value of one measure.
 */

/** @param {number} bits */
const formatRate = (bits) => (bits < 1e6 ? `${Number((bits / 1e3).toPrecision(3))} kb/s` : `${Number((bits / 1e6).toPrecision(3))} Mb/s`);

/**
 * Round rates in a range whose scale is logarithmic.
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function roundRates(low, high, most) {
  const powers = Array.from({ length: 13 }, (_, exponent) => 10 ** exponent);
  const choices = [Array.from({ length: 90 }, (_, i) => 1 + i / 10), [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8], [1, 2, 3, 5], [1, 3], [1]]
    .map((factors) => powers.flatMap((power) => factors.map((factor) => factor * power)).filter((rate) => rate >= low && rate <= high));
  return choices.find((rates) => rates.length <= most) ?? choices[choices.length - 1];
}

/**
 * @param {uPlot} chart
 * @param {Placed} point
 */
const pixelOf = (chart, { x, y }) => [chart.valToPos(x, "x", true), chart.valToPos(y, "y", true)];

/**
 * @param {uPlot} chart
 * @param {Placed[]} points
 * @param {string} strokeStyle
 * @param {number} width
 */
function drawCurve(chart, points, strokeStyle, width) {
  const ctx = Object.assign(chart.ctx, { strokeStyle, lineWidth: width * devicePixelRatio });
  ctx.beginPath();
  for (const [x, y] of points.map((point) => pixelOf(chart, point))) ctx.lineTo(x, y);
  ctx.stroke();
}

/**
 * A rendition that fails a gate is a cross, and any other a disc.
 * @param {uPlot} chart
 * @param {Placed} point
 */
function drawPoint(chart, point) {
  const [x, y] = pixelOf(chart, point), reach = 5 * devicePixelRatio, ink = colourOf({ index: point.colour });
  const ctx = Object.assign(chart.ctx, { fillStyle: ink, strokeStyle: ink, lineWidth: 0.6 * reach });
  ctx.beginPath();
  if (!point.failed) {
    ctx.arc(x, y, 1.1 * reach, 0, 2 * Math.PI);
    ctx.fill();
    return;
  }
  for (const rise of [reach, -reach]) {
    ctx.moveTo(x - reach, y - rise);
    ctx.lineTo(x + reach, y + rise);
  }
  ctx.stroke();
}

/**
 * Names the points, as far as there is room.
 * @param {uPlot} chart
 * @param {Placed[]} points
 */
function drawLabels(chart, points) {
  const px = devicePixelRatio, { left, width } = chart.bbox;
  const taken = points.map((point) => pixelOf(chart, point)).map(([x, y]) => [x - 5 * px, x + 5 * px, y]);
  for (const point of points) {
    const [x, y] = pixelOf(chart, point), length = 6.6 * px * Math.min(point.label.length, 28);
    // The curve rises, so there is room below it on the right and above it on the left.
    const box = [[x + 8 * px, x + 8 * px + length, y + 12 * px], [x - 8 * px - length, x - 8 * px, y - 12 * px]].find(([from, to, middle]) =>
      from >= left && to <= left + width + 20 * px && !taken.some((other) => from < other[1] && other[0] < to && Math.abs(middle - other[2]) < 13 * px));
    if (!box) continue;
    taken.push(box);
    annotate(chart, point.label, box[0] > x ? box[0] : box[1], box[2], box[0] > x ? "left" : "right", colourOf({ index: point.colour }));
  }
}

/**
 * @param {Curves} curves
 * @param {Placed[]} points
 */
function showKey({ measures, groups, hull }, points) {
  const names = groups.flatMap((name, group) => (name && points.some((point) => point.group === group) ? make("span", `label c${group % 8}`, name) : []));
  const marks = measures[0].limit === null ? [] : [make("span", "", "● passes"), make("span", "", "✕ fails a gate")];
  element("curves-key").replaceChildren(...names, ...marks, ...(points.some((point) => point.onHull) ? [make("span", "hull", `on the convex hull of ${hull}.mean`)] : []));
}

/** @param {Curves} curves */
function showCurves(curves) {
  const place = selector("measure").selectedIndex, measure = curves.measures[place];
  const all = curves.points.filter((point) => point.reference === selector("reference").selectedIndex);
  const points = all
    .flatMap((point) => (point.rate > 0 && point.values[place] !== null ? { ...point, x: Math.log10(point.rate), y: point.values[place] } : []))
    .sort((a, b) => a.x - b.x);
  const absent = all.filter((point) => !(point.rate > 0) || point.values[place] === null);
  element("off-curve").textContent = absent.length ? `Without a bit rate or a score: ${absent.map((point) => point.label).join(", ")}.` : "";
  element("curves").hidden = !points.length;
  showKey(curves, points);
  if (!points.length) return;

  const scores = [...points.map((point) => point.y), measure.limit ?? points[0].y];
  element("curves").ariaLabel = `${measure.axis} against the bit rate. ` +
    points.map((point) => `${point.label}: ${formatNumber(point.y)} at ${formatRate(point.rate)}${point.failed ? ", fails a gate" : ""}.`).join(" ");
  /** @param {uPlot} chart */
  const drawAll = (chart) => {
    drawLimit(chart, measure.limit, measure.name);
    chart.ctx.save();
    Object.assign(chart.ctx, { lineJoin: "round", lineCap: "round" });
    // By another measure the hull's points need not make a convex line, so they are only marked.
    const hull = points.filter((point) => point.onHull), faint = `${colour("dim")}38`;
    if (measure.axis === `${curves.hull}.mean`) drawCurve(chart, hull, faint, 9);
    for (const point of hull) drawCurve(chart, [point, { ...point, x: point.x + 1e-3 }], faint, 22);
    curves.groups.forEach((name, index) => drawCurve(chart, points.filter((point) => point.group === index), name ? colourOf({ index }) : colour("dim"), 1.5));
    for (const point of points) drawPoint(chart, point);
    chart.ctx.restore();
    drawLabels(chart, points);
  };
  draw("curves", {
    height: 280, padding: [8, 24, 0, 0], cursor: { show: false },
    scales: {
      x: { time: false, range: [points[0].x - 0.06, points[points.length - 1].x + 0.06] },
      y: { range: padded(Math.min(...scores), Math.max(...scores), 0.14) },
    },
    axes: [
      axis({
        label: "bit rate",
        splits: (chart, _, low, high) => roundRates(10 ** low, 10 ** high, chart.width / 90).map(Math.log10),
        values: (_, ticks) => ticks.map((tick) => formatRate(Math.round(10 ** tick))),
      }),
      valueAxis({ label: measure.axis }),
    ],
    series: [{}, { points: { show: false }, paths: () => null }],
    hooks: { draw: [drawAll] },
  }, [points.map((point) => point.x), points.map((point) => point.y)]);
}

function startCurves() {
  if (!element("curves")) return;
  const curves = JSON.parse(element("curves-data").textContent ?? "");
  element("rates").addEventListener("change", () => showCurves(curves));
  keepDrawn(() => showCurves(curves));
}
