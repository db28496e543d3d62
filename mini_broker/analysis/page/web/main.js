// Starts the page: from the data inside it if it is a file, else from the control port.

// Past this the live view starts again, from as much as the server puts on a page.
const mostLiveEvents = 400000;
const pollPauseMs = 500;
const slowAnswerMs = 2000;

const timeline = new Timeline(byId("timeline"));

function showTitle(title, kind, facts) {
  byId("title").textContent = visible(title);
  document.title = `${visible(title)} \u2013 ${kind}`;
  byId("summary").textContent = facts.join(" \u00b7 ");
}

function show(data, { follow }) {
  const { nodes, topics, groups } = data.snapshot;
  showTitle(data.title, "timeline", [counted(nodes.length, "node"), counted(Object.keys(topics).length, "topic"),
    counted(Object.keys(groups).length, "group"),
    `started ${new Date(data.started_at_us / 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    ...(data.virtual ? ["virtual time"] : [])]);
  timeline.update(data, { follow });
  showCluster({ ...data.snapshot, resets: [...timeline.lanes.resets] });
}

// The buttons of the navigation.
class Views {
  #buttons = [...document.querySelectorAll("nav button:not([hidden])")];
  #onSwitch;

  constructor(onSwitch) {
    this.#onSwitch = onSwitch;
    for (const each of this.#buttons) each.addEventListener("click", () => this.show(each.dataset.view));
    addEventListener("popstate", () => this.#adopt(address.get("view")));
    this.#adopt(address.get("view"));
  }

  show(view, { focus } = {}) {
    address.set({ view }, { isStep: true });
    const pressed = this.#adopt(view);
    if (focus) pressed.focus();
  }

  #adopt(view) {
    const pressed = this.#buttons.find((each) => each.dataset.view === view) ?? this.#buttons[0];
    for (const each of this.#buttons) each.setAttribute("aria-pressed", each === pressed);
    for (const each of document.querySelectorAll(".view")) each.hidden = each.id !== (pressed.dataset.shows ?? pressed.dataset.view);
    this.#onSwitch?.(pressed.dataset.view);
    return pressed;
  }
}

function showTrouble(text) {
  byId("offline").hidden = !text;
  if (byId("offline").textContent !== visible(text)) byId("offline").textContent = visible(text);
}

async function runLive() {
  document.body.classList.add("live");
  let wake = () => {};
  let hurried = false;
  const hurry = () => {
    hurried = true;
    wake();
  };
  const faults = new FaultButtons(hurry);
  const records = new Records(hurry);
  new Views(() => records.refresh());
  document.addEventListener("visibilitychange", hurry);

  let startedAt;
  async function poll() {
    const { events } = timeline.lanes;
    const after = events.length > mostLiveEvents ? 0 : events.at(-1)?.sequence ?? 0;
    const showsActionsDone = faults.notePoll();
    let data = await call(`/v1/page-data?after=${after}`);
    const isAnotherCluster = startedAt !== undefined && data.started_at_us !== startedAt;
    if (isAnotherCluster && after > 0) data = await call("/v1/page-data");
    if (after === 0 || isAnotherCluster) timeline.clear();
    if (isAnotherCluster) for (const result of ["fault-result", "append-result"]) showResult(result, "");
    startedAt = data.started_at_us;
    show(data, { follow: true });
    faults.update(data.snapshot, showsActionsDone);
    records.update(data.snapshot, `${startedAt} ${timeline.lanes.events.at(-1)?.sequence}`);
  }

  for (let tookBefore = 0; ; ) {
    hurried = false;
    const began = performance.now();
    const warning = setTimeout(showTrouble, slowAnswerMs, "The cluster does not answer, so this may be out of date.");
    showTrouble(await poll().then(() => "", (error) => `Not connected: ${error.message}`));
    clearTimeout(warning);
    // Each poll checks the whole history, so a long one is polled less often. One slow poll is only a hitch.
    const took = performance.now() - began;
    const pause = Math.max(pollPauseMs, 4 * Math.min(took, tookBefore));
    tookBefore = took;
    if (hurried) continue;
    await new Promise((resolve) => {
      wake = resolve;
      if (!document.hidden) setTimeout(resolve, pause);
    });
  }
}

function runSaved(data) {
  if (data.schedules) return new Report(data);
  showDecodedRecords(data.records);
  new Views();
  show(data, { follow: false });
  timeline.showFirstProblem();
}

if (byId("data")) runSaved(JSON.parse(byId("data").textContent));
else runLive();
