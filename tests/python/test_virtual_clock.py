"""Programs from spawn_process on the virtual clock. In real time each test would take an hour."""

import sys

import pytest

from mini_broker import CheckFailed, LocalCluster, Setup

VIRTUAL = Setup(clock="virtual", timeout=7200)


def test_joining_a_program_lets_its_time_jump():
    with LocalCluster(VIRTUAL) as kafka:
        kafka.spawn_process("sleeper", ["sleep", "3600"]).join()
        kafka.create_topic("later")
        assert kafka.history()[-1]["time_us"] >= 3600e6


def test_so_does_waiting_for_a_function(tmp_path):
    done = tmp_path / "done"
    script = f"import time; time.sleep(3600); open({str(done)!r}, 'w'); time.sleep(9999)"
    with LocalCluster(VIRTUAL) as kafka:
        kafka.spawn_process("writer", [sys.executable, "-c", script])
        kafka.eventually(done.exists)
        with pytest.raises(CheckFailed, match="Timed out after 3600 s"):
            kafka.eventually(lambda: False, timeout=3600)


RESUBSCRIBING = """
import os, time
from confluent_kafka import Consumer

consumer = Consumer({"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                     "group.id": "g", "group.protocol": "consumer"})
def subscribe(topic):
    consumer.subscribe([topic], on_revoke=lambda *_: None)

subscribe("a")
consumer.poll(5)
subscribe("b")
time.sleep(0.01)
for _ in range(2):
    consumer.unsubscribe()
    subscribe("a")
    consumer.poll(5)
    assert consumer.assignment()
consumer.close()
"""


def test_librdkafka_survives_quick_changes_of_subscription():
    with LocalCluster(Setup(clock="virtual", topics=["a", "b"])) as kafka:
        kafka.spawn_process("fickle", [sys.executable, "-c", RESUBSCRIBING]).join()
        assert kafka.failures() == []
