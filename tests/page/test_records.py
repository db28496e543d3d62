"""Browsing, searching and appending records in the live view."""

import base64
import json

from confluent_kafka import Producer
from folders import act
from harness import PATIENCE_S, free_port, numbered
from page_case import PageTest
from registry_client import RegistryClient
from stories import saved_page

MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}


def of_bytes(text):
    return {"value_base64": base64.b64encode(bytes.fromhex(text)).decode()}


class Records(PageTest):
    def browse(self, served, **options):
        tab = self.open(served.control + "/#view=records", **options)
        tab.until_text("#record-status", "shown")
        return tab

    def with_records(self, records, *options, **topic):
        served = self.serve(*options)
        served.post("/v1/topics", {"name": "t", "records": records, **topic})
        return served

    def column(self, tab, number):
        return [row[number] for row in tab.rows("#records")]

    def until_offsets(self, tab, offsets):
        cells = "[...document.querySelectorAll('#records td:first-child')]"
        tab.until(
            f"{cells}.map(each => each.textContent).join() === '{','.join(map(str, offsets))}'"
        )

    def test_it_follows_the_end_and_pages_both_ways(self):
        served = self.with_records(numbered(120))
        tab = self.browse(served)
        act(served, "append", topic="t", records=[{"key_base64": "/w=="}, {"value": "null"}])
        self.until_offsets(tab, range(72, 122))
        last = [row[2:4] for row in tab.rows("#records")[-2:]]
        self.assertEqual(last, [["hex ff", "tombstone"], ["no key", "null"]])
        for way, offsets in (
            ("earlier", range(22, 72)),
            ("earlier", range(22)),
            ("later", range(22, 72)),
        ):
            tab.click(f"#{way}-records")
            self.until_offsets(tab, offsets)

    def test_compaction_shows_at_once_and_earlier_passes_its_gaps(self):
        keys = [f"kept-{n}" for n in range(30)] + ["hot"] * 500 + [f"late-{n}" for n in range(45)]
        records = [{"key": key, "value": "v"} for key in keys]
        served = self.with_records(records, config={"cleanup.policy": "compact"})
        tab = self.browse(served)
        act(served, "compact", topic="t")
        self.until_offsets(tab, [*range(26, 30), *range(529, 575)])
        tab.click("#earlier-records")
        self.until_offsets(tab, range(26))

    def test_another_cluster_with_as_many_records_replaces_them(self):
        port = ["--control-port", str(free_port())]
        served = self.with_records([{"value": "old"}], *port)
        tab = self.browse(served, expect_errors=True)
        served.stop()
        self.with_records([{"value": "new"}], *port)
        tab.until_text("#record-table", "new")

    def test_numbers_keep_their_digits_and_a_late_schema_is_used(self):
        records = [of_bytes("00 00000001 feffffffffffffffff01"), of_bytes("00 00000002 2710")]
        served = self.with_records(records)
        tab = self.browse(served)
        self.assert_mentions(self.column(tab, 3)[0], "hex 00 00", "Schema 1 not found")
        registry = RegistryClient(self, served)
        self.assertEqual([registry.add("a", "long"), registry.add("b", MONEY)], [1, 2])
        tab.until_text("#record-table", "schema 2")
        self.assertEqual(self.column(tab, 3), [f"schema 1 {2**63 - 1}", "schema 2 100.00"])

        tab = self.open(saved_page(served))
        tab.type(".filter", "appended")
        tab.click(".events .event")
        self.assertEqual(tab.texts(".selected .data")[0], f"record 0: {2**63 - 1}")
        tab.click("[data-view=records]")
        self.assertEqual(tab.rows("#records")[1], ["t/0", "1", "not framed", "100.00"])

    def test_a_big_endian_number_is_shown_as_its_bytes(self):
        numbers = ["00 00 00 00 00 00 00 2a", "00 00 01 8f 2e 3c 4d 5e"]
        served = self.with_records([of_bytes(number) for number in numbers])
        RegistryClient(self, served).add("other", "long")
        self.assertEqual(self.column(self.browse(served), 3), [f"hex {each}" for each in numbers])

    def test_aborted_and_uncommitted_records_are_marked(self):
        served = self.with_records([])
        producer = Producer({"bootstrap.servers": served.bootstrap, "transactional.id": "x"})
        producer.init_transactions(PATIENCE_S)
        for end in (producer.commit_transaction, producer.abort_transaction, producer.flush):
            producer.begin_transaction()
            producer.produce("t", "v")
            producer.flush(PATIENCE_S)
            end(PATIENCE_S)
        tab = self.browse(served)
        self.assertEqual(self.column(tab, 0), ["0", "2 aborted", "4 uncommitted"])
        producer.commit_transaction(PATIENCE_S)
        self.until_offsets(tab, ["0", "2 aborted", "4"])

    def test_a_search_by_key_or_text_reaches_the_whole_partition(self):
        records = [{"key": f"k{n % 100}", "value": f"a&b={n};"} for n in range(300)]
        served = self.with_records(records)
        tab = self.browse(served)
        tab.type("#record-key", "k1")
        tab.press("Enter")
        self.until_offsets(tab, [1, 101, 201])
        tab.type("#record-text", "&b=101;")
        tab.press("Enter")
        self.until_offsets(tab, [101])
        act(served, "append", topic="t", records=[records[101]])
        self.until_offsets(tab, [101, 300])
        tab.reload()
        self.until_offsets(tab, [101, 300])

    def test_a_key_is_found_by_its_number_or_bytes_and_text_in_any_case(self):
        key = base64.b64encode((42).to_bytes(8)).decode()
        served = self.with_records([{}, {"key_base64": key, "headers": [{"key": "Trace"}]}])
        for query in ("key=42", "key=00+00+00+00+00+00+00+2a", "containing=trace"):
            found = served.get(f"/v1/page-records?topic=t&partition=0&{query}")["records"]
            self.assertEqual([record["offset"] for record in found], [1], query)

    def test_a_record_is_appended_by_touch_and_readable_on_a_phone(self):
        served = self.with_records([])
        tab = self.browse(served, size=(390, 760))
        tab.tap("#append summary")
        tab.until("document.querySelector('#append').open")
        value = json.dumps({"item": "<tea>", "cents": 100})
        tab.type("#append-key", "k")
        tab.type("#append-value", value)
        tab.tap("#append-record")
        self.until_offsets(tab, [0])
        tab.click("#append-tombstone")
        tab.click("#append-record", times=2)
        self.until_offsets(tab, [0, 1])
        self.assertEqual(served.values("t"), [value, None])
        self.assertGreater(tab.box("td[data-heading=Value]")["width"], 300)
        self.assert_accessible(tab)
