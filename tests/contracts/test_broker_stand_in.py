"""The official verifier accepts the stand-in for a Pact Broker, and asks of it what we do."""

import json
import os
import sys
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path
from unittest import mock

from engines import contract
from pact import Verifier

sys.path.append(str(Path(__file__).parents[1] / "program"))
from pact_broker import StandInBroker, sale_pact


def official(url, payload):
    verifier = Verifier("till", host="127.0.0.1")
    message = {"contents": payload, "metadata": {}, "content_type": "application/json"}
    verifier.message_handler({"a sale": message})
    source = verifier.broker_source(url, token="t0ken", selector=True)
    source.consumer_version(branch="next").provider_branch("fix").build()
    verifier.set_publish_options("2", url="http://ci.invalid/7", branch="fix")
    with suppress(RuntimeError):
        verifier.verify()


def ours(url, payload):
    with (
        tempfile.NamedTemporaryFile() as file,
        mock.patch.dict(os.environ, PACT_BROKER_TOKEN="t0ken"),
    ):
        Path(file.name).write_bytes(payload)
        contract(
            *("verify", "--json", "--message", file.name, "--broker", url, "--provider", "till"),
            *("--selector", json.dumps({"branch": "next"}), "--provider-branch", "fix"),
            *("--publish", "--provider-version", "2", "--build-url", "http://ci.invalid/7"),
        )


class StandIn(unittest.TestCase):
    def seen_from(self, verify, payload):
        pacts = [("main", sale_pact("a")), ("next", sale_pact("b"))]
        with StandInBroker(pacts, "Bearer t0ken") as broker:
            verify(broker.url, payload)
        query = next(one.body for one in broker.requests if one.method == "POST")
        [result] = broker.results()
        return {
            "writes": broker.writes(),
            "query": [query["consumerVersionSelectors"], query["providerVersionBranch"]],
            "result": [
                result[name] for name in ("success", "providerApplicationVersion", "buildUrl")
            ],
            "tests": [(one["interactionId"], one["success"]) for one in result["testResults"]],
        }

    def test_both_verifiers_ask_and_publish_the_same(self):
        for passes, payload in ((True, b'{"cents": 2}'), (False, b'{"cents": "2"}')):
            with self.subTest(passes):
                seen = self.seen_from(official, payload)
                self.assertEqual(seen["tests"], [("id0", passes)])
                self.assertEqual(self.seen_from(ours, payload), seen)
