import inspect
import json
import os
import random
import re
import subprocess
import sys
import threading
import urllib.request
from contextlib import closing

import pytest
import tomllib
from confluent_kafka import Producer
from runners import ROOT

import mini_broker as mb
from mini_broker import actions, conditions, points
from mini_broker.local import Supply
from mini_broker.program import run_program

FIRST = ("t", 0)


def functions_of(module):
    found = inspect.getmembers(module, inspect.isfunction)
    return {name: f for name, f in found if f.__module__ == module.__name__}


def choices(call):
    with pytest.raises(mb.UsageError) as refusal:
        call()
    return set(re.findall(r"\w+", str(refusal.value).rpartition("choices are")[2]))


def test_has_the_programs_words(kafka):
    assert choices(lambda: kafka.perform(mb.Action("?"))) == functions_of(actions).keys()
    unknown_point = kafka.when(mb.Point("?"))
    assert choices(lambda: unknown_point.then(mb.hold("g"))) == functions_of(points).keys()
    known = choices(lambda: kafka.why_not(mb.Condition("?")))
    assert known - functions_of(points).keys() == functions_of(conditions).keys()


def test_listeners_have_addresses_of_their_own():
    with mb.LocalCluster(mb.Setup(config={"listeners": "PLAINTEXT://:0,SSL://:0"})) as kafka:
        assert kafka.listener("PLAINTEXT") == kafka.bootstrap() != kafka.listener("SSL")


def test_the_program_knows_every_field(kafka):
    samples = {
        "partition": FIRST,
        "stage": "completed",
        "stop_at": "completed",
        "members": {"c": {"t": [0]}},
        "replicas": [1],
        "topics": ["t"],
        "config": {"retention.ms": "1"},
        "records": ["v"],
        "error": "NOT_COORDINATOR",
        "api": "Fetch",
        "operation": "Read",
    }

    def filled(function):
        arguments = {}
        for name, parameter in inspect.signature(function).parameters.items():
            kind = str(parameter.annotation)
            plain = kind.startswith(("int", "<class 'int"))
            arguments[name] = 1 if plain else samples.get(name, "t")
        if "status" in arguments:
            arguments["status"] = 500
        if "rule" in arguments:
            arguments["rule"] = mb.Rule(1)
        if function is mb.lose_commits:
            del arguments["count"]
        return function(**arguments)

    kafka.create_topic("t", 2)
    for function in functions_of(points).values():
        kafka.cancel(kafka.when(filled(function)).then(mb.advance(ms=1)))
    own_points = {mb.corrupt: mb.about_to_deliver(), mb.fail_registry_call: mb.registry_call()}
    for function in functions_of(actions).values():
        point = own_points.get(function, mb.request("Fetch"))
        kafka.cancel(kafka.when(point).then(filled(function)))
    for function in functions_of(conditions).values():
        kafka.why_not(filled(function))
    first = kafka.when(mb.request()).always().optional().then(mb.hold("g"))
    commit = kafka.when(mb.about_to_commit("g", FIRST, 1).client("c").node(1).generation(1))
    commit.after(first).times(2).skip(1).deliver_through(3).optional().then(mb.rebalance())
    commit.no_ceiling().fail_earlier_commits().optional().then(mb.rebalance())
    assert kafka.unfired_rules() == []


def test_any_bytes_come_back(kafka):
    source = random.Random(1)

    def data():
        return source.choice([None, b"", "é\0\n".encode(), source.randbytes(source.randrange(9))])

    sent = [
        mb.Message(
            data(),
            key=data(),
            headers=[(data() or b"", data())],
            partition=0,
            timestamp=n,
            offset=n,
        )
        for n in range(200)
    ]
    kafka.create_topic("t").append(sent)
    assert kafka.records(FIRST) == sent
    assert kafka.records(FIRST, start=7, limit=2) == sent[7:9]


