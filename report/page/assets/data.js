// @ts-check
// The scores, as series.go has put them in the page.

/**
 * @typedef {{key: string, pool: string, pooled: number | null}} Metric
 * @typedef {{text: string, key: string, limit: number | null, passed: boolean, start: number, end: number}} Gate
 * @typedef {{label: string, bitRate: number | null, metrics: Metric[], gates: Gate[]}} Rendition
 * @typedef {Rendition & Metric & {index: number, frames: Int32Array, times: Float64Array, values: Float32Array}} Track
 *   One metric of one rendition. Times are in seconds.
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Rendition[]} */
const renditions = JSON.parse(element("renditions").textContent ?? "");

/** @type {Map<string, ArrayBuffer>} */
const unpacked = new Map();

/**
 * Decodes a series when it is first shown.
 * @param {string} id
 */
function unpack(id) {
  let buffer = unpacked.get(id);
  if (!buffer) {
    const text = atob(element(id).textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    unpacked.set(id, (buffer = bytes.buffer));
  }
  return buffer;
}

/**
 * @param {string} key
 * @returns {Track[]}
 */
function tracksOf(key) {
  return renditions.flatMap((rendition, index) => {
    const place = rendition.metrics.findIndex((metric) => metric.key === key);
    return place < 0 ? [] : {
      ...rendition, ...rendition.metrics[place], index,
      frames: new Int32Array(unpack(`frames-${index}`)),
      times: new Float64Array(unpack(`times-${index}`)),
      values: new Float32Array(unpack(`values-${index}-${place}`)),
    };
  });
}

/**
 * The place of the first frame that is not before a time.
 * @param {Float64Array} times
 * @param {number} time
 */
function frameFrom(times, time) {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * As in formats.go.
 * @param {number} value
 */
function formatNumber(value) {
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "∞" : "-∞";
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return value.toFixed(size >= 10 ? 2 : 4);
}

/**
 * @param {number} seconds
 * @param {number} decimals
 */
function formatTime(seconds, decimals = 3) {
  const clock = new Date(Math.round(seconds * 1000)).toISOString().slice(14, decimals ? 20 + decimals : 19);
  const hours = Math.floor(Math.round(seconds * 1000) / 3600e3);
  return hours ? `${hours}:${clock}` : clock.replace(/^0/, "");
}
