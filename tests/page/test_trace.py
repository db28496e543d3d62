import base64
import json
import os
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest import mock

from folders import act
from google.protobuf import json_format
from harness import ORDERS_0, ProgramTest, run_program
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from stories import busy_cluster, headline_duplicate


def parsed(request):
    """The spans, by OpenTelemetry's own definitions, which refuse an unknown field.

    OTLP/JSON differs from Protobuf's JSON in writing ids as hex, not as base64."""
    [resource] = request["resourceSpans"]
    [scope] = resource["scopeSpans"]
    for span in scope["spans"]:
        for field in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[field] = base64.b64encode(bytes.fromhex(span[field])).decode()
    message = json_format.ParseDict(request, ExportTraceServiceRequest())
    return list(message.resource_spans[0].scope_spans[0].spans)


def attributes(span):
    return {
        each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes
    }


def named(spans, name):
    return [span for span in spans if span.name == name]


def children(spans, parent):
    return [span.name for span in spans if span.parent_span_id == parent.span_id]


class Spans(ProgramTest):
    def test_the_headline_duplicate(self):
        before = time.time_ns()
        served = self.serve("--brokers", "3")
        with headline_duplicate(served):
            spans = parsed(served.get("/v1/trace?test=Billing.Once"))
        root = spans[0]
        self.assertLess(before, root.start_time_unix_nano)
        self.assertLess(root.end_time_unix_nano, time.time_ns())
        self.assertEqual(len({span.span_id for span in spans}), len(spans))
        for span in spans:
            self.assertEqual((len(span.trace_id), len(span.span_id)), (16, 8))
            self.assertEqual(span.trace_id, root.trace_id)
            self.assertEqual(attributes(span)["test.case.name"], "Billing.Once")
            self.assertLessEqual(span.start_time_unix_nano, span.end_time_unix_nano)

        rebalance = named(spans, "rebalance billing")[-1]
        self.assertEqual(children(spans, rebalance), ["PreparingRebalance", "CompletingRebalance"])
        work = named(spans, "process orders")
        offsets = [attributes(span)["messaging.kafka.offset"] for span in work]
        self.assertEqual(offsets, [0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9])
        self.assertEqual(work[0].kind, Span.SPAN_KIND_CONSUMER)
        [fault] = named(spans, "fault evict_member")
        [gap] = named(spans, "fault to first finding")
        self.assertEqual(gap.start_time_unix_nano, fault.start_time_unix_nano)
        self.assertEqual(gap.end_time_unix_nano, work[5].end_time_unix_nano)
        self.assertAlmostEqual(
            attributes(root)["mini_broker.time_to_first_finding_ms"],
            (gap.end_time_unix_nano - gap.start_time_unix_nano) / 1e6,
        )

    def test_reassignments_and_noted_spans(self):
        served = self.serve("--brokers", "3")
        busy_cluster(served)
        note = {"name": 'a "b"\n', "duration_us": 5000, "attributes": {"k": "é"}, "failure": "no"}
        served.post("/v1/spans", note)
        spans = parsed(served.get("/v1/trace"))
        self.assertEqual(
            children(spans, *named(spans, "reassign payments/1")),
            ["replicas_added", "caught_up", "in_sync", "leader_moved"],
        )
        [noted] = named(spans, note["name"])
        self.assertEqual(
            (noted.status.code, noted.status.message), (Status.STATUS_CODE_ERROR, "no")
        )
        self.assertEqual(attributes(noted)["k"], "é")
        self.assertGreaterEqual(noted.end_time_unix_nano - noted.start_time_unix_nano, 5_000_000)