def test_an_error_is_no_blocker_once_the_client_has_got_through(kafka):
    kafka.create_topic("t", replicas=3, config={"min.insync.replicas": "3"})
    kafka.perform(mb.stop_node(3))
    kafka.when(mb.request("Produce")).skip(3).then(mb.hold("gate"))
    producer = Producer({"bootstrap.servers": kafka.bootstrap("p"), "retry.backoff.ms": 1})
    producer.produce("t", b"v")
    kafka.eventually(mb.held("gate"))
    assert "p keeps getting NOT_ENOUGH_REPLICAS for Produce" in kafka.blockers()
    kafka.perform(mb.start_node(3))
    kafka.perform(mb.release("gate"))
    assert producer.flush(30) == 0
    assert kafka.blockers() == []


def test_a_rule_reaches_a_real_client(kafka):
    kafka.create_topic("t")
    rule = kafka.when(mb.about_to_append(FIRST).client("p")).then(mb.hold("gate"))
    producer = Producer({"bootstrap.servers": kafka.bootstrap("p")})
    producer.produce("t", b"v")
    kafka.eventually(mb.held("gate"))
    assert kafka.records(FIRST) == []
    assert "gate" in kafka.blockers()[0]
    kafka.perform(mb.release("gate"))
    assert producer.flush(30) == 0
    kafka.require(mb.fired(rule))
    assert [event["client"] for event in kafka.history(kind="appended")] == ["p"]
    assert [batch["last"] for batch in kafka.batches(FIRST)] == [0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda kafka: kafka.perform(mb.stop_node(9)), "9"),
        (lambda kafka: kafka.batches("t"), "expected a partition"),
        (lambda kafka: kafka.topic("t").append("abc"), "list of records"),
        (lambda kafka: kafka.topic("t").append([{"a": 1}]), "not dict"),
        (lambda kafka: kafka.report().require("typo"), "choose from"),
        (lambda _: mb.LocalCluster(mb.Setup(topics=["t:many"])), "many"),
        (lambda _: mb.LocalCluster(mb.Setup(scenario="absent.json")), "absent.json"),
    ],
)
def test_bad_input_names_its_cause(kafka, call, cause):
    with pytest.raises(mb.UsageError, match=cause):
        call(kafka)


def test_a_timeout_says_what_it_waited_for(kafka):
    with pytest.raises(mb.CheckFailed, match="nobody"):
        kafka.eventually(mb.drained("nobody"), timeout=0.01)
    with pytest.raises(mb.CheckFailed, match="waiting for rain"):
        kafka.eventually(lambda: False, timeout=0, what="rain")


def test_a_failure_ends_a_wait_on_another_connection():
    with mb.LocalCluster() as kafka:
        kafka.spawn(lambda stop: 1 / 0)
        for until in mb.drained("nobody"), lambda: False:
            with pytest.raises(mb.CheckFailed, match="ZeroDivisionError"):
                kafka.eventually(until)


def test_a_guard_shows_the_difference():
    with mb.LocalCluster(mb.Setup(topics=["t"])) as kafka:
        with kafka.guard():
            kafka.topic("t").append(["v"])
        with pytest.raises(mb.CheckFailed, match="t/0 leader: "), kafka.guard():
            kafka.perform(mb.move_leader(FIRST))


def test_a_guard_without_a_block_still_guards():
    with mb.LocalCluster(mb.Setup(topics=["t"])) as kafka:
        kafka.guard()
        kafka.perform(mb.move_leader(FIRST))
        assert "under a guard" in kafka.failures()[0]


def test_a_misspelt_kind_of_event_is_refused(kafka):
    with pytest.raises(mb.UsageError, match=r"the kinds are .* committed"):
        kafka.history(kind="comitted")


