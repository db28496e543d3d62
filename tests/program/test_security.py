"""kafka-python against `serve` with SASL and TLS. It sends its tokens bare, after handshake v0."""

import socket
import ssl

from harness import PATIENCE_S, ProgramTest, run_program
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.admin import ConfigResource, NewPartitions
from kafka.conn import BrokerConnection

MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


def settings_for(served, client):
    return served.get(f"/v1/client-config?client={client}&id=app")


class Security(ProgramTest):
    def test_each_mechanism_carries_records_over_tls(self):
        served = self.serve("--user", "alice:se:cret", "--mutual-tls", "--topic", "orders")
        for mechanism in MECHANISMS:
            settings = settings_for(served, "kafka-python-producer")
            producer = KafkaProducer(**settings | {"sasl_mechanism": mechanism})
            producer.send("orders", mechanism.encode()).get(PATIENCE_S)
            producer.close()
        settings = settings_for(served, "kafka-python")
        consumer = KafkaConsumer("orders", group_id="g", auto_offset_reset="earliest", **settings)
        self.addCleanup(consumer.close)
        self.assertEqual([next(consumer).value.decode() for _ in MECHANISMS], MECHANISMS)

    def test_a_wrong_password_closes_the_connection(self):
        served = self.serve("--user", "alice:secret")
        host, port = served.bootstrap.split(":")
        settings = settings_for(served, "kafka-python") | {"sasl_plain_password": "guess"}
        connection = BrokerConnection(
            host, int(port), socket.AF_INET, api_version=(2, 5), **settings
        )
        self.addCleanup(connection.close)
        with self.assertLogs("kafka.conn", "ERROR"):
            self.assertFalse(connection.connect_blocking(PATIENCE_S))
        self.assertEqual(
            served.events("bad_request")[0]["detail"],
            'its PLAIN login as "alice" failed: the password is wrong',
        )

    def test_the_admin_client_works_after_logging_in(self):
        served = self.serve("--user", "alice:secret", "--topic", "orders")
        admin = KafkaAdminClient(**settings_for(served, "kafka-python-producer"))
        self.addCleanup(admin.close)
        admin.create_partitions({"orders": NewPartitions(2)})
        self.assertEqual(len(admin.describe_topics(["orders"])[0]["partitions"]), 2)
        resource = ConfigResource("TOPIC", "orders", {"retention.ms": "5"})
        admin.alter_configs([resource])
        entries = admin.describe_configs([resource])[0].resources[0][4]
        self.assertEqual([entry[:2] for entry in entries], [("retention.ms", "5")])
        admin.delete_topics(["orders"])
        self.assertEqual(admin.list_topics(), [])

    def test_the_written_ca_passes_strict_checks_for_both_names(self):
        ca_file = self.folder / "tls" / "ca.pem"
        served = self.serve("--tls", "--tls-dir", str(ca_file.parent))
        host, port = served.bootstrap.split(":")
        context = ssl.create_default_context(cafile=ca_file)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        for name, version in [("localhost", "TLSv1.3"), ("127.0.0.1", "TLSv1.2")]:
            context.maximum_version = ssl.TLSVersion[version.replace(".", "_")]
            plain = socket.create_connection((host, int(port)), PATIENCE_S)
            with context.wrap_socket(plain, server_hostname=name) as secured:
                self.assertEqual(secured.version(), version)

    def test_bad_options_are_named(self):
        for arguments, cause in [
            (["--user", "alice"], "NAME:PASSWORD"),
            (["--user", "alice:"], "is empty"),
            (["--user", "a:1", "--user", "a:2"], "twice"),
            (["--tls-dir", "tls"], "needs --tls"),
        ]:
            result = run_program("serve", "--port", "0", *arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)
