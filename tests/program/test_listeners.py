"""Listeners from the command line, and the users and nodes that a data folder keeps."""

import hashlib
import socket
import struct
import sys
import unittest
from contextlib import suppress

from folders import FolderTest, act
from harness import free_port
from raw_kafka import compact, exchange

TWO_LISTENERS = ["--config", "listeners=PLAINTEXT://:0,SASL_PLAINTEXT://:0"]
SHA_256 = b"\x01"


def alter_credentials(served, deletions, upsertions):
    """Each list has at most one entry."""
    lists = [b"\x02" + entry + b"\0" if entry else b"\x01" for entry in (deletions, upsertions)]
    reply = exchange(served, 51, 0, b"\0" + b"".join(lists) + b"\0")
    assert reply.endswith(bytes(5)), reply


def set_password(served, user, password):
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), b"pepper", 4096)
    secret = struct.pack(">i", 4096) + compact("pepper") + b"\x21" + salted
    alter_credentials(served, None, compact(user) + SHA_256 + secret)
    return salted


class Listeners(FolderTest):
    def log_in(self, served, user, password):
        address = served.get("/v1/bootstrap?listener=SASL_PLAINTEXT")["bootstrap"]
        settings = ["security.protocol=sasl_plaintext", "sasl.mechanism=SCRAM-SHA-256"]
        settings += [f"sasl.username={user}", f"sasl.password={password}"]
        options = [word for setting in settings for word in ("-X", setting)]
        self.assertIn(f"at {address}".encode(), served.kcat("-b", address, *options, "-L"))

    def test_users_survive_a_kill_as_scram_credentials_only(self):
        arguments = [*TWO_LISTENERS, "--user", "alice:given-word", "--user", "carol:kept-word"]
        served = self.serve_folder(*arguments)
        salted = set_password(served, "bob", "chosen-word")
        set_password(served, "dave", "gone")
        for user in ("alice", "dave"):
            alter_credentials(served, compact(user) + SHA_256, None)
        served = self.restart(served, *arguments)
        self.log_in(served, "bob", "chosen-word")
        self.log_in(served, "carol", "kept-word")
        described = exchange(served, 50, 0, bytes(3))
        self.assertNotIn(b"dave", described)
        self.assertIn(compact("alice") + b"\0\0\x01\x02\x02", described)  # Only SHA-512 is left.
        stored = b"".join(file.read_bytes() for file in self.data.iterdir())
        self.assertIn(b"pepper", stored)
        for secret in (b"-word", salted):
            self.assertNotIn(secret, stored)

    def test_added_and_removed_nodes_survive_a_kill(self):
        served = self.serve_folder("--brokers", "2", "--topic", "orders:1:1")
        served.kcat("-P", "-t", "orders", stdin=b"v\n")
        act(served, "add_node")
        act(served, "reassign", topic="orders", partition=0, replicas=[3])
        act(served, "remove_node", node=1)
        served = self.restart(served, "--brokers", "2")
        self.assertEqual([node["id"] for node in served.get("/v1/snapshot")["nodes"]], [2, 3])
        self.assertEqual(served.kcat("-C", "-t", "orders", "-e"), b"v\n")
        act(served, "add_node")
        self.assertIn(b"broker 4 at", served.kcat("-L"))

    def test_a_node_whose_port_is_taken_is_not_added(self):
        port = int(self.held_port()[1])
        served = self.serve("--config", f"listeners=PLAINTEXT://:{port}")
        with suppress(OSError):  # Whoever has the port already serves as well.
            self.enterContext(socket.create_server(("127.0.0.1", port + 1)))
        answer = served.call("POST", "/v1/actions", {"do": "add_node"})
        self.assert_refused(answer, 400, "node 2 could not start", f"127.0.0.1:{port + 1}")
        self.assertIn(f"127.0.0.1:{port + 1}", served.get("/v1/failures")["failures"][0])
        self.assertEqual(len(served.get("/v1/snapshot")["nodes"]), 1)

    @unittest.skipUnless(sys.platform == "linux", "needs a second loopback address")
    def test_a_listener_without_an_ip_address_stays_on_loopback(self):
        port = free_port()
        listeners = f"listeners=PLAINTEXT://kafka:{port},SSL://:0,CONTROLLER://:{port}"
        served = self.serve("--config", listeners)
        self.assertEqual(
            served.get("/v1/bootstrap?listener=PLAINTEXT")["bootstrap"], f"kafka:{port}"
        )
        for each in (port, int(served.bootstrap.partition(":")[2])):
            socket.create_connection(("127.0.0.1", each)).close()
            with socket.socket() as beside:
                beside.bind(("127.0.0.2", each))