class Export(ProgramTest):
    def serve_with(self, **variables):
        variables = {f"MINI_BROKER_TRACE_{key.upper()}": value for key, value in variables.items()}
        with mock.patch.dict(os.environ, variables):
            return self.serve("--topic", "orders")

    def collector(self, status=200, tls=None):
        """Returns its port, and the list that gains each request's path, headers and body."""
        received = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                received.append((self.path, self.headers, json.loads(body)))
                self.send_response_only(status)
                self.end_headers()

        server = HTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server.server_port, received

    def test_nothing_is_sent_by_default_even_with_the_applications_endpoint(self):
        port, received = self.collector()
        with mock.patch.dict(os.environ, OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{port}"):
            served = self.serve()
        self.assertEqual(served.post("/v1/trace"), {"exported": False})
        served.stop()
        self.assertEqual(received, [])

    def test_serve_appends_to_the_file_when_it_stops(self):
        path = Path(self.file_with(b""))
        for _ in range(2):
            served = self.serve_with(file=str(path))
            act(served, "stop_node", node=1)
            served.stop()
        first, second = (parsed(json.loads(line)) for line in path.read_text().splitlines())
        self.assertEqual([span.name for span in first], ["cluster", "fault stop_node"])
        self.assertNotEqual(first[0].trace_id, second[0].trace_id)

    def test_run_exports_under_the_commands_name(self):
        path = Path(self.file_with(b""))
        with mock.patch.dict(os.environ, MINI_BROKER_TRACE_FILE=str(path)):
            run_program("run", "--topic", "orders", "--", "false")
        [root] = parsed(json.loads(path.read_text()))
        self.assertEqual((root.name, root.status.code), ("false", Status.STATUS_CODE_ERROR))

    def test_a_call_sends_it_once_in_batches(self):
        port, received = self.collector()
        served = self.serve_with(endpoint=f"http://localhost:{port}", headers="a=b c=,x-key=1")
        point = {"point": "processed", **ORDERS_0}
        served.post("/v1/rules", {"when": point, "then": [{"do": "advance", "ms": 1}] * 1000})
        served.post("/v1/processed", {"group": "g", "record": 0, **ORDERS_0})
        answer = served.post("/v1/trace", {"test": "t", "passed": False})
        self.assertEqual(answer, {"exported": True})
        served.stop()
        path, headers, _ = received[0]
        self.assertEqual(
            [path, headers["Content-Type"], headers["a"], headers["x-key"]],
            ["/v1/traces", "application/json", "b c=", "1"],
        )
        first, second = (parsed(body) for _, _, body in received)
        self.assertEqual((len(first), len(second)), (1000, 3))
        self.assertEqual(second[0].parent_span_id, first[0].span_id)
        self.assertEqual(attributes(first[0])["test.case.result.status"], "fail")

    def test_https_checks_the_certificate(self):
        key, certificate = self.file_with(b""), self.file_with(b"")
        make = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost"]
        subprocess.run(
            [*make, "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        port, received = self.collector(tls=tls)

        def send(host):
            return self.serve_with(endpoint=f"https://{host}:{port}/own").call("POST", "/v1/trace")

        self.assert_refused(send("localhost"), 502, "certificate verify failed")
        with mock.patch.dict(os.environ, SSL_CERT_FILE=certificate):
            self.assert_refused(send("127.0.0.1"), 502, "certificate verify failed")
            self.assertEqual(send("localhost")[0], 200)
        self.assertEqual([path for path, _, _ in received], ["/own"])

    def test_a_destination_that_fails_is_named_with_the_cause(self):
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        refusing = f"http://127.0.0.1:{self.collector(status=401)[0]}"
        for variables, cause in (
            ({"endpoint": f"http://127.0.0.1:{closed.getsockname()[1]}"}, "Connection refused"),
            ({"endpoint": f"http://127.0.0.1:{silent.getsockname()[1]}"}, "timeout"),
            ({"endpoint": refusing}, "401"),
            ({"endpoint": refusing, "headers": "a=b\r\nc: d"}, "name=value"),
            ({"endpoint": refusing.removeprefix("http://")}, "not an address"),
            ({"file": self.file_with(b"") + "/trace.json"}, "Not a directory"),
        ):
            with self.subTest(cause):
                answer = self.serve_with(**variables).call("POST", "/v1/trace")
                self.assert_refused(answer, 502, next(iter(variables.values())), cause)
        self.assertIn("cannot send the trace", self.serve_with(endpoint=refusing).stop()[1])
