// @ts-check
// The scores over time. The chart is given only what is in view, at most a point to a pixel.

const TIME_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
  ...[1, 2, 5, 10, 15, 30, 60, 120, 240, 720, 1440, 14400].map((minutes) => 60 * minutes)];

/** The height of a rendition's strip of stretches, with its gap. */
const LANE = 7;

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
    const first = i, end = start + (span + 1) * step + (span === spans - 1 ? TICK : 0);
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
  /** @type {Track[]} Those that are shown. */ tracks = [];
  /** @type {uPlot | undefined} */ chart;
  /** The seconds in view, and those of a point that stands for several frames. */
  start = 0; end = Infinity; step = 0;
  /** The seconds that all renditions span, shown or not, and the shortest view: about eight frames. */
  first = 0; last = 1; shortest = 1;
  /** The index of the rendition whose stretches are shaded, and whose frames the cursor prefers. */
  lead = Math.max(0, renditions.findIndex(({ gates }) => gates.some((gate) => !gate.passed)));
  /** It is called when the view has changed. */
  onView = () => {};

  /**
   * @param {Track[]} all
   * @param {Track[]} tracks Those of them to show.
   */
  show(all, tracks) {
    this.tracks = tracks;
    this.first = all.length ? Math.min(...all.map(({ times }) => times[0])) : 0;
    const length = Math.max(this.first, ...all.map(({ times }) => times[times.length - 1])) - this.first || 1;
    this.last = this.first + length;
    this.shortest = Math.min(length, ...all.map(({ times }) => (times.length > 8 && times[8] - times[0]) || length));
    const missed = tracks.flatMap(({ gates }) => gates.flatMap(({ passed, limit, starts }) => (passed || limit === null || !starts.length ? [] : limit)));
    this.chart = draw("timeline", {
      height: innerWidth < 640 ? 240 : 320, padding: [8 + LANE * this.lanes().length, 24, 0, 0], cursor: { show: false },
      scales: {
        x: { time: false, range: () => [this.start, Math.min(this.end, this.last)] },
        y: { range: (_, low, high) => (low === null || high === null ? [0, 1] : padded(Math.min(low, ...missed), Math.max(high, ...missed))) },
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
      hooks: { drawAxes: [(chart) => this.drawStretches(chart)], draw: [(chart) => this.drawLimits(chart)] },
    }, [[], ...tracks.flatMap(() => [[], [], []])]);
    const shaded = this.shaded();
    element("shaded").textContent = !shaded ? "" : renditions.length === 1 ? "Shaded stretches miss a gate." :
      `The strips at the top show where each rendition misses a gate; those of ${shaded.label} are shaded.`;
    this.zoom(this.start, this.end);
  }

  /** The tracks that have stretches. */
  failing() { return this.tracks.filter(({ gates }) => gates.some(({ starts }) => starts.length)); }

  /** The tracks that have a strip above the chart. */
  lanes() { return renditions.length > 1 ? this.failing() : []; }

  /** @returns {Track | undefined} */
  shaded() { return this.failing().find(({ index }) => index === this.lead) ?? this.failing()[0]; }

  /**
   * @param {number} start
   * @param {number} end
   */
  zoom(start, end) {
    const { first, last, shortest } = this, length = clamp(end - start, shortest, last - first);
    this.start = clamp((start + end - length) / 2, first, last - length);
    this.end = this.start + length;

    const inView = this.tracks.map(({ times }) => [frameFrom(times, this.start - TICK), frameFrom(times, this.end + TICK)]);
    const frames = Math.max(0, ...inView.map(([from, to]) => to - from));
    const spans = Math.max(1, Math.round(element("timeline").clientWidth / 2));
    this.step = frames > 2 * spans ? length / spans : 0;
    let data;
    if (this.step) {
      const middles = Array.from({ length: spans }, (_, i) => this.start + (i + 0.5) * this.step);
      data = [middles, ...this.tracks.flatMap((track) => summarise(track, this.start, this.step, spans))];
    } else {
      // A frame beyond each edge lets the line reach it.
      const [times, ...values] = uPlot.join([[[]], ...this.tracks.map((track, i) => {
        const from = Math.max(0, inView[i][0] - 1), to = inView[i][1] + 1;
        return [Array.from(track.times.subarray(from, to)), Array.from(track.values.subarray(from, to), (v) => (Number.isFinite(v) ? v : null))];
      })].map((table) => /** @type {uPlot.AlignedData} */ (table)));
      data = [times, ...values.flatMap((line) => [line, line, line])];
    }
    this.chart?.setData(/** @type {uPlot.AlignedData} */ (data));

    element("span").textContent = `${formatTime(this.start)} to ${formatTime(this.end)}. ` +
      (this.step ? `The line is the mean of about ${Math.round(frames / spans)} frames, and the band spans their worst and best.` : "Every frame is shown.");
    const whole = length >= last - first - TICK;
    dim({ earlier: this.start <= first, later: this.end >= last - TICK, closer: length <= shortest + TICK, farther: whole, whole });
    this.onView();
  }

  /**
   * @param {number} factor
   * @param {number} fixed The time that stays in its place.
   */
  scale(factor, fixed) {
    const least = Math.max(factor, this.shortest / (this.end - this.start));
    this.zoom(fixed - (fixed - this.start) * least, fixed + (this.end - fixed) * least);
  }

  /** @param {number} share Of the view. */
  pan(share) {
    const shift = share * (this.end - this.start);
    this.zoom(this.start + shift, this.end + shift);
  }

  /** @param {uPlot} chart */
  drawStretches(chart) {
    const { ctx, bbox } = chart, px = devicePixelRatio;
    /** @type {(track: Track, fillStyle: string, top: number, height: number) => void} */
    const fill = ({ gates }, fillStyle, top, height) => {
      // By columns of pixels, so that stretches that overlap are no darker, and thousands take no longer.
      const missed = new Uint8Array(Math.ceil(bbox.width) + 1);
      /** @param {number} time */
      const column = (time) => bbox.width * (time - this.start) / (this.end - this.start);
      for (const gate of gates) {
        const starts = unpack(gate.starts), ends = unpack(gate.ends);
        for (let i = frameFrom(ends, this.start + TICK); i < starts.length && starts[i] <= this.end; i++) {
          missed.fill(1, Math.max(0, column(starts[i]) - px), Math.min(column(ends[i]) + px, missed.length - 1));
        }
      }
      ctx.fillStyle = fillStyle;
      for (let left = missed.indexOf(1), right; left >= 0; left = missed.indexOf(1, right)) {
        right = missed.indexOf(0, left);
        ctx.fillRect(bbox.left + left, top, right - left, height);
      }
    };
    ctx.save();
    this.lanes().forEach((track, lane) => fill(track, colourOf(track), (4 + LANE * lane) * px, (LANE - 2) * px));
    const shaded = this.shaded();
    if (shaded) fill(shaded, `${renditions.length > 1 ? colourOf(shaded) : colour("bad")}26`, bbox.top, bbox.height);
    ctx.restore();
  }

  /** @param {uPlot} chart */
  drawLimits(chart) {
    for (const [limit, text] of new Map(this.tracks.flatMap(({ gates }) => gates.map((gate) => [gate.limit, gate.text])))) drawLimit(chart, limit, text);
  }
}
