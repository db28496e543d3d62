// What only the live view has: calls to the control port, and fault buttons.

// With a body it is a POST. Throws the server's own message. If the port needs its token, the
// browser has asked for it as a password, and adds it to each call.
async function call(path, body) {
  const response = await fetch(location.origin + path, body && { method: "POST", body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function showResult(id, text, style = "hint") {
  byId(id).textContent = visible(text);
  byId(id).className = style;
}

// Performs an action, and shows these words or why it was refused. Returns whether it was done.
async function perform(action, done, resultId) {
  const refusal = await call("/v1/actions", action).then(() => undefined, (error) => error.message);
  showResult(resultId, refusal ?? done, refusal ? "bad" : "hint");
  return !refusal;
}

// A disabled button would lose the keyboard's focus.
const setUsable = (id, usable) => byId(id).setAttribute("aria-disabled", !usable);
const isUsable = (id) => byId(id).getAttribute("aria-disabled") !== "true";

// Offers values to choose from. If the chosen one goes, no other takes its place unasked.
class Chooser {
  #select;
  #preferred;
  #offer = onChange((values) => {
    const chosen = this.#waitsForChoice ? "" : this.value || values.find((value) => value === this.#preferred) || values[0];
    this.#select.replaceChildren(...values.slice(0, 5000).map((value) => new Option(visible(value), value)));
    this.#select.disabled = values.length === 0;
    if (values.includes(chosen)) this.#select.value = chosen;
    else if (chosen !== undefined) this.clear();
  });
  #waitsForChoice = false;

  constructor(id, preferred) {
    this.#preferred = preferred;
    this.#select = byId(id);
    this.#select.addEventListener("change", () => (this.#waitsForChoice = this.value === ""));
  }

  get value() {
    return this.#select.value;
  }

  offer(values) {
    this.#offer(values);
  }

  clear() {
    this.#waitsForChoice = true;
    if (this.#select.options[0]?.value !== "") this.#select.prepend(new Option("choose\u2026", ""));
    this.#select.value = "";
  }
}

const partitionNames = ({ topics }) => Object.entries(topics).flatMap(([topic, partitions]) =>
  partitions.map(({ partition }) => placeOf({ topic, partition })));

// A topic's name has no slash.
function partitionNamed(name) {
  const [topic, partition] = name.split("/");
  return { topic, partition: Number(partition) };
}

// Each button's action and what to say once it is done, or nothing if it does not fit the choice.
const faultButtons = {
  rebalance: ({ group, members }) => members.length > 0 && [{ do: "rebalance", group }, `Started a rebalance of ${group}.`],
  "move-coordinator": ({ group }) => group && [{ do: "move_coordinator", group }, `Moved the coordinator of ${group}.`],
  evict: ({ group, member }) => member && [{ do: "evict_member", group, member }, `Evicted ${member} from ${group}.`],
  "move-leader": ({ partition }) => partition && [{ do: "move_leader", ...partitionNamed(partition) }, `Moved the leader of ${partition}.`],
  "stop-node": ({ node }) => node?.running && [{ do: "stop_node", node: node.id }, `Stopped node ${node.id}.`],
  "start-node": ({ node }) => node?.running === false && [{ do: "start_node", node: node.id }, `Started node ${node.id}.`],
};

class FaultButtons {
  #snapshot = { nodes: [], topics: {}, groups: {} };
  #choosers = Object.fromEntries(["group", "member", "partition", "node"].map((what) => [what, new Chooser(`fault-${what}`)]));
  // The buttons wait until the page shows what the last action did: "sent", then "done".
  #action;

  constructor(onDone) {
    for (const [id, actionFor] of Object.entries(faultButtons)) {
      byId(id).addEventListener("click", async (click) => {
        if (!isUsable(id) || click.detail > 1) return;
        const [action, done] = actionFor(this.#choice);
        // It may be back under the same name before a second press.
        if (action.member) this.#choosers.member.clear();
        this.#action = "sent";
        this.update(this.#snapshot);
        await perform(action, done, "fault-result");
        this.#action = "done";
        onDone();
      });
    }
    byId("faults").addEventListener("change", () => {
      showResult("fault-result", "");
      this.update(this.#snapshot);
    });
    this.update(this.#snapshot);
  }

  get #choice() {
    const { group, member, partition, node } = this.#choosers;
    const { groups, nodes } = this.#snapshot;
    return {
      group: group.value, member: member.value, partition: partition.value,
      members: Object.keys(groups[group.value]?.members ?? {}), node: nodes.find((each) => `${each.id}` === node.value),
    };
  }

  // Call it as a poll begins, and pass the result to `update`.
  notePoll() {
    return this.#action === "done";
  }

  update(snapshot, showsActionDone = false) {
    if (showsActionDone) this.#action = undefined;
    this.#snapshot = snapshot;
    this.#choosers.group.offer(Object.keys(snapshot.groups));
    this.#choosers.member.offer(this.#choice.members);
    this.#choosers.partition.offer(partitionNames(snapshot));
    this.#choosers.node.offer(snapshot.nodes.map((node) => `${node.id}`));
    for (const [id, actionFor] of Object.entries(faultButtons)) setUsable(id, !this.#action && Boolean(actionFor(this.#choice)));
  }
}
