"""Calls the schema registry of a running `mini-broker serve` over one connection."""

import http.client
import json
from urllib.parse import urlsplit

from harness import PATIENCE_S


class RegistryClient:
    def __init__(self, test, served):
        self.url = json.loads(served.ready_line)["registry"]
        self.connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE_S)
        test.addCleanup(self.connection.close)

    def call(self, method, path, body=None, headers=None):
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.connection.request(method, path, body, headers or {})
        response = self.connection.getresponse()
        return response.status, json.loads(response.read())

    def ok(self, method, path, body=None):
        status, answer = self.call(method, path, body)
        if status != 200:
            raise AssertionError(f"{method} {path} gave {status}: {answer['message']}")
        return answer

    def add(self, subject, schema, **fields):
        body = {"schema": json.dumps(schema), **fields}
        return self.ok("POST", f"/subjects/{subject}/versions", body)["id"]
