// @ts-check
// What all scripts share.

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
const selector = (id) => /** @type {HTMLSelectElement} */ (element(id));

/**
 * Makes an element. Its text stays text.
 * @param {string} tag
 * @param {string} className
 * @param {string} textContent
 */
const make = (tag, className = "", textContent = "") => Object.assign(document.createElement(tag), { className, textContent });

/**
 * Dims the buttons that can do nothing now. One that was disabled outright would drop the focus.
 * @param {Record<string, boolean>} idle By their ids.
 */
function dim(idle) {
  for (const [id, is] of Object.entries(idle)) element(id).setAttribute("aria-disabled", String(is));
}

/** @param {Record<string, () => void>} actions By the ids of their buttons. */
function onClick(actions) {
  for (const [id, action] of Object.entries(actions)) element(id).addEventListener("click", action);
}

/**
 * Keys with Control, Alt or Meta are left to the browser.
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions By their keys.
 */
function onKey(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/**
 * As in formats.go.
 * @param {number} value
 * @param {number} decimals How many of them are known.
 */
function formatNumber(value, decimals = 4) {
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "∞" : "-∞";
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return value.toFixed(size >= 10 || (decimals < 4 && (size >= 0.01 || size === 0)) ? 2 : 4);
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
