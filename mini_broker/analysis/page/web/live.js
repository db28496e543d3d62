// What only the live view has: calls to the control port, fault buttons and records.

// With a body it is a POST. Throws the server's own message. If the port needs its token, the
// browser has asked for it as a password, and adds it to each call.
async function call(path, { body, reviver } = {}) {
  const response = await fetch(location.origin + path, body && { method: "POST", body: JSON.stringify(body) });
  const answer = JSON.parse(await response.text(), reviver);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Offers these values, and keeps the choice if it is still among them.
function chooser(id) {
  const select = byId(id);
  return onChange((values) => {
    const chosen = select.value;
    select.replaceChildren(...values.slice(0, 5000).map((value) => new Option(visible(value), value)));
    if (values.includes(chosen)) select.value = chosen;
    select.disabled = values.length === 0;
  });
}

const partitionNames = ({ topics }) => Object.entries(topics).flatMap(([topic, partitions]) =>
  partitions.map(({ partition }) => placeOf({ topic, partition })));

// A topic's name has no slash.
function chosenPartition(id) {
  const [topic, partition] = byId(id).value.split("/");
  return { topic, partition: Number(partition) };
}

class FaultButtons {
  #snapshot = { nodes: [], topics: {}, groups: {} };
  #offer = Object.fromEntries(["group", "member", "partition", "node"].map((what) => [what, chooser(`fault-${what}`)]));
  #buttons;

  constructor(onDone) {
    const group = () => ({ group: byId("fault-group").value });
    // Each has the choice that it needs, and its action.
    this.#buttons = Object.entries({
      rebalance: ["member", () => ({ do: "rebalance", ...group() })],
      "move-coordinator": ["group", () => ({ do: "move_coordinator", ...group() })],
      evict: ["member", () => ({ do: "evict_member", ...group(), member: byId("fault-member").value })],
      "move-leader": ["partition", () => ({ do: "move_leader", ...chosenPartition("fault-partition") })],
      "toggle-node": ["node", () => ({ do: this.#node.running ? "stop_node" : "start_node", node: this.#node.id })],
    });
    for (const [id, [, actionOf]] of this.#buttons) {
      byId(id).addEventListener("click", async () => {
        const action = actionOf();
        const refusal = await call("/v1/actions", { body: action }).then(() => undefined, (error) => error.message);
        byId("fault-result").textContent = visible(refusal ?? `Done: ${action.do}`);
        byId("fault-result").className = refusal ? "bad" : "hint";
        onDone();
      });
    }
    byId("faults").addEventListener("change", () => this.update(this.#snapshot));
    this.update(this.#snapshot);
  }

  get #node() {
    return this.#snapshot.nodes.find((node) => `${node.id}` === byId("fault-node").value);
  }

  update(snapshot) {
    this.#snapshot = snapshot;
    this.#offer.group(Object.keys(snapshot.groups));
    this.#offer.member(Object.keys(snapshot.groups[byId("fault-group").value]?.members ?? {}));
    this.#offer.partition(partitionNames(snapshot));
    this.#offer.node(snapshot.nodes.map((node) => `${node.id}`));
    byId("toggle-node").textContent = this.#node?.running === false ? "Start" : "Stop";
    for (const [id, [needed]] of this.#buttons) byId(id).disabled = byId(`fault-${needed}`).disabled;
  }
}
