// @ts-check
// The scores over time. The chart is given only what is in view, at most a point to a pixel.

const TIME_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
  ...[1, 2, 5, 10, 15, 30, 60, 120, 240, 720, 1440, 14400].map((minutes) => 60 * minutes)];

/**
 * The least, the greatest and the mean value of each of some equal spans. A span without frames is bridged, and one without numbers is a gap.
 * @param {Track} track
 * @param {number} start
 * @param {number} step
 * @param {number} spans
 */
function summarise({ times, values }, start, step, spans) {
  /** @type {(number | null | undefined)[][]} */
  const [lows, highs, means] = [[], [], []];
  for (let span = 0, i = frameFrom(times, start); span < spans; span++) {
    const first = i, end = start + (span + 1) * step + (span === spans - 1 ? 1e-6 : 0);
    let low = Infinity, high = -Infinity, sum = 0, count = 0;
    for (; i < times.length && times[i] < end; i++) {
      const value = values[i];
      if (Number.isFinite(value)) {
        low = Math.min(low, value);
        high = Math.max(high, value);
        sum += value;
        count++;
      }
    }
    const none = i > first ? null : undefined;
    lows.push(count ? low : none);
    highs.push(count ? high : none);
    means.push(count ? sum / count : none);
  }
  return [lows, highs, means];
}

class Timeline {
  /** @type {Track[]} */ tracks = [];
  /** @type {uPlot | undefined} */ chart;
  /** The seconds in view, and those of a point that stands for several frames. */
  start = 0; end = Infinity; step = 0;

  /** The longest rendition's length, and the shortest view: about eight frames. */
  limits() {
    const last = Math.max(0, ...this.tracks.map(({ times }) => times.at(-1) ?? 0)) || 1;
    return { last, shortest: Math.min(last, 8 * last / Math.max(1, ...this.tracks.map(({ times }) => times.length))) };
  }

