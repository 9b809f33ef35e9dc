// @ts-check
// Joins the controls of a run's page to its charts.

function startCharts() {
  const metric = selector("metric"), timeline = new Timeline(), cursor = new Cursor(timeline);
  /** @param {number} index The only rendition has no box. */
  const box = (index) => /** @type {HTMLInputElement | null} */ (element(`show-${index}`)) ?? { checked: true };
  const show = () => {
    const tracks = tracksOf(metric.value), chosen = tracks.filter(({ index }) => box(index).checked);
    showDistribution(chosen, metric.value);
    timeline.show(tracks, chosen);
  };
  element("scores").addEventListener("change", show);
  keepDrawn(show);

  /** @param {DOMStringMap} link */
  const follow = ({ rendition, key = "", start, end }) => {
    if (tracksOf(key).length) metric.value = key;
    box((timeline.lead = Number(rendition))).checked = true;
    show();
    if (start) {
      const around = Math.max(2, (Number(end) - Number(start)) / 2);
      timeline.zoom(Number(start) - around, Number(end) + around);
      cursor.mark(Math.round(1000 * Number(start)) / 1000);
    }
    element("timeline").focus({ preventScroll: true });
    element("scores").scrollIntoView();
  };
  document.body.addEventListener("click", ({ target }) => {
    const button = /** @type {HTMLElement} */ (target).closest("button");
    if (button?.dataset.key !== undefined) follow(button.dataset);
    else if (button?.dataset.gate) listMore(button);
  });
}

if (element("viewer")) new Viewer();
startCurves();
if (element("metric")) inflate().then(startCharts);
