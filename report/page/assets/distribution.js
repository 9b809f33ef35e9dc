// @ts-check
// The share of the frames at each score.

/**
 * @param {Track[]} tracks
 * @param {string} key
 */
function showDistribution(tracks, key) {
  let low = Infinity, high = -Infinity, leftOut = 0;
  for (const { values } of tracks) {
    for (const value of values) {
      if (Number.isFinite(value)) {
        low = Math.min(low, value);
        high = Math.max(high, value);
      } else leftOut++;
    }
  }
  if (low > high) low = high = 0;

  // Bins have round edges, and are fewer where the frames are few.
  const wanted = Math.min(60, Math.max(8, 2 * Math.sqrt(Math.max(0, ...tracks.map(({ values }) => values.length)))));
  const rough = Math.max((high - low) / wanted, Math.abs(high) * (high > low ? 1e-6 : 0.01)) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const width = power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10);
  // The highest score belongs to the bin that ends with it, or scores of 100 would seem to pass 100. An empty bin stands at each end.
  const top = high ? Math.ceil(high / width - 1e-9) - 1 : -Number(low < 0);
  /** @param {number} value */
  const binOf = (value) => Math.min(Math.floor(value / width + 1e-9), top);
  const first = binOf(low) - 1, bins = top - first + 2;
  const shares = tracks.map(({ values }) => {
    const share = new Float64Array(bins);
    for (const value of values) if (Number.isFinite(value)) share[binOf(value) - first] += 100 / values.length;
    return share;
  });

  draw("distribution", {
    height: 260, padding: [8, 16, 0, 0], cursor: { show: false },
    scales: { x: { time: false, range: [(first + 0.5) * width, (top + 1.25) * width] }, y: { range: (_, _low, most) => [0, 1.06 * most || 1] } },
    axes: [axis({ label: key, space: 60 }), valueAxis({ label: "% of frames" })],
    series: [{}, ...tracks.map((track) => ({
      stroke: colourOf(track), fill: `${colourOf(track)}38`, width: 1.5, points: { show: false }, paths: uPlot.paths.stepped?.({ align: 1 }),
    }))],
  }, [Array.from({ length: bins }, (_, i) => (first + i) * width), ...shares]);
  element("left-out").textContent = leftOut ? `Values that are infinite or not a number are left out of the charts: ${leftOut}.` : "";
}
