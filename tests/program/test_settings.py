"""Kafka's own settings, older releases and housekeeping, as real clients see them."""

import re
import struct
import subprocess

from confluent_kafka import TopicPartition
from folders import FolderTest, act, admin_for, consumer_for, producer_for, send, setting
from harness import ORDERS_0, PATIENCE_S, numbered, run_program
from raw_kafka import alter_group_setting, group_setting

PROPERTIES = b"""\xef\xbb\xbf# As Kafka ships it\r
process.roles=broker,controller\r
node.id=1\r
controller.quorum.voters=1@localhost:9093\r
num.io.threads = 8\r
offsets.topic.replication.factor=1\r
transaction.state.log.min.isr=1\r
log.retention.hours=2\r
num.partitions=2\r
"""

PRODUCTION = """\
broker.rack=eu-1a
listeners=CLIENT://:{port},BACKUP://:9094,INTERNAL://:9091
advertised.listeners=CLIENT://127.0.0.2:{port},BACKUP://k.invalid:9094,INTERNAL://k.invalid:9091
listener.security.protocol.map=CLIENT:PLAINTEXT,BACKUP:SASL_SSL,INTERNAL:SSL
inter.broker.listener.name=CLIENT
ssl.keystore.location=/etc/kafka/keys.jks
ssl.key.password=secret
listener.name.internal.ssl.truststore.location=/etc/kafka/trusted.jks
"""


class Settings(FolderTest):
    def test_a_file_the_environment_and_options_override_each_other_in_that_order(self):
        variables = {"KAFKA_NUM_PARTITIONS": "3", "KAFKA_GROUP_MAX_SIZE": "4", "KAFKA_OPTS": "-x"}
        served = self.serve(
            *("--config-file", self.file_with(PROPERTIES), "--config-env", "--topic", "orders"),
            *("--config", "group.max.size=5"),
            env=variables,
        )
        names = ["num.io.threads", "num.partitions", "group.max.size", "num.network.threads"]
        self.assertEqual([setting(served, "broker", "1", name) for name in names], list("8353"))
        self.assertEqual(setting(served, "topic", "orders", "retention.ms"), "7200000")
        self.assertEqual(
            served.stop()[1],
            "mini-broker: these settings have no effect here: controller.quorum.voters, "
            "num.io.threads, transaction.state.log.min.isr\n",
        )

    def test_the_environment_counts_only_when_asked(self):
        served = self.serve(env={"KAFKA_NUM_PARTITIONS": "3", "KAFKA_BOOTSTRAP_SERVERS": "x"})
        self.assertEqual(setting(served, "broker", "1", "num.partitions"), "1")

    def test_a_bad_file_is_named_with_the_cause(self):
        for content, cause in [
            (b"num.partition=2", "did you mean num.partitions?"),
            (b"create.topic.policy.class.name=a.B", "would not enforce"),
            (b"process.roles=controller", "serves no clients"),
            ("a=1".encode("utf-16"), "save it as UTF-8"),
            (b"#" * (2**20 + 1), "larger than 1 MiB"),
        ]:
            path = self.file_with(content)
            self.assert_one_line_error(["serve", "--port", "0", "--config-file", path], path, cause)

    def test_every_refused_setting_is_named_at_once(self):
        path = self.file_with(b"num.partition=2\nssl.cipher.suites=A\n")
        arguments = ["serve", "--port", "0", "--config-file", path]
        self.assert_one_line_error(arguments, "num.partitions?", "ssl.cipher.suites is a security")
        variables = {"KAFKA_NUM_PARTITION": "2", "KAFKA_SSL_CIPHER_SUITES": "A"}
        result = run_program("serve", "--port", "0", "--config-env", env=variables)
        self.assert_status(result, 2, *variables)

    def test_the_variables_of_images_and_clients_stop_nothing(self):
        names = ["KAFKA_BOOTSTRAP_SERVERS", "KAFKA_CREATE_TOPICS", "KAFKA_SSL_KEYSTORE_FILENAME"]
        served = self.serve("--config-env", env=dict.fromkeys(names, "x"))
        self.assertIn("no effect here: create.topics, ssl.keystore.filename\n", served.stop()[1])

    def test_runs_take_a_production_file_but_not_its_addresses(self):
        path = self.file_with(PRODUCTION.format(port=self.held_port()[1]).encode())
        script = """
            case $KAFKA_BOOTSTRAP_SERVERS in 127.0.0.1:*) ;; *) exit 1 ;; esac
            echo a | kcat -P -b "$KAFKA_BOOTSTRAP_SERVERS" -t orders
        """
        for job in (["run"], ["explore", "--runs", "2"]):
            options = ["--config-file", path, "--topic", "orders"]
            result = run_program(*job, *options, "--", "sh", "-c", script)
            self.assert_status(result, 0, "ssl.keystore.location")

    def test_the_initial_delay_is_on_the_cluster_clock(self):
        delay = ("--config", "group.initial.rebalance.delay.ms=3000")
        served = self.serve("--clock", "manual", "--topic", "orders", *delay)
        act(served, "append", topic="orders", records=numbered(1))
        consumer = consumer_for(served.bootstrap, "g", **{"auto.offset.reset": "earliest"})
        self.addCleanup(consumer.close)
        rule = {"when": {"point": "rebalance_started", "group": "g"}, "then": []}
        served.post("/v1/rules", rule)
        consumer.subscribe(["orders"])
        served.post("/v1/wait", {"condition": "fired", "rule": 1})
        self.assertEqual(served.get("/v1/snapshot")["groups"]["g"]["generation"], 0)
        act(served, "advance", ms=3000)
        self.assertEqual(consumer.poll(PATIENCE_S).value(), b"0")

    def test_group_settings_survive_a_kill(self):
        served = self.serve_folder()
        self.assertEqual(
            alter_group_setting(served, "g", "consumer.session.timeout.ms", "50000"), 0
        )
        served = self.restart(served)
        self.assertEqual(group_setting(served, "g", "consumer.session.timeout.ms"), "50000")

    def test_a_data_folder_is_compared_by_value(self):
        topic = {"name": "t", "config": {"preallocate": "TRUE", "retention.ms": "+5000"}}
        served = self.serve_folder(scenario={"topics": [topic]})
        topic["config"] = {"preallocate": "true", "retention.ms": "5000"}
        served.stop()
        self.assertEqual(self.serve_folder(scenario={"topics": [topic]}).stop()[1], "")


