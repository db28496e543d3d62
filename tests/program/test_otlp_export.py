"""What the trace's export sends, and what it makes of each kind of answer."""

import socket
import threading
from http.client import parse_headers

from harness import ProgramTest


class Export(ProgramTest):
    def export(self, answer, path="", headers=""):
        """Returns the call's result, and what the collector got."""
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        got = {}

        def collect():
            with listener.accept()[0] as connection, connection.makefile("rb") as stream:
                got.update(line=stream.readline(), headers=parse_headers(stream))
                stream.read(int(got["headers"]["Content-Length"]))
                connection.sendall(answer)
            listener.close()

        threading.Thread(target=collect, daemon=True).start()
        variables = {
            "MINI_BROKER_TRACE_ENDPOINT": f"http://127.0.0.1:{listener.getsockname()[1]}{path}",
            "MINI_BROKER_TRACE_HEADERS": headers,
        }
        return self.serve(env=variables).call("POST", "/v1/trace"), got

    def test_any_2xx_is_success(self):
        for answer in (
            b"HTTP/1.1 202 Accepted\r\nContent-Length: 2\r\n\r\n{}",
            b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n",
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
            b"HTTP/1.0 201 Created\r\n\r\nup to the end",
        ):
            with self.subTest(answer):
                self.assertEqual(self.export(answer)[0], (200, {"exported": True}))

    def test_headers_are_trimmed_and_percent_decoded(self):
        headers = "Authorization=Basic%20YQ%3d%3D, b = 1%2C2+3 ,c=100%,"
        _, got = self.export(b"HTTP/1.1 204 OK\r\n\r\n", "?k=v", headers)
        self.assertEqual(got["line"], b"POST /v1/traces?k=v HTTP/1.1\r\n")
        values = [got["headers"][name] for name in ("Authorization", "b", "c")]
        self.assertEqual(values, ["Basic YQ==", "1,2+3", "100%"])

    def test_a_failure_names_its_cause_and_no_secret(self):
        for answer, cause in (
            (b"HTTP/1.1 307 Moved\r\nLocation: /s3cr3t\r\n\r\n", "status 307"),
            (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}", "broken"),
            (b"HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\n", "larger than 64 MiB"),
            (b"s3cr3t is not HTTP\r\n\r\n", "not HTTP"),
            (b"", "hung up"),
        ):
            with self.subTest(cause):
                result, _ = self.export(answer, "/?key=s3cr3t", "key=s3cr3t")
                self.assert_refused(result, 502, cause)
                self.assertNotIn("s3cr3t", str(result))

    def test_bad_settings_are_refused_without_being_shown(self):
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        for login, headers, cause in (
            ("ann:s3cr3t@", "", "credentials as a header"),
            ("", "a=s3cr3t%0D%0Ab: c", "name=value"),
        ):
            variables = {
                "MINI_BROKER_TRACE_ENDPOINT": f"http://{login}127.0.0.1:{closed.getsockname()[1]}",
                "MINI_BROKER_TRACE_HEADERS": headers,
            }
            result = self.serve(env=variables).call("POST", "/v1/trace")
            self.assert_refused(result, 502, cause)
            self.assertNotIn("s3cr3t", str(result))
