// Starts the page: from the data inside it if it is a file, else from the control port.

// Past this the live view starts again, from as much as the server puts on a page.
const mostLiveEvents = 400000;

const timeline = new Timeline();

const showFailures = onChange((failures) => {
  byId("failures").hidden = failures.length === 0;
  byId("failure-list").replaceChildren(...failures.map((text) => element("pre", {}, visibleLines(text))));
});

function show(data, { follow }) {
  const { nodes, topics, groups } = data.snapshot;
  byId("title").textContent = visible(data.title);
  document.title = `${visible(data.title)} \u2013 timeline`;
  byId("summary").textContent = [counted(nodes.length, "node"), counted(Object.keys(topics).length, "topic"),
    counted(Object.keys(groups).length, "group"),
    `started ${new Date(data.started_at_us / 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    ...(data.virtual ? ["virtual time"] : [])].join(" \u00b7 ");
  showFailures(data.failures);
  showCluster(data.snapshot);
  timeline.update(data, { follow });
}

function listenToViewButtons(onSwitch) {
  const buttons = document.querySelectorAll("nav button");
  for (const pressed of buttons) {
    pressed.addEventListener("click", () => {
      for (const button of buttons) {
        button.setAttribute("aria-pressed", button === pressed);
        byId(button.dataset.view).hidden = button !== pressed;
      }
      onSwitch?.();
    });
  }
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
  const records = new Records();
  listenToViewButtons(() => records.refresh());
  document.addEventListener("visibilitychange", hurry);

  let startedAt;
  async function poll() {
    const { events } = timeline.lanes;
    const after = events.length > mostLiveEvents ? 0 : events.at(-1)?.sequence ?? 0;
    let data = await call(`/v1/page-data?after=${after}`);
    const isAnotherCluster = after > 0 && data.started_at_us !== startedAt;
    if (isAnotherCluster) data = await call("/v1/page-data");
    if (after === 0 || isAnotherCluster) timeline.clear();
    startedAt = data.started_at_us;
    show(data, { follow: true });
    faults.update(data.snapshot);
    records.update(data.snapshot);
  }

  for (;;) {
    hurried = false;
    const began = performance.now();
    const problem = await poll().then(() => "", (error) => `Not connected: ${error.message}`);
    byId("offline").hidden = !problem;
    if (byId("offline").textContent !== visible(problem)) byId("offline").textContent = visible(problem);
    if (hurried) continue;
    // Each poll checks the whole history, so a long one is polled less often.
    await new Promise((resolve) => {
      wake = resolve;
      if (!document.hidden) setTimeout(resolve, Math.max(500, 4 * (performance.now() - began)));
    });
  }
}

if (byId("data")) {
  listenToViewButtons();
  const data = JSON.parse(byId("data").textContent);
  show(data, { follow: false });
  showDecodedRecords(data.records);
  timeline.showFirstProblem();
} else {
  runLive();
}
