// The events in words, as a list box that holds elements only for the rows in view.

class EventList {
  static rowHeight = 24;
  shown = [];
  #box = byId("events");
  #rows = byId("events-height");
  #scene;
  #words = [];

  constructor(scene, onEvent) {
    this.#scene = scene;
    this.#box.addEventListener("scroll", () => this.render());
    new ResizeObserver(() => this.render()).observe(this.#box);
    // Not at the click, since a live list may have replaced the row by then.
    this.#box.addEventListener("mousedown", (press) => {
      const row = press.target.closest(".event");
      if (row) onEvent(this.shown[row.getAttribute("aria-posinset") - 1]);
    });
    byId("filter").addEventListener("input", () => this.#filterBy(byId("filter").value));
  }

  #filterBy(text) {
    this.#words = text.toLowerCase().split(" ").filter(Boolean);
    this.update();
    this.#box.scrollTop = 0;
    this.render();
  }

  #passes(event) {
    event.searched ??= `${event.text} ${event.kind}${event.again ? " again" : ""}`.toLowerCase();
    return this.#words.every((word) => event.searched.includes(word));
  }

  // With `follow`, a list that was scrolled to its end stays there.
  update(follow = false) {
    const box = this.#box;
    const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
    const { events } = this.#scene.lanes;
    this.shown = this.#words.length ? events.filter((event) => this.#passes(event)) : events;
    byId("event-count").textContent =
      (this.#words.length ? `${grouped(this.shown.length)} of ` : "") + grouped(events.length);
    this.#rows.style.height = `${this.shown.length * EventList.rowHeight}px`;
    if (follow && atEnd) box.scrollTop = box.scrollHeight;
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
    if (!this.#passes(event)) this.#filterBy((byId("filter").value = ""));
    const box = this.#box;
    const top = this.#rowOf(event) * EventList.rowHeight;
    const nearest = clamp(box.scrollTop, top + EventList.rowHeight - box.clientHeight, top);
    box.scrollTop = centred ? top - box.clientHeight * 0.7 : nearest;
    this.render();
  }

  render() {
    const { selected } = this.#scene;
    const first = Math.max(0, Math.floor(this.#box.scrollTop / EventList.rowHeight) - 8);
    const end = Math.min(this.shown.length, first + this.#box.clientHeight / EventList.rowHeight + 16);
    const rows = [];
    for (let row = first; row < end; row++) rows.push(row);
    // Assistive technology needs the active row even when it is scrolled away.
    const active = selected && this.shown[this.#rowOf(selected)] === selected ? this.#rowOf(selected) : -1;
    if (active >= 0 && !rows.includes(active)) rows.push(active);
    this.#rows.replaceChildren(...rows.map((row) => this.#row(row)));
    if (active < 0) this.#box.removeAttribute("aria-activedescendant");
    else this.#box.setAttribute("aria-activedescendant", `event-${selected.sequence}`);
  }

  #row(row) {
    const event = this.shown[row];
    const dot = element("i");
    dot.style.background = `var(--${event.look.tone})`;
    const made = element("div", {
      id: `event-${event.sequence}`, class: "event", role: "option", title: event.text,
      "aria-posinset": row + 1, "aria-setsize": this.shown.length,
      "aria-selected": event === this.#scene.selected,
    }, element("time", {}, elapsed(event.time_us)), dot, element("span", {}, event.text));
    made.classList.toggle("fault", isFault(event));
    if (event.cited) {
      made.classList.add("cited");
      made.setAttribute("aria-description", "cited by a finding");
    }
    made.style.top = `${row * EventList.rowHeight}px`;
    return made;
  }
}
