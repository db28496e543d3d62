import json
import os
import re
import struct
import subprocess
import textwrap
from pathlib import Path

import pytest
from confluent_kafka import Producer
from runners import EXAMPLES

from mini_broker import CheckFailed, LocalCluster, Message, Pact, PactFolder, Schema, UsageError
from mini_broker.program import program_path

GOOD = '{"amount": 2.5}'


@pytest.fixture
def pact(tmp_path):
    message = {
        "description": "a payment",
        "providerStates": [{"name": "a card was charged", "params": {"cents": 250}}],
        "contents": {"amount": 1.5},
        "matchingRules": {"body": {"$.amount": {"matchers": [{"match": "decimal"}]}}},
    }
    form = {
        "consumer": {"name": "order-svc"},
        "provider": {"name": "payment-svc"},
        "messages": [message],
        "metadata": {"pactSpecification": {"version": "3.0.0"}},
    }
    (tmp_path / "pacts").mkdir()
    (file := tmp_path / "pacts/order-svc-payment-svc.json").write_text(json.dumps(form))
    return Pact(file)


def test_examples_seed_a_topic_and_records_are_checked(kafka, pact):
    kafka.create_topic("payments").append(pact.examples())
    [record] = kafka.records(("payments", 0))
    pact.check(record).require()
    assert pact.check(Message(GOOD, key="--k", headers={"h": "a=b"}), topic="payments")
    with pytest.raises(CheckFailed, match=r"\$\.amount"):
        pact.check('{"amount": 3}').require()


def test_a_header_or_key_that_is_absent_or_null_breaks_the_pact(pact):
    form = json.loads(pact.file.read_text())
    form["messages"][0]["metadata"] = {"kind": "", "key": "k"}
    pact.file.write_text(json.dumps(form))
    assert pact.check(Message(GOOD, key="k", headers={"kind": "", "raw": b"\0\xff"}))
    for wrong in (
        GOOD,
        Message(GOOD),
        Message(GOOD, key="k"),
        Message(GOOD, headers={"kind": ""}),
        Message(GOOD, key="k", headers={"kind": None}),
    ):
        assert not pact.check(wrong)
        assert pact.check(wrong, payload_only=True)


def test_only_a_strict_consumer_minds_a_new_field(pact):
    wider = '{"amount": 2.5, "tip": 1}'
    assert pact.check(wider)
    assert not Pact(pact.file, strict=True).check(wider)


def test_a_provider_gets_each_interaction(pact):
    def make(interaction):
        return json.dumps({"amount": interaction.states[0]["params"]["cents"] / 100})

    pact.verify(make).require()
    assert not pact.verify(lambda interaction: ("payments", "{}"))


def test_a_framed_value_is_decoded_with_its_schema(pact, tmp_path):
    record = {"type": "record", "name": "P", "fields": [{"name": "amount", "type": "double"}]}
    (file := tmp_path / "payment.avsc").write_text(json.dumps(record))
    value = bytes([0, 0, 0, 0, 1]) + struct.pack("<d", 2.5)
    pact.check(value, schema=Schema(file)).require()
    pact.verify(lambda interaction: value, schema=Schema(file)).require()
    assert not pact.check(value)


def produce(kafka, *values):
    producer = Producer(kafka.client_config("payments-1"))
    for value in values:
        producer.produce("payments", value)
        assert producer.flush(30) == 0


@pytest.mark.parametrize(("strict", "violated"), [(False, 1), (True, 2)])
def test_a_violation_on_a_topic_is_a_failure(pact, strict, violated):
    with LocalCluster() as kafka:
        kafka.create_topic("payments")
        contract = kafka.topic_contract("payments", [Pact(pact.file, strict)])
        produce(kafka, '{"amount": 3}', GOOD, '{"amount": 2.5, "tip": 1}')
        assert (contract.report()["checked"], contract.report()["violated"]) == (3, violated)
        assert "payments-1 broke a contract with record 0" in kafka.failures()[0]


@pytest.mark.parametrize("strict", [False, True])
def test_a_pact_on_a_topic_keeps_the_digits_of_its_numbers(kafka, pact, strict):
    rule = json.dumps({"match": "regex", "regex": r"\d\.\d\d"})
    text = pact.file.read_text().replace('{"match": "decimal"}', rule).replace("1.5", "4.50")
    pact.file.write_text(text, "utf-8-sig")
    kafka.create_topic("payments")
    contract = kafka.topic_contract("payments", [Pact(pact.file, strict)], fail=False)
    produce(kafka, '{"amount": 2.50}', GOOD)
    assert (contract.report()["checked"], contract.report()["violated"]) == (2, 1)


def test_a_folders_live_consumers_can_reject_a_record(kafka, pact, tmp_path):
    folder = PactFolder(tmp_path / "contracts")
    folder.publish(pact, "1.0")
    folder.record_deployment("order-svc", "1.0", "production")
    kafka.create_topic("payments")
    options = {"provider": "payment-svc", "environment": "production"}
    contract = kafka.topic_contract("payments", folder, **options, reject=True, fail=False)
    produce(kafka, "{}", GOOD)
    contract.end()
    produce(kafka, "[]")
    assert [record.value for record in kafka.records(("payments", 0))] == [GOOD.encode(), b"[]"]


def test_a_bad_pact_file_is_named(kafka, pact):
    pact.file.write_text("{")
    with pytest.raises(UsageError, match=pact.file.name):
        kafka.topic_contract("payments", [pact])


def test_can_i_deploy(pact, tmp_path):
    folder = PactFolder(tmp_path / "contracts")
    folder.publish(pact, "1.0", tags=["main"])
    folder.record_deployment("order-svc", "1.0", "production")
    assert not folder.can_i_deploy("payment-svc", "2", "production")
    folder.verify("payment-svc", "2", lambda interaction: GOOD).require()
    folder.can_i_deploy("payment-svc", "2", "production").require()

    assert not folder.verify("payment-svc", "3", lambda interaction: "{}", tag="main")
    assert "$.amount" in repr(folder.can_i_deploy("payment-svc", "3", "production"))
    assert folder.can_i_deploy("payment-svc", "3", tag="main", ignore=["order-svc"])

    folder.create_environment("staging")
    folder.create_version("audit", "7")
    folder.tag("audit", "7", "main")
    folder.record_release("audit", "7", "staging")
    folder.retire("order-svc", "1.0")
    assert folder.live() == [("audit", "7")]
    for environment in "", "prod":
        with pytest.raises(UsageError):
            folder.can_i_deploy("payment-svc", "2", environment)


def test_the_workflows_gate_opens_only_for_a_verified_pact(pact, tmp_path):
    workflow = (EXAMPLES / "github-workflow.yml").read_text()
    script = textwrap.dedent(re.search(r"(?s)Can I deploy\?\n +run: \|\n(.*)", workflow)[1])
    path = f"{Path(program_path()).parent}:{os.environ['PATH']}"

    def gate():
        variables = {"PATH": path, "GITHUB_SHA": "abc"}
        return subprocess.call(["bash", "-ec", script], cwd=tmp_path, env=variables)

    folder = PactFolder(tmp_path / "contracts")
    folder.create_version("payment-svc", "2")
    folder.record_deployment("payment-svc", "2", "production")
    assert gate() == 1
    folder.verify("payment-svc", "2", lambda interaction: GOOD).require()
    assert gate() == 0
