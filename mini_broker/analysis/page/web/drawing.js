// The canvas: its layout, its scrolling and the pointer.

class Drawing {
  axis = new Axis();
  #box;
  #canvas;
  #scene;
  #layout = [];
  #rows = new Map();
  #gutter = 0;
  #palette;
  #waiting = false;

  // `scene` is {lanes, findings, finding, selected}, and is read at each frame.
  constructor(root, scene, { onEvent, onFinding }) {
    this.#box = root.querySelector(".lanes");
    this.#canvas = root.querySelector(".canvas");
    this.#scene = scene;
    const adoptColours = () => {
      this.#palette = readPalette();
      showLegend(root.querySelector(".legend"), this.#palette);
      this.redraw();
    };
    adoptColours();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", adoptColours);
    new ResizeObserver(() => this.redraw()).observe(this.#box);
    this.#box.addEventListener("scroll", () => this.redraw());
    this.#listenToPointer(onEvent, onFinding);
  }

  layOut() {
    let top = pinnedHeight;
    this.#layout = this.#scene.lanes.inOrder().map((lane) => {
      lane.top = top;
      top += laneHeights[lane.style];
      return lane;
    });
    this.#canvas.parentElement.style.height = `${top}px`;
    this.#measure();
    this.redraw();
  }

  redraw() {
    if (this.#waiting) return;
    this.#waiting = true;
    requestAnimationFrame(() => {
      this.#waiting = false;
      this.paint();
    });
  }

  #measure() {
    if (this.#box.clientWidth === 0) return;
    const longest = this.#layout.reduce((most, lane) => Math.max(most, lane.label.length), 0);
    this.#gutter = Math.round(clamp(longest * 6.5 + 36, 132, Math.max(132, this.#box.clientWidth / 4)));
    this.axis.width = Math.max(60, this.#box.clientWidth - this.#gutter);
  }

  paint() {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.#box;
    if (width === 0) return;
    this.#measure();
    const { findings, faults } = this.#scene.lanes;
    this.#rows = new Map([[findings, rulerHeight], [faults, rulerHeight + laneHeights.pinned]]);
    const first = firstPassing(this.#layout, (lane) => lane.top > scrollTop);
    const end = firstPassing(this.#layout, (lane) => lane.top > scrollTop + height);
    for (const lane of this.#layout.slice(first, end)) this.#rows.set(lane, lane.top - scrollTop);
    new Painter({
      pen: penFor(this.#canvas, width, height), palette: this.#palette, axis: this.axis,
      rows: this.#rows, gutter: this.#gutter, height,
    }).paint(this.#scene);
  }

  reveal(event) {
    this.axis.reveal(event);
    this.revealLane(event);
  }

  revealLane(event) {
    const { scrollTop, clientHeight } = this.#box;
    const inSight = (lane) => lane.style === "pinned" ||
      (lane.top >= scrollTop + pinnedHeight && lane.top + laneHeights[lane.style] <= scrollTop + clientHeight);
    if (!event.lanes.some(inSight)) this.#box.scrollTop = event.lanes[0].top - clientHeight / 2;
    this.redraw();
  }

  // About the selected event if it is in view, else about the middle.
  zoom(factor) {
    const x = this.#scene.selected ? this.axis.x(this.#scene.selected) : -1;
    this.axis.zoom(factor, x >= 0 && x <= this.axis.width ? x : this.axis.width / 2);
    this.redraw();
  }

  // What is under the pointer: {event}, {finding}, {lane} or nothing.
  #under({ offsetX, offsetY }) {
    const x = offsetX - this.#gutter;
    const [lane] = [...this.#rows].find(([each, top]) => offsetY >= top && offsetY < top + laneHeights[each.style] &&
      (each.style === "pinned") === offsetY < pinnedHeight) ?? [];
    if (!lane || x < 0) return { lane };
    const distance = (event) => (event ? Math.abs(this.axis.x(event) - x) : Infinity);
    if (lane === this.#scene.lanes.findings) {
      return { finding: this.#scene.findings.find((each) => distance(each.at) < 10) };
    }
    const after = firstPassing(lane.marks, (event) => this.axis.x(event) >= x);
    const event = lane.marks[distance(lane.marks[after - 1]) < distance(lane.marks[after]) ? after - 1 : after];
    return distance(event) < 14 ? { event } : {};
  }

  #listenToPointer(onEvent, onFinding) {
    const canvas = this.#canvas;
    // Where each finger or the mouse was last. One drags, and two pinch.
    const pointers = new Map();
    let hasMoved = false;
    canvas.addEventListener("pointerdown", (press) => {
      hasMoved = pointers.size > 0;
      pointers.set(press.pointerId, press.offsetX);
      canvas.setPointerCapture(press.pointerId);
    });
    canvas.addEventListener("pointermove", (move) => {
      if (!pointers.has(move.pointerId)) {
        const { event, finding, lane } = this.#under(move);
        canvas.title = event?.text ?? finding?.message ?? lane?.label ?? "";
        canvas.style.cursor = event || finding ? "pointer" : "";
        return;
      }
      const before = pointers.get(move.pointerId);
      if (!hasMoved && Math.abs(move.offsetX - before) <= (move.pointerType === "touch" ? 10 : 3)) return;
      const other = [...pointers].find(([id]) => id !== move.pointerId)?.[1];
      const apart = (x) => Math.max(20, Math.abs(x - other));
      if (other === undefined) this.axis.pan(before - move.offsetX);
      else this.axis.zoom(apart(move.offsetX) / apart(before), other - this.#gutter);
      hasMoved = true;
      pointers.set(move.pointerId, move.offsetX);
      this.redraw();
    });
    canvas.addEventListener("pointerup", (release) => {
      const { event, finding } = pointers.delete(release.pointerId) && !hasMoved ? this.#under(release) : {};
      if (event) onEvent(event);
      if (finding) onFinding(finding);
    });
    canvas.addEventListener("pointercancel", (cancel) => pointers.delete(cancel.pointerId));
    // The plain wheel scrolls the lanes. A pinch arrives as the wheel with Ctrl.
    canvas.addEventListener("wheel", (turn) => {
      if (turn.ctrlKey || turn.metaKey) this.axis.zoom(1.01 ** -clamp(turn.deltaY, -40, 40), turn.offsetX - this.#gutter);
      else if (Math.abs(turn.deltaX) > Math.abs(turn.deltaY)) this.axis.pan(turn.deltaX);
      else return;
      turn.preventDefault();
      this.redraw();
    }, { passive: false });
  }
}
