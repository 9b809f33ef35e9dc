// @ts-check
// The timeline's cursor and readout, and the mouse, fingers and keys that move them.

/** How many pixels a pointer must move to be dragging. */
const DRAG = 8;

class Cursor {
  /** @type {number | undefined} The time of the frame that is marked. */ marked;
  /** @type {number | undefined} That of the frame under the mouse. */ hovered;
  /** @type {Map<number, {from: number, x: number, time: number}>} The pointers that are down, with where and at what time each began. */
  pointers = new Map();
  /** Set from a second finger's touch until all have left. */
  pinched = false;
  lines = { marked: make("i", "mark"), hovered: make("i", "mark faint") };
  selection = make("i", "selection");

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    timeline.onView = () => this.show();
    this.listenToKeys(element("timeline"));
    this.listenToPointers(element("timeline"));
  }

  /** @param {HTMLElement} chart */
  listenToKeys(chart) {
    const { timeline } = this, closer = () => this.scale(1 / 3), farther = () => this.scale(3), whole = () => timeline.zoom(0, Infinity);
    onClick({ earlier: () => timeline.pan(-0.5), later: () => timeline.pan(0.5), closer, farther, whole });
    onKey(chart, {
      "ArrowLeft": (event) => this.step(-1, event.shiftKey ? 0.05 : 0), "ArrowRight": (event) => this.step(1, event.shiftKey ? 0.05 : 0),
      "PageUp": () => this.step(-1, 0.5), "PageDown": () => this.step(1, 0.5),
      "Home": () => this.mark(timeline.first), "End": () => this.mark(timeline.last),
      "+": closer, "=": closer, "-": farther, "0": whole, "Escape": () => this.mark(undefined),
    });
    chart.addEventListener("dblclick", whole);
  }

  /** @param {HTMLElement} chart */
  listenToPointers(chart) {
    chart.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      chart.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, { from: event.clientX, x: event.clientX, time: 0 });
      for (const pointer of this.pointers.values()) pointer.time = this.timeAt(pointer.x);
      this.pinched = this.pointers.size > 1;
    });
    chart.addEventListener("pointermove", (event) => this.move(event));
    chart.addEventListener("pointerup", (event) => this.lift(event));
    chart.addEventListener("pointercancel", (event) => this.lift(event));
    chart.addEventListener("pointerleave", () => {
      this.hovered = undefined;
      this.show();
    });
    chart.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // a pinch on a touchpad; the wheel alone scrolls the page
      event.preventDefault();
      this.timeline.scale(Math.exp(clamp(event.deltaY / 100, -0.5, 0.5)), this.timeAt(event.clientX));
    }, { passive: false });
  }

  /** @param {number} x In the window. */
  shareAt(x) {
    const { left, width } = /** @type {uPlot} */ (this.timeline.chart).over.getBoundingClientRect();
    return clamp((x - left) / width, 0, 1);
  }

  /** @param {number} x In the window. */
  timeAt(x) { return this.timeline.start + this.shareAt(x) * (this.timeline.end - this.timeline.start); }

  /** @param {PointerEvent} event */
  move(event) {
    const moved = this.pointers.get(event.pointerId);
    if (moved) moved.x = event.clientX;
    if (event.pointerType === "mouse") this.hovered = this.nearest(this.timeAt(event.clientX));
    const [a, b] = this.pointers.values();
    // Each finger keeps its time under it.
    const length = b ? (b.time - a.time) / (this.shareAt(b.x) - this.shareAt(a.x)) : NaN;
    if (length > 0 && length < Infinity) {
      const start = a.time - length * this.shareAt(a.x);
      this.timeline.zoom(start, start + length);
    } else this.show();
  }

  /** @param {PointerEvent} event */
  lift(event) {
    const pointer = this.pointers.get(event.pointerId), time = this.timeAt(event.clientX);
    this.pointers.delete(event.pointerId);
    if (!pointer || this.pinched || event.type === "pointercancel") this.show();
    else if (Math.abs(event.clientX - pointer.from) < DRAG) this.mark(this.nearest(time));
    else this.timeline.zoom(Math.min(pointer.time, time), Math.max(pointer.time, time));
  }

  /**
   * The track whose frames the cursor stops at, near a time.
   * @param {number} time
   * @returns {Track | undefined}
   */
  guide(time) {
    const { tracks, lead } = this.timeline, covering = tracks.filter(({ times }) => times[0] <= time + TICK && time - TICK <= times[times.length - 1]);
    return covering.find(({ index }) => index === lead) ?? covering[0] ?? tracks[0];
  }

  /**
   * The time of the nearest frame or, where a point stands for many, of the worst of them.
   * @param {number} time
   */
  nearest(time) {
    const track = this.guide(time), reach = this.timeline.step;
    if (!track) return undefined;
    const { times, values, highest } = track;
    let found = frameAt(times, time);
    if (times[found + 1] - time < time - times[found]) found++;
    for (let i = frameFrom(times, time - reach); times[i] < time + reach; i++) {
      if (highest ? values[i] > values[found] : values[i] < values[found]) found = i;
    }
    return times[found];
  }

  /** The marked time, if it is in view. */
  inView() {
    const { start, end } = this.timeline;
    return this.marked !== undefined && this.marked >= start - TICK && this.marked <= end + TICK ? this.marked : undefined;
  }

  /**
   * Moves the mark by at least a frame. If none is in view, it starts at the view's edge.
   * @param {1 | -1} way
   * @param {number} share Of the view.
   */
  step(way, share) {
    const { start, end } = this.timeline, from = this.inView();
    const to = from === undefined ? (way > 0 ? start : end) : from + way * Math.max(share * (end - start), 2 * TICK);
    const times = this.guide(to)?.times;
    if (times) this.mark(times[way > 0 ? Math.min(frameFrom(times, to - TICK), times.length - 1) : frameAt(times, to)]);
  }

  /** @param {number} factor */
  scale(factor) { this.timeline.scale(factor, this.inView() ?? (this.timeline.start + this.timeline.end) / 2); }

  /**
   * Marks a frame, and brings it into view.
   * @param {number | undefined} time
   */
  mark(time) {
    this.marked = time;
    this.hovered = undefined;
    const half = (this.timeline.end - this.timeline.start) / 2;
    if (time !== undefined && this.inView() === undefined) this.timeline.zoom(time - half, time + half);
    else this.show();
  }

  show() {
    const { chart, start, end, tracks, shortest } = this.timeline;
    if (this.selection.parentNode !== chart?.over) chart?.over.append(this.selection, this.lines.marked, this.lines.hovered);
    for (const [line, time] of /** @type {const} */ ([[this.lines.marked, this.inView()], [this.lines.hovered, this.hovered]])) {
      line.hidden = time === undefined;
      line.style.left = `${100 * clamp(((time ?? 0) - start) / (end - start), 0, 1)}%`;
    }
    const [pointer] = this.pointers.values();
    this.selection.hidden = !pointer || this.pinched || Math.abs(pointer.x - pointer.from) < DRAG;
    if (pointer) {
      const [from, to] = [pointer.from, pointer.x].map((x) => 100 * this.shareAt(x));
      Object.assign(this.selection.style, { left: `${Math.min(from, to)}%`, width: `${Math.abs(to - from)}%` });
    }

    const time = this.hovered ?? this.marked ?? NaN, texts = renditions.map(() => "");
    for (const { index, frames, times, values, decimals } of tracks) {
      const i = frameAt(times, time);
      if (time >= times[0] - TICK && time <= times[times.length - 1] + shortest / 8 + TICK) {
        texts[index] = `${formatNumber(values[i], decimals)} · frame ${frames[i]} · ${formatTime(times[i])}`;
      }
    }
    texts.forEach((text, index) => {
      const readout = element(`readout-${index}`);
      if (readout.textContent !== text) readout.textContent = text; // a screen reader says each change
    });
  }
}
