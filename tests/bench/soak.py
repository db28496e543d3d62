"""soak.py PROGRAM SECONDS: memory and descriptors while topics, groups and clients come and go."""

import itertools
import json
import os
import resource
import socket
import struct
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

ROUNDS_PER_SECOND = 200
LINES = 12
OFFSET_COMMIT, FIND_COORDINATOR, JOIN_GROUP, LEAVE_GROUP, SYNC_GROUP = 8, 10, 11, 13, 14
INIT_PRODUCER_ID = 22


def text(value):
    return struct.pack(">h", len(value)) + value.encode()


def one(item):
    return struct.pack(">i", 1) + item


def take_text(data):
    end = 2 + struct.unpack_from(">h", data)[0]
    return data[2:end].decode(), data[end:]


def ask(connection, key, version, body):
    request = struct.pack(">hhi", key, version, 1) + text("soak") + body
    connection.sendall(struct.pack(">i", len(request)) + request)
    with connection.makefile("rb") as stream:
        return stream.read(int.from_bytes(stream.read(4), "big"))[4:]


def accepted(reply):
    """What follows an error code of 0."""
    assert reply[:2] == bytes(2), reply
    return reply[2:]


def connect_to_coordinator(bootstrap, key, is_transaction=False):
    host, port = bootstrap.split(",")[0].split(":")
    with socket.create_connection((host, int(port))) as connection:
        found = ask(connection, FIND_COORDINATOR, 1, text(key) + bytes([is_transaction]))
        host, rest = take_text(accepted(found[4:])[6:])
    return socket.create_connection((host, struct.unpack(">i", rest)[0]))


def join_commit_and_leave(bootstrap, group, topic):
    subscription = bytes(2) + one(text(topic)) + bytes(4)
    protocols = one(text("range") + struct.pack(">i", len(subscription)) + subscription)
    join = text(group) + struct.pack(">ii", 45_000, 45_000) + text("") + text("consumer")
    with connect_to_coordinator(bootstrap, group) as connection:
        joined = accepted(ask(connection, JOIN_GROUP, 2, join + protocols)[4:])
        leader = text(take_text(take_text(joined[4:])[1])[0])
        member = text(group) + joined[:4] + leader
        accepted(ask(connection, SYNC_GROUP, 0, member + bytes(4)))
        offsets = one(text(topic) + one(struct.pack(">iq", 0, 1) + text("")))
        accepted(ask(connection, OFFSET_COMMIT, 5, member + offsets)[-2:])
        accepted(ask(connection, LEAVE_GROUP, 0, text(group) + leader))


def play_round(post, number):
    """A new client reads a new topic, in a group of its own and in one that lasts.

    It also takes a transactional id.
    """
    name = f"n{number}"
    post("/v1/topics", name=name, records=[{"value": "x" * 1000}])
    bootstrap = post("/v1/bootstrap", client=name)["bootstrap"]
    for group in (name, "lasting"):
        join_commit_and_leave(bootstrap, group, name)
    with connect_to_coordinator(bootstrap, name, is_transaction=True) as connection:
        accepted(ask(connection, INIT_PRODUCER_ID, 0, text(name) + struct.pack(">i", 60_000))[4:])
    post("/v1/actions", do="delete_topic", topic=name)
    # A round stands for six seconds, so that even a short soak sees groups expire.
    if number % 10 == 0:
        post("/v1/actions", do="advance", ms=60_000)


def soak(process, seconds):
    control = HTTPConnection(json.loads(process.stdout.readline())["control"].split("//")[1])

    def post(path, **body):
        control.request("POST", path, json.dumps(body))
        reply = control.getresponse()
        answer = json.loads(reply.read())
        assert reply.status == 200, answer
        return answer

    print(f"\n{'seconds':>9}{'rounds':>9}{'resident kB':>13}{'descriptors':>13}")
    started, lines = time.monotonic(), 0
    for number in itertools.count(1):
        play_round(post, number)
        elapsed = time.monotonic() - started
        if elapsed >= (lines + 1) * seconds / LINES:
            lines += 1
            resident = Path(f"/proc/{process.pid}/status").read_text().split("VmRSS:")[1].split()[0]
            descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))
            print(f"{elapsed:>9.0f}{number:>9}{resident:>13}{descriptors:>13}", flush=True)
        if lines == LINES:
            return
        time.sleep(max(0, number / ROUNDS_PER_SECOND - elapsed))


def main():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    # A short history is full early on, and then hides no other growth.
    options = ["--port", "0", "--brokers", "3", "--max-events", "10000"]
    options += ["--config", "transactional.id.expiration.ms=3600000"]
    with subprocess.Popen([sys.argv[1], "serve", *options], stdout=subprocess.PIPE) as process:
        try:
            soak(process, float(sys.argv[2]))
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
