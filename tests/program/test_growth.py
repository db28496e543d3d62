"""What a long-running `serve` holds, as clients come and go and its folder changes."""

import os
import resource
import shutil
import socket
import sys
import unittest
from pathlib import Path

from folders import FolderTest
from harness import PATIENCE_S, SANITIZED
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
