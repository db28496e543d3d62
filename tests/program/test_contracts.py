import json
import tempfile
import unittest
from pathlib import Path

from harness import run_program

PAID = ("--header", "type=paid")


def message(description, contents, **metadata):
    rules = {"body": {"$": {"matchers": [{"match": "type"}]}}}
    return {
        "description": description,
        "contents": contents,
        "matchingRules": rules,
        "metadata": metadata,
    }


class Contracts(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        messages = [message("paid", {"amount": 1}, type="paid"), message("void", {"reason": "x"})]
        self.pact = self.write(
            {"consumer": {"name": "mail"}, "provider": {"name": "pay"}, "messages": messages}
        )

    def write(self, value):
        path = self.root / f"{len(list(self.root.iterdir()))}.json"
        path.write_text(json.dumps(value))
        return str(path)

    def contract(self, status, *arguments):
        done = run_program("contract", *arguments)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    def verify(self, status, payload, *options):
        given = ("--pact", self.pact, "--message", self.write(payload))
        return self.contract(status, "verify", *given, *options)

    def in_folder(self, status, command, *options):
        return self.contract(status, *command.split(), "--folder", self.root / "facts", *options)

    def test_a_message_must_satisfy_some_interaction_or_the_named_one(self):
        self.assertIn("passed: void", self.verify(0, {"reason": "y"}))
        self.verify(1, {"reason": "y"}, "--interaction", "paid")
        self.assertIn('"paid"', self.verify(2, {}, "--interaction", "payd"))

    def test_strict_flag_and_strict_file_reject_an_added_field(self):
        added = {"amount": 2, "tip": 1}
        self.verify(0, added, *PAID)
        result = self.verify(1, added, *PAID, "--strict", "--json")
        self.assertEqual(result["pacts"][0]["interactions"][0]["mismatches"][0]["path"], "$.tip")
        self.pact = self.write(json.loads(self.contract(0, "strict", "--pact", self.pact)))
        self.verify(1, added, *PAID)

    def test_metadata_is_checked_unless_only_the_payload_is_asked_about(self):
        self.assertIn("no such header", self.verify(1, {"amount": 2}))
        alone = self.verify(0, {"amount": 2}, "--payload-only", "--json")
        self.assertEqual(alone["unchecked_metadata"], ["type"])
        for status, value in (0, "paid"), (1, None):
            record = {"value": '{"amount": 2}', "headers": [{"key": "type", "value": value}]}
            self.contract(status, "verify", "--pact", self.pact, "--record", self.write(record))
        self.verify(0, {"amount": 2}, "--header", "type=paid")
        self.verify(1, {"amount": 2}, "--header", "type=other")

    def test_a_framed_payload_is_decoded_with_its_schema_file(self):
        def verify(status, payload, schema, *options):
            (file := self.root / "payload").write_bytes(payload)
            given = ("--pact", self.pact, "--message", file, "--schema", self.write(schema))
            return self.contract(status, "verify", *given, *options)

        def record(kind):
            return {"type": "record", "name": "R", "fields": [{"name": "reason", "type": kind}]}

        frame = bytes([0, 0, 0, 0, 9])
        self.assertIn("passed: void", verify(0, frame + b"\2y", record("string")))
        self.assertIn("$.reason", verify(1, frame + b"\2", record("int")))
        verify(0, frame + b'{"reason": "y"}', {}, "--schema-type", "JSON")
        (proto := self.root / "void.proto").write_text("message V { optional string reason = 1; }")
        (file := self.root / "framed").write_bytes(frame + b"\0\x0a\1y")
        given = ("--message", file, "--schema", proto)
        for status, *kind in [0], [0, "--schema-type=PROTOBUF"], [2, "--schema-type=AVRO"]:
            self.contract(status, "verify", "--pact", self.pact, *given, *kind)
        self.assertIn("does not fit --schema", verify(2, frame + b"\2y", record("int")))
        self.assertIn("zero byte", verify(2, b"\2y", record("string")))
        self.assertIn(".json: line 1: fields[0].type", verify(2, frame, record("text")))

    def test_a_broken_rule_is_named_by_its_line(self):
        pact = json.loads(Path(self.pact).read_text())
        pact["messages"][1]["matchingRules"]["body"]["$"]["matchers"][0]["match"] = "tipe"
        lines = json.dumps(pact, indent=1).splitlines()
        Path(self.pact).write_text("\n".join(lines))
        matcher_opens = next(number for number, line in enumerate(lines) if "tipe" in line)
        self.assertIn(f"line {matcher_opens}: messages[1]", self.verify(2, {}))

    def test_each_verification_is_a_span(self):
        file = self.root / "trace"
        made = [{"interaction": "paid", "message": {"value": "{}"}}]
        for given in ("--message", self.write({"reason": "y"})), ("--messages", self.write(made)):
            traced = {"MINI_BROKER_TRACE_FILE": str(file)}
            run_program("contract", "verify", "--pact", self.pact, *given, env=traced)
        spans = [
            (span["name"], span.get("status", {}).get("code") == 2)
            for line in file.read_text().splitlines()
            for span in json.loads(line)["resourceSpans"][0]["scopeSpans"][0]["spans"]
        ]
        passed = [("contract verify", False), ("verify pact mail", False)]
        failed = [("contract verify", True)] + [("verify pact mail", True)] * 2
        self.assertEqual(spans, passed + failed)

    def test_bad_input_names_the_file(self):
        self.pact = self.write({"consumer": {"name": "a"}, "provider": {"name": "b"}})
        self.assertIn(f"{self.pact}: the pact has no message", self.verify(2, {}))
        self.contract(2, "verify", "--pact", self.pact)

    def test_from_publishing_to_can_i_deploy(self):
        self.in_folder(0, f"publish --version 1 --tag main --pact {self.pact}")
        self.in_folder(0, "record-deployment --application mail --version 1 --environment prod")
        question = "can-i-deploy --application pay --version 7 --environment prod"
        self.assertIn("No", self.in_folder(1, question))

        [pact] = self.in_folder(0, "interactions --provider pay --json")["pacts"]
        made = [{"interaction": i["id"], "message": i["message"]} for i in pact["interactions"]]
        verify = "verify --provider pay --provider-version 7 --messages"
        self.in_folder(1, f"{verify} {self.write(made[:1])}")
        self.assertEqual(self.in_folder(1, question, "--json")["rows"][0]["outcome"], "failed")
        self.in_folder(0, f"{verify} {self.write(made)}")
        self.assertIn("Yes", self.in_folder(0, question))

        self.in_folder(2, question + "uction")
        self.assertEqual(self.in_folder(0, "live"), "mail 1\n")
        self.in_folder(0, "retire --application mail --version 1")
        self.assertEqual(self.in_folder(0, "live --json"), {"versions": []})
