// @ts-check
// The scores, as series.go has put them in the page.

/**
 * @typedef {{at: number, length: number, decimals: number}} Series
 * @typedef {{key: string, highest: boolean, values: Series}} Metric
 * @typedef {{text: string, key: string, limit: number | null, passed: boolean} & Record<"starts" | "ends" | "firsts" | "lasts" | "means", Series>} Gate
 * @typedef {{label: string, frames: Series, times: Series, metrics: Metric[], gates: Gate[]}} Rendition
 * @typedef {{index: number, label: string, highest: boolean, decimals: number, gates: Gate[]} & Record<"frames" | "times" | "values", Float64Array>} Track
 *   One metric of one rendition, with the gates on it. Times are in seconds. With highest, its worst frames have the highest values.
 */

/** @type {Rendition[]} */
const renditions = JSON.parse(element("renditions").textContent ?? "");

let packed = new DataView(new ArrayBuffer(0));

/** It must have ended before a series is unpacked. */
async function inflate() {
  const text = atob(element("series").textContent ?? ""), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  packed = new DataView(await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

/** @type {Map<Series, Float64Array>} */
const unpacked = new Map();

/**
 * Decodes a series when it is first shown.
 * @param {Series} series
 */
function unpack(series) {
  let values = unpacked.get(series);
  if (values) return values;
  unpacked.set(series, (values = new Float64Array(series.length)));
  const scale = 10 ** series.decimals;
  for (let i = 0, at = series.at, units = 0; i < values.length; i++) {
    let code = 0;
    for (let byte = 128, weight = 1; byte >= 128; weight *= 128) code += ((byte = packed.getUint8(at++)) & 127) * weight;
    if (code) {
      units += code % 2 ? (code - 1) / 2 : -code / 2;
      values[i] = units / scale;
    } else {
      values[i] = packed.getFloat64(at, true);
      at += 8;
    }
  }
  return values;
}

/**
 * @param {string} key
 * @returns {Track[]}
 */
function tracksOf(key) {
  return renditions.flatMap(({ label, frames, times, metrics, gates }, index) => {
    const metric = metrics.find((each) => each.key === key);
    return !metric || !times.length ? [] : {
      index, label, highest: metric.highest, decimals: metric.values.decimals, gates: gates.filter((gate) => gate.key === key),
      frames: unpack(frames), times: unpack(times), values: unpack(metric.values),
    };
  });
}

/** Half of the millisecond to which times are rounded. */
const TICK = 0.0005;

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
 * The place of the frame that is on screen at a time, or else of the first.
 * @param {Float64Array} times
 * @param {number} time
 */
const frameAt = (times, time) => Math.max(0, frameFrom(times, time + TICK) - 1);
