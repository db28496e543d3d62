import json
import re
import sys
import textwrap

import pytest
from runners import EXAMPLES, run_pytest

import mini_broker as mb

sys.path.insert(0, str(EXAMPLES))
from order_service import OrderService

pytestmark = pytest.mark.kafka(topics=["payment-events"])


def body_for(idempotent, payments=1):
    def body(kafka):
        kafka.topic("payment-events").append(['{"type": "payment.confirmed"}'] * payments)
        service = OrderService(kafka.client_config("c"), idempotent)
        kafka.spawn(service.run)
        kafka.eventually(mb.drained("order-svc"))
        assert service.transitions == ["PAID"]

    return body


def test_a_correct_service_passes(explore):
    summary = explore(body_for(True), faults="eviction,leader_move", runs=6, parallel=2)
    assert re.search(r"[1-9]\d* passed, 0 failed", summary)


def test_a_crash_restarts_the_service_and_can_be_replayed(explore):
    with pytest.raises(mb.CheckFailed, match=r"(?s)crash at .*test_explore\.py:\d+") as found:
        explore(body_for(False), faults="crash", pairs=False, max_failures=1)
    assert "restarts only a service that is spawned as instances" in str(found.value)
    file = re.search(r"replay='(.*)'", str(found.value))[1]
    with pytest.raises(mb.CheckFailed, match="PAID"):
        explore(body_for(False), replay=file)
    explore(body_for(True), replay=file)


def test_what_a_crashed_thread_raises_is_not_blamed(explore):
    def body(kafka):
        kafka.topic("payment-events").append(['{"type": "payment.confirmed"}'])
        service = OrderService(kafka.client_config("c"), True)
        is_over = False

        def run(stop):
            service.run(stop)
            if not is_over:
                raise RuntimeError("the last commit failed")

        kafka.spawn(run)
        kafka.eventually(mb.drained("order-svc"))
        is_over = True

    explore(body, faults="crash", pairs=False)


def test_the_pinned_rule_is_python_that_fails_the_same_way(explore, kafka):
    with pytest.raises(mb.CheckFailed) as found:
        explore(body_for(False), faults="eviction", pairs=False, max_failures=1)
    pin = re.search(r"To pin it in a test:\n((  .*\n)+)", str(found.value))[1]
    assert "about_to_commit" in pin
    exec(textwrap.dedent(pin), {"kafka": kafka, **vars(mb)})
    with pytest.raises(AssertionError, match="PAID"):
        body_for(False)(kafka)


def test_a_crash_of_an_instance_is_a_default_fault_and_its_pin_runs_as_pasted(explore, kafka):
    def body(kafka):
        kafka.topic("payment-events").append(['{"type": "payment.confirmed"}'])
        starts = []

        def serve(instance):
            starts.append(instance.name)
            OrderService(kafka.client_config(instance.name), True).run(instance.stop)

        with kafka.spawn_instances("orders", serve):
            kafka.eventually(mb.drained("order-svc"))
        assert starts == ["orders-1"], "it started again"

    # One at a time, since a redeploy beside it might fail first.
    with pytest.raises(mb.CheckFailed, match="crash at") as found:
        explore(body, max_failures=1, parallel=1)
    pin = re.search(r"To pin it in a test:\n((  .*\n)+)", str(found.value))[1]
    exec(textwrap.dedent(pin), {"kafka": kafka, **vars(mb)})
    with pytest.raises(AssertionError, match="it started again"):
        body(kafka)


def test_instances_of_a_command_get_their_names(kafka, tmp_path):
    command = ["sh", "-c", 'touch "$INTO/$MINI_BROKER_INSTANCE"; exec sleep 600']
    kafka.spawn_instances("copy", command, 2, environment={"INTO": str(tmp_path)})
    kafka.perform(mb.start_instance("copy-3"))
    kafka.eventually(lambda: {f.name for f in tmp_path.iterdir()} == {"copy-1", "copy-2", "copy-3"})


