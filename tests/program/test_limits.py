"""The limits of docs/limits.md, against a program whose memory and CPU time are capped."""

import resource
import struct
from contextlib import ExitStack

from confluent_kafka import KafkaError
from harness import ORDERS_0, SANITIZED, ProgramTest, numbered
from kafka.record.util import calc_crc32c, encode_varint
from raw_kafka import NULL_TEXT, compact, connect, exchange, frame, produce, read_reply, text

MIB = 1 << 20
API_VERSIONS = frame(18, 0, b"")


def array(items):
    return struct.pack(">i", len(items)) + b"".join(items)


def repeated(item, count):
    return struct.pack(">i", count) + item * count


def int32(number):
    return struct.pack(">i", number)


def varint(number):
    encoded = bytearray()
    encode_varint(number, encoded.append)
    return bytes(encoded)


def zstd_batch(start, zeros):
    """One record, whose bytes are `start` and then a multiple of 128 KiB of zeros."""

    def block(kind, size, last=False):
        return (size << 3 | kind << 1 | last).to_bytes(3, "little")

    start = varint(len(start) + zeros) + start
    packed = b"\x28\xb5\x2f\xfd\x00\x58" + block(0, len(start)) + start
    packed += (block(1, 1 << 17) + b"\0") * (zeros >> 17) + block(0, 0, last=True)
    body = struct.pack(">hiqqqhii", 4, 0, 0, 0, -1, -1, -1, 1) + packed
    return struct.pack(">qiibI", 0, len(body) + 9, 0, 2, calc_crc32c(body)) + body


def batch_of_zeros(size):
    """The last zero is the count of headers."""
    return zstd_batch(b"\0\0\0" + varint(-1) + varint(size - 1), size)


def new_topic(name, partitions, replicas):
    return text(name) + struct.pack(">ihii", partitions, replicas, 0, 0)


def commit_request(group, count):
    partitions = repeated(struct.pack(">iq", 0, 1) + text(""), count)
    return text(group) + int32(-1) + text("") + bytes(8) + array([text("orders") + partitions])


class LimitTest(ProgramTest):
    def start(self, *arguments, memory_mib=600):
        # glibc otherwise reserves 64 MiB of addresses for each thread.
        self.served = self.serve("--topic", "orders", *arguments, env={"MALLOC_ARENA_MAX": "1"})
        caps = {resource.RLIMIT_CPU: 30, resource.RLIMIT_AS: memory_mib * MIB}
        for kind, most in ({resource.RLIMIT_CPU: 200} if SANITIZED else caps).items():
            resource.prlimit(self.served.process.pid, kind, (most, most))
        self.addCleanup(self.assert_unharmed)
        self.sockets = self.enterContext(ExitStack())

    def assert_unharmed(self):
        """An allocation that the cap refused would be among the failures."""
        self.assertEqual(self.served.get("/v1/failures")["failures"], [])

    def assert_closed_for(self, sent, *cause):
        with connect(self.served) as connection:
            connection.sendall(sent)
            self.assertEqual(connection.recv(1), b"")
        self.assert_mentions(self.served.events("bad_request")[-1]["detail"], *cause)

    def errors_of(self, batches):
        partitions = array([int32(0) + int32(len(batch)) + batch for batch in batches])
        body = NULL_TEXT + struct.pack(">hi", 1, 1000) + array([text("orders") + partitions])
        answers = exchange(self.served, 0, 7, body).split(text("orders"))[1][4:-4]
        return [error for _, error, *_ in struct.iter_unpack(">ihqqq", answers)]


