"""A sample of what format 3 added: ACLs, users, quotas, group settings, share state and nodes.

Run as a program, this writes the sample. It stands for users' folders, so it is written only once.
"""

import gzip
import tempfile
from pathlib import Path

from folders import FolderTest, act
from harness import Served, numbered
from kafka import KafkaAdminClient
from raw_kafka import ShareMember, compact, exchange, group_setting
from stored_sample import SAMPLES
from test_acls import AUTHORIZER, EVERY_ACL
from test_listeners import set_password

SAMPLE = SAMPLES / "access-3.db.gz"
ARGUMENTS = ("--clock", "manual", "--config", AUTHORIZER, "--config", "super.users=User:ANONYMOUS")


def fill(served):
    served.post("/v1/topics", {"name": "orders", "replicas": 1, "records": numbered(4)})
    act(served, "allow", principal="bob", operation="Read", resource="topic:orders")
    set_password(served, "bob", "chosen-word")
    act(served, "set_quota", client="slow", config={"producer_byte_rate": "10"})
    act(served, "configure_group", group="workers", config={"share.auto.offset.reset": "earliest"})
    member = ShareMember(served)
    with member.connection:
        member.fetch()
        accept, release = 1, 2
        member.fetch([accept, release, accept, accept])
    for _ in range(2):
        act(served, "add_node")
    act(served, "remove_node", node=2)


class Sample(FolderTest):
    def test_it_opens_whole(self):
        self.data.mkdir(exist_ok=True)
        (self.data / "mini-broker.db").write_bytes(gzip.decompress(SAMPLE.read_bytes()))
        served = self.serve_folder(*ARGUMENTS)
        self.assertEqual([node["id"] for node in served.get("/v1/snapshot")["nodes"]], [1, 3])
        admin = KafkaAdminClient(bootstrap_servers=served.bootstrap)
        self.addCleanup(admin.close)
        [acl] = admin.describe_acls(EVERY_ACL)[0]
        self.assertEqual(
            (acl.principal, acl.resource_pattern.resource_name), ("User:bob", "orders")
        )
        describe_users, describe_quotas = 50, 48
        self.assertIn(compact("bob"), exchange(served, describe_users, 0, bytes(3)))
        self.assertIn(b"slow", exchange(served, describe_quotas, 0, bytes(5)))
        self.assertEqual(group_setting(served, "workers", "share.auto.offset.reset"), "earliest")
        act(served, "move_coordinator", group="workers", to=1)
        member = ShareMember(served)
        with member.connection:
            member.fetch()
        self.assertEqual([(it["first"], it["last"]) for it in served.events("delivered")], [(1, 1)])


def write_sample():
    with tempfile.TemporaryDirectory() as folder:
        served = Served("--data-dir", folder, *ARGUMENTS)
        try:
            fill(served)
        finally:
            served.stop()
        with SAMPLE.open("xb") as sample:
            sample.write(gzip.compress((Path(folder) / "mini-broker.db").read_bytes(), mtime=0))


if __name__ == "__main__":
    write_sample()
