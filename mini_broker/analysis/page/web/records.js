// The tables of records.

const longestField = 4000;

const remark = (text) => element("span", { class: "remark" }, text);

// Nothing if the field is text. A number's bytes may well be valid UTF-8, but not without a zero.
function bytesOf(holder, field) {
  const base64 = holder[`${field}_base64`];
  if (base64 !== undefined) return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return holder[field]?.includes("\0") ? new TextEncoder().encode(holder[field]) : undefined;
}

// The key or value of a record or header. `ifNull` stands for one that it lacks.
function fieldCell(holder, field, ifNull) {
  const data = (form, text, length, unit) => element("span", { class: "data" }, ...(form ? [absent(`${form} `)] : []),
    visibleLines(text.slice(0, longestField)), text.length > longestField ? `\u2026 (${counted(length, unit)})` : "");
  const decoded = holder[`decoded_${field}`];
  if (decoded?.text !== undefined) return data(`schema ${decoded.schema_id}`, decoded.text, decoded.text.length, "character");
  const bytes = bytesOf(holder, field);
  const text = holder[field];
  if (!bytes && typeof text !== "string") return ifNull;
  const hex = () => [...bytes.subarray(0, longestField)].map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
  const raw = bytes ? data("hex", hex(), bytes.length, "byte") : text ? data("", text, text.length, "character") : absent("empty");
  return decoded ? element("span", {}, raw, " ", alarming(`Not decoded: ${visible(decoded.problem)}`)) : raw;
}

function recordRow(record) {
  const time = new Date(typeof record.timestamp === "number" ? record.timestamp : NaN);
  const headers = (record.headers ?? []).slice(0, 100).map((header) =>
    element("div", {}, fieldCell(header, "key"), ": ", fieldCell(header, "value", absent("no value"))));
  const doubts = [{ aborted: "aborted", open: "uncommitted" }[record.transaction], record.unreplicated && "not replicated"];
  return [element("span", {}, grouped(record.offset), ...doubts.filter(Boolean).flatMap((text) => [" ", remark(text)])),
    Number.isNaN(time.getTime()) ? JSON.stringify(record.timestamp) : time.toISOString(),
    fieldCell(record, "key", absent("no key")), fieldCell(record, "value", remark("tombstone")),
    headers.length ? element("div", {}, ...headers) : ""];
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

// The live view reads, searches and appends to any partition through the control port.
class Records {
  #partition = new Chooser("record-partition", address.get("partition"));
  // {from}, {before}, or neither to follow the end of the log.
  #bound = {};
  #search = {};
  // Changes whenever something has happened in the cluster.
  #news;
  #asked;
  #isWaiting = false;
  #page;
  #showRows = onChange((records) => byId("record-table").replaceChildren(
    ...(records.length ? [table([], ["#Offset", "Timestamp", "Key", "Value", "Headers"], records.map(recordRow))] : [])));

  constructor(onAppended) {
    const submitted = (id, take) => byId(id).addEventListener("submit", (submit) => {
      submit.preventDefault();
      take();
    });
    const fields = Object.entries({ key: byId("record-key"), containing: byId("record-text") });
    const takeSearch = () => (this.#search = Object.fromEntries(fields.map(([name, field]) => [name, field.value]).filter(([, text]) => text)));
    for (const [name, field] of fields) field.value = address.get(name);
    takeSearch();
    submitted("record-form", () => {
      takeSearch();
      this.#go(byId("record-from").value === "" ? {} : { from: byId("record-from").valueAsNumber });
    });
    submitted("append-form", () => this.#append().then(onAppended));
    byId("record-partition").addEventListener("change", () => {
      showResult("append-result", "");
      this.#go({});
    });
    for (const [id, bound] of [["earlier-records", () => ({ before: this.#page.from })], ["later-records", () => ({ from: this.#page.before })]]) {
      byId(id).addEventListener("click", () => isUsable(id) && this.#go(bound()));
    }
    byId("append-record").addEventListener("click", (click) => click.detail > 1 && click.preventDefault());
    byId("append-tombstone").addEventListener("change", () => (byId("append-value").disabled = byId("append-tombstone").checked));
    this.#show("");
  }

  update(snapshot, news) {
    this.#news = news;
    this.#partition.offer(partitionNames(snapshot));
    if (!this.#isWaiting) this.refresh();
  }

  async refresh() {
    if (byId("records").hidden) return;
    if (!this.#partition.value) return this.#show(byId("record-partition").disabled ? "There are no topics." : "Choose a partition.");
    const query = new URLSearchParams({ ...partitionNamed(this.#partition.value), ...this.#bound, ...this.#search });
    const isSearch = Object.keys(this.#search).length > 0;
    const asked = `${query} ${this.#news}`;
    // A search is costly. Any other page is read each time, since not all that changes it is an event.
    if (isSearch && asked === this.#asked) return;
    this.#asked = asked;
    this.#isWaiting = true;
    const page = await call(`/v1/page-records?${query}`).catch((error) => ({ error }));
    if (asked !== this.#asked) return;
    this.#isWaiting = false;
    if (page.error) return this.#show(page.error.message);
    const range = (from, before) => (from < before ? `offsets ${grouped(from)} to ${grouped(before - 1)}` : "no offsets");
    this.#show(`${counted(page.records.length, "record")} ${isSearch ? "found" : "shown"}, of ${range(page.from, page.before)}. ` +
      `The log has ${range(page.log_start, page.log_end)}.`, page);
  }

  #go(bound) {
    address.set({ partition: this.#partition.value, key: "", containing: "", ...this.#search });
    this.#bound = bound;
    this.#asked = undefined;
    byId("record-from").value = bound.from ?? "";
    this.refresh();
  }

  async #append() {
    const place = this.#partition.value;
    if (!place) return showResult("append-result", "Choose a partition.", "bad");
    const record = { key: byId("append-key").value || null, value: byId("append-tombstone").checked ? null : byId("append-value").value };
    if (await perform({ do: "append", ...partitionNamed(place), records: [record] }, `Appended to ${place}.`, "append-result")) this.#go({});
  }

  #show(status, page) {
    this.#page = page;
    if (!page) {
      this.#asked = undefined;
      this.#isWaiting = false;
    }
    if (byId("record-status").textContent !== visible(status)) byId("record-status").textContent = visible(status);
    setUsable("earlier-records", page?.from > page?.log_start);
    setUsable("later-records", page?.before < page?.log_end);
    this.#showRows(page?.records ?? []);
  }
}
