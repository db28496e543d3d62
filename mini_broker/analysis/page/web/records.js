// The tables of records.

const recordsOnPage = 50;
const longestField = 4000;

// A decoded long can have more digits than a JavaScript number holds.
const keepDigits = (key, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && context?.source ? JSON.rawJSON(context.source) : value;

// The key or value of a record or header.
function fieldCell(holder, field) {
  const shortened = (text) =>
    text.length > longestField ? `${text.slice(0, longestField)}\u2026 (${counted(text.length, "character")})` : text;
  const data = (text, remark) => element("span", { class: "data" }, ...(remark ? [absent(`${remark} `)] : []),
    visibleLines(shortened(text)));
  const decoded = holder[`decoded_${field}`];
  if (decoded && "json" in decoded) return data(JSON.stringify(decoded.json), `schema ${decoded.schema_id}`);
  const bytes = holder[`${field}_base64`];
  const plain = typeof holder[field] === "string" ? data(holder[field]) : absent("null");
  const raw = bytes === undefined ? plain : data(bytes, "base64");
  return decoded ? element("span", {}, raw, " ", alarming(`Not decoded: ${visible(decoded.problem)}`)) : raw;
}

function recordRow(record) {
  const time = new Date(typeof record.timestamp === "number" ? record.timestamp : NaN);
  const headers = (record.headers ?? []).slice(0, 100).map((header) =>
    element("div", {}, fieldCell(header, "key"), ": ", fieldCell(header, "value")));
  return [grouped(record.offset), Number.isNaN(time.getTime()) ? JSON.stringify(record.timestamp) : time.toISOString(),
    fieldCell(record, "key"), fieldCell(record, "value"), element("div", {}, ...headers)];
}

// A saved page has only those that the registry decoded.
function showDecodedRecords(records) {
  const cell = (text) => (text ? element("span", { class: "data" }, text) : absent("not framed"));
  byId("show-records").hidden = records.length === 0;
  if (records.length === 0) return;
  byId("record-table").replaceChildren(table(["The latest records that are framed for the schema registry"],
    ["Partition", "#Offset", "Key", "Value"],
    records.map((record) => [placeOf(record), grouped(record.offset), cell(record.key), cell(record.value)])));
}

// The live view reads any record from the control port.
class Records {
  #snapshot;
  #offer = chooser("record-partition");
  #asked;
  #from = 0;
  #next = 0;

  constructor() {
    const showFrom = (offset) => {
      byId("record-from").value = offset;
      this.refresh();
    };
    byId("record-form").addEventListener("submit", (submit) => {
      submit.preventDefault();
      this.refresh();
    });
    byId("record-partition").addEventListener("change", () => showFrom(""));
    byId("earlier-records").addEventListener("click", () => showFrom(Math.max(0, this.#from - recordsOnPage)));
    byId("later-records").addEventListener("click", () => showFrom(this.#next));
  }

  update(snapshot) {
    this.#snapshot = snapshot;
    this.#offer(partitionNames(snapshot));
    this.refresh();
  }

  // Without an offset it follows the end of the log.
  async refresh() {
    if (byId("records").hidden) return;
    const place = chosenPartition("record-partition");
    const log = this.#snapshot?.topics[place.topic]?.[place.partition];
    if (!log) return this.#show("There are no topics.");
    const typed = byId("record-from").value;
    const from = Math.max(log.log_start, typed === "" ? log.log_end - recordsOnPage : Number(typed));
    const query = new URLSearchParams({ ...place, from, limit: recordsOnPage, decode: true });
    const asked = `${query} ${log.log_end}`;
    if (asked === this.#asked) return;
    this.#asked = asked;
    try {
      const { records } = await call(`/v1/records?${query}`, { reviver: keepDigits });
      if (asked !== this.#asked) return;
      this.#from = from;
      this.#next = records.length ? records.at(-1).offset + 1 : from;
      this.#show(`${counted(records.length, "record")} shown. The log runs from offset ${grouped(log.log_start)} to ${grouped(log.log_end)}.`,
        table([], ["#Offset", "Timestamp", "Key", "Value", "Headers"], records.map(recordRow)));
    } catch (error) {
      this.#asked = undefined;
      this.#show(error.message);
    }
  }

  #show(status, ...content) {
    byId("record-status").textContent = visible(status);
    byId("record-table").replaceChildren(...content);
  }
}
