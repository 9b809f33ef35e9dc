// @ts-check
// The renditions' scores against their bit rates.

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

/** @param {Track[]} tracks */
function showLadder(tracks) {
  element("ladder-section").hidden = renditions.length < 2;
  if (renditions.length < 2) return;
  const points = tracks
    .flatMap((track) => (track.bitRate && track.bitRate > 0 && track.pooled !== null ? { track, rate: Math.log10(track.bitRate), score: track.pooled } : []))
    .sort((a, b) => a.rate - b.rate);
  const absent = tracks.filter((track) => !points.some((point) => point.track === track));
  element("off-curve").textContent = absent.length ? `Without a bit rate or a score: ${absent.map((track) => track.label).join(", ")}.` : "";
  element("ladder").hidden = !points.length;
  if (!points.length) return;

  /** @param {uPlot} chart */
  const drawPoints = (chart) => {
    const { ctx, bbox } = chart, px = devicePixelRatio;
    for (const { track, rate, score } of points) {
      const x = chart.valToPos(rate, "x", true), y = chart.valToPos(score, "y", true);
      ctx.save();
      ctx.beginPath();
      ctx.arc(x, y, 5.5 * px, 0, 2 * Math.PI);
      ctx.fillStyle = colourOf(track);
      ctx.fill();
      ctx.restore();
      // The curve rises, so there is room below it on the left and above it on the right.
      const side = x < bbox.left + bbox.width / 2 ? 1 : -1;
      if (points.length <= 6) annotate(chart, track.label, x + 7 * px * side, y + 11 * px * side, side > 0 ? "left" : "right", colourOf(track));
    }
  };
  draw("ladder", {
    height: 260, padding: [8, 24, 0, 0], cursor: { show: false },
    scales: {
      x: { time: false, range: () => [points[0].rate - 0.06, points[points.length - 1].rate + 0.06] },
      y: { range: (_, low, high) => padded(low, high, 0.14) },
    },
    axes: [
      axis({
        label: "bit rate",
        splits: (chart, _, low, high) => roundRates(10 ** low, 10 ** high, chart.width / 90).map(Math.log10),
        values: (_, ticks) => ticks.map((tick) => formatRate(Math.round(10 ** tick))),
      }),
      valueAxis({ label: `${points[0].track.key} ${points[0].track.pool}` }),
    ],
    series: [{}, { stroke: colour("dim"), width: 1.5, points: { show: false } }],
    hooks: { draw: [drawPoints] },
  }, [points.map((point) => point.rate), points.map((point) => point.score)]);
}
