// Paints one frame of the lanes. Only what is in view is painted, and at most once a pixel.

const laneHeights = { pinned: 28, heading: 32, row: 50, nested: 50 };
const rulerHeight = 24;
const pinnedHeight = rulerHeight + 2 * laneHeights.pinned;

// The middle of a lane's row of marks, from the lane's top. Bands have their names above it.
const markRow = (lane) => ({ pinned: 14, heading: 23 })[lane.style] ?? 33;

class Painter {
  // `rows` maps each lane in view to its top, and `gutter` is the width of the lanes' names.
  constructor({ pen, palette, axis, rows, gutter, height }) {
    Object.assign(this, { pen, palette, axis, rows, gutter, height, x: axis.scale() });
  }

  paint({ lanes, findings, finding, selected }) {
    const { pen, axis, gutter } = this;
    const scrolling = [...this.rows.keys()].filter((lane) => lane.style !== "pinned");
    pen.translate(gutter, 0);
    for (const lane of scrolling) this.#laneName(lane);
    this.#clipped(() => {
      this.#faultLines(lanes.faults, pinnedHeight, this.height);
      this.#pointer(selected, pinnedHeight, this.height);
      if (finding) this.#causeLines(finding);
      for (const lane of scrolling) this.#bands(lane);
      for (const lane of scrolling) this.#marks(lane);
      this.#rings(finding, selected, scrolling);
    });

    this.#fill("paper", -gutter, 0, gutter + axis.width, pinnedHeight);
    for (const lane of [lanes.findings, lanes.faults]) this.#laneName(lane);
    this.#clipped(() => {
      this.#ruler();
      this.#pointer(selected, rulerHeight, pinnedHeight);
      this.#findings(findings, finding, this.rows.get(lanes.findings));
      this.#marks(lanes.faults);
      this.#rings(finding, selected, [lanes.faults]);
    });
    this.#fill("line", -1, 0, 1, this.height);
  }

  #clipped(paint) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(0, 0, this.axis.width, this.height);
    this.pen.clip();
    paint();
    this.pen.restore();
  }

  #fill(tone, x, y, width, height, alpha = 1) {
    this.pen.fillStyle = this.palette[tone] ?? tone;
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(x, y, width, height);
    this.pen.globalAlpha = 1;
  }

  // Cuts the end, or with `keepsEnd` the middle, since names mostly differ in their last letters.
  #shortened(text, room, keepsEnd) {
    let shown = text;
    for (let length = Math.min(text.length, 200), width; length < shown.length || (width = this.pen.measureText(shown).width) > room; ) {
      if (width) length = Math.floor(Math.min(length - 1, (length * room) / width));
      const tail = keepsEnd ? Math.ceil(length * 0.6) : 0;
      shown = `${text.slice(0, length - 1 - tail)}\u2026${text.slice(text.length - tail)}`;
    }
    return shown;
  }

  // Breaks after a dot, dash or space where it can.
  #wrapped(text, room, count) {
    const fitting = this.#shortened(text, room, false);
    if (count === 1 || fitting === text) return [this.#shortened(text, room, true)];
    const most = fitting.length - 1;
    const pause = /^.*[-_. ]/.exec(fitting)?.[0].length ?? 0;
    const end = pause > most * 0.6 ? pause : most;
    return [text.slice(0, end), ...this.#wrapped(text.slice(end), room, count - 1)];
  }

  // Returns the width that it took, which is nothing if hardly any of it fits.
  #write(text, x, y, { tone = "ink", size = 11, weight = 400, room = Infinity, align = "left", keepsEnd = false }) {
    const { pen } = this;
    if (room < 30) return 0;
    pen.font = this.palette.font(size, weight);
    const shown = this.#shortened(text, room, keepsEnd);
    pen.fillStyle = this.palette[tone];
    pen.textAlign = align;
    pen.fillText(shown, x, y);
    pen.textAlign = "left";
    return pen.measureText(shown).width;
  }

  #ruler() {
    for (const { x, label } of this.axis.ticks()) {
      this.#fill("faint", Math.round(x), rulerHeight - 6, 1, 6);
      if (x < this.axis.width - 56) this.#write(label, x + 4, 12, { tone: "faint" });
    }
  }

  #laneName(lane) {
    const { gutter } = this;
    const top = this.rows.get(lane);
    const height = laneHeights[lane.style];
    const width = gutter + this.axis.width;
    if (lane.style === "heading") this.#fill("panel", -gutter, top, width, height);
    if (lane.style === "pinned") this.#fill("line", -gutter, top - 1, width, 1);
    this.#fill("line", -gutter, top + height - 1, width, 1);
    const indent = { row: 24, nested: 34 }[lane.style] ?? 12;
    if (lane.hue !== undefined) this.#fill(`hsl(${lane.hue} 65% 52%)`, 12 - gutter, top + height / 2 - 6, 6, 12);
    const style = { size: 12, weight: indent === 12 ? 600 : 400, tone: lane.style === "nested" ? "faint" : "ink" };
    this.pen.font = this.palette.font(style.size, style.weight);
    const lineHeight = 15;
    lane.lines = this.#wrapped(lane.label, gutter - indent - 6, Math.floor(height / lineHeight));
    lane.lines.forEach((line, index) =>
      this.#write(line, indent - gutter, top + height / 2 + (index - (lane.lines.length - 1) / 2) * lineHeight, style));
  }

  #bands(lane) {
    const { axis } = this;
    const top = this.rows.get(lane);
    const height = laneHeights[lane.style];
    let painted = -1;
    const first = firstPassing(lane.bands, (band) => !band.to || this.x(band.to) >= 0);
    for (let index = first; index < lane.bands.length; index++) {
      const band = lane.bands[index];
      const left = Math.round(Math.max(0, band.from ? this.x(band.from) : 0));
      const right = Math.round(Math.min(axis.width, band.to ? this.x(band.to) : axis.width));
      if (left > axis.width) break;
      const width = Math.max(1, right - left - 1);
      if (left + width <= painted) continue;
      painted = left + width;
      const colour = band.hue === undefined ? band.tone ?? "work" : `hsl(${band.hue} 65% 52%)`;
      const inset = lane.style === "heading" ? 1 : 3;
      const strength = band.tone === "rebalance" ? 0.3 : band.hue === undefined ? 0.1 : 0.17;
      this.#fill(colour, left, top + inset, width, height - 2 * inset - 1, strength);
      const y = top + (lane.style === "heading" ? 11 : 13);
      this.#write(band.label, left + 5, y, { room: width - 8, keepsEnd: true });
      if (band.tone === "rebalance") this.#shadeMembers(lane, left, width);
    }
  }

  // A rebalance shows through the lanes of the group's members.
  #shadeMembers(group, left, width) {
    const top = this.rows.get(group) + laneHeights.heading;
    const next = [...this.rows].find(([lane, y]) => lane.style === "heading" && y >= top);
    this.#fill("rebalance", left, top, width, (next?.[1] ?? this.height) - top, 0.1);
  }

  #faultLines(lane, top, bottom) {
    const [first, end] = this.axis.inView(lane.marks);
    if (end - first > 40) return;
    for (const event of lane.marks.slice(first, end)) {
      if (event.kind === "action") this.#line("fault", this.x(event), top, bottom, [3, 3]);
    }
  }

  #line(tone, x, top, bottom, dashes = []) {
    const { pen } = this;
    pen.strokeStyle = this.palette[tone];
    pen.globalAlpha = 0.55;
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(Math.floor(x) + 0.5, top);
    pen.lineTo(Math.floor(x) + 0.5, bottom);
    pen.stroke();
    pen.setLineDash([]);
    pen.globalAlpha = 1;
  }

  #pointer(event, top, bottom) {
    if (event) this.#fill("delivered", this.x(event) - 8, top, 16, bottom - top, 0.13);
  }

  #marks(lane) {
    const { axis } = this;
    const y = this.rows.get(lane) + markRow(lane);
    const [first, end] = axis.inView(lane.marks);
    if (end - first > axis.width / 6) return this.#denseMarks(lane.marks, first, end, y);
    const marks = lane.marks.slice(first, end).map((event) => {
      const label = event.look.label?.(event) ?? "";
      return { event, look: event.look, label, x: this.x(event), half: markWidth(event.look, label) / 2 };
    });
    // A label that would cover its neighbour shrinks to a tick.
    let taken = -Infinity;
    marks.forEach((mark, index) => {
      const next = marks[index + 1];
      const reach = next ? next.x - (next.look.loud ? next.half : 1) : Infinity;
      const crowded = mark.x - mark.half < taken - 2 || (!mark.look.loud && mark.x + mark.half > reach + 2);
      if (mark.label && crowded) {
        this.#fill(mark.look.tone, mark.x - 1, y - 7, 2, 14);
        return;
      }
      drawMark(this.pen, this.palette, mark.look, mark.label, mark.x, y);
      const room = mark.look.leftward ? mark.x - Math.max(taken, 0) : (next ? next.x - next.half : axis.width) - mark.x;
      taken = mark.x + mark.half + this.#caption(mark, room - mark.half - 6, y);
    });
  }

  // Returns the width that it took on the right.
  #caption({ event, look, x, half }, room, y) {
    if (!look.caption) return 0;
    const text = visible(look.caption(event));
    const style = { tone: look.tone === "rebalance" ? "faint" : look.tone, weight: look.loud ? 600 : 400, room };
    if (!look.leftward) return this.#write(text, x + half + 3, y, style);
    this.#write(text, x - half - 3, y, { ...style, align: "right" });
    return 0;
  }

  // Each tone has a strip of its own, so that the common events do not hide the rest.
  #denseMarks(marks, first, end, y) {
    const strips = { delivered: -9, appended: -9, work: -3, committed: 3 };
    const latest = new Map();
    const standing = [];
    for (let index = first; index < end; index++) {
      const { look } = marks[index];
      const x = Math.round(this.x(marks[index]));
      if (latest.get(look) === x) continue;
      latest.set(look, x);
      if (look.loud || !(look.tone in strips)) standing.push([look.tone, x]);
      else this.#fill(look.tone, x, y + strips[look.tone], 1, 5);
    }
    for (const [tone, x] of standing) this.#fill(tone, x - 1, y - 11, 2, 21);
  }

  // The first lane that shows the event, and the middle of its mark.
  #anchor(event) {
    const lane = event.lanes.find((each) => this.rows.has(each));
    return lane && this.rows.get(lane) + markRow(lane);
  }

  #causeLines({ causes }) {
    for (const event of causes) {
      const y = this.#anchor(event);
      if (y > pinnedHeight) this.#line("bad", this.x(event), pinnedHeight, y);
    }
  }

  #findings(findings, chosen, top) {
    const { axis } = this;
    const y = top + laneHeights.pinned / 2;
    const look = { tone: "bad", shape: "pill" };
    for (const cause of chosen?.causes ?? []) this.#line("bad", this.x(cause), y, pinnedHeight);
    if (chosen?.at) {
      const left = Math.max(0, this.x(chosen.causes[0]));
      this.#fill("bad", left, y - 1, Math.max(0, Math.min(axis.width, this.x(chosen.at)) - left), 2);
    }
    const placed = findings.filter((each) => each.at).map((each) => ({ each, x: this.x(each.at) }));
    placed.forEach(({ each, x }, index) => {
      if (x < -200 || x > axis.width + 10) return;
      drawMark(this.pen, this.palette, look, "!", x, y);
      const room = Math.min(placed[index + 1]?.x ?? Infinity, axis.width) - x - 18;
      this.#write(each.check.replaceAll("_", " "), x + 11, y, { tone: "bad", weight: 600, room });
    });
  }

  #rings(finding, selected, lanes) {
    const { pen } = this;
    const ring = (event, tone, gap) => {
      const half = markWidth(event.look, event.look.label?.(event) ?? "") / 2 + gap;
      const up = event.look.shape === "dot" ? half : 7.5 + gap;
      for (const lane of event.lanes.filter((each) => lanes.includes(each))) {
        pen.beginPath();
        pen.roundRect(this.x(event) - half, this.rows.get(lane) + markRow(lane) - up, half * 2, up * 2, 7);
        pen.strokeStyle = this.palette[tone];
        pen.stroke();
      }
    };
    pen.lineWidth = 2;
    if (selected) ring(selected, "ink", 1.5);
    for (const cause of finding?.causes ?? []) ring(cause, "bad", 1.5);
    pen.lineWidth = 1;
  }
}
