"""What --data-dir keeps, what it refuses, and the limits of `serve`."""

import gzip
import json
import resource
import signal
import sqlite3
import unittest
from contextlib import closing, suppress

import stored_sample
from confluent_kafka import KafkaError
from confluent_kafka.admin import ConfigResource
from folders import (
    FolderTest,
    act,
    admin_for,
    call_registry,
    committed,
    producer_for,
    read_committed,
    send,
)
from harness import ORDERS_0, PATIENCE_S, numbered
from kafka import KafkaAdminClient, KafkaConsumer
from raw_kafka import ShareMember, consumer_heartbeat, new_producer_id, produce, topic_id

ORDERS = ("--topic", "orders")


def epochs(served):
    topics = served.get("/v1/snapshot")["topics"]
    return [partition["leader_epoch"] for name in sorted(topics) for partition in topics[name]]


class Restarts(FolderTest):
    def test_everything_is_kept(self):
        served = self.serve_folder(*stored_sample.ARGUMENTS)
        stored_sample.fill(served)
        before = stored_sample.state(served)
        for stop_signal in (signal.SIGKILL, signal.SIGTERM):
            former = epochs(served)
            served.stop(stop_signal)
            served = self.serve_folder("--clock", "manual")
            self.assertEqual(stored_sample.state(served), before)
            self.assertEqual(epochs(served), [epoch + 1 for epoch in former])
        served.stop()
        self.assertEqual([file.name for file in self.data.iterdir()], ["mini-broker.db"])

    def test_a_share_group_goes_on_with_what_it_has_not_finished(self):
        served = self.serve_folder(*ORDERS, "--clock", "manual")
        act(served, "append", topic="orders", records=numbered(5))
        act(
            served,
            "configure_group",
            group="workers",
            config={"share.auto.offset.reset": "earliest"},
        )
        member = ShareMember(served)
        with member.connection:
            member.fetch()
            accept, release, reject = 1, 2, 3
            member.fetch([accept, release, reject])
            served.stop(signal.SIGKILL)
        served = self.serve_folder("--clock", "manual")
        member = ShareMember(served)
        with member.connection:
            member.fetch()
        events = served.events("delivered")
        sent = [(event["first"], event["last"], event["delivery_count"]) for event in events]
        self.assertEqual(sent, [(1, 1, 2), (3, 4, 1)])

    def test_the_checker_knows_which_records_were_restored(self):
        served = self.serve_folder(*stored_sample.ARGUMENTS)
        stored_sample.fill(served)
        served = self.restart(served, "--clock", "manual")
        events = served.events("appended")
        runs = [(event["topic"], event["first"], event["last"]) for event in events]
        self.assertEqual(runs, [("latest", 1, 3), ("ledger", 0, 0), ("orders", 2, 5)])
        timeline = served.get("/v1/timeline")["timeline"]
        self.assertIn("records 2-5 of orders/0 came from the data folder", timeline)

    def test_the_sample_of_each_format_opens_whole(self):
        samples = sorted(stored_sample.SAMPLES.glob("format-*.db.gz"))
        self.assertTrue(samples)
        for sample in samples:
            data = self.folder / sample.name
            data.mkdir()
            (data / "mini-broker.db").write_bytes(gzip.decompress(sample.read_bytes()))
            served = self.serve("--data-dir", str(data), "--clock", "manual")
            expected = json.loads(sample.with_suffix("").with_suffix(".json").read_text())
            self.assertEqual(stored_sample.state(served), expected)
            # The open transaction is there too: a new instance aborts it, and then readers go on.
            producer = producer_for(served.bootstrap, transactional_id="teller")
            producer.init_transactions(PATIENCE_S)
            producer.begin_transaction()
            send(producer, "ledger", "later")
            producer.commit_transaction(PATIENCE_S)
            self.assertEqual(read_committed(served.bootstrap, "ledger"), ["yes", "later"])
            self.assertEqual(committed(served, "billing"), 3)
            served.stop(signal.SIGKILL)
            upgraded = self.serve("--data-dir", str(data))
            self.assertEqual(read_committed(upgraded.bootstrap, "ledger"), ["yes", "later"])

    def test_an_open_transaction_whose_start_was_trimmed_still_holds_readers_back(self):
        arguments = (*self.held_port(), "--clock", "manual", *ORDERS)
        served = self.serve_folder(*arguments)
        producer = producer_for(served.bootstrap, transactional_id="teller")
        producer.init_transactions(PATIENCE_S)
        producer.begin_transaction()
        send(producer, "orders", "trimmed")
        act(served, "append", **ORDERS_0, records=[{"value": "behind"}])
        act(served, "trim", **ORDERS_0, before=1)
        served = self.restart(served, *arguments)
        self.assertEqual(read_committed(served.bootstrap, "orders", offset=1), [])
        producer.commit_transaction(PATIENCE_S)
        served = self.restart(served, *arguments)
        self.assertEqual(read_committed(served.bootstrap, "orders", offset=1), ["behind"])

    def test_an_open_transaction_commits_or_times_out_after_a_restart(self):
        arguments = (*self.held_port(), "--clock", "manual", *ORDERS)
        served = self.serve_folder(*arguments)
        producer = stored_sample.fill_transactions(served)
        served = self.restart(served, *arguments)
        self.assertIsNone(committed(served, "billing"))
        producer.commit_transaction(PATIENCE_S)
        self.assertEqual(committed(served, "billing"), 6)
        producer.begin_transaction()
        send(producer, "ledger", "abandoned")
        served = self.restart(served, *arguments)
        act(served, "append", topic="ledger", records=[{"value": "behind"}])
        self.assertEqual(read_committed(served.bootstrap, "ledger"), ["yes", "open"])
        act(served, "advance", ms=60_000)
        self.assertEqual(read_committed(served.bootstrap, "ledger"), ["yes", "open", "behind"])

    def test_a_decided_transaction_gets_its_missing_marker(self):
        served = self.serve_folder("--brokers", "2", "--topic", "orders:2:1")
        producer = producer_for(served.bootstrap, transactional_id="teller")
        producer.init_transactions(PATIENCE_S)
        producer.begin_transaction()
        for partition in (0, 1):
            send(producer, "orders", "whole", partition)
        act(served, "move_transaction_coordinator", transactional_id="teller", to=1)
        act(served, "stop_node", node=2)
        producer.commit_transaction(PATIENCE_S)
        served = self.restart(served)
        for partition in (0, 1):
            self.assertEqual(read_committed(served.bootstrap, "orders", partition), ["whole"])

    def test_a_retry_is_known_even_if_its_batch_was_trimmed(self):
        served = self.serve_folder(*ORDERS)
        producer = new_producer_id(served)
        for sequence in (0, 1):
            produce(served, b"once", producer, sequence)
        act(served, "trim", **ORDERS_0, before=1)
        served = self.restart(served)
        answers = [produce(served, b"once", producer, sequence)[:2] for sequence in (0, 1, 3, 2)]
        self.assertEqual(answers, [(0, 0), (0, 1), (45, -1), (0, 2)])

    def test_a_kill_while_the_write_ahead_log_is_being_copied(self):
        served = self.serve_folder(*ORDERS)
        producer = producer_for(served.bootstrap, linger_ms=0)
        file = self.data / "mini-broker.db"
        offsets = []
        while file.stat().st_size < 1 << 20:
            offsets.append(send(producer, "orders", bytes(900_000)))
            self.assertEqual(offsets[-1], len(offsets) - 1)
        batches = self.restart(served).get("/v1/batches?topic=orders&partition=0")["batches"]
        self.assertEqual([batch["first"] for batch in batches], offsets)

    def test_no_id_is_used_twice(self):
        served = self.serve_folder()
        ids = []
        for life in range(3):
            served.post("/v1/topics", {"name": "orders"})
            consumer = KafkaConsumer("orders", bootstrap_servers=served.bootstrap, group_id="g")
            while not consumer.assignment():
                consumer.poll(10)
            with closing(KafkaAdminClient(bootstrap_servers=served.bootstrap)) as admin:
                [member] = admin.describe_consumer_groups(["g"])[0].members
            consumer.close(autocommit=False)
            schema = {"schema": json.dumps({"type": "fixed", "name": "f", "size": life + 1})}
            schema_id = call_registry(served, "POST", "/subjects/s/versions", schema)["id"]
            ids.append(
                (topic_id(served, "orders"), new_producer_id(served), member.member_id, schema_id)
            )
            act(served, "delete_topic", topic="orders")
            for path in ("/subjects/s", "/subjects/s?permanent=true"):
                call_registry(served, "DELETE", path)
            served = self.restart(served)
        self.assertEqual([len(set(kind)) for kind in zip(*ids, strict=True)], [3] * 4, ids)

    def test_a_member_of_a_consumer_group_is_told_to_join_again(self):
        served = self.serve_folder(*ORDERS)
        _, epoch = consumer_heartbeat(served, 0)
        served = self.restart(served)
        self.assertEqual(consumer_heartbeat(served, epoch)[0], KafkaError.UNKNOWN_MEMBER_ID)
        self.assertGreater(consumer_heartbeat(served, 0)[1], epoch)

    def test_offsets_and_groups_that_went_stay_gone(self):
        served = self.serve_folder(*ORDERS)
        for group in ("lost", "expired", "deleted"):
            for offset in (1, 2):
                act(served, "commit", group=group, **ORDERS_0, offset=offset)
        act(served, "lose_commits", group="lost", count=1)
        act(served, "expire_offsets", group="expired")
        with closing(KafkaAdminClient(bootstrap_servers=served.bootstrap)) as admin:
            admin.delete_consumer_groups(["deleted"])
        served = self.restart(served)
        self.assertEqual([committed(served, "lost"), committed(served, "expired")], [1, None])
        self.assertNotIn("deleted", served.get("/v1/snapshot")["groups"])

    def test_the_same_command_line_adds_nothing_twice(self):
        lines = self.file_with(b'{"value": "seeded"}\n')
        arguments = ("--topic", "a:2", "--records", f"a={lines}", "--records", f"b={lines}")
        scenario = {
            "topics": [{"name": "orders", "records": numbered(1)}],
            "actions": [{"do": "append", "topic": "orders", "records": [{"value": "action"}]}],
        }
        served = self.serve_folder(*arguments, scenario=scenario)
        served = self.restart(served, *arguments, "--values", f"new={lines}", scenario=scenario)
        values = [served.values(topic) for topic in ("a", "b", "orders")]
        self.assertEqual(values, [["seeded"], ["seeded"], ["0", "action"]])
        self.assertEqual(len(served.values("new")), 1)
        [line] = served.stop()[1].splitlines()
        self.assertIn("its actions are left out", line)

    def test_a_command_line_that_disagrees_with_the_folder_is_reported(self):
        seeds = f"a={self.file_with(b'1')}"
        served = self.serve_folder("--brokers", "2", "--topic", "a:2", "--values", seeds)
        self.assertEqual(self.restart(served, "--topic", "a").stop()[1], "")

        more_seeds = f"a={self.file_with(b'1' + bytes([10]) + b'2')}"
        served = self.serve_folder("--topic", "a:5:1", "--values", more_seeds)
        self.assertEqual(len(served.get("/v1/snapshot")["topics"]["a"]), 2)
        self.assert_mentions(
            served.stop()[1], "partitions is 2, not 5", "replicas is 2, not 1", "lacks 1 of its 2"
        )

        topic = {"name": "a", "partitions": 2, "config": {"cleanup.policy": "compact"}}
        served = self.serve_folder(scenario={"topics": [topic]})
        self.assert_mentions(served.stop()[1], "cleanup.policy is delete, not compact")

    def test_a_broker_setting_that_the_folder_overrides_is_reported(self):
        served = self.serve_folder()
        admin = admin_for(served)
        change = ConfigResource("broker", "1", {"message.max.bytes": "5000"})
        admin.alter_configs([change])[change].result(PATIENCE_S)
        served = self.restart(served, "--config", "message.max.bytes=9000")
        self.assert_mentions(served.stop()[1], "message.max.bytes is 5000, not 9000")

    def test_what_an_advance_deletes_is_told(self):
        served = self.serve_folder(*ORDERS)
        act(served, "append", **ORDERS_0, records=numbered(3))
        act(served, "commit", group="billing", **ORDERS_0, offset=1)
        act(served, "advance", ms=8 * 24 * 3_600_000)
        self.assert_mentions(served.stop()[1], "records 0-2 of orders/0, 1 offset of group billing")

    def test_a_refused_scenario_saves_nothing(self):
        scenario = {"topics": [{"name": "orders"}], "actions": [{"do": "stop_node", "node": 9}]}
        file = self.file_with(json.dumps(scenario).encode())
        self.assert_one_line_error(
            ["serve", "--port", "0", "--data-dir", str(self.data), "--scenario", file], "node 9"
        )
        self.assertEqual(self.serve_folder("--brokers", "2").get("/v1/snapshot")["topics"], {})


