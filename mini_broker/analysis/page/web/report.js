// The report of an exploration: faults against points, and each problem beside the run without faults.

const mostReportPoints = 1000;
const outcomeLooks = {
  failed: { sign: "\u00d7", words: "failed" },
  passed: { sign: "\u2713", words: "passed" },
  diverged: { sign: "~", words: "diverged: the fault did not strike" },
  left_out: { sign: "\u00b7", words: "left out by the budget" },
};

class Report {
  #data;
  #views;
  #panes;

  constructor(data) {
    this.#data = data;
    showTitle(data.title, "report", [counted(data.problems.length, "problem"),
      `${counted(data.schedules.filter((each) => each.outcome !== "left_out").length, "schedule")} run`]);
    const viewButton = (view, shows, label) => element("button", { type: "button", "data-view": view, "data-shows": shows }, label);
    document.querySelector("nav").replaceChildren(viewButton("report", "report", "Faults and points"),
      ...data.problems.map((_, index) => viewButton(`problem-${index + 1}`, "comparison", `Problem ${index + 1}`)));
    byId("report").replaceChildren(...this.#problemList(), element("h2", {}, "Summary"),
      element("pre", {}, visibleLines(data.summary)), ...this.#grid(), ...this.#others());
    this.#views = new Views((view) => view.startsWith("problem-") && this.#compare(view.slice("problem-".length) - 1));
  }

  #opener(problem, attributes, ...content) {
    return button(attributes, () => this.#views.show(`problem-${problem + 1}`, { focus: true }), ...content);
  }

  #problemList() {
    const items = this.#data.problems.map(({ run }, index) => element("li", {},
      this.#opener(index, { class: "finding" }, `Problem ${index + 1}: ${visible(run.title)}`),
      element("p", {}, visible(run.failures[0]?.split("\n")[0] ?? ""))));
    return items.length ? [element("h2", {}, "Problems"), element("ol", { class: "findings" }, ...items)] : [];
  }

  #mark({ name, outcome, reason, problem }) {
    const { sign, words } = outcomeLooks[outcome];
    const label = visible(`${name}: ${words}${reason ? `. ${reason.split("\n")[0]}` : ""}`);
    const attributes = { class: `outcome ${outcome}`, title: label, "aria-label": label };
    return problem === undefined ? element("span", { role: "img", ...attributes }, sign) : this.#opener(problem, attributes, sign);
  }

  #grid() {
    const points = new Map();
    const faults = new Set();
    for (const schedule of this.#data.schedules.filter((each) => each.point)) {
      faults.add(schedule.fault);
      entryOf(entryOf(points, schedule.point, () => new Map()), schedule.fault, () => []).push(schedule);
    }
    const columns = [...faults].sort();
    const wasTried = ([, cells]) => [...cells.values()].flat().some((each) => each.outcome !== "left_out");
    const rows = points.size > mostReportPoints ? [...points].filter(wasTried) : [...points];
    const legend = Object.entries(outcomeLooks).map(([outcome, { sign, words }]) =>
      element("li", {}, element("span", { class: `outcome ${outcome}`, "aria-hidden": "true" }, sign), words));
    const untried = points.size - rows.length;
    const grid = table(untried ? [`Not shown: ${counted(untried, "point")} at which the budget left out every fault.`] : [],
      ["Point", ...columns], rows.map(([point, cells]) => [visible(point),
        ...columns.map((fault) => element("span", {}, ...(cells.get(fault) ?? []).map((each) => this.#mark(each))))]));
    grid.className = "grid";
    return [element("h2", {}, "Faults against points"), element("ul", { class: "legend" }, ...legend), grid];
  }

  #others() {
    const others = this.#data.schedules.filter((each) => !each.point);
    return others.length === 0 ? [] : [element("h2", {}, "Pairs, and other orders of messages"),
      element("ul", { class: "others" }, ...others.map((each) => element("li", {}, this.#mark(each), visible(each.name))))];
  }

  #pane(id) {
    const root = byId("timeline").cloneNode(true);
    Object.assign(root, { id, className: "timeline stacked", hidden: false });
    const heading = element("h2");
    byId("comparison").append(element("div", { class: "pane" }, heading, root));
    return { heading, timeline: new Timeline(root) };
  }

  #compare(index) {
    const { run, parting } = this.#data.problems[index];
    this.#panes ??= [this.#pane("faulty"), this.#pane("faultless")];
    [[run, parting?.run], [this.#data.baseline, parting?.baseline]].forEach(([data, sequence], side) => {
      const { heading, timeline } = this.#panes[side];
      heading.textContent = side === 0 ? `The simplest schedule that fails in this way: ${visible(data.title)}` : "The run without faults";
      timeline.clear();
      timeline.update(data, { follow: false });
      if (sequence) timeline.visit(timeline.lanes.eventNumbered(sequence));
      else timeline.showFirstProblem();
    });
    if (!parting) return;
    // Both show the lane in which the runs part.
    const [faulty, faultless] = this.#panes.map((pane) => pane.timeline);
    const { kind } = faultless.lanes.eventNumbered(parting.baseline) ?? {};
    const instead = faulty.lanes.events.find((event) => event.sequence > parting.run && event.kind === kind);
    if (instead) faulty.drawing.revealLane(instead);
  }
}
