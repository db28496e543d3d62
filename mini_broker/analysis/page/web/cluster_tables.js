// The snapshot as tables: groups with their lag, topics and nodes.

const mostTableRows = 500;

const absent = (text) => element("span", { class: "absent" }, text);
const alarming = (text) => element("span", { class: "bad" }, text);

function cappedTable(name, facts, headings, items, rowOf) {
  const cut = items.length > mostTableRows ? `, the first ${mostTableRows} rows of ${grouped(items.length)}` : "";
  const caption = [element("strong", {}, visible(name)), " ", element("span", { class: "hint" }, visible(facts + cut))];
  return table(caption, headings, items.slice(0, mostTableRows).map(rowOf));
}

// Each partition of the topics that the group owns or has committed on. One without a committed
// offset lags from where its consumer began, or else from the log's start.
function readingsOf(name, group, topics, resets) {
  const readings = new Map();
  const reading = (place) => entryOf(readings, placeOf(place), () => ({ ...place }));
  for (const { offset, ...place } of group.committed) reading(place).offset = offset;
  for (const [member, owned] of Object.entries(group.members)) {
    for (const [topic, numbers] of Object.entries(owned)) {
      for (const partition of numbers) reading({ topic, partition }).owner = member;
    }
  }
  for (const topic of new Set([...readings.values()].map((each) => each.topic))) {
    for (const { partition, log_start, high_watermark } of topics[topic] ?? []) {
      const each = reading({ topic, partition });
      const position = each.offset >= 0 ? each.offset : Math.max(log_start, resets.get(`${placeOf(each)} ${name}`) ?? 0);
      Object.assign(each, { end: high_watermark, lag: Math.max(0, high_watermark - position) });
    }
  }
  return [...readings.values()].sort((one, other) =>
    one.topic.localeCompare(other.topic) || one.partition - other.partition);
}

function groupTable([name, group], topics, resets) {
  const readings = readingsOf(name, group, topics, resets);
  const idle = Object.keys(group.members).filter((member) => !ownedText(group.members[member]));
  const known = readings.filter((each) => each.lag !== undefined);
  const facts = [group.state, `generation ${group.generation}`, group.assignor,
    counted(Object.keys(group.members).length, "member"), group.coordinator < 0 ? "no coordinator" : `coordinator ${group.coordinator}`,
    known.length && `lag ${grouped(known.reduce((sum, each) => sum + each.lag, 0))}`].filter(Boolean).join(", ");
  const number = (value) => (value === undefined ? absent("\u2013") : grouped(value));
  return cappedTable(name, facts, ["Partition", "Owner", "#Committed", "#High watermark", "#Lag"],
    [...readings, ...idle.map((owner) => ({ owner }))], (each) => [
      each.topic === undefined ? absent("none") : visible(placeOf(each)),
      each.owner === undefined ? absent("none") : visible(each.owner),
      number(each.offset), number(each.end),
      each.lag > 0 ? element("span", { class: "behind" }, number(each.lag)) : number(each.lag),
    ]);
}

function topicTable([name, partitions]) {
  const headings = ["#Partition", "#Leader", "#Epoch", "Replicas", "In sync", "#Log start", "#High watermark"];
  return cappedTable(name, counted(partitions.length, "partition"), headings, partitions, (each) => [
    `${each.partition}`, each.leader < 0 ? alarming("none") : `${each.leader}`, `${each.leader_epoch}`,
    each.replicas.join(", ") + (each.reassignment ? ` (reassigning: ${each.reassignment})` : ""),
    each.in_sync.length < each.replicas.length ? alarming(each.in_sync.join(", ")) : each.in_sync.join(", "),
    grouped(each.log_start), grouped(each.high_watermark),
  ]);
}

const showCluster = onChange(({ nodes, topics, groups, resets }) => {
  const section = (title, tables) => element("section", {}, element("h2", {}, title),
    ...(tables.length ? tables : [element("p", {}, absent("None"))]));
  const resetsByPlace = new Map(resets);
  byId("cluster").replaceChildren(
    section("Groups", Object.entries(groups).map((group) => groupTable(group, topics, resetsByPlace))),
    section("Topics", Object.entries(topics).map(topicTable)),
    section("Nodes", [table([], ["#Node", "State"],
      nodes.map((node) => [`${node.id}`, node.running ? "running" : alarming("stopped")]))]));
});
