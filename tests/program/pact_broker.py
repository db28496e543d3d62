"""A stand-in for a Pact Broker, on loopback. tests/contracts runs the official verifier on it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote


class Request(NamedTuple):
    method: str
    path: str
    authorization: str | None
    body: object


class StandInBroker:
    """`pacts` holds (consumer's branch, pact). `answers` replaces what a path gives."""

    def __init__(self, pacts=(), authorization=None, tls=None):
        self.pacts, self.authorization = list(pacts), authorization
        self.requests, self.answers, self.pending = [], {}, False
        broker = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                login = self.headers["Authorization"]
                request = Request(self.command, self.path, login, json.loads(body or "null"))
                broker.requests.append(request)
                status, document, *headers = broker.answers.get(self.path) or broker.answer(request)
                text = document if isinstance(document, bytes) else json.dumps(document).encode()
                self.send_response_only(status)
                for header in (("Content-Type", "application/hal+json"), *headers):
                    self.send_header(*header)
                self.send_header("Transfer-Encoding", "chunked")
                self.end_headers()
                parts = [part for part in (text[:7], text[7:]) if part]
                self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in [*parts, b""]))

            do_GET = do_POST = do_PUT = answer  # noqa: N815

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server.server_port}"
        self.linked_url = self.url
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def results(self):
        return [one.body for one in self.requests if one.path.endswith("/results")]

    def writes(self):
        return [(one.method, one.path) for one in self.requests if one.method != "GET"]

    def links(self, **paths):
        return {
            "pb:" + name.replace("_", "-"): {
                "href": self.linked_url + path,
                "name": path,
                "templated": "{" in path,
            }
            for name, path in paths.items()
        }

    def answer(self, request):
        if self.authorization and request.authorization != self.authorization:
            return 401, {"error": f"{request.authorization} is not known"}
        match request.method, *map(unquote, request.path.strip("/").split("/")):
            case "GET", "":
                search = "/search/{provider}"
                return 200, {"_links": self.links(provider_pacts_for_verification=search)}
            case "GET", "search", _:
                return 200, {"_links": self.link_to(request.path)}
            case "POST", "search", provider:
                found = self.search(provider, request.body["consumerVersionSelectors"])
                return 200, {"_embedded": {"pacts": found}, "_links": self.link_to(request.path)}
            case "GET", "pacts", number:
                return 200, self.served(int(number))
            case "GET", "provider":
                version = "/provider/branches/{branch}/versions/{version}"
                return 200, {"_links": self.links(branch_version=version)}
            case ("PUT", "provider", "branches", _, "versions", _) | (
                "POST",
                "pacts",
                _,
                "results",
            ):
                return 201, {}
        return 404, {"error": "no such resource"}

    def link_to(self, path):
        return {"self": {"href": self.linked_url + path, "name": path}}

    def search(self, provider, selectors):
        branches = {"main" if one.get("mainBranch") else one.get("branch") for one in selectors}
        return [
            {
                "shortDescription": branch,
                "verificationProperties": {"pending": self.pending, "notices": []},
                "_links": self.link_to(f"/pacts/{number}"),
            }
            for number, (branch, pact) in enumerate(self.pacts)
            if branch in branches and pact["provider"]["name"] == provider
        ]

    def served(self, number):
        pact = dict(self.pacts[number][1])
        for name in {"messages", "interactions"} & pact.keys():
            pact[name] = [{"_id": f"id{at}", **one} for at, one in enumerate(pact[name])]
        results = f"/pacts/{number}/results"
        pact["_links"] = self.links(publish_verification_results=results, provider="/provider")
        pact["_links"]["pb:consumer-version"] = {"href": self.linked_url, "name": f"1.{number}"}
        return pact


def sale_pact(consumer="receipts", provider="till"):
    message = {
        "description": "a sale",
        "contents": {"cents": 1},
        "matchingRules": {"body": {"$.cents": {"matchers": [{"match": "integer"}]}}},
        "metadata": {"contentType": "application/json"},
    }
    return {
        "consumer": {"name": consumer},
        "provider": {"name": provider},
        "messages": [message],
        "metadata": {"pactSpecification": {"version": "3.0.0"}},
    }
