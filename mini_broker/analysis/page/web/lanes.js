// Sorts events into lanes, one event at a time, and works out who owned what.

const memberHues = [212, 150, 275, 185, 325, 95, 20, 240];
// A larger topic gets lanes only for the partitions where something happened.
const mostIdlePartitions = 64;

class Lane {
  marks = [];
  // Each runs from one event to another. A missing event is that end of the history.
  bands = [];

  constructor(label, style = "row") {
    this.label = visible(label);
    this.style = style;
  }

  get openBand() {
    const last = this.bands.at(-1);
    return last?.to ? undefined : last;
  }

  endBand(event) {
    if (this.openBand) this.openBand.to = event;
  }

  startBand(event, label, colour = {}) {
    if (this.openBand?.label === visible(label)) return;
    this.endBand(event);
    this.bands.push({ from: event, label: visible(label), ...colour });
  }

  mark(event) {
    this.marks.push(event);
    event.lanes.push(this);
  }
}

// One group's reading of one partition.
class ReadingLane extends Lane {
  owners = new Set(); // A share group may have several.
  #sent = []; // Ordered, separate ranges of offsets.

  // Returns whether any of these records was sent before.
  noteSent({ first, last }) {
    const from = firstPassing(this.#sent, (range) => range.last >= first - 1);
    const to = firstPassing(this.#sent, (range) => range.first > last + 1);
    const touched = this.#sent.slice(from, to);
    this.#sent.splice(from, to - from, {
      first: Math.min(first, touched[0]?.first ?? first),
      last: Math.max(last, touched.at(-1)?.last ?? last),
    });
    return touched.some((range) => range.first <= last && range.last >= first);
  }

  forgetSentFrom(offset) {
    this.#sent = this.#sent.filter((range) => range.first < offset);
    for (const range of this.#sent) range.last = Math.min(range.last, offset - 1);
  }
}

class GroupLanes {
  #byClient = new Map();
  members = [];

  constructor(name) {
    this.lane = new Lane(`group ${name}`, "heading");
  }