class Requests(LimitTest):
    def test_a_frame(self):
        self.start()
        self.assert_closed_for(int32(100 * MIB + 1), "104857600", "socket.request.max.bytes")
        self.assertEqual(exchange(self.served, 18, 0, bytes(100 * MIB - 13))[:2], b"\0\0")

    def test_announced_lengths_take_no_memory(self):
        self.start(memory_mib=300)
        for _ in range(20):
            stalled = self.sockets.enter_context(connect(self.served))
            stalled.sendall(int32(100 * MIB) + bytes(MIB + 100_000))
            stalled = self.sockets.enter_context(self.served.raw_socket())
            stalled.sendall(b"POST /v1/topics HTTP/1.1\r\nContent-Length: %d\r\n\r\n{" % (64 * MIB))
        self.assert_closed_for(frame(3, 1, int32(2**31 - 1)), "2147483647", "bytes remain")
        self.assertEqual(produce(self.served, b"v")[:2], (0, 0))

    def test_array_elements(self):
        self.start()
        self.assert_closed_for(frame(3, 1, repeated(text(""), 1_000_001)), "1000000 array elements")

    def test_a_long_name_beside_many_elements(self):
        self.start()
        long = "x" * 32_000
        self.assert_closed_for(frame(8, 2, commit_request(long, 100_000)), "name of 32000 bytes")
        self.assert_closed_for(frame(8, 2, commit_request("g", 100_000), long), "only 2097 array")

    def test_repeated_names(self):
        self.start()
        often = 20_000
        partitions = array([text("orders") + repeated(int32(0), often)])
        # These have only versions with varints for lengths.
        names = b"\0\x0a" + compact("g") * 9
        topics = b"\0\2" + compact("orders") + b"\x0a" + int32(0) * 9 + b"\0\0"
        for name, sent in {
            "DescribeGroups": frame(15, 0, repeated(text("g"), often)),
            "DescribeConfigs": frame(
                32, 1, repeated(b"\2" + text("orders") + int32(-1), often) + b"\1"
            ),
            "OffsetFetch": frame(9, 2, text("g") + partitions),
            "ConsumerGroupDescribe": frame(69, 0, names + b"\0\0"),
            "DescribeTransactions": frame(65, 0, names + b"\0"),
            "DescribeProducers": frame(61, 0, topics),
            "ListPartitionReassignments": frame(46, 0, bytes(4) + topics),
        }.items():
            with self.subTest(name):
                self.assert_closed_for(sent, name, "more than 8 mentions")

    def test_metadata_and_fetch_do_not_multiply_their_answers(self):
        self.start("--topic", "wide:1000")
        once = exchange(self.served, 3, 1, array([text("wide")]))
        self.assertEqual(exchange(self.served, 3, 1, repeated(text("wide"), 20_000)), once)
        produce(self.served, bytes(900_000))
        partitions = repeated(struct.pack(">iqi", 0, 0, MIB), 2000)
        fetch = struct.pack(">iiiib", -1, 0, 0, 2**31 - 1, 0) + array([text("orders") + partitions])
        self.assertLess(len(exchange(self.served, 1, 4, fetch)), 56 * MIB)

    def test_lists_that_are_searched(self):
        self.start()
        protocols = repeated(text("range") + int32(0), 101)
        join = text("g") + int32(10_000) + text("") + text("consumer") + protocols
        self.assert_closed_for(frame(11, 0, join), "JoinGroup", "more than 100 protocols")
        filters = b"\0\x66" + compact("Stable") * 101 + b"\0"
        self.assert_closed_for(frame(16, 4, filters), "ListGroups", "more than 100 filters")

    def test_decompressed_size(self):
        self.start(memory_mib=1200)
        too_large = KafkaError.MSG_SIZE_TOO_LARGE
        self.assertEqual(self.errors_of([batch_of_zeros(8 * MIB)]), [0])
        # Without a limit on the request, these would take minutes.
        self.assertEqual(self.errors_of([batch_of_zeros(257 * MIB)] * 500), [too_large] * 500)
        headers = zstd_batch(b"\0\0\0\0\0" + varint(2 * MIB), 4 * MIB)
        self.assertEqual(self.errors_of([headers]), [too_large])