class Refusals(FolderTest):
    def filled(self, stop_signal=signal.SIGTERM):
        served = self.serve_folder(*ORDERS)
        act(served, "append", **ORDERS_0, records=[{"value": "precious"}])
        act(served, "commit", group="billing", **ORDERS_0, offset=1)
        served.stop(stop_signal)
        return self.data / "mini-broker.db"

    def contents(self):
        # The index of the write-ahead log is scratch space.
        files = [file for file in self.data.iterdir() if not file.name.endswith("-shm")]
        return {file.name: file.read_bytes() for file in files if file.stat().st_size > 0}

    def assert_left_alone(self, *parts, arguments=()):
        before = self.contents()
        command = ["serve", "--port", "0", "--data-dir", str(self.data), *arguments]
        self.assert_one_line_error(command, f"data folder {self.data}", *parts)
        self.assertTrue(self.contents() == before)

    def test_a_second_process(self):
        served = self.serve_folder(*ORDERS)
        self.assert_left_alone("another process is using")
        act(served, "append", **ORDERS_0, records=numbered(1))
        self.assertEqual(self.restart(served).values(), ["0"])

    def test_another_shape(self):
        self.filled(signal.SIGKILL)
        self.assert_left_alone("made with --brokers 1, not 3", arguments=["--brokers", "3"])
        self.assert_left_alone("made with --seed 1, not 2", arguments=["--seed", "2"])
        self.assertEqual(self.serve_folder("--brokers", "1").values(), ["precious"])

    def test_a_file_that_was_changed_through_sqlite(self):
        file = self.filled()
        sound = file.read_bytes()
        for change, message in [
            ("PRAGMA user_version = 4", "has format 4, and this version reads up to format 3"),
            ("PRAGMA application_id = 0", "not written by mini-broker"),
            ("DROP TABLE offsets", "is damaged (no such table"),
            ("DELETE FROM partitions", "is damaged (topic orders is incomplete"),
            ("UPDATE offsets SET position = 0", "table of offsets fails its checksum"),
        ]:
            with self.subTest(change):
                file.write_bytes(sound)
                with closing(sqlite3.connect(file, isolation_level=None)) as database:
                    database.execute(change)
                self.assert_left_alone(message)

    def test_a_damaged_file(self):
        file = self.filled()
        sound = file.read_bytes()
        page = 16384
        for name, content, message in [
            ("batch", sound.replace(b"precious", b"pretious"), "batches fails its checksum"),
            ("page", sound[:page] + bytes(page) + sound[2 * page :], "is damaged"),
            ("cut", sound[: len(sound) // 2], "is damaged"),
            ("text", b"not a database\n" * 100, "is damaged"),
            ("empty", b"", "is damaged (it is empty"),
        ]:
            with self.subTest(name):
                file.write_bytes(content)
                self.assert_left_alone(message)

    def test_a_write_ahead_log_without_its_file(self):
        self.filled(signal.SIGKILL).unlink()
        self.assert_left_alone("it is missing")

    def test_a_write_ahead_log_that_has_lost_writes(self):
        self.filled(signal.SIGKILL)
        sound = self.contents()
        log = self.data / "mini-broker.db-wal"
        size = log.stat().st_size
        for place, missing, ends in [(17, 3, []), (size - 1, 1, [1])]:
            with self.subTest(place):
                for name, content in sound.items():
                    (self.data / name).write_bytes(content)
                damaged = bytearray(sound[log.name])
                damaged[place] ^= 1
                log.write_bytes(damaged)
                self.assert_left_alone(f"last {missing} of 3 acknowledged", "--accept-lost-writes")
                served = self.serve_folder("--accept-lost-writes")
                left = served.get("/v1/snapshot")
                self.assertEqual([topic[0]["log_end"] for topic in left["topics"].values()], ends)
                self.assertEqual(left["groups"], {})
                self.assert_mentions(served.stop(signal.SIGKILL)[1], "going on with what is left")
                self.assertEqual(self.serve_folder().stop()[1], "")

    def test_a_write_ahead_log_that_was_deleted(self):
        self.filled(signal.SIGKILL)
        (self.data / "mini-broker.db-wal").unlink()
        self.assert_left_alone("last 3 of 3 acknowledged writes are missing")

    def test_a_count_of_writes_that_cannot_be_read(self):
        self.filled(signal.SIGKILL)
        count = self.data / "mini-broker.progress"
        count.write_text(count.read_text().replace("3", "2", 1))
        self.assert_left_alone("mini-broker.progress is missing or damaged")
        count.unlink()
        self.assert_left_alone("mini-broker.progress is missing or damaged")

    def test_a_refused_folder_of_an_earlier_format_is_not_upgraded(self):
        self.data.mkdir()
        sample = (stored_sample.SAMPLES / "format-1.db.gz").read_bytes()
        (self.data / "mini-broker.db").write_bytes(gzip.decompress(sample))
        self.assert_left_alone("made with --brokers 3", arguments=["--brokers", "1"])

    def test_a_path_that_is_no_folder(self):
        command = ["serve", "--port", "0", "--data-dir"]
        self.assert_one_line_error([*command, self.file_with(b"x")], "data folder", "directory")
        self.assert_one_line_error([*command, ""], "--data-dir: the name is empty")

    @unittest.skipUnless(hasattr(resource, "prlimit"), "needs Linux")
    def test_a_disk_that_fills_up(self):
        served = self.serve_folder(*ORDERS)
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        acknowledged = []
        with suppress(ConnectionError):
            for number in range(100):
                value = f"{number:<50000}"
                self.assertEqual(produce(served, value.encode())[:2], (0, number))
                acknowledged.append(value)
        errors = served.process.communicate(timeout=PATIENCE_S)[1]
        self.assertEqual(served.process.returncode, 2)
        self.assert_mentions(errors, f"data folder {self.data}: cannot write")
        self.assertRegex(errors, "may be full|File too large")  # Newer SQLite knows the cause.
        self.assertGreater(len(acknowledged), 0)
        self.assertTrue(self.serve_folder().values() == acknowledged)


class Limits(FolderTest):
    def test_the_storage_limit_refuses_new_records_and_drops_none(self):
        served = self.serve_folder(*ORDERS, "--max-storage-mb", "1")
        large = b"x" * 400_000
        self.assertEqual([produce(served, large)[:2] for _ in range(2)], [(0, 0), (0, 1)])
        served = self.restart(served, "--max-storage-mb", "1")
        error, _, rest = produce(served, large)
        self.assertEqual(error, KafkaError.POLICY_VIOLATION)
        self.assertIn(b"storage limit of 1048576", rest)
        producer = producer_for(served.bootstrap, enable_idempotence=True)
        self.assertEqual(send(producer, "orders", large).code(), KafkaError.POLICY_VIOLATION)
        append = {"do": "append", **ORDERS_0, "records": [{"value": large.decode()}]}
        self.assert_refused(served.call("POST", "/v1/actions", append), 400, "storage limit")
        self.assertEqual(len(served.values()), 2)

        act(served, "trim", **ORDERS_0, before=1)
        self.assertEqual(send(producer, "orders", large), 2)
        act(served, "delete_topic", topic="orders")
        served.post("/v1/topics", {"name": "orders", "records": [{"value": large.decode()}] * 2})
        self.assert_mentions(served.stop()[1], "limit of 1 MiB is reached", "--max-storage-mb")
