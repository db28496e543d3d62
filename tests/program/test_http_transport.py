"""HTTP itself: connections, limits, and who may call."""

import http.client
import json
import random
import socket
from contextlib import closing, suppress

from harness import NEVER, ProgramTest


def read_answer(stream):
    status = int(stream.readline().split()[1])
    length = int(http.client.parse_headers(stream).get("Content-Length", 0))
    return status, json.loads(stream.read(length)) if length else None


class Transport(ProgramTest):
    def setUp(self):
        self.served = self.serve()

    def exchange(self, request):
        with self.served.raw_socket() as raw, raw.makefile("rb") as stream:
            raw.sendall(request)
            return read_answer(stream)

    def test_one_connection_carries_many_calls_and_errors(self):
        with closing(self.served.connect()) as connection:
            connection.connect()
            first_socket = connection.sock
            for method, path, status in [
                ("GET", "/v1/history", 200),
                ("GET", "/nope", 404),
                ("HEAD", "/v1/history", 405),
                ("GET", "/v1/snapshot", 200),
            ]:
                connection.request(method, path)
                response = connection.getresponse()
                response.read()
                self.assertEqual(response.status, status)
                self.assertEqual(response.getheader("Content-Type"), "application/json")
                self.assertIs(connection.sock, first_socket)

    def test_pipelined_calls_are_answered_in_order(self):
        wait = json.dumps({**NEVER, "timeout_ms": 1}).encode()
        with self.served.raw_socket() as raw, raw.makefile("rb") as stream:
            raw.sendall(
                b"POST /v1/wait HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(wait), wait)
                + b"GET /v1/bootstrap HTTP/1.1\r\nConnection: close\r\n\r\n"
            )
            self.assertEqual([read_answer(stream)[0], read_answer(stream)[0]], [409, 200])
            self.assertEqual(stream.read(), b"")

    def test_expect_100_continue(self):
        body = b'{"name": "orders"}'
        with self.served.raw_socket() as raw, raw.makefile("rb") as stream:
            raw.sendall(
                b"POST /v1/topics HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
                % len(body)
            )
            self.assertEqual(read_answer(stream), (100, None))
            raw.sendall(body)
            self.assertEqual(read_answer(stream), (200, {}))

    def test_chunks_and_any_content_type(self):
        connection = self.served.connect()
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request("POST", "/v1/topics", iter([b'{"name": ', b'"orders"}']), form)
        self.assertEqual(self.served.finish(connection), (200, {}))
        self.assertIn("orders", self.served.get("/v1/snapshot")["topics"])

    def test_a_long_answer_comes_whole_under_either_version(self):
        values = [f'{number} "é"\n' * 50 for number in range(3000)]
        self.served.post("/v1/topics", {"name": "t", "records": [{"value": v} for v in values]})

        def values_in(body):
            return [record["value"] for record in json.loads(body)["records"]]

        with closing(self.served.connect()) as connection:
            for limit in (3000, 1, 1234):
                connection.request("GET", f"/v1/records?topic=t&limit={limit}")
                response = connection.getresponse()
                self.assertFalse(response.will_close)
                self.assertEqual(values_in(response.read()), values[:limit])
        with self.served.raw_socket() as raw, raw.makefile("rb") as stream:
            raw.sendall(b"GET /v1/records?topic=t HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
            self.assertEqual(values_in(stream.read().partition(b"\r\n\r\n")[2]), values)

    def test_a_long_answer_is_of_one_moment_and_a_slow_reader_blocks_nobody(self):
        self.served.post("/v1/topics", {"name": "t", "records": [{"value": "x" * 50_000}] * 400})
        with closing(self.served.begin("GET", "/v1/records?topic=t")) as connection:
            response = connection.getresponse()
            self.served.post("/v1/actions", {"do": "delete_topic", "topic": "t"})
            self.assertEqual(len(json.load(response)["records"]), 400)

    def test_unknown_paths_and_methods_name_the_valid_ones(self):
        self.assert_refused(self.served.call("GET", "/v1/rule"), 404, "/v1/rule", "POST /v1/rules")
        self.assert_refused(self.served.call("GET", "/v1/wait"), 405, "POST")

    def test_limits(self):
        too_long = (64 << 20) + 1
        announced = b"POST /v1/topics HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % too_long
        self.assert_refused(self.exchange(announced), 413, "64 MiB")
        self.assert_refused(self.served.call("POST", "/v1/topics", b" " * too_long), 413, "64 MiB")
        chunk = b"POST /v1/topics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n" % too_long
        self.assert_refused(self.exchange(chunk), 413, "64 MiB")
        padded = self.served.call("GET", "/v1/history", headers={"Padding": "x" * 100_000})
        self.assert_refused(padded, 431, "32 KiB")
        self.assert_refused(self.served.call("POST", "/v1/rules", b"[" * 100_000), 400, "nested")

    def test_what_is_not_http_is_refused(self):
        self.assert_refused(self.exchange(b"\x00\x00\x00\x0a\x00\x12\r\n\r\n"), 400, "HTTP")

    def test_a_stalled_or_vanished_caller_blocks_nobody(self):
        self.served.begin("POST", "/v1/wait", NEVER).close()
        with self.served.raw_socket() as stalled:
            stalled.sendall(b"POST /v1/topics HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
            self.assertEqual(self.served.get("/v1/bootstrap")["bootstrap"], self.served.bootstrap)

    def test_other_sites_are_refused_and_change_nothing(self):
        for header, value in [
            ("Origin", "https://example.test"),
            ("Origin", "null"),
            ("Origin", "http://127.0.0.1:1"),
            ("Host", "example.test"),
            ("Host", "localhost.example.test:80"),
            ("Sec-Fetch-Site", "cross-site"),
        ]:
            with self.subTest(value):
                answer = self.served.call("POST", "/v1/topics", {"name": "t"}, {header: value})
                self.assert_refused(answer, 403, header)
        self.assertEqual(self.served.get("/v1/snapshot")["topics"], {})

    def test_local_names_and_the_own_origin_are_accepted(self):
        for headers in [{"Host": "LocalHost:8080"}, {"Origin": self.served.control}]:
            self.assertEqual(self.served.call("GET", "/v1/history", headers=headers)[0], 200)

    def test_damaged_requests_never_get_a_server_error(self):
        generator = random.Random(1)
        body = b'{"when": {"point": "request", "times": 2}, "then": [{"do": "delay", "ms": 1}]}'
        whole = b"POST /v1/rules?& HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        for _ in range(300):
            request = bytearray(whole)
            request[generator.randrange(len(request))] = generator.randrange(256)
            with self.served.raw_socket() as raw, raw.makefile("rb") as stream:
                raw.sendall(request)
                with suppress(OSError):
                    raw.shutdown(socket.SHUT_WR)
                self.assertIn(read_answer(stream)[0], (200, 400, 404, 405), request)