  get clients() {
    return [...this.#byClient.keys()];
  }

  // A member is "client" while it is the only one with that name, and "client#2" otherwise.
  member(name, client = this.#byClient.has(name) ? name : name.replace(/#\d+$/, ""), number = 0) {
    const namesakes = entryOf(this.#byClient, client, () => new Map());
    const sole = !number && name === client && [...namesakes.values()].find((lane) => lane.openBand);
    if (sole) return sole;
    const ordinal = name === client ? `#${number || 1}` : name.slice(client.length);
    if (!namesakes.has(ordinal)) {
      const lane = new Lane(client);
      lane.hue = memberHues[this.members.length % memberHues.length];
      lane.owned = new Set();
      this.members.push(lane);
      namesakes.set(ordinal, lane);
      if (namesakes.size > 1) for (const [suffix, each] of namesakes) each.label = visible(client + suffix);
    }
    return namesakes.get(ordinal);
  }
}

// What an instance is doing after each of the actions on it.
const instanceStates = new Map([["start_instance", ["running", "committed"]], ["thaw_instance", ["running", "committed"]],
  ["stop_instance", ["stopped", "bad"]], ["freeze_instance", ["frozen", "again"]], ["crash", ["after the crash", "work"]]]);

class Lanes {
  events = [];
  // The length of the longest sentence about records or a join, which is what most of a list says.
  longestFlowText = 0;
  // Where each group began to read a partition, by "topic/0 group".
  resets = new Map();
  faults = new Lane("Rules and faults", "pinned");
  findings = new Lane("Findings", "pinned");
  #room = 0;
  #groups = new Map();
  #topics = new Map();
  #clients = new Map();
  #nodes = new Map();
  #instances = new Map();
  #memberOfClient = new Map();
  #memberOfConnection = new Map();
  #memberOfId = new Map();
  #registry = new Lane("Schema registry", "heading");
  #notes = new Lane("Noted spans", "heading");

  add(event) {
    event.index = this.events.length;
    event.lanes = [];
    event.cited = false;
    this.events.push(event);
    if (isFault(event)) this.#addFault(event);
    else if (event.kind === "noted") this.#notes.mark(event);
    else if (event.kind === "registry_call") this.#registry.mark(event);
    else if (event.group !== undefined) this.#addGroupEvent(event);
    else if (event.topic !== undefined) this.#addTopicEvent(event);
    else if (event.kind.startsWith("node_")) this.#addNodeEvent(event);
    else this.#sender(event).mark(event);
    event.look = lookOf(event);
    const isUsual = (event.look.label && !event.look.loud) || event.kind === "member_joined";
    if (isUsual) this.longestFlowText = Math.max(this.longestFlowText, event.text.length);
    const width = markWidth(event.look, event.look.label?.(event) ?? "") + 3;
    event.place = this.#room + width / 2;
    this.#room += width + (event.look.room ?? 0);
  }

  // The history names a leader only when it changes.
  completeFrom(snapshot) {
    for (const [topic, partitions] of Object.entries(snapshot.topics)) {
      const lanes = this.#topic(topic).partitions;
      for (const { partition, leader } of partitions) {
        if (partitions.length > mostIdlePartitions && !lanes.has(partition)) continue;
        const lane = this.#partition({ topic, partition });
        if (!lane.openBand) this.#showLeader(lane, lane.created, leader);
      }
    }
  }

  eventNumbered(sequence) {
    const found = this.events[firstPassing(this.events, (event) => event.sequence >= sequence)];
    return found?.sequence === sequence ? found : undefined;
  }

  // Of groups, clients, topics and partitions.
  names() {
    return [...this.#groups.keys(), ...[...this.#groups.values()].flatMap((group) => group.clients), ...this.#clients.keys(),
      ...[...this.#topics].flatMap(([topic, { partitions }]) => [topic, ...[...partitions.keys()].map((number) => `${topic}/${number}`)])];
  }

  // From top to bottom, without the pinned ones.
  inOrder() {
    const section = (title, lanes) => (lanes.size ? [new Lane(title, "heading"), ...lanes.values()] : []);
    const byNumber = (map) => [...map].sort(([one], [other]) => one - other).map(([, lane]) => lane);
    return [
      ...section("instances", this.#instances),
      ...[...this.#groups.values()].flatMap((group) => [group.lane, ...group.members]),
      ...[...this.#topics.values()].flatMap((topic) => [topic.lane,
        ...byNumber(topic.partitions).flatMap((lane) => [lane, ...lane.readings.values()])]),
      ...section("other clients", this.#clients),
      ...section("nodes", this.#nodes),
      ...[this.#registry, this.#notes].filter((lane) => lane.marks.length),
    ];
  }

  // Of a request that is tied to no group. Members may share a client's name.
  #sender(event) {
    const lane = this.#memberOfId.get(event.member_id) ?? this.#memberOfConnection.get(event.connection);
    if (lane) event.member_ordinal ??= lane.ordinal;
    return lane ?? this.#memberOfClient.get(event.client) ?? this.#client(event.client);
  }

  #client(name = "unknown client") {
    return entryOf(this.#clients, name, () => new Lane(name));
  }

  #topic(name) {
    return entryOf(this.#topics, name, () =>
      ({ lane: new Lane(`topic ${name}`, "heading"), partitions: new Map() }));
  }

  #partition(place) {
    const topic = this.#topic(place.topic);
    return entryOf(topic.partitions, place.partition, () =>
      Object.assign(new Lane(placeOf(place)), { readings: new Map(), created: topic.lane.marks.at(-1) }));
  }

  #reading(group, place) {
    return entryOf(this.#partition(place).readings, group, () => new ReadingLane(`read by ${group}`, "nested"));
  }

  #showLeader(lane, event, node = -1) {
    if (node < 0) lane.startBand(event, "no leader", { tone: "bad" });
    else lane.startBand(event, `leader: node ${node}`);
  }

  #addFault(event) {
    this.faults.mark(event);
    if (!instanceStates.has(event.action)) return;
    const lane = entryOf(this.#instances, event.target, () => new Lane(event.target));
    if (lane.bands.length === 0 && event.action !== "start_instance") lane.startBand(undefined, "running", { tone: "committed" });
    const [state, tone] = instanceStates.get(event.action);
    lane.mark(event);
    lane.endBand(event);
    lane.startBand(event, state, { tone });
  }

  #addNodeEvent(event) {
    const lane = entryOf(this.#nodes, event.node, () => new Lane(`node ${event.node}`));
    lane.mark(event);
    if (event.kind === "node_stopped") lane.startBand(event, "", { tone: "bad" });
    else lane.endBand(event);
  }

  #addTopicEvent(event) {
    const topic = this.#topic(event.topic);
    if (event.partition === undefined) {
      topic.lane.mark(event);
      for (const lane of topic.partitions.values()) {
        if (event.kind === "topic_created") lane.created = event;
        if (event.kind !== "topic_deleted") continue;
        lane.endBand(event);
        for (const reading of lane.readings.values()) reading.forgetSentFrom(0);
      }
      return;
    }
    const lane = this.#partition(event);
    lane.mark(event);
    if (event.client !== undefined) this.#client(event.client).mark(event);
    if (event.kind === "truncated") for (const reading of lane.readings.values()) reading.forgetSentFrom(event.first);
    if (event.kind === "leader_changed") {
      if (!lane.openBand) this.#showLeader(lane, lane.created, event.former_node);
      this.#showLeader(lane, event, event.node);
    }
  }

  #addGroupEvent(event) {
    const group = entryOf(this.#groups, event.group, () => new GroupLanes(event.group));
    const name = event.member ?? event.client;
    const member = name === undefined ? undefined : group.member(name, event.client, event.member_ordinal);
    member?.mark(event);
    if (event.topic !== undefined) {
      const reading = this.#reading(event.group, event);
      if (event.kind === "offset_reset") this.resets.set(`${placeOf(event)} ${event.group}`, event.offset);
      if (event.kind === "delivered") event.again = reading.noteSent(event);
      if (!member || !event.kind.startsWith("process")) reading.mark(event);
    } else if (!member) {
      group.lane.mark(event);
    }
    if (event.kind === "member_joined") {
      this.#memberOfClient.set(event.client, member);
      this.#memberOfId.set(event.member_id ?? "", member);
      member.ordinal = event.member_ordinal;
      if (event.connection) this.#memberOfConnection.set(event.connection, member);
      member.startBand(event, "");
    } else if (event.kind === "member_left") {
      member.endBand(event);
      this.#own(member, [], event);
    } else if (event.kind === "rebalance_started") {
      group.lane.startBand(event, "rebalance", { tone: "rebalance" });
    } else if (event.kind === "group_empty") {
      group.lane.endBand(event);
    } else if (event.kind === "group_stable") {
      group.lane.startBand(event, `stable, generation ${event.generation}`, { tone: "committed" });
      this.#assign(group, event);
    }
  }

  #assign(group, event) {
    for (const [name, topics] of Object.entries(event.assignment ?? {})) {
      const member = group.member(name);
      const readings = Object.entries(topics).flatMap(([topic, numbers]) =>
        numbers.map((partition) => this.#reading(event.group, { topic, partition })));
      if (readings.length) member.startBand(event, `owns ${ownedText(topics)}`, { hue: member.hue });
      else member.startBand(event, "owns nothing");
      this.#own(member, readings, event);
    }
  }

  #own(member, readings, event) {
    const owned = new Set(readings);
    for (const reading of member.owned) reading.owners.delete(member);
    for (const reading of owned) reading.owners.add(member);
    for (const reading of new Set([...member.owned, ...owned])) {
      const [first, ...others] = reading.owners;
      if (!first) reading.endBand(event);
      else if (!others.length) reading.startBand(event, `owner: ${first.label}`, { hue: first.hue });
      else reading.startBand(event, `shared by ${others.length + 1} members`);
    }
    member.owned = owned;
  }
}