class OlderReleases(FolderTest):
    def test_a_group_reads_through_the_versions_of_each(self):
        for release, join_version in [("2.1", "3"), ("2.8", "5"), ("3.9", "5")]:
            served = self.serve("--kafka-version", release)
            served.kcat("-P", "-t", "orders", "-X", "enable.idempotence=true", stdin=b"a\n")
            in_group = ["-G", "g", "-e", "-X", "auto.offset.reset=earliest", "orders"]
            result = subprocess.run(
                ["kcat", "-b", served.bootstrap, "-d", "protocol", *in_group],
                capture_output=True,
                text=True,
                timeout=PATIENCE_S,
                check=True,
            )
            self.assertEqual(result.stdout, "a\n")
            sent = set(re.findall(r"Sent JoinGroupRequest \(v(\d+)", result.stderr))
            self.assertEqual(sent, {join_version})


class Housekeeping(FolderTest):
    def test_compaction_follows_the_topics_settings(self):
        config = {"cleanup.policy": "compact", "segment.ms": "1000"}
        scenario = {"topics": [{"name": "t", "config": config}]}
        served = self.serve("--clock", "manual", scenario=scenario)
        served.kcat("-P", "-t", "t", "-K:", stdin=b"a:1\nb:2\na:3\n")
        self.assertEqual(served.kcat("-C", "-t", "t", "-e"), b"1\n2\n3\n")
        act(served, "advance", ms=1000)
        self.assertEqual(served.kcat("-C", "-t", "t", "-e"), b"2\n3\n")

    def test_a_lag_monitor_reads_each_commit_once_across_a_kill(self):
        def read(count):
            monitor = consumer_for(served.bootstrap, "monitor")
            monitor.assign([TopicPartition("__consumer_offsets", ord("g") % 50, 0)])
            *records, end = (monitor.poll(PATIENCE_S) for _ in range(count + 1))
            monitor.close()
            self.assertTrue(end.error())
            self.assertEqual({each.key() for each in records}, {b"\0\1\0\1g\0\6orders\0\0\0\0"})
            return [struct.unpack_from(">hq", each.value())[1] for each in records]

        served = self.serve_folder("--topic", "orders")
        act(served, "append", topic="orders", records=numbered(5))
        act(served, "commit", group="g", **ORDERS_0, offset=2)
        self.assertEqual(read(1), [2])
        served = self.restart(served)
        act(served, "commit", group="g", **ORDERS_0, offset=4)
        self.assertEqual(read(2), [2, 4])
        self.assertIn("a coordinator appended record 1", served.get("/v1/timeline")["timeline"])

    def test_a_deleted_topic_is_unknown_until_a_producer_insists(self):
        served = self.serve("--topic", "orders")
        admin = admin_for(served)
        admin.delete_topics(["orders"])["orders"].result(PATIENCE_S)
        self.assertIsNotNone(admin.list_topics("orders", PATIENCE_S).topics["orders"].error)
        self.assertEqual(send(producer_for(served.bootstrap), "orders", "a"), 0)
