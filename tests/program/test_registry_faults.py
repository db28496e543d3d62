"""Rules and the explorer at the schema registry's calls."""

import json
import sys
import unittest
from pathlib import Path

from harness import HAS_CLOCK, run_program
from jobs import CHARGED_ONCE, UNTIL_DRAINED, JobTest
from registry_client import RegistryClient

INT = {"schema": '"int"'}
READER = [sys.executable, "-B", str(Path(__file__).with_name("schema_reader.py"))]


class Rules(JobTest):
    def setUp(self):
        self.served = self.serve()
        self.registry = RegistryClient(self, self.served)

    def rule(self, *actions, **fields):
        return {"when": {"point": "registry_call", **fields}, "then": actions}

    def calls(self):
        events = self.served.events("registry_call")
        return [(event["method"], event["path"], event.get("status")) for event in events]

    def test_a_failed_call_is_not_applied_and_each_call_is_in_the_history(self):
        fail = {"do": "fail_registry_call", "status": 500}
        self.served.post("/v1/rules", self.rule(fail, method="POST", path="/subjects/"))
        self.assertEqual(self.registry.ok("GET", "/subjects"), [])
        status, answer = self.registry.call("POST", "/subjects/a/versions", INT)
        self.assertEqual((status, answer["error_code"]), (500, 500))
        self.assertEqual(self.registry.call("GET", "/schemas/ids/1?subject=a")[0], 404)
        self.assertEqual(
            self.calls(),
            [
                ("GET", "/subjects", 200),
                ("POST", "/subjects/a/versions", 500),
                ("GET", "/schemas/ids/1", 404),
            ],
        )

    def test_a_path_without_a_last_slash_stands_for_itself_alone(self):
        self.served.post("/v1/rules", self.rule({"do": "fail_registry_call"}, path="/subjects/a"))
        self.assertEqual(self.registry.add("a", "int"), 1)
        self.assertEqual(self.registry.call("POST", "/subjects/a", INT)[0], 503)

    def test_a_held_call_lets_others_pass_and_is_applied_on_release(self):
        self.served.post("/v1/rules", self.rule({"do": "hold", "gate": "g"}))
        self.registry.connection.request("POST", "/subjects/a/versions", json.dumps(INT))
        self.served.post("/v1/wait", {"condition": "held", "gate": "g"})
        self.assertEqual(RegistryClient(self, self.served).ok("GET", "/subjects"), [])
        self.served.post("/v1/actions", {"do": "release", "gate": "g"})
        self.served.post("/v1/wait", {"condition": "registry_call", "method": "POST"})
        self.assertEqual(json.load(self.registry.connection.getresponse())["id"], 1)

    def test_a_delayed_call_is_answered(self):
        self.served.post("/v1/rules", self.rule({"do": "delay", "ms": 1}))
        self.assertEqual(self.registry.add("a", "int"), 1)
        self.assertEqual(self.served.get("/v1/unfired-rules"), {"unfired_rules": []})

    def test_a_dropped_call_gets_no_answer(self):
        self.served.post("/v1/rules", self.rule({"do": "disconnect"}))
        with self.assertRaises(ConnectionError):
            self.registry.add("a", "int")
        self.assertEqual(self.calls(), [("POST", "/subjects/a/versions", None)])
        self.assertEqual(RegistryClient(self, self.served).ok("GET", "/subjects"), [])

    def test_the_nearest_miss_is_the_path_that_lacks_its_slash(self):
        self.served.post("/v1/rules", self.rule(path="/schemas/ids", method="get"))
        for path in ("/schemas/ids/1", "/mode"):
            self.registry.call("GET", path)
        self.assert_mentions(
            str(self.served.get("/v1/unfired-rules")), "the path is /schemas/ids/1"
        )

    def test_schema_files_are_registered_in_order_or_refused_by_name(self):
        files = {"a.avsc": '"int"', "b.proto": "message M {}", "c.json": "{}", "bad.avsc": "{}"}
        for name, text in files.items():
            (self.folder / name).write_text(text)
        *good, bad = (f"--schema={name[0]}={self.folder / name}" for name in files)
        read = 'curl -sf "$SCHEMA_REGISTRY_URL/schemas"'
        listed = json.loads(run_program("run", *good, "--", "sh", "-c", read).stdout)
        self.assertEqual(
            [(each["id"], each["schemaType"]) for each in listed],
            [(1, "AVRO"), (2, "PROTOBUF"), (3, "JSON")],
        )
        self.assert_one_line_error(["serve", bad], "bad.avsc")
        self.assert_one_line_error(["serve", "--schema=a=a.txt"], ".avsc")

    def test_a_proto_file_imports_the_earlier_subjects_that_it_names(self):
        files = {
            "acme/money.proto": "message Money {}",
            "unused.proto": "message Unused {}",
            "order": 'import "acme/money.proto"; message Order { optional Money price = 1; }',
        }
        given = []
        for number, (subject, text) in enumerate(files.items()):
            (file := self.folder / f"{number}.proto").write_text(text)
            given.append(f"--schema={subject}={file}")
        read = 'curl -sf "$SCHEMA_REGISTRY_URL/schemas/ids/3"'
        order = json.loads(run_program("run", *given, "--", "sh", "-c", read).stdout)
        money = {"name": "acme/money.proto", "subject": "acme/money.proto", "version": 1}
        self.assertEqual(order["references"], [money])
        self.assert_one_line_error(["serve", given[2]], "2.proto", "acme/money.proto")

    def test_the_wrong_way_to_fail_is_refused(self):
        for status in 200, 50301:
            odd = self.rule({"do": "fail_registry_call", "status": status})
            self.assert_refused(self.served.call("POST", "/v1/rules", odd), 400, "400 to 599")
        kafkas = self.rule({"do": "fail", "error": "NOT_COORDINATOR"})
        self.assert_refused(
            self.served.call("POST", "/v1/rules", kafkas), 400, "fail_registry_call"
        )
        elsewhere = self.rule({"do": "fail_registry_call"}, point="request")
        self.assert_refused(self.served.call("POST", "/v1/rules", elsewhere), 400, "registry_call")


@unittest.skipUnless(HAS_CLOCK, "needs the virtual clock")
class Outage(JobTest):
    def explore(self, way, *options):
        return run_program(
            *("explore", *self.orders(), *UNTIL_DRAINED, *CHARGED_ONCE, *options),
            *("--faults", "registry_outage", "--", *READER, way),
        )

    def test_finds_a_consumer_that_skips_what_it_cannot_decode(self):
        self.assert_status(self.explore("skip"), 1, "registry_outage at", "GET /schemas: 503")

    def test_passes_one_that_waits_or_exits(self):
        for way in ("retry", "exit"):
            with self.subTest(way):
                self.assert_status(self.explore(way), 0, "registry_outage 1", " 0 failed")

    def test_leaves_the_tests_own_calls_alone(self):
        result = run_program(
            *("explore", *self.orders(), *UNTIL_DRAINED, "--faults", "registry_outage"),
            *("--verify", 'curl -sf "$SCHEMA_REGISTRY_URL/subjects"', "--", *READER, "retry"),
        )
        self.assert_status(result, 0, "registry_outage 1")
