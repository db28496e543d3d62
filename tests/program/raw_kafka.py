"""Single requests to node 1, for ids and retries that the Python clients do not show."""

import socket
import struct

from harness import PATIENCE_S
from kafka.record.default_records import DefaultRecordBatchBuilder

NULL_TEXT = b"\xff\xff"


def text(value):
    return struct.pack(">h", len(value)) + value.encode()


def compact(value):
    return bytes([len(value) + 1]) + value.encode()


def connect(served):
    host, port = served.bootstrap.split(",")[0].split(":")
    return socket.create_connection((host, int(port)), PATIENCE_S)


def frame(key, version, body, client="raw"):
    request = struct.pack(">hhi", key, version, 1) + text(client) + body
    return struct.pack(">i", len(request)) + request


def read_reply(stream):
    if not (size := stream.read(4)):
        raise ConnectionError("closed without a reply")
    return stream.read(int.from_bytes(size, "big"))[4:]


def exchange(served, key, version, body, client="raw"):
    with connect(served) as connection, connection.makefile("rb") as stream:
        connection.sendall(frame(key, version, body, client))
        return read_reply(stream)


def topic_id(served, name):
    metadata = exchange(served, 3, 10, bytes(6))
    return metadata.split(compact(name), 1)[1][:16].hex()


def new_producer_id(served):
    _, error, producer_id, _ = struct.unpack(">ihqh", exchange(served, 22, 0, NULL_TEXT + bytes(4)))
    assert error == 0
    return producer_id


def produce(served, value, producer_id=-1, sequence=-1):
    """To orders/0. Returns the error code, the offset and the rest of the reply."""
    epoch = -1 if producer_id < 0 else 0
    builder = DefaultRecordBatchBuilder(2, 0, 0, producer_id, epoch, sequence, 1 << 20)
    builder.append(0, None, None, value, [])
    batch = bytes(builder.build())
    body = NULL_TEXT + struct.pack(">hii", -1, 30_000, 1) + text("orders")
    reply = exchange(served, 0, 8, body + struct.pack(">iii", 1, 0, len(batch)) + batch)
    answer = reply.split(text("orders"), 1)[1][8:]
    return *struct.unpack_from(">hq", answer), answer[10:]


def consumer_heartbeat(served, epoch):
    """As a member of a KIP-848 group. Returns the error code and the member's epoch."""
    member = b"\0" + compact("modern") + compact("m1") + struct.pack(">i", epoch)
    wishes = struct.pack(">i", 30_000) + b"\2" + compact("orders") + b"\0\0\1"
    reply = exchange(served, 68, 1, member + b"\0\0" + wishes + b"\0")
    error = struct.unpack_from(">h", reply, 5)[0]
    return error, None if error else struct.unpack_from(">i", reply.split(compact("m1"), 1)[1])[0]


def alter_group_setting(served, group, name, value):
    """Returns the error code."""
    change = struct.pack(">i", 1) + text(name) + b"\0" + text(value)
    reply = exchange(served, 44, 0, struct.pack(">ib", 1, 32) + text(group) + change + b"\0")
    return struct.unpack_from(">h", reply, 8)[0]


def group_setting(served, group, name):
    wanted = struct.pack(">ib", 1, 32) + text(group) + struct.pack(">i", 1) + text(name)
    value = exchange(served, 32, 1, wanted + b"\0").split(text(name), 1)[1]
    return value[2 : 2 + struct.unpack_from(">h", value)[0]].decode()


class ShareMember:
    """A member of share group "workers" that reads orders/0, on a connection of its own."""

    def __init__(self, served):
        self.connection = connect(served)
        self.partition = b"\2" + bytes.fromhex(topic_id(served, "orders")) + b"\2" + bytes(4)
        self.epoch = 0
        self.join()

    def join(self):
        self._call(76, bytes(4) + b"\0\2" + compact("orders"))

    def _call(self, key, rest):
        self.connection.sendall(
            frame(key, 1, b"\0" + compact("workers") + compact("m1") + rest + b"\0")
        )
        with self.connection.makefile("rb") as stream:
            assert struct.unpack_from(">h", read_reply(stream), 5) == (0,)

    def fetch(self, types=()):
        """First acknowledges a record with each of the types, from record 0 on."""
        batch = struct.pack(">qq", 0, len(types) - 1) + bytes([len(types) + 1, *types, 0])
        limits = struct.pack(">6i", self.epoch, 0, 1, 1 << 20, 500, 500)
        self._call(78, limits + self.partition + (b"\2" + batch if types else b"\1") + b"\0\0\1")
        self.epoch += 1
