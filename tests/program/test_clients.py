"""Unmodified clients against the program, with rules declared as JSON."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from harness import ORDERS_0, PATIENCE_S, ProgramTest, numbered
from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import CommitFailedError

ORDERS = {"name": "orders", "partitions": 1, "replicas": 3, "records": numbered(10)}
ALL_TEN = [str(number).encode() for number in range(10)]


class ClientTest(ProgramTest):
    def consume(self, served, handle, **settings):
        """Runs a kafka-python consumer of orders until the returned function is called."""
        stopping = threading.Event()

        def run():
            consumer = KafkaConsumer("orders", bootstrap_servers=served.bootstrap, **settings)
            while not stopping.is_set():
                for records in consumer.poll(timeout_ms=50).values():
                    for record in records:
                        handle(consumer, record)
            consumer.close()

        pool = ThreadPoolExecutor(1)
        running = pool.submit(run)
        pool.shutdown(wait=False)

        def stop():
            stopping.set()
            running.result(PATIENCE_S)

        self.addCleanup(stop)
        return stop


class StockSettings(ClientTest):
    def test_kcat_lists_produces_and_consumes(self):
        served = self.serve("--brokers", "3")
        served.kcat("-P", "-t", "fresh", "-K:", "-H", "h=1", stdin=b"a:1\nb:\xff\n")
        self.assertIn(b"3 brokers", served.kcat("-L"))
        consumed = served.kcat("-C", "-t", "fresh", "-e", "-f", "%o %k %s %h\n")
        self.assertEqual(consumed, b"0 a 1 h=1\n1 b \xff h=1\n")

    def test_kcat_resumes_from_its_groups_commit(self):
        served = self.serve(scenario={"brokers": 3, "topics": [ORDERS]})
        in_group = ["-G", "g", "-e", "-X", "auto.offset.reset=earliest", "orders"]
        self.assertEqual(served.kcat(*in_group).split(), ALL_TEN)
        served.kcat("-P", "-t", "orders", stdin=b"10\n")
        self.assertEqual(served.kcat(*in_group), b"10\n")

    def test_two_kafka_python_consumers_share_a_topic(self):
        served = self.serve("--topic", "orders:4")
        seen = [[], []]
        all_seen = threading.Semaphore(0)

        def collect_into(records):
            def collect(_consumer, record):
                records.append(record.partition)
                all_seen.release()

            return collect

        stops = [self.consume(served, collect_into(records), group_id="g") for records in seen]
        served.post("/v1/wait", {"condition": "has_members", "group": "g", "count": 2})
        served.post("/v1/wait", {"condition": "fetching", "group": "g"})
        producer = KafkaProducer(bootstrap_servers=served.bootstrap)
        for partition in range(4):
            producer.send("orders", b"order", partition=partition).get(PATIENCE_S)
        producer.close()
        for _ in range(4):
            self.assertTrue(all_seen.acquire(timeout=PATIENCE_S))
        for stop in stops:
            stop()
        self.assertCountEqual([sorted(records) for records in seen], [[0, 1], [2, 3]])
        served.post("/v1/wait", {"condition": "drained", "group": "g"})


class Rules(ClientTest):
    def setUp(self):
        self.served = self.serve(scenario={"brokers": 3, "seed": 1, "topics": [ORDERS]})
        self.post = self.served.post

    def orders_0(self):
        return self.served.get("/v1/snapshot")["topics"]["orders"][0]

    def run_billing(self):
        """Commits after each record, and returns the offsets that it handled."""
        handled = []

        def handle(consumer, record):
            handled.append(record.offset)
            self.post("/v1/processed", {"group": "billing", **ORDERS_0, "record": record.offset})
            with suppress(CommitFailedError):
                consumer.commit()

        stop = self.consume(
            self.served,
            handle,
            group_id="billing",
            client_id="c1",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            max_poll_records=1,
        )
        self.post("/v1/wait", {"point": "committed", "group": "billing", **ORDERS_0, "record": 9})
        stop()
        return handled

    def test_eviction_before_a_commit_repeats_that_record(self):
        when = {"point": "about_to_commit", "group": "billing", **ORDERS_0, "record": 4}
        self.post("/v1/rules", {"when": when, "then": [{"do": "evict_member"}]})
        self.assertEqual(self.run_billing(), [0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9])
        self.assertEqual(self.served.get("/v1/unfired-rules"), {"unfired_rules": []})

    def test_a_commit_fails_twice_and_is_retried(self):
        when = {"point": "request", "api": "OffsetCommit", "client": "c1", "times": 2}
        fail = {"do": "fail", "error": "COORDINATOR_LOAD_IN_PROGRESS"}
        self.post("/v1/rules", {"when": when, "then": [fail]})
        self.assertEqual(self.run_billing(), list(range(10)))
        self.assertEqual(sum(1 + e.get("repeats", 0) for e in self.served.events("rule_fired")), 2)

    def test_the_leader_moves_after_a_record(self):
        self.assertNotEqual(self.orders_0()["leader"], 2)
        when = {"point": "delivered", **ORDERS_0, "record": 4}
        self.post("/v1/rules", {"when": when, "then": [{"do": "move_leader", **ORDERS_0, "to": 2}]})
        self.assertEqual(self.served.kcat("-C", "-t", "orders", "-e").split(), ALL_TEN)
        self.assertEqual(self.served.events("delivered")[0]["last"], 4)
        self.assertEqual(self.orders_0()["leader"], 2)

    def test_assign_dictates_who_gets_what(self):
        self.post("/v1/actions", {"do": "add_partitions", "topic": "orders", "count": 3})
        members = {"c1": {"orders": [0]}, "c2": {"orders": [1, 2]}}
        self.post("/v1/actions", {"do": "assign", "group": "g", "members": members})
        self.post("/v1/actions", {"do": "expect_members", "group": "g", "count": 2})
        for client in members:
            self.consume(self.served, lambda *_: None, group_id="g", client_id=client)
        self.post("/v1/wait", {"condition": "assigned", "group": "g", "members": members})
        self.assertEqual(self.served.get("/v1/snapshot")["groups"]["g"]["members"], members)

    def test_reassign_and_trim(self):
        self.post("/v1/actions", {"do": "reassign", **ORDERS_0, "replicas": [2, 3]})
        self.assertEqual(self.orders_0()["replicas"], [2, 3])
        self.post("/v1/actions", {"do": "trim", **ORDERS_0, "before": 7})
        self.assertEqual(self.served.kcat("-C", "-t", "orders", "-e").split(), ALL_TEN[7:])

    def test_advance_moves_a_manual_clock_exactly(self):
        served = self.serve("--clock", "manual", "--topic", "orders")
        append = {"do": "append", "topic": "orders", "records": numbered(1)}
        for action in (append, {"do": "advance", "ms": 45000}, append):
            served.post("/v1/actions", action)
        first, second = served.get("/v1/records?topic=orders&partition=0")["records"]
        self.assertEqual(second["timestamp"] - first["timestamp"], 45000)
