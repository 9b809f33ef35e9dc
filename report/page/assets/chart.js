// @ts-check
// What the charts share.

/** @param {string} name A colour of page.css, all of which are #rrggbb. */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {{index: number}} track */
const colourOf = (track) => colour(`c${track.index % 8}`);

const FONT = "12px system-ui, sans-serif";

/**
 * @param {uPlot.Axis} own
 * @returns {uPlot.Axis}
 */
const axis = (own) => ({
  stroke: colour("dim"), font: FONT, labelFont: FONT, labelSize: 18, size: 28,
  grid: { stroke: colour("line"), width: 1 }, ticks: { show: false },
  values: (_, ticks) => ticks.map((tick) => String(Number(tick.toPrecision(7)))),
  ...own,
});

/**
 * An upright axis, as wide as its longest number.
 * @param {uPlot.Axis} own
 */
const valueAxis = (own) => axis({ size: (_, texts) => 14 + 7.5 * Math.max(2, ...(texts ?? []).map((text) => text.length)), ...own });

/**
 * A range with some room around the values, even if they are all alike or there are none.
 * @param {number | null} low
 * @param {number | null} high
 * @returns {uPlot.Range.MinMax}
 */
function padded(low, high, share = 0.06) {
  if (low === null || high === null) return [0, 1];
  const room = Math.max((high - low) * share, Math.abs(high) * (high > low ? 1e-5 : 0.01)) || 1;
  return [low - room, high + room];
}

/** @type {Map<string, uPlot>} */
const charts = new Map();

/**
 * Replaces the chart in an element.
 * @param {string} id
 * @param {Omit<uPlot.Options, "width">} options
 * @param {uPlot.AlignedData} data
 */
function draw(id, options, data) {
  charts.get(id)?.destroy();
  const chart = new uPlot({ width: element(id).clientWidth, legend: { show: false }, ...options }, data, element(id));
  charts.set(id, chart);
  return chart;
}

/**
 * Writes on a chart, at a point in its canvas's pixels, with a rim that keeps the text legible.
 * @param {uPlot} chart
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} align
 * @param {string} ink
 */
function annotate({ ctx }, text, x, y, align, ink) {
  const shown = text.length > 28 ? `${text.slice(0, 10)}…${text.slice(-17)}` : text;
  ctx.save();
  ctx.setLineDash([]);
  Object.assign(ctx, {
    font: FONT.replace("12", String(12 * devicePixelRatio)), textAlign: align, textBaseline: "middle",
    fillStyle: ink, strokeStyle: colour("card"), lineWidth: 3 * devicePixelRatio, lineJoin: "round",
  });
  ctx.strokeText(shown, x, y);
  ctx.fillText(shown, x, y);
  ctx.restore();
}

/**
 * Draws a gate's limit across a chart, if it is in view.
 * @param {uPlot} chart
 * @param {number | null} limit
 * @param {string} text
 */
function drawLimit(chart, limit, text) {
  const { ctx, bbox } = chart, px = devicePixelRatio, y = limit === null ? NaN : chart.valToPos(limit, "y", true);
  if (!(y >= bbox.top && y <= bbox.top + bbox.height)) return;
  ctx.save();
  Object.assign(ctx, { strokeStyle: colour("dim"), lineWidth: px }).setLineDash([5 * px, 4 * px]);
  ctx.beginPath();
  ctx.moveTo(bbox.left, y);
  ctx.lineTo(bbox.left + bbox.width, y);
  ctx.stroke();
  ctx.restore();
  annotate(chart, text, bbox.left + bbox.width - 4 * px, y + 9 * px, "right", colour("ink"));
}

/**
 * Draws now, and again whenever the page's width or colours change.
 * @param {() => void} show
 */
function keepDrawn(show) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
  let width = document.body.clientWidth;
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (width !== (width = document.body.clientWidth)) show();
  })).observe(document.body);
  show();
}