def test_a_fault_of_ones_own_is_tried(explore):
    slow = [mb.let_time_pass(ms=1), mb.move_coordinator()]
    summary = explore(body_for(True), faults="custom", own_faults={"slow": slow}, runs=2)
    assert "Covered: custom" in summary


@pytest.mark.kafka(topics=[])
def test_a_pact_brings_its_examples_and_faults(explore, tmp_path):
    metadata = {"pactSpecification": {"version": "3.0.0"}, "miniBroker": {"tolerates": ["replay"]}}
    form = {
        "consumer": {"name": "order-svc"},
        "provider": {"name": "payment-svc"},
        "messages": [{"description": "a payment", "contents": {"type": "payment.confirmed"}}],
        "metadata": metadata,
    }
    (file := tmp_path / "pact.json").write_text(json.dumps(form))
    summary = explore(body_for(True, payments=0), pact=f"payment-events={file}", runs=4)
    assert "lost_commit" in summary


def test_a_body_that_fails_without_faults_is_the_only_problem(explore):
    with pytest.raises(mb.CheckFailed, match="not even once"):
        explore(lambda kafka: pytest.fail("not even once"))


def test_a_body_past_its_time_is_ended(explore):
    with pytest.raises(mb.CheckFailed, match="Timed out"):
        explore(lambda kafka: kafka.eventually(lambda: False, timeout=3600), timeout=0.1)


def test_a_timeout_that_does_not_repeat_is_forgiven(explore):
    timeouts = [True, False]

    def body(kafka):
        body_for(True)(kafka)
        if timeouts and timeouts.pop():
            kafka.eventually(lambda: False, timeout=0.01)

    assert "seemed to hang" in explore(body, faults="leader_move", runs=1)


WRITES_WHEN_STOPPED = """
import os, signal, sys
from confluent_kafka import Consumer
from mini_broker import Cluster
stopping, seen = [], 0
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
settings = Cluster(os.environ["MINI_BROKER_CONTROL"]).client_config("c")
settings |= {"group.id": "g", "auto.offset.reset": "earliest", "enable.auto.commit": False}
consumer = Consumer(settings | {"log_level": 0})
consumer.subscribe(["payment-events"])
while not stopping:
    if (record := consumer.poll(0.02)) is not None and not record.error():
        seen += 1
        consumer.commit(record)
with open(sys.argv[1], "a") as file:
    file.write("x" * seen)
"""


def test_a_crash_at_the_awaited_commit_kills_a_program(explore, tmp_path):
    def body(kafka):
        (out := tmp_path / "out").write_text("")
        kafka.topic("payment-events").append(["paid"])
        job = kafka.spawn_process("c", [sys.executable, "-c", WRITES_WHEN_STOPPED, str(out)])
        kafka.eventually(mb.drained("g"))
        job.stop()
        assert out.read_text() == "x", "the payment is lost"

    rule = {"when": mb.committed("g").to_json(), "then": [mb.crash("c").to_json()]}
    (file := tmp_path / "crash.json").write_text(json.dumps({"rules": [rule]}))
    with pytest.raises(mb.CheckFailed, match=r"(?s)the payment is lost.*restarted c"):
        explore(body, replay=file)


def test_a_bad_option_names_its_cause(explore):
    with pytest.raises(mb.UsageError, match="meteor"):
        explore(body_for(True), faults="meteor")


def test_pytest_shows_the_summary_of_an_exploration_that_passed(tmp_path):
    (tmp_path / "test_it.py").write_text(
        textwrap.dedent("""
        import subprocess

        def test_reads(explore):
            def body(kafka):
                kafka.create_topic("t").append(["a"])
                options = ["-C", "-e", "-X", "fetch.wait.max.ms=5", "-t", "t"]
                subprocess.run(["kcat", *options, "-b", kafka.bootstrap()], check=True)

            explore(body, faults="leader_move", runs=1)
        """)
    )
    outcome = run_pytest(tmp_path)
    assert re.search(r"explored test_it.py::test_reads.*\nExplored 1 .*\nCovered", outcome.output)
