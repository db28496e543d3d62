// The timeline view: keeps the drawing, the list and the findings on one selection.

class Timeline {
  #scene = { lanes: new Lanes(), findings: [], finding: undefined, selected: undefined };
  #part;
  #list;
  drawing;
  #endTime = 0;
  #records = [];
  #showReport = onChange((report) => this.#adoptReport(report));
  #showFailures = onChange((failures) => {
    this.#part("failures").hidden = failures.length === 0;
    this.#part("failure-list").replaceChildren(...failures.map((text) => element("pre", {}, visibleLines(text))));
  });

  constructor(root) {
    this.#part = (name) => root.querySelector(`.${name}`);
    this.#list = new EventList(root, this.#scene, (event) => this.select(event));
    this.drawing = new Drawing(root, this.#scene, {
      onEvent: (event) => this.select(event),
      onFinding: (finding) => this.#choose(finding),
    });
    const { axis } = this.drawing;
    const redrawing = (change) => () => {
      change();
      this.drawing.redraw();
    };
    const step = (rows) => () => this.select(this.#list.stepFrom(this.#scene.selected, rows));
    const commands = {
      "zoom-in": () => this.drawing.zoom(2),
      "zoom-out": () => this.drawing.zoom(0.5),
      fit: redrawing(() => axis.fit()),
      "next-fault": () => this.#jump(1),
      "previous-fault": () => this.#jump(-1),
    };
    for (const [id, command] of Object.entries(commands)) this.#part(id).addEventListener("click", command);
    this.#part("spacing").addEventListener("change", redrawing(() => {
      axis.byTime = this.#part("spacing").value === "time";
      axis.fit();
    }));
    const keys = {
      ArrowRight: step(1), ArrowLeft: step(-1), Home: step(-Infinity), End: step(Infinity),
      "+": commands["zoom-in"], "=": commands["zoom-in"], "-": commands["zoom-out"], 0: commands.fit,
      n: commands["next-fault"], p: commands["previous-fault"],
    };
    // In the drawing, the vertical keys scroll the lanes.
    const listKeys = { ...keys, ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(20), PageUp: step(-20) };
    for (const [id, bound] of [["lanes", keys], ["events", listKeys]]) {
      this.#part(id).addEventListener("keydown", (press) => {
        if (press.ctrlKey || press.metaKey || press.altKey || !Object.hasOwn(bound, press.key)) return;
        press.preventDefault();
        bound[press.key]();
      });
    }
    this.#showSelected();
  }

  get lanes() {
    return this.#scene.lanes;
  }

  clear() {
    Object.assign(this.#scene, { lanes: new Lanes(), findings: [], finding: undefined, selected: undefined });
    this.#showReport = onChange((report) => this.#adoptReport(report));
    this.#showSelected();
  }

  // Adds the data's events to those that it has.
  update(data, { follow }) {
    const { lanes } = this.#scene;
    for (const event of data.events) lanes.add(event);
    lanes.completeFrom(data.snapshot);
    this.#records = data.records;
    const omitted = (lanes.events.at(-1)?.sequence ?? 0) - lanes.events.length;
    this.#part("omitted").hidden = omitted === 0;
    this.#part("omitted").textContent = `Not shown: ${counted(omitted, "older event")}.`;
    // An idle cluster must not push its events off to one side.
    if (data.events.length) this.#endTime = data.taken_at_us;
    this.drawing.axis.follow(lanes.events, this.#endTime);
    this.#showFailures(data.failures);
    if (data.report) this.#showReport(data.report);
    this.drawing.layOut();
    this.#list.update(follow);
  }

  // Opens on what a reader came for.
  showFirstProblem() {
    const finding = this.#scene.findings.find((each) => each.at);
    const [fault] = this.#scene.lanes.faults.marks;
    if (finding) this.#choose(finding);
    else if (fault) this.visit(fault);
    else this.drawing.axis.fit();
  }

  select(event, centred = false) {
    if (!event) return;
    this.#scene.selected = event;
    this.drawing.reveal(event);
    this.#list.reveal(event, centred);
    this.#showSelected();
  }

  visit(event) {
    if (!event) return;
    this.drawing.axis.frame(event);
    this.select(event, true);
  }

  #jump(direction) {
    const { events } = this.lanes;
    const start = this.#scene.selected?.index ?? (direction > 0 ? -1 : events.length);
    for (let index = start + direction; events[index]; index += direction) {
      const finding = events[index].cited && this.#scene.findings.find((each) => each.at === events[index]);
      if (finding) return this.#choose(finding);
      if (isFault(events[index])) return this.visit(events[index]);
    }
  }

  #choose(finding, event = finding.at) {
    this.#scene.finding = finding;
    for (const each of this.#scene.findings) each.button.setAttribute("aria-current", each === finding);
    if (!event) return;
    this.drawing.axis.frame(event, finding.causes[0], finding.at);
    this.select(event, true);
  }

  #showSelected() {
    const event = this.#scene.selected;
    if (!event) {
      this.#part("selected").replaceChildren(element("p", { class: "hint" }, "Select an event to see all of it."));
      return;
    }
    const facts = [`#${event.sequence}`, elapsed(event.time_us, 3), event.kind];
    for (const field of ["node", "generation", "duration_us"]) {
      if (field in event) facts.push(`${field} ${event[field]}`);
    }
    if (event.again) facts.push("the group was sent some of these records before");
    for (const [name, value] of Object.entries(event.attributes ?? {})) facts.push(`${name} ${value}`);
    const decoded = this.#records.filter((record) => placeOf(record) === placeOf(event) &&
      record.offset >= event.first && record.offset <= event.last && event.sequence > record.after);
    this.#part("selected").replaceChildren(element("p", {}, element("strong", {}, event.text)),
      ...decoded.slice(0, 20).map(({ offset, key, value }) =>
        element("p", { class: "data" }, `record ${offset}: ${key && `key ${key}${value && ", value "}`}${value}`)),
      element("p", { class: "hint" }, visible(facts.join(" \u00b7 "))));
  }

  #adoptReport(report) {
    const scene = this.#scene;
    const hadFocus = scene.findings.findIndex((each) => each.card.contains(document.activeElement));
    for (const finding of scene.findings) for (const cause of finding.causes) cause.cited = false;
    const lastCause = (finding) => finding.events.at(-1)?.sequence ?? 0;
    scene.findings = report.findings.map((finding) => this.#linked(finding))
      .sort((one, other) => lastCause(one) - lastCause(other));
    const same = (each) => each.check === scene.finding?.check && each.at === scene.finding.at;
    scene.finding = scene.findings.find(same);
    scene.finding?.button.setAttribute("aria-current", true);
    this.#part("findings").replaceChildren(...scene.findings.map((finding) => finding.card));
    scene.findings[hadFocus]?.button.focus();
    this.#part("findings-title").textContent = scene.findings.length ? counted(scene.findings.length, "finding") : "No findings";

    const verdicts = Object.entries(report.verdicts);
    const total = (verdict) => verdicts.filter(([, each]) => each === verdict).length;
    this.#part("verdict-counts").textContent =
      `Checks: ${total("failed")} failed, ${total("passed")} passed, ${total("unknown")} without evidence`;
    this.#part("verdicts").replaceChildren(...verdicts.flatMap(([check, verdict]) => [element("dt", {}, check),
      element("dd", { class: { failed: "bad", unknown: "hint" }[verdict] ?? "" }, verdict)]));
  }

  // The finding with its causes as events of the page, and with its card.
  #linked(reported) {
    const finding = { ...reported, causes: [] };
    finding.button = button({ class: "finding" }, () => this.#choose(finding), finding.message);
    finding.card = element("li", {}, finding.button);
    for (const { sequence, time_us, text } of reported.events) {
      const event = this.#scene.lanes.eventNumbered(sequence);
      const link = button({ class: "cause" }, () => this.#choose(finding, event), element("time", {}, elapsed(time_us)), " ", text);
      link.disabled = !event;
      finding.card.append(link);
      if (!event) continue;
      event.cited = true;
      finding.causes.push(event);
    }
    finding.at = finding.causes.at(-1);
    return finding;
  }
}
