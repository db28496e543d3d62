"""What each HTTP call does, and what it refuses."""

import base64
import random
import select
from urllib.parse import quote

from harness import NEVER, ORDERS_0, ProgramTest, numbered

RECORDS = "/v1/records?topic=orders&partition=0"


def encoded(content):
    return base64.b64encode(content).decode()


def bytes_of(record, field):
    if f"{field}_base64" in record:
        return base64.b64decode(record[f"{field}_base64"], validate=True)
    return record[field].encode()


def work(record):
    return {"group": "g", **ORDERS_0, "record": record}


class Calls(ProgramTest):
    def setUp(self):
        orders = {"name": "orders", "partitions": 2, "records": numbered(10)}
        self.served = self.serve(scenario={"brokers": 3, "topics": [orders]})
        self.get, self.post = self.served.get, self.served.post

    def commit(self, offset, group="g"):
        self.post("/v1/actions", {"do": "commit", "group": group, **ORDERS_0, "offset": offset})

    def test_records_keep_every_field(self):
        record = {
            "key": "ключ",
            "value": None,
            "headers": [{"key": "a", "value": "\0"}, {"key": "a", "value": None}],
            "partition": 1,
            "timestamp": 4_000_000_000_000,
        }
        self.post("/v1/topics", {"name": "t", "partitions": 2, "records": [record]})
        self.assertEqual(
            self.get("/v1/records?topic=t&partition=1"), {"records": [{**record, "offset": 0}]}
        )

    def test_any_bytes_come_back_unchanged(self):
        generator = random.Random(1)
        contents = [b"\xed\xa0\x80", b"\xc0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82", "€".encode()]
        contents += [generator.randbytes(size % 9) for size in range(300)]
        records = [{"key_base64": encoded(raw), "value_base64": encoded(raw)} for raw in contents]
        self.post("/v1/topics", {"name": "t", "records": records})
        stored = self.get("/v1/records?topic=t&partition=0")["records"]
        for field in ("key", "value"):
            self.assertEqual([bytes_of(record, field) for record in stored], contents)

    def test_names_that_are_not_utf8_stay_distinct(self):
        groups = ["base64:" + encoded(name) for name in (b"g\xff", b"g\xfe", b"base64:")]
        for offset, group in enumerate(groups):
            self.commit(offset, group)
        self.assertCountEqual(self.get("/v1/snapshot")["groups"], groups)
        self.assertEqual([event["group"] for event in self.served.events("committed")], groups)
        for spelling in ("g%FE", quote(groups[1])):
            path = f"/v1/committed-offset?topic=orders&partition=0&group={spelling}"
            self.assertEqual(self.get(path), {"offset": 1})
        self.assertIn("g\\x", self.get("/v1/timeline")["timeline"])

    def test_reading_a_range_batches_and_offsets(self):
        records = self.get(f"{RECORDS}&from=4&limit=2")["records"]
        self.assertEqual([record["offset"] for record in records], [4, 5])
        batches = self.get("/v1/batches?topic=orders&partition=0")["batches"]
        self.assertEqual((batches[0]["first"], batches[-1]["last"]), (0, 9))
        path = "/v1/committed-offset?group=g&topic=orders&partition=0"
        self.assertEqual(self.get(path), {"offset": None})
        self.commit(3)
        self.assertEqual(self.get(path), {"offset": 3})

    def test_history_leaves_out_unset_fields_and_resumes(self):
        last = self.get("/v1/history")["events"][-1]["sequence"]
        self.assertEqual(self.get(f"/v1/history?after={last}"), {"events": []})
        self.commit(0)
        events = self.get(f"/v1/history?after={last}")["events"]
        self.assertEqual(events[0]["sequence"], last + 1)
        [committed] = [event for event in events if event["kind"] == "committed"]
        self.assertEqual((committed["partition"], committed["offset"]), (0, 0))
        self.assertFalse({"member", "first", "error", "ambiguous"} & committed.keys())

    def test_client_config_and_a_clients_own_address(self):
        config = self.get("/v1/client-config?client=librdkafka&id=billing+1")
        self.assertEqual(config["client.id"], "billing 1")
        self.assertEqual(config["bootstrap.servers"], self.served.bootstrap)
        own = self.post("/v1/bootstrap", {"client": "c1"})["bootstrap"]
        self.assertNotEqual(own, self.served.bootstrap)
        self.served.bootstrap = own
        self.served.kcat("-P", "-t", "orders", "-p", "1", stdin=b"x\n")
        self.assertEqual(self.served.events("appended")[-1]["client"], "c1")

    def test_a_blocked_wait_blocks_no_other_call(self):
        point = {"point": "committed", **work(4)}
        waits = [
            self.served.begin("POST", "/v1/wait", body)
            for body in ({"until": point, "timeout_ms": 60_000}, {**point, "timeout_ms": 60_000.0})
        ]
        self.commit(4)
        self.assertFalse(self.post("/v1/check", point)["holds"])
        self.assertEqual(select.select([wait.sock for wait in waits], [], [], 0)[0], [])
        self.commit(5)
        self.assertEqual([self.served.finish(wait) for wait in waits], [(200, {})] * 2)
        self.assertEqual(self.post("/v1/check", point), {"holds": True})

    def test_a_held_call_returns_on_release_and_a_timeout_names_its_gate(self):
        rule = {"when": {"point": "processed", **work(4)}, "then": [{"do": "hold", "gate": "door"}]}
        self.post("/v1/rules", rule)
        held = self.served.begin("POST", "/v1/processed", work(4))
        self.post("/v1/wait", {"condition": "held", "gate": "door"})
        self.assertIn("door", " ".join(self.get("/v1/blockers")["blockers"]))
        wait = {"condition": "drained", "group": "g", "timeout_ms": 1}
        self.assert_refused(self.served.call("POST", "/v1/wait", wait), 409, "drained", "door")
        self.assertEqual(select.select([held.sock], [], [], 0)[0], [])
        self.post("/v1/actions", {"do": "release", "gate": "door"})
        self.assertEqual(self.served.finish(held), (200, {}))

    def test_a_client_shutdown_opens_gates(self):
        self.post(
            "/v1/rules", {"when": {"point": "processing"}, "then": [{"do": "hold", "gate": "a"}]}
        )
        held = self.served.begin("POST", "/v1/processing", work(0))
        self.post("/v1/wait", {"condition": "held", "gate": "a"})
        shutdown = self.post("/v1/client-shutdowns", {"gates": "open"})["id"]
        self.assertEqual(self.served.finish(held), (200, {}))
        self.served.ok("DELETE", f"/v1/client-shutdowns/{shutdown}")

    def test_a_cancelled_rule_no_longer_has_to_fire(self):
        rule = self.post(
            "/v1/rules", {"when": {"point": "request"}, "then": [{"do": "disconnect"}]}
        )
        self.assertIn("request", self.get("/v1/unfired-rules")["unfired_rules"][0])
        self.served.ok("DELETE", f"/v1/rules/{rule['id']}")
        self.assertEqual(self.get("/v1/unfired-rules"), {"unfired_rules": []})

    def test_the_report_needs_evidence_and_shows_its_causes(self):
        self.assertEqual(self.get("/v1/report")["verdicts"]["duplicate_processing"], "unknown")
        self.post("/v1/processing", work(0))
        self.post("/v1/abandoned", work(0))
        self.post("/v1/processed", work(0))
        self.assertEqual(self.get("/v1/report")["verdicts"]["duplicate_processing"], "passed")
        self.post("/v1/processed", work(0))
        report = self.get("/v1/report?group=g")
        self.assertEqual(report["verdicts"]["duplicate_processing"], "failed")
        [finding] = report["findings"]
        self.assertEqual((finding["group"], finding["topic"], finding["first"]), ("g", "orders", 0))
        self.assertEqual(finding["events"], self.served.events("processed"))
        self.assertEqual(self.get("/v1/report?group=other")["findings"], [])
        [rest] = self.get("/v1/unprocessed?group=g")["findings"]
        self.assertEqual((rest["first"], rest["last"]), (1, 9))
        self.assertEqual(self.get("/v1/unprocessed?group=g&topics=orders")["findings"], [rest])
        count = "/v1/deliveries?topic=orders&partition=0&record=0&group="
        self.assertEqual(self.get(count + "g"), {"deliveries": 0})
        for path in count + "other", "/v1/unprocessed?group=other":
            self.assert_refused(self.served.call("GET", path), 409, "no such group")

    def test_a_guard_fails_only_while_it_is_open(self):
        move = {"do": "move_leader", **ORDERS_0}
        self.served.ok("DELETE", f"/v1/guards/{self.post('/v1/guards')['id']}")
        self.post("/v1/actions", move)
        self.assertEqual(self.get("/v1/failures"), {"failures": []})
        self.post("/v1/guards")
        self.post("/v1/actions", move)
        self.assertIn("orders/0 leader", self.get("/v1/failures")["failures"][0])

    def test_a_reported_failure_ends_waits(self):
        wait = self.served.begin("POST", "/v1/wait", NEVER)
        self.post("/v1/failures", {"message": "the worker died"})
        self.assert_refused(self.served.finish(wait), 409, "the worker died")

    def test_a_snapshot_reads_back_and_differs_where_it_changed(self):
        self.commit(1)
        self.post(
            "/v1/actions", {"do": "add_member", "group": "g", "member": "m", "topics": ["orders"]}
        )
        staged = {"do": "reassign", **ORDERS_0, "replicas": [3], "stop_at": "replicas_added"}
        self.post("/v1/actions", staged)
        before = self.get("/v1/snapshot")
        self.assertEqual(self.post("/v1/diff", {"before": before}), {"differences": []})
        self.post("/v1/actions", {"do": "append", "topic": "orders", "records": numbered(1)})
        layout = self.post("/v1/diff", {"before": before, "compare": "layout"})
        self.assertEqual(layout, {"differences": []})
        self.assertIn("10 -> 11", self.post("/v1/diff", {"before": before})["differences"][0])

    def test_bad_bodies_are_refused_and_change_nothing(self):
        def rule(then=None, **when):
            return {"when": {"point": "request", **when}, "then": then or [{"do": "disconnect"}]}

        def topic(**record):
            return {"name": "t", "records": [record]}

        history = self.get("/v1/history")
        for path, body, *parts in [
            ("rules", b"{", "not valid JSON"),
            ("rules", b"{} {}", "not valid JSON"),
            ("rules", b"{}\0x", "NUL"),
            ("rules", b'{"when": "\xff"}', "not valid JSON", "UTF-8"),
            ("rules", b'{"when": 1e999}', "not valid JSON"),
            ("rules", b'{"when": {}, "when": {}}', '"when"', "twice"),
            ("rules", [], "expected an object, found a list"),
            ("rules", None, '"when"'),
            ("rules", {**rule(), "times": 2}, '"times"', "when, then"),
            ("rules", {**rule(), "then": {"do": "disconnect"}}, "then: expected a list"),
            ("rules", rule(point="nope"), "when.point", "nope", "about_to_commit"),
            ("rules", rule(nope=1), "when", "nope", "api"),
            ("rules", rule(api="Nope"), "Nope", "OffsetCommit"),
            ("rules", rule(client=None), "when.client", "found null"),
            ("rules", rule(client="base64:!"), "when.client", "base64"),
            ("rules", rule(times="2"), "when.times", "whole number"),
            ("rules", rule(times=1.5), "when.times", "whole number"),
            ("rules", rule(times=2**63), "when.times", "64 bits"),
            ("rules", rule(times=0), "times"),
            ("rules", rule(always=1), "when.always", "true or false"),
            ("rules", rule([{}]), "then[0]", '"do"', "evict_member"),
            ("rules", rule([{"do": "fail", "error": "NOPE"}]), "NOPE", "NOT_COORDINATOR"),
            ("actions", {"do": "advance"}, "ms"),
            ("actions", {"do": "advance", "ms": -1}, "ms"),
            ("actions", {"do": "advance", "ms": 2**63 - 1}, "ms"),
            ("actions", {"do": "move_leader", **ORDERS_0, "to": 2**32 + 1}, "4294967297"),
            ("actions", {"do": "reassign", **ORDERS_0, "replicas": [2**32 + 1]}, "replicas[0]"),
            ("actions", {"do": "assign", "group": "g", "members": {"c": [0]}}, "members.c"),
            ("topics", {"name": "orders"}, "orders", "exists"),
            ("topics", {"name": "t", "partitions": 2**31 - 1}, "partitions"),
            ("topics", {"name": "t", "config": {"a": []}}, "config.a"),
            ("topics", topic(partition=1), "records[0].partition", "0 to 0"),
            ("topics", topic(value={"a": 1}), "records[0].value", "a string"),
            ("topics", topic(value="a", value_base64="YQ=="), "not both"),
            *[
                ("topics", topic(key_base64=text), "key_base64")
                for text in ("YQ", "Y=Q=", "====", "Y Q=", "éé")
            ],
            ("wait", {}, '"condition" or "point"', "drained"),
            ("wait", {"condition": "drained"}, "group"),
            ("wait", {"until": {"condition": "nope"}}, "until.condition", "drained"),
            ("wait", {"condition": "held", "gate": "g", "timeout_ms": -1}, "timeout_ms"),
            ("wait", {"until": {"condition": "held", "gate": "g"}, "timeout": 1}, "timeout_ms"),
            ("processed", {**work(0), "topic": "nope"}, "nope"),
            ("processed", work(-1), "record"),
            ("client-shutdowns", {"gates": "shut"}, "keep, open"),
            ("diff", {"before": {}}, "before", '"nodes"'),
        ]:
            with self.subTest(path=path, body=body):
                self.assert_refused(self.served.call("POST", f"/v1/{path}", body), 400, *parts)
        self.assertEqual(self.get("/v1/history"), history)
        self.assertEqual(self.get("/v1/unfired-rules"), {"unfired_rules": []})

    def test_bad_parameters_are_refused(self):
        for method, path, *parts in [
            ("GET", "/v1/batches?topic=orders", '"partition"'),
            ("GET", "/v1/records?topic=nope&partition=0", "nope"),
            ("GET", "/v1/records?topic=orders&partition=4294967296", "partition"),
            ("GET", f"{RECORDS}&form=1", '"form"', "from, limit"),
            ("GET", f"{RECORDS}&partition=1", "twice"),
            ("GET", "/v1/history?after=1x", "after", "whole number"),
            ("GET", "/v1/client-config?id=%f", "hex"),
            ("GET", "/v1/client-config?id=a&client=nope", "nope", "librdkafka"),
            ("DELETE", "/v1/rules/7", "7"),
            ("DELETE", "/v1/guards/7", "no guard 7"),
        ]:
            with self.subTest(path):
                self.assert_refused(self.served.call(method, path), 400, *parts)
