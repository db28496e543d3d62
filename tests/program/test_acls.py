"""ACLs and quotas, as librdkafka and kafka-python meet them."""

import json
import os
import re
import signal
import subprocess
import unittest
from pathlib import Path

from confluent_kafka import KafkaError, Producer
from folders import QUICK, consumer_for, producer_for, send
from harness import HAS_CLOCK, PATIENCE_S, PROGRAM, ProgramTest, Served, run_program
from kafka import KafkaAdminClient, errors
from kafka.admin import (
    ACL,
    ACLFilter,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourcePatternFilter,
    ResourceType,
)

PAGE = (Path(__file__).parents[2] / "docs" / "acls.md").read_text()
AUTHORIZER = "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer"
EVERY_ACL = ACLFilter(
    None,
    None,
    ACLOperation.ANY,
    ACLPermissionType.ANY,
    ResourcePatternFilter(ResourceType.ANY, None, ACLResourcePatternType.ANY),
)


def example(language):
    [block] = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return block


def login(user):
    return {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": user,
        "sasl.password": "secret",
    }


def may_write(topic):
    resource = ResourcePattern(ResourceType.TOPIC, topic)
    return ACL("User:bob", "*", ACLOperation.WRITE, ACLPermissionType.ALLOW, resource)


class Acls(ProgramTest):
    def admin_of(self, served):
        admin = KafkaAdminClient(bootstrap_servers=served.bootstrap)
        self.addCleanup(admin.close)
        return admin

    def test_each_user_may_do_only_its_own_part(self):
        served = self.serve(
            *("--topic", "orders", "--user", "shop:secret", "--user", "billing:secret"),
            *("--allow", "shop", "Write", "topic:ord*", "--allow", "*", "Read", "topic:orders"),
            *("--deny", "shop", "Read", "group:*"),
        )
        shop = producer_for(served.bootstrap, enable_idempotence=True, **login("shop"))
        self.assertEqual(send(shop, "orders", "a"), 0)
        refusal = send(producer_for(served.bootstrap, **login("billing")), "orders", "b")
        self.assertEqual(refusal.code(), KafkaError.TOPIC_AUTHORIZATION_FAILED)

        def first_message():
            settings = login("billing") | {"auto.offset.reset": "earliest"}
            consumer = consumer_for(served.bootstrap, "billing", **settings)
            self.addCleanup(consumer.close)
            consumer.subscribe(["orders"])
            return consumer.poll(PATIENCE_S)

        self.assertEqual(first_message().error().code(), KafkaError.GROUP_AUTHORIZATION_FAILED)
        self.assertEqual(
            [
                (event["principal"], event["operation"], event["resource"])
                for event in served.events("permission_denied")
            ],
            [
                ("User:billing", "Write", "topic:orders"),
                ("User:billing", "Describe", "group:billing"),
            ],
        )
        self.assertIn(
            "lacks Describe on group:billing, which comes with Read",
            served.get("/v1/timeline")["timeline"],
        )
        acl = {"principal": "billing", "operation": "Read", "resource": "group:billing"}
        served.post("/v1/actions", {"do": "allow", **acl})
        self.assertEqual(first_message().value(), b"a")

    @unittest.skipUnless(HAS_CLOCK, "needs the virtual clock")
    def test_a_run_that_times_out_names_a_missing_permission_once(self):
        script = 'kcat -L -b "$KAFKA_BOOTSTRAP_SERVERS" -t orders; sleep 600'
        options = ["--config", AUTHORIZER, "--clock", "virtual", "--until", "drained:billing"]
        result = run_program("run", *options, "--timeout", "60s", "--", "sh", "-c", script)
        self.assert_status(result, 1, "Timed out", "never consumed")
        self.assertEqual(result.stderr.count("Blocked by: User:ANONYMOUS lacks Describe"), 1)

    def test_without_an_authorizer_security_is_disabled(self):
        with self.assertRaises(errors.SecurityDisabledError):
            self.admin_of(self.serve()).describe_acls(EVERY_ACL)

    def test_acls_and_quotas_survive_a_kill(self):
        options = ("--data-dir", str(self.folder / "data"), "--topic", "orders")
        options += ("--config", AUTHORIZER, "--config", "super.users=User:ANONYMOUS")
        served = Served(*options)
        self.addCleanup(served.process.kill)
        admin = self.admin_of(served)
        admin.create_acls([may_write("kept"), may_write("deleted")])
        admin.delete_acls([may_write("deleted")])
        for client, rate in [("slow", "10"), ("freed", "10"), ("freed", "")]:
            quota = {"client": client, "config": {"producer_byte_rate": rate}}
            served.post("/v1/actions", {"do": "set_quota", **quota})
        admin.close()
        served.stop(signal.SIGKILL)

        served = self.serve(*options)
        self.assertEqual(self.admin_of(served).describe_acls(EVERY_ACL)[0], [may_write("kept")])
        self.assertEqual(self.throttled(served, "slow", "freed"), ["slow"])

    def throttled(self, served, *clients):
        found = []
        for client in clients:
            settings = {"bootstrap.servers": served.bootstrap, "client.id": client, **QUICK}
            producer = Producer(settings, throttle_cb=lambda _, name=client: found.append(name))
            self.assertIsInstance(send(producer, "orders", "v" * 20_000), int)
            producer.poll(0)
        return found

    def test_the_quota_in_the_manual_throttles(self):
        served = self.serve("--topic", "orders")
        served.post("/v1/actions", json.loads(example("json")))
        self.assertEqual(self.throttled(served, "billing", "other"), ["billing"])

    def test_the_run_in_the_manual_names_the_missing_permission(self):
        result = subprocess.run(
            ["sh", "-ec", example("sh")],
            env=os.environ | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )
        [said] = re.findall(r"says why: `(.*?)`", PAGE)
        self.assert_status(result, 1, said)

    def test_a_mistake_in_an_option_is_named(self):
        self.assert_one_line_error(
            ["serve", "--port", "0", "--allow", "bob", "Read", "orders"], "--allow", "topic:NAME"
        )