def test_checks_need_evidence(kafka):
    kafka.create_topic("t").append(mb.numbered(2))
    with pytest.raises(mb.CheckFailed, match="no evidence"):
        kafka.report().require("duplicate_processing")
    with pytest.raises(mb.CheckFailed, match="no check has evidence"):
        kafka.report().require()
    kafka.processed("g", FIRST, 0)
    with pytest.raises(KeyError), kafka.processing("g", FIRST, 1):
        raise KeyError
    with pytest.raises(mb.CheckFailed, match="record 1"):
        kafka.require_processed_exactly_once("g")
    with kafka.processing("g", FIRST, 1):
        pass
    kafka.require_processed_exactly_once("g")
    kafka.processed("g", FIRST, 1)
    with pytest.raises(mb.CheckFailed, match="duplicate_processing"):
        kafka.require_processed_exactly_once("g")


def test_a_report_is_true_only_if_it_passed(kafka):
    kafka.create_topic("t").append(["v"])
    assert not kafka.report()
    kafka.processed("g", FIRST, 0)
    assert kafka.report()
    kafka.processed("g", FIRST, 0)
    assert not kafka.report()


@pytest.mark.kafka(options=["--max-events", "5"])
def test_a_report_says_that_its_history_is_cut(kafka):
    kafka.create_topic("t").append(mb.numbered(20))
    for record in range(20):
        kafka.processed("g", FIRST, record)
    with pytest.raises(mb.CheckFailed, match="raise --max-events"):
        kafka.report().require()


def test_what_was_never_evaluated_is_not_true(kafka):
    async def never():
        return False

    for until, remedy in [
        (never, "cannot await"),
        (lambda: mb.drained("g"), "pass it to eventually"),
        (lambda: (False for _ in "x"), "generator is always true"),
        (True, "a condition or a function"),
    ]:
        with pytest.raises(mb.UsageError, match=remedy):
            kafka.eventually(until)
    with pytest.raises(mb.UsageError, match="neither true nor false"):
        assert mb.committed("g", FIRST, 0)


def test_a_spawned_function_runs_or_fails():
    async def service(stop):
        raise KeyError("it ran")

    def generator(stop):
        yield

    for body, failure in (service, "it ran"), (generator, "is a generator"):
        with mb.LocalCluster() as kafka:
            kafka.spawn(body).join()
            [message] = kafka.failures()
            assert failure in message


def test_a_program_fails_the_test_unless_we_stopped_it():
    with mb.LocalCluster() as kafka:
        kafka.spawn_process("idle", ["sleep", "600"]).stop()
        kafka.spawn_process("killed", ["sleep", "600"]).kill()
        own = f'test "$KAFKA_BOOTSTRAP_SERVERS" = {kafka.bootstrap("c")} && exit 3'
        kafka.spawn_process("c", ["sh", "-c", own]).join()
        assert kafka.failures() == ["The process c exited with status 3."]


