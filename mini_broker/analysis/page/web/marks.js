// How each kind of event looks. A tone is the name of a colour in the style sheet.

const recordsLabel = (event) =>
  event.first === event.last ? `${event.first}` : `${event.first}\u2013${event.last}`;
const offsetLabel = (event) => `${event.offset}`;

// A `caption` goes beside the shape and a `label` inside it. `loud` marks show at every zoom.
// When events are spaced by their order, `room` more pixels follow the mark.
const loud = (tone, caption) => ({ tone, shape: "diamond", caption, loud: true, room: 30 });
const quiet = (caption) => ({ tone: "work", shape: "dot", caption });
const looks = new Map(Object.entries({
  appended: { tone: "appended", shape: "pill", label: recordsLabel },
  delivered: { tone: "delivered", shape: "arrow", label: recordsLabel },
  delivered_again: { tone: "again", shape: "arrow", label: recordsLabel, loud: true },
  committed: { tone: "committed", shape: "box", label: offsetLabel },
  commit_refused: { tone: "bad", shape: "box", label: (event) => `\u00d7${event.offset}`, loud: true },
  acknowledged: { tone: "committed", shape: "box", label: recordsLabel },
  rejected: { tone: "bad", shape: "box", label: (event) => `\u00d7${recordsLabel(event)}`, loud: true },
  lock_renewed: quiet((event) => `renewed ${recordsLabel(event)}`),
  released: loud("again", (event) => `${recordsLabel(event)} ${event.detail}`),
  delivery_limit_reached: loud("bad", (event) => `gave up on ${recordsLabel(event)}`),
  processing: quiet(),
  processed: { tone: "work", shape: "ring", label: recordsLabel },
  processing_abandoned: loud("bad", () => "abandoned"),
  append_unacknowledged: loud("bad", () => "no ack"),
  append_repeated: loud("bad", () => "stored again"),
  commit_lost: loud("bad", () => "commit lost"),
  offset_expired: loud("again", () => "offset gone"),
  offset_reset: { tone: "again", shape: "dot", caption: (event) => `reset to ${event.reason}` },
  member_joined: quiet(() => "joined"),
  member_left: quiet(() => "left"),
  member_removed: loud("bad", (event) => event.detail),
  rebalance_started: { tone: "rebalance", shape: "dot", room: 26 },
  rebalance_phase: { tone: "rebalance", shape: "dot", room: 20 },
  coordinator_moved: loud("appended", (event) => `coordinator ${event.node ?? "gone"}`),
  leader_changed: {
    ...loud("appended", (event) => `leader ${event.former_node ?? "none"} \u2192 ${event.node ?? "none"}`), room: 80,
  },
  replicas_changed: quiet((event) => `in sync [${(event.in_sync ?? []).join(", ")}]`),
  reassignment: { tone: "rebalance", shape: "dot", caption: (event) => event.stage ?? event.reason, room: 80 },
  truncated: loud("bad", (event) => `cut ${recordsLabel(event)}`),
  trimmed: quiet((event) => `deleted ${recordsLabel(event)}`),
  compacted: quiet(() => "compacted"),
  topic_created: quiet(() => "created"),
  topic_deleted: loud("bad", () => "deleted"),
  partitions_added: quiet((event) => event.detail),
  node_stopped: loud("bad", () => "stopped"),
  node_started: quiet(() => "started"),
  transaction_began: quiet(() => "begin"),
  transaction_committed: { tone: "committed", shape: "dot", caption: () => "commit" },
  transaction_aborted: loud("bad", () => "abort"),
  // Its actions follow at once, and need the room on its right.
  rule_fired: { ...loud("fault", (event) => `rule ${event.rule} at ${event.point}`), leftward: true, room: 0 },
  action: { ...loud("fault", (event) => event.action), room: 12 },
  request_failed: { tone: "bad", shape: "dot", caption: (event) => event.error },
  bad_request: loud("bad", () => "bad request"),
  registry_call: quiet((event) => event.detail),
  registry_failure: loud("bad", (event) => event.detail),
  permission_denied: loud("bad", (event) => `no ${event.operation} on ${event.resource}`),
  noted: { tone: "committed", shape: "dot", caption: (event) => event.detail },
  noted_failure: loud("bad", (event) => event.detail),
}));
const plainLook = quiet();

function lookOf(event) {
  if (event.again) return looks.get("delivered_again");
  if (event.kind === "member_left" && event.reason !== "left") return looks.get("member_removed");
  if (event.reason === "rejected") return looks.get("rejected");
  if (event.kind === "noted" && event.error) return looks.get("noted_failure");
  if (event.kind === "registry_call" && !(event.status < 500)) return looks.get("registry_failure");
  return looks.get(event.kind) ?? plainLook;
}

const isFault = (event) => event.kind === "rule_fired" || event.kind === "action";

function readPalette() {
  const style = getComputedStyle(document.body);
  const names = ["paper", "panel", "line", "ink", "faint", "chosen", "on-mark", "delivered", "again",
    "committed", "work", "appended", "fault", "bad", "rebalance"];
  const palette = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
  palette.font = (size, weight = 400) => `${weight} ${size}px ${style.fontFamily}`;
  return palette;
}

// Sizes a canvas for the screen's density, which also clears it.
function penFor(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  return pen;
}

function markWidth({ shape }, label) {
  if (shape === "dot") return 6;
  if (shape === "diamond") return 12;
  return Math.max(14, label.length * 6.4 + (shape === "arrow" ? 10 : 5));
}

function drawMark(pen, palette, look, label, x, y) {
  const half = markWidth(look, label) / 2;
  const outline = {
    diamond: [[-6, 0], [0, -7], [6, 0], [0, 7]],
    arrow: [[-half, -8], [half - 5, -8], [half, 0], [half - 5, 8], [-half, 8]],
  }[look.shape];
  pen.beginPath();
  if (outline) for (const [right, down] of outline) pen.lineTo(x + right, y + down);
  else if (look.shape === "dot") pen.arc(x, y, 3, 0, 7);
  else pen.roundRect(x - half, y - 7.5, half * 2, 15, look.shape === "box" ? 2 : 8);
  const hollow = look.shape === "ring";
  pen.fillStyle = hollow ? palette.paper : palette[look.tone];
  pen.fill();
  pen.strokeStyle = palette[look.tone];
  if (hollow) pen.stroke();
  pen.fillStyle = hollow ? palette.ink : palette["on-mark"];
  pen.font = palette.font(11, 600);
  pen.textAlign = "center";
  pen.fillText(label, look.shape === "arrow" ? x - 1.5 : x, y + 0.5);
  pen.textAlign = "left";
}

function showLegend(legend, palette) {
  const entries = [["appended", "n", "appended"], ["delivered", "n", "sent"],
    ["delivered_again", "n", "sent again"], ["processed", "n", "processed"],
    ["committed", "n", "offset committed"], ["commit_refused", "\u00d7n", "refused"],
    ["rebalance_started", "", "rebalance"], ["action", "", "rule or fault"],
    ["leader_changed", "", "leader move"]];
  legend.replaceChildren(...entries.map(([kind, label, meaning]) => {
    const canvas = element("canvas", { "aria-hidden": "true" });
    drawMark(penFor(canvas, 22, 18), palette, looks.get(kind), label, 11, 9);
    return element("li", {}, canvas, meaning);
  }));
}
