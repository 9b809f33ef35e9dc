// @ts-check
// The stretches of a gate that the page does not list from the start.

/** How many more a click lists. */
const MORE = 500;

/**
 * Adds to the list before a button, as page.html has begun it.
 * @param {HTMLElement} button
 */
function listMore(button) {
  const list = /** @type {HTMLElement} */ (button.previousElementSibling), { rendition } = button.dataset;
  const gate = renditions[Number(rendition)].gates[Number(button.dataset.gate)], listed = list.children.length;
  const [starts, ends, firsts, lasts, means] = [gate.starts, gate.ends, gate.firsts, gate.lasts, gate.means].map(unpack);
  for (let i = listed; i < Math.min(listed + MORE, starts.length); i++) {
    const link = make("button", "link", `${formatTime(starts[i])} to ${formatTime(ends[i])}`);
    Object.assign(link.dataset, { rendition, key: gate.key, start: starts[i], end: ends[i] });
    const frames = firsts[i] === lasts[i] ? `frame ${firsts[i]}` : `frames ${firsts[i]} to ${lasts[i]}`;
    list.appendChild(make("li")).append(link, " ", make("small", "", `${frames}, mean ${formatNumber(means[i], gate.means.decimals)}`));
  }
  list.children[listed].querySelector("button")?.focus();
  button.hidden = list.children.length === starts.length;
}
