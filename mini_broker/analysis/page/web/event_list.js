// The events in words, as a list box that holds elements only for the rows in view.

class EventList {
  shown = [];
  #root;
  #box;
  #rows;
  #input;
  #scene;
  #passes;
  #rowHeight = 24;
  // Where it is scrolled to. A hidden box forgets that, and a box that shrinks leaves its end.
  #top = 0;
  #isAtEnd = true;
  #follows = false;
  #isLaidOut = false;

  constructor(root, scene, onEvent) {
    this.#root = root;
    this.#box = root.querySelector(".events");
    this.#rows = root.querySelector(".events-height");
    this.#input = root.querySelector(".filter");
    this.#scene = scene;
    this.#box.addEventListener("scroll", () => {
      this.#notePlace();
      this.render();
    });
    new ResizeObserver(() => this.#layOut()).observe(this.#box);
    // Not at the click, since a live list may have replaced the row by then.
    this.#box.addEventListener("mousedown", (press) => {
      const row = press.target.closest(".event");
      if (!row) return;
      // Firefox would clear the focus, since the row is gone by the end of this event.
      press.preventDefault();
      this.#box.focus({ preventScroll: true });
      onEvent(this.shown[row.getAttribute("aria-posinset") - 1]);
    });
    this.#input.addEventListener("input", () => {
      const { selected } = scene;
      this.#top = 0;
      this.#pick();
      if (selected && (this.#passes?.(selected) ?? true)) this.reveal(selected, true);
    });
  }

  // With `follow`, a list that was scrolled to its end stays there.
  update(follow) {
    this.#notePlace();
    this.#follows = follow;
    this.#pick();
  }

  #pick() {
    const { lanes } = this.#scene;
    this.#passes = eventFilter(this.#input.value, lanes);
    this.shown = this.#passes ? lanes.events.filter(this.#passes) : lanes.events;
    this.#root.querySelector(".event-count").textContent =
      (this.#passes ? `${grouped(this.shown.length)} of ` : "") + grouped(lanes.events.length);
    this.#layOut();
  }

  #notePlace() {
    const box = this.#box;
    if (!this.#isLaidOut || box.clientHeight === 0 || Math.abs(box.scrollTop - this.#top) < 1) return;
    this.#top = box.scrollTop;
    this.#isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
  }

  // Rows have as many lines as it takes to tell events with long names apart.
  #layOut() {
    const box = this.#box;
    this.#isLaidOut = box.clientHeight > 0;
    if (!this.#isLaidOut) return;
    const needed = (this.#scene.lanes.longestFlowText * 6) / Math.max(100, box.clientWidth - 100);
    // Firefox lays out nothing taller.
    const mostLines = clamp(Math.floor((17e6 / this.shown.length - 8) / 16), 1, 5);
    const lines = needed <= 1 ? 1 : Math.min(mostLines, Math.ceil(needed * 1.3));
    const height = 8 + 16 * lines;
    this.#top *= height / this.#rowHeight;
    this.#rowHeight = height;
    box.style.setProperty("--lines", lines);
    box.classList.toggle("wrapped", lines > 1);
    this.#rows.style.height = `${this.shown.length * height}px`;
    box.scrollTop = this.#follows && this.#isAtEnd ? box.scrollHeight : this.#top;
    this.#top = box.scrollTop;
    this.render();
  }

  #rowOf(event) {
    return firstPassing(this.shown, (each) => each.index >= event.index);
  }

  // The event that is so many rows from the selected one, which the filter may hide.
  stepFrom(event, rows) {
    if (!event) return this.shown.at(rows === Infinity ? -1 : 0);
    const row = this.#rowOf(event);
    const hidden = this.shown[row] !== event && rows > 0;
    return this.shown[clamp(row + rows - (hidden ? 1 : 0), 0, this.shown.length - 1)];
  }

  reveal(event, centred) {
    if (this.#passes && !this.#passes(event)) {
      this.#input.value = "";
      this.#pick();
    }
    const box = this.#box;
    const top = this.#rowOf(event) * this.#rowHeight;
    const nearest = clamp(this.#top, top + this.#rowHeight - box.clientHeight, top);
    this.#top = Math.max(0, centred ? top - (box.clientHeight - this.#rowHeight) * 0.7 : nearest);
    this.#isAtEnd = event === this.shown.at(-1);
    this.#layOut();
  }

  render() {
    const { selected } = this.#scene;
    const first = Math.max(0, Math.floor(this.#box.scrollTop / this.#rowHeight) - 8);
    const end = Math.min(this.shown.length, first + this.#box.clientHeight / this.#rowHeight + 16);
    const rows = [];
    for (let row = first; row < end; row++) rows.push(row);
    // Assistive technology needs the active row even when it is scrolled away.
    const active = selected && this.shown[this.#rowOf(selected)] === selected ? this.#rowOf(selected) : -1;
    if (active >= 0 && !rows.includes(active)) rows.push(active);
    this.#rows.replaceChildren(...rows.map((row) => this.#row(row)));
    if (active < 0) this.#box.removeAttribute("aria-activedescendant");
    else this.#box.setAttribute("aria-activedescendant", `${this.#root.id}-event-${selected.sequence}`);
  }

  #row(row) {
    const event = this.shown[row];
    const dot = element("i");
    dot.style.background = `var(--${event.look.tone})`;
    const made = element("div", {
      id: `${this.#root.id}-event-${event.sequence}`, class: "event", role: "option", title: event.text,
      "aria-posinset": row + 1, "aria-setsize": this.shown.length,
      "aria-selected": event === this.#scene.selected,
    }, element("time", {}, elapsed(event.time_us)), dot, element("span", {}, event.text));
    made.classList.toggle("fault", isFault(event));
    if (event.cited) {
      made.classList.add("cited");
      made.setAttribute("aria-description", "cited by a finding");
    }
    made.style.top = `${row * this.#rowHeight}px`;
    return made;
  }
}