  /** @param {Track[]} tracks */
  show(tracks) {
    this.tracks = tracks;
    this.chart = draw("timeline", {
      height: innerWidth < 640 ? 240 : 340, padding: [8, 24, 0, 0],
      scales: {
        x: { time: false, range: () => [this.start, Math.min(this.end, this.limits().last)] },
        y: { range: (_, low, high) => padded(low, high) },
      },
      axes: [
        axis({ incrs: TIME_STEPS, space: 90, values: (_, ticks, _axis, _space, step) => ticks.map((t) => formatTime(t, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)))) }),
        valueAxis({}),
      ],
      series: [{}, ...tracks.flatMap((track) => {
        // The band has an outline, or one bad frame among thousands would be too faint to see.
        const edge = { stroke: `${colourOf(track)}90`, width: 0.7, points: { show: false } };
        return [edge, edge, { stroke: colourOf(track), width: 1.5, points: { size: 5, space: 9, fill: colourOf(track) } }];
      })],
      bands: tracks.map((track, i) => ({ series: [3 * i + 2, 3 * i + 1], fill: `${colourOf(track)}30` })),
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 4 }, bind: { dblclick: () => () => (this.zoom(0, Infinity), null) } },
      hooks: {
        setCursor: [() => this.readOut()],
        setSelect: [(chart) => {
          const { left, width } = chart.select;
          chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (width > 0) this.zoom(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"));
        }],
        draw: [(chart) => this.drawGates(chart)],
      },
    }, [[], ...tracks.flatMap(() => [[], [], []])]);
    this.chart.over.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // a pinch; the wheel alone scrolls the page
      event.preventDefault();
      this.scale(Math.exp(Math.max(-0.5, Math.min(0.5, event.deltaY / 100))), event.offsetX / (this.chart?.over.clientWidth ?? 1));
    }, { passive: false });
    this.zoom(this.start, this.end);
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  zoom(start, end) {
    const { last, shortest } = this.limits();
    const length = Math.max(shortest, Math.min(end - start, last));
    this.start = Math.max(0, Math.min((start + end - length) / 2, last - length));
    this.end = this.start + length;

    const inView = this.tracks.map(({ times }) => [frameFrom(times, this.start), frameFrom(times, this.end + 1e-6)]);
    const frames = Math.max(0, ...inView.map(([first, end]) => end - first));
    const spans = Math.max(1, Math.round(element("timeline").clientWidth / 2));
    this.step = frames > 2 * spans ? length / spans : 0;
    let data;
    if (this.step) {
      const middles = Array.from({ length: spans }, (_, i) => this.start + (i + 0.5) * this.step);
      data = [middles, ...this.tracks.flatMap((track) => summarise(track, this.start, this.step, spans))];
    } else {
      // A frame beyond each edge lets the line reach it.
      const [times, ...values] = uPlot.join([[[]], ...this.tracks.map((track, i) => {
        const first = Math.max(0, inView[i][0] - 1), end = inView[i][1] + 1;
        return [Array.from(track.times.subarray(first, end)), Array.from(track.values.subarray(first, end), (v) => (Number.isFinite(v) ? v : null))];
      })].map((table) => /** @type {uPlot.AlignedData} */ (table)));
      data = [times, ...values.flatMap((line) => [line, line, line])];
    }
    this.chart?.setData(/** @type {uPlot.AlignedData} */ (data));

    element("span").textContent = `${formatTime(this.start)} to ${formatTime(this.end)}. ` +
      (this.step ? `The line is the mean of about ${Math.round(frames / spans)} frames, and the band spans their worst and best.` : "Every frame is shown.");
    const disabled = { earlier: this.start <= 0, later: this.end >= last - 1e-9, closer: length <= shortest * 1.001, farther: length >= last, whole: length >= last };
    for (const [id, off] of Object.entries(disabled)) element(id).toggleAttribute("disabled", off);
    this.readOut();
  }

  /**
   * @param {number} factor
   * @param {number} fixed The place that stays, from 0 to 1.
   */
  scale(factor, fixed = 0.5) {
    const length = this.end - this.start, start = this.start + length * fixed * (1 - factor);
    this.zoom(start, start + length * factor);
  }

  /** @param {number} share Of the view. */
  pan(share) {
    const shift = share * (this.end - this.start);
    this.zoom(this.start + shift, this.end + shift);
  }

  /** Tells the frame that is nearest to the pointer. */
  readOut() {
    renditions.forEach((_, index) => (element(`readout-${index}`).textContent = ""));
    const left = this.chart?.cursor.left ?? -1;
    if (!this.chart || left < 0) return;
    const time = this.chart.posToVal(left, "x");
    for (const { index, frames, times, values } of this.tracks) {
      let i = frameFrom(times, time);
      if (i === times.length && !(time - times[i - 1] <= this.limits().shortest / 8)) continue; // it has ended
      if (i === times.length || time - times[i - 1] < times[i] - time) i--;
      element(`readout-${index}`).textContent = `${formatNumber(values[i])} · frame ${frames[i]} · ${formatTime(times[i])}`;
    }
  }

  /** @param {uPlot} chart */
  drawGates(chart) {
    const { ctx, bbox } = chart, px = devicePixelRatio;
    const gates = this.tracks.flatMap((track) => track.gates.filter((gate) => gate.key === track.key));
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    Object.assign(ctx, { fillStyle: `${colour("bad")}26`, strokeStyle: colour("dim"), lineWidth: px });
    ctx.beginPath(); // one path, so that stretches that overlap are no darker
    for (const gate of gates.filter((gate) => !gate.passed && gate.end > 0)) {
      const left = chart.valToPos(gate.start, "x", true);
      ctx.rect(left - px, bbox.top, chart.valToPos(gate.end, "x", true) - left + 2 * px, bbox.height);
    }
    ctx.fill();
    ctx.setLineDash([5 * px, 4 * px]);
    for (const [limit, text] of new Map(gates.map((gate) => [gate.limit, gate.text]))) {
      if (limit === null) continue;
      const y = chart.valToPos(limit, "y", true);
      ctx.beginPath();
      ctx.moveTo(bbox.left, y);
      ctx.lineTo(bbox.left + bbox.width, y);
      ctx.stroke();
      annotate(chart, text, bbox.left + bbox.width - 4 * px, y + 9 * px, "right", colour("ink"));
    }
    ctx.restore();
  }
}