class Cluster(LimitTest):
    def test_partitions_and_replicas(self):
        self.start("--brokers", "10")
        for topic, reason in (
            ({"partitions": 1_000_000}, "at most 1000000 partitions"),
            ({"partitions": 600_000, "replicas": 10}, "at most 5000000 replicas"),
        ):
            self.assert_refused(
                self.served.call("POST", "/v1/topics", {"name": "t", **topic}), 400, reason
            )
        grow = {"do": "add_partitions", "topic": "orders", "count": 2**31 - 1}
        self.assert_refused(self.served.call("POST", "/v1/actions", grow), 400, "1000000")
        reply = exchange(self.served, 19, 2, array([new_topic("t", 2**31 - 1, 1)]) + bytes(5))
        self.assertIn(text("t") + struct.pack(">h", KafkaError.POLICY_VIOLATION), reply)

    def test_topics_that_are_only_validated(self):
        self.start("--brokers", "10")
        for count, partitions, cause in (
            (10_001, 1, "10000 topics"),
            (10_000, 260_000, "replicas"),
        ):
            topics = array([new_topic(f"t{n}", partitions, 10) for n in range(count)])
            self.assert_closed_for(frame(19, 2, topics + int32(0) + b"\1"), "CreateTopics", cause)

    def test_a_long_name_in_an_action(self):
        self.start()
        members = {"m" * MIB: {"orders": list(range(5000))}}
        answer = self.served.call(
            "POST", "/v1/actions", {"do": "assign", "group": "g", "members": members}
        )
        self.assert_refused(answer, 400, "no partition orders/1")


class Connections(LimitTest):
    def ask_versions(self, connection):
        connection.sendall(API_VERSIONS)
        with connection.makefile("rb") as stream:
            self.assertEqual(read_reply(stream)[:2], b"\0\0")

    def test_kafka_connections(self):
        self.start("--config", "max.connections=3")
        admitted = [self.sockets.enter_context(connect(self.served)) for _ in range(3)]
        self.assert_closed_for(b"", "3 connections already", "max.connections")
        for connection in admitted:
            self.ask_versions(connection)
        # The broker closes this one, so it has made room by the time that the client knows.
        admitted[0].sendall(int32(-1))
        self.assertEqual(admitted[0].recv(1), b"")
        self.ask_versions(self.sockets.enter_context(connect(self.served)))

    def test_http_connections(self):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2100), hard))
        self.served = self.serve()
        with ExitStack() as sockets:
            for _ in range(2000):
                last = sockets.enter_context(self.served.raw_socket())
            self.assert_refused(self.served.call("GET", "/v1/bootstrap"), 503, "2000 connections")
            last.sendall(b"GET /v1/bootstrap HTTP/1.1\r\nHost: localhost\r\n\r\n")
            self.assertIn(b"200 OK", last.recv(100))

    def test_replies_that_are_not_read(self):
        self.start()
        produce(self.served, bytes(900_000))
        partitions = array([struct.pack(">iqi", 0, 0, MIB)])
        fetch = struct.pack(">iiiib", -1, 0, 0, MIB, 0) + array([text("orders") + partitions])
        stalled = self.sockets.enter_context(connect(self.served))
        stream = self.sockets.enter_context(stalled.makefile("rb"))
        stalled.sendall(frame(1, 4, fetch) * 200)
        self.assertGreater(len(read_reply(stream)), 900_000)
        # One thread serves both, so this comes after all that was done for the other.
        self.ask_versions(self.sockets.enter_context(connect(self.served)))
        # The kernel's buffers hold some replies too.
        self.assertLess(len(self.served.events("delivered")), 100)
        for _ in range(199):
            self.assertGreater(len(read_reply(stream)), 900_000)


class History(LimitTest):
    def assert_partial(self, partial):
        report = self.served.get("/v1/report")
        self.assertIs(report["partial"], partial)
        self.assertEqual("passed" in report["verdicts"].values(), not partial)

    def test_it_keeps_the_latest_events_and_then_passes_no_check(self):
        self.start("--max-events", "5")
        produce(self.served, b"v")
        self.assert_partial(False)
        for _ in range(10):
            self.served.post("/v1/actions", {"do": "append", **ORDERS_0, "records": numbered(1)})
        events = self.served.get("/v1/history")["events"]
        self.assertEqual([event["first"] for event in events], [6, 7, 8, 9, 10])
        self.assert_partial(True)
        self.assertEqual(len(self.served.values()), 11)

    def test_large_events_count_by_their_size(self):
        self.start("--max-events", "20000", memory_mib=300)
        # Fewer events than the limit, which would hold 500 MB.
        for _ in range(16):
            exchange(self.served, 8, 2, commit_request("g" * 32_000, 1000))
        self.assert_partial(True)
