"""What a long-running `serve` holds, as clients come and go and its folder changes."""

import json
import os
import resource
import shutil
import socket
import sys
import unittest
from pathlib import Path

from folders import FolderTest
from harness import NEVER, PATIENCE_S, SANITIZED
from raw_kafka import frame, produce, read_reply


def own_address(served, client):
    host, port = (
        served.post("/v1/bootstrap", {"client": client})["bootstrap"].split(",")[0].split(":")
    )
    return host, int(port)


def visit(address):
    """Returns a connection that has been served."""
    connection = socket.create_connection(address, PATIENCE_S)
    connection.sendall(frame(18, 0, b""))
    with connection.makefile("rb") as stream:
        read_reply(stream)
    return connection


@unittest.skipUnless(sys.platform == "linux", "needs /proc")
class Resources(FolderTest):
    def test_the_ports_of_clients_that_have_gone_make_room(self):
        served = self.serve("--brokers", "3")
        resource.prlimit(served.process.pid, resource.RLIMIT_NOFILE, (128, 128))
        awaited, in_use = own_address(served, "awaited"), own_address(served, "in-use")
        with visit(in_use):
            for number in range(100):
                visit(own_address(served, f"c{number}")).close()
            self.assertLess(len(os.listdir(f"/proc/{served.process.pid}/fd")), 100)
            for address in (awaited, in_use, own_address(served, "c0")):
                visit(address).close()

    def test_addresses_that_nobody_uses_leave_room_for_connections_and_nodes(self):
        served = self.serve("--brokers", "3")
        resource.prlimit(served.process.pid, resource.RLIMIT_NOFILE, (256, 256))
        first = own_address(served, "first")
        for number in range(100):
            answer = served.call("POST", "/v1/bootstrap", {"client": f"c{number}"})
        self.assert_refused(answer, 400, "own address", "ulimit -n")
        visit(first).close()

    def test_a_wait_whose_caller_has_gone_gives_up_its_connection(self):
        served = self.serve()
        wait = json.dumps({**NEVER, "timeout_ms": 3_600_000}).encode()
        with served.raw_socket() as raw:
            raw.sendall(b"POST /v1/wait HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(wait) + wait)
            raw.shutdown(socket.SHUT_WR)
            self.assertEqual(raw.recv(1), b"")

    def test_forgotten_failures_end_no_more_waits(self):
        served = self.serve("--topic", "orders")
        holds = {"condition": "stable_assignment", "topic": "orders"}
        served.post("/v1/failures", {"message": "long ago"})
        self.assert_refused(served.call("POST", "/v1/wait", holds), 409, "long ago")
        served.ok("DELETE", "/v1/failures")
        served.post("/v1/wait", holds)
        served.post("/v1/failures", {"message": "just now"})
        self.assert_mentions(served.stop()[1], "just now")

    @unittest.skipIf(SANITIZED, "a sanitizer holds on to freed memory")
    def test_reading_records_takes_no_memory_for_the_whole_reply(self):
        served = self.serve("--topic", "orders")
        value = b"x" * 500_000
        for _ in range(40):
            produce(served, value)

        def peak():
            status = Path(f"/proc/{served.process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) * 1024

        before = peak()
        self.assertEqual(len(served.values()), 40)
        self.assertLess(peak() - before, 0.5 * 40 * len(value))


class RemovedFolder(FolderTest):
    def assert_stops_after(self, remove, file):
        served = self.serve_folder("--topic", "orders")
        self.assertEqual(produce(served, b"stored")[:2], (0, 0))
        remove()
        with self.assertRaises(ConnectionError):
            produce(served, b"never acknowledged")
        errors = served.process.communicate(timeout=PATIENCE_S)[1]
        self.assertEqual(served.process.returncode, 2)
        self.assert_mentions(errors, f"data folder {self.data}: {file} was deleted or replaced")

    def test_the_whole_folder(self):
        self.assert_stops_after(lambda: shutil.rmtree(self.data), "mini-broker.db")

    def test_the_write_ahead_log(self):
        self.assert_stops_after((self.data / "mini-broker.db-wal").unlink, "mini-broker.db-wal")

    def test_a_copy_in_place_of_the_file(self):
        file = self.data / "mini-broker.db"
        self.assert_stops_after(
            lambda: os.replace(shutil.copy(file, self.folder), file), "mini-broker.db"
        )