def test_a_program_gets_our_folder_and_variables_of_now(kafka, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SET_LATE", "late")
    monkeypatch.setenv("KAFKA_BOOTSTRAP_SERVERS", "somewhere else")
    script = 'test -d "$MINI_BROKER_RUN_DIR" && echo "$SET_LATE $OWN $KAFKA_BOOTSTRAP_SERVERS" >out'
    kafka.spawn_process("c", ["sh", "-c", f"cat; echo said; {script}"], {"OWN": "own"}).join()
    assert (tmp_path / "out").read_text() == f"late own {kafka.bootstrap('c')}\n"
    assert capfd.readouterr().out == "said\n"


def test_a_program_runs_against_a_cluster_that_another_launched():
    with mb.LocalCluster() as owner, mb.Cluster(owner.control_url) as kafka:
        own = f'test "$KAFKA_BOOTSTRAP_SERVERS" = {kafka.bootstrap("c")} && exit 3'
        kafka.spawn_process("c", ["sh", "-c", own]).join()
        assert owner.failures() == ["The process c exited with status 3."]


def test_a_failed_wait_has_a_kind(kafka):
    for until in mb.fetching("g"), lambda: False:
        with pytest.raises(mb.CheckFailed) as failure:
            kafka.eventually(until, timeout=0.01)
        assert failure.value.kind == "timeout"


def test_a_programs_children_end_with_it(kafka, tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    job = kafka.spawn_process("parent", ["sh", "-c", 'sleep 600 >"$0" & wait', str(fifo)])
    with fifo.open() as held_by_the_child:
        job.stop()
        assert held_by_the_child.read() == ""


def test_a_thread_that_will_not_stop_is_a_failure():
    free = threading.Event()
    with mb.LocalCluster(mb.Setup(timeout=0.01)) as kafka:
        kafka.spawn(lambda stop: free.wait())
        kafka.stop_jobs()
        free.set()
        assert "did not end" in kafka.failures()[0]


def test_the_cluster_ends_when_its_owner_is_killed():
    script = """if True:
        import os, mini_broker
        kafka = mini_broker.LocalCluster()
        kafka.spawn_process("holder", ["sleep", "600"])
        print(kafka.control_url, flush=True)
        os.kill(os.getpid(), 9)"""
    # This returns only once `sleep` has closed the output that it inherited.
    owner = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=120, check=False
    )
    with pytest.raises((mb.ProgramError, mb.CheckFailed), match=r"no answer|stop"):
        mb.Cluster(owner.stdout.decode().strip()).eventually(mb.drained("nobody"))


@pytest.mark.parametrize(("release", "produce_version"), [("2.1", 7), ("3.6", 9)])
def test_kafka_version_caps_the_requests_of_a_client(release, produce_version, capfd):
    setup = mb.Setup(topics=["t"], kafka_version=release)
    with closing(Supply()) as supply, supply.take(setup) as kafka:
        producer = Producer({"bootstrap.servers": kafka.bootstrap(), "debug": "protocol"})
        producer.produce("t", b"v")
        assert producer.flush(30) == 0
    assert f"Sent ProduceRequest (v{produce_version}," in capfd.readouterr().err


def test_a_spare_is_fresh_and_serves_only_a_test_that_is_alike(monkeypatch):
    def look(**fields):
        with supply.take(mb.Setup(topics=["t"], **fields)) as kafka:
            kafka.topic("t").append(["v"])
            assert len(kafka.records(FIRST)) == 1
            return len(kafka.snapshot()["nodes"]), "session.timeout.ms" in kafka.client_config("c")

    with closing(Supply()) as supply:
        assert [look(), look(), look(brokers=1)] == [(3, False), (3, False), (1, False)]
        for _ in range(2):
            with pytest.raises(mb.UsageError, match="brokers"):
                look(brokers=0)
        assert look() == (3, False)
        monkeypatch.setenv("MINI_BROKER_DEBUG", "1")
        assert look() == (3, True)


def test_a_missing_program_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("MINI_BROKER_PROGRAM", str(tmp_path / "absent"))
    with pytest.raises(mb.ProgramError, match="absent is not a program"):
        mb.LocalCluster()


@pytest.mark.parametrize("answer", ["mini-broker 0.0.1", "something else"])
def test_another_program_or_version_gets_one_line_of_advice(monkeypatch, tmp_path, answer):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\necho {answer}\necho more")
    program.chmod(0o700)
    monkeypatch.setenv("MINI_BROKER_PROGRAM", str(program))
    with pytest.raises(mb.ProgramError, match=f"^.* says '{answer}'. Correct MINI_BROKER_PR.*$"):
        mb.LocalCluster()


def test_windows_gets_advice(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(mb.ProgramError, match="WSL 2"):
        patch.setattr("os.name", "nt")
        mb.LocalCluster()


def test_a_whole_topic_is_read(kafka):
    topic = kafka.create_topic("t", 2).append(["b"], 1).append(["a"], 0)
    assert [record.value for record in topic.records(read_committed=True)] == [b"a", b"b"]


def test_the_registry_answers(kafka):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(kafka.registry_url + "/subjects") as answer:
        assert json.load(answer) == []


def test_the_package_has_the_programs_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["version"] in run_program("--version").split()
