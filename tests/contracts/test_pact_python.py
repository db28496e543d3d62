"""Pacts go both ways. Each time, our verifier and the official one judge the same messages."""

import json
import subprocess
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path

from engines import BIN, verify
from pact import Pact, Verifier, match

ID = "0b9f6c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"
METADATA = {"kafka_topic": "payments", "kafka_messageKey": ID, "trace.id": "77"}
GOOD = {
    "a payment": {
        "paymentId": ID,
        "amount": 3.1,
        "kind": "card",
        "status": "PAID_LATE",
        "at": "2025-06-01T08:30:00",
        "day": "01/06/2025",
        "time": "08:30",
        "note": None,
        "payer": {"first name": "Alice", "known": False},
        "pair": [1, 7],
        "lines": [{"count": 2}, {"count": 5}],
        "fees": {"bank": {"cents": 30}},
    },
    "a note": "note 42",
    "a summary": {
        "schema": "2.1.0",
        "by": "job",
        "totals": {"GBP": 1.5},
        "tags": [{"id": 3}, "daily"],
    },
}


class BothWays(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def expect_failures(self, pact_file, failing, changes=None, metadata=METADATA):
        """Both verifiers must fail just those interactions, given these changes to the payloads."""
        values = {**GOOD, **{name: GOOD[name] | change for name, change in (changes or {}).items()}}
        payloads = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
        ours = verify(pact_file, {name: (text, metadata) for name, text in payloads.items()})
        self.assertEqual([name for name in ours if not ours[name]["passed"]], failing, ours)

        states = []
        verifier = Verifier("payment-service", host="127.0.0.1").add_source(pact_file)
        verifier.message_handler(
            {
                name: {
                    "contents": text.encode(),
                    "metadata": dict(metadata),  # pact-python adds to it.
                    "content_type": "text/plain" if name == "a note" else "application/json",
                }
                for name, text in payloads.items()
            }
        )
        verifier.state_handler(lambda state, parameters: states.append((state, parameters)))
        with suppress(RuntimeError):
            verifier.verify()
        output = verifier.output(strip_ansi=True)
        errors = verifier.results["errors"]
        self.assertEqual(verifier.results["result"], not failing, output)
        self.assertEqual(len(errors), len(failing), output)
        for name, error in zip(failing, errors, strict=True):
            self.assertIn(name, error["interaction"])
            self.assertEqual(error["mismatch"]["type"], "mismatches", output)
        self.assertIn(("a card was charged", {"cents": 1250}), states)
        return dict(states)

    def test_the_official_verifier_reads_and_enforces_our_pacts(self):
        subprocess.run([BIN / "write_pacts", self.folder], check=True)
        added = {
            "a payment": {"discountApplied": True},
            "a summary": {"tags": ["daily", {"id": 3, "new": 1}]},
        }
        for version, names in (("3", ["a payment"]), ("4", ["a payment", "a summary"])):
            standard = self.folder / f"standard{version}-payment-service.json"
            strict = self.folder / f"strict{version}-payment-service.json"
            with self.subTest(version):
                self.expect_failures(standard, [], added)
                self.expect_failures(standard, ["a payment"], metadata=METADATA | {"trace.id": "x"})
                self.expect_failures(strict, [])
                self.expect_failures(strict, names, added)
                nested = {"a payment": {"lines": [{"count": 1}, {"count": 1, "new": 1}]}}
                self.expect_failures(strict, ["a payment"], nested)

    def test_the_official_verifier_takes_tolerances_and_hands_on_a_snapshot(self):
        subprocess.run([BIN / "write_pacts", self.folder], check=True)
        for version, interactions in (("3", "messages"), ("4", "interactions")):
            with self.subTest(version):
                file = self.folder / f"standard{version}-payment-service.json"
                pact = json.loads(file.read_text())
                tolerates = pact["metadata"]["miniBroker"]["tolerates"]
                self.assertEqual(tolerates, ["redelivery", "leader_change"])
                handed = self.expect_failures(file, [])["payments has two partitions"]
                self.assertEqual(handed, pact[interactions][0]["providerStates"][1]["params"])
                self.assertEqual(len(handed["miniBrokerSnapshot"]["topics"]["payments"]), 2)

    def test_we_read_and_enforce_the_pacts_of_pact_python(self):
        payment = {
            "paymentId": match.uuid(),
            "amount": match.decimal(12.5),
            "kind": "card",
            "at": match.datetime("2024-01-31T10:00:00", "%Y-%m-%dT%H:%M:%S"),
            "payer": match.like({"first name": match.includes("A"), "known": match.boolean(True)}),
            "lines": match.each_like({"count": match.integer(1)}, min=1, max=3),
        }
        summary = {
            "totals": match.each_value_matches({"EUR": 1.5}, rules=match.decimal(1.5)),
            "tags": match.array_containing([{"id": match.integer(1)}]),
        }
        for version in ("V3", "V4"):
            pact = Pact(version, "payment-service").with_specification(version)
            interaction = pact.upon_receiving("a payment", "Async")
            interaction.given("a card was charged", cents=1250)
            interaction.with_body(payment, "application/json")
            interaction.with_metadata({"kafka_messageKey": match.uuid(), "kafka_topic": "payments"})
            if version == "V4":
                pact.upon_receiving("a summary", "Async").with_body(summary, "application/json")
            pact.write_file(self.folder)
            file = self.folder / f"{version}-payment-service.json"
            with self.subTest(version):
                self.expect_failures(file, [])
                self.expect_failures(file, ["a payment"], {"a payment": {"at": "1748766600"}})
                self.expect_failures(file, ["a payment"], metadata=METADATA | {"kafka_topic": "x"})
        self.expect_failures(file, ["a summary"], {"a summary": {"totals": {"GBP": 1}}})
