// @ts-check
// Joins the controls to the charts.

function startCharts() {
  const metric = /** @type {HTMLSelectElement} */ (element("metric"));
  const timeline = new Timeline();
  const show = () => {
    const tracks = tracksOf(metric.value);
    const chosen = tracks.filter(({ index }) => /** @type {HTMLInputElement} */ (element(`show-${index}`)).checked);
    showLadder(tracks); // first, since it takes room from the distribution
    showDistribution(chosen, metric.value);
    timeline.show(chosen);
  };
  element("scores").addEventListener("change", show);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
  let width = document.body.clientWidth;
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (width !== (width = document.body.clientWidth)) show();
  })).observe(document.body);

  const buttons = {
    earlier: () => timeline.pan(-0.5), later: () => timeline.pan(0.5),
    closer: () => timeline.scale(1 / 3), farther: () => timeline.scale(3), whole: () => timeline.zoom(0, Infinity),
  };
  for (const [id, action] of Object.entries(buttons)) element(id).addEventListener("click", action);

  /** @param {DOMStringMap} link */
  const follow = ({ key = "", start, end }) => {
    if (tracksOf(key).length) metric.value = key;
    show();
    if (start) {
      const around = Math.max(2, (Number(end) - Number(start)) / 2);
      timeline.zoom(Number(start) - around, Number(end) + around);
    }
    element("scores").scrollIntoView();
  };
  // The links and the other metrics follow this script.
  addEventListener("DOMContentLoaded", () => {
    metric.disabled = false;
    for (const link of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-key]"))) {
      link.addEventListener("click", () => follow(link.dataset));
    }
  });
  show();
}

addEventListener("DOMContentLoaded", startViewer);
if (element("metric")) startCharts();
