import base64
import json
import ssl
import subprocess
from pathlib import Path

from harness import ProgramTest, run_program
from pact_broker import StandInBroker, sale_pact

TOKEN = 's3cr3t/"t0ken"'
GOOD, BAD = b'{"cents": 250}', b'{"cents": "250"}'
PUBLISH = ("--publish", "--provider-version", "2+a/b")
HTTP = {"type": "Synchronous/HTTP", "description": "the prices", "request": {}, "response": {}}


class PactBroker(ProgramTest):
    def broker(self, *pacts, **options):
        options.setdefault("authorization", f"Bearer {TOKEN}")
        return self.enterContext(StandInBroker(pacts or [("main", sale_pact())], **options))

    def contract(self, *arguments, **variables):
        variables = {"PACT_BROKER_TOKEN": TOKEN + "\n", **variables}
        result = run_program("contract", *arguments, env=variables)
        self.assertNotIn("s3cr3t", result.stdout + result.stderr)
        return result

    def verify(self, url, *options, payload=GOOD, provider="till", **variables):
        given = ("--broker", url, "--provider", provider, "--message", self.file_with(payload))
        return self.contract("verify", *given, *options, **variables)

    def test_selectors_choose_the_pacts_and_nothing_is_published_unasked(self):
        name = "the till/é"
        broker = self.broker(("main", sale_pact("a", name)), ("next", sale_pact("b", name)))
        self.assert_status(self.verify(broker.url, provider=name), 0, "a 1.0 expects")
        result = self.verify(broker.url + "/", "--selector", '{"branch": "next"}', provider=name)
        self.assert_status(result, 0, "b 1.1 expects")
        self.assertEqual(
            [one.body["consumerVersionSelectors"] for one in broker.requests if one.body],
            [[{"mainBranch": True}, {"deployedOrReleased": True}], [{"branch": "next"}]],
        )
        self.assertEqual(broker.results(), [])

    def test_results_are_published_after_the_branch(self):
        broker = self.broker()
        build = ("--provider-branch", "fix/x", "--build-url", "http://ci.invalid/7")
        self.assert_status(self.verify(broker.url, *PUBLISH, *build), 0)
        self.assertEqual(
            broker.writes()[1:],
            [
                ("PUT", "/provider/branches/fix%2Fx/versions/2%2Ba%2Fb"),
                ("POST", "/pacts/0/results"),
            ],
        )
        self.assert_status(self.verify(broker.url, *PUBLISH, payload=BAD), 1, "$.cents")
        passed, failed = broker.results()
        self.assertEqual(
            [passed["success"], passed["providerApplicationVersion"], passed["buildUrl"]],
            [True, "2+a/b", "http://ci.invalid/7"],
        )
        [test] = failed["testResults"]
        self.assertEqual(
            [failed["success"], test["interactionId"], test["mismatches"][0]["identifier"]],
            [False, "id0", "$.cents"],
        )
        broker.answers["/pacts/0/results"] = (403, {})
        self.assert_status(self.verify(broker.url, *PUBLISH), 2, "403")

    def test_a_pending_pact_fails_no_build_but_is_published_as_failed(self):
        broker = self.broker()
        broker.pending = True
        self.assert_status(self.verify(broker.url, payload=BAD), 1)
        result = self.verify(broker.url, "--pending", *PUBLISH, payload=BAD)
        self.assert_status(result, 0, "FAILED, but pending")
        self.assertEqual([one["success"] for one in broker.results()], [False])

    def test_what_was_not_checked_is_not_published_as_passed(self):
        http_only = sale_pact("web") | {"interactions": [HTTP]}
        del http_only["messages"]
        broker = self.broker(("main", sale_pact() | {"interactions": [HTTP]}), ("main", http_only))
        result = self.verify(broker.url, *PUBLISH)
        self.assert_status(result, 0, "web has no messages", "no result is published for receipts")
        self.assertEqual(broker.results(), [])
        self.verify(broker.url, *PUBLISH, payload=BAD)
        self.assertEqual([one["success"] for one in broker.results()], [False])
        self.assert_status(self.verify(broker.url, provider="tilt"), 2, "no message pact with tilt")

    def test_downloaded_pacts_hold_no_token_and_can_be_published_for(self):
        broker = self.broker(("main", sale_pact()), ("main", sale_pact()))
        source = ("--broker", broker.url)
        into = ("--into", Path(self.folder, "pacts"))
        files = self.contract("download", *source, "--provider", "till", *into).stdout.split()
        self.assertEqual(len(set(files)), 2)
        again = self.contract("download", *source, "--provider", "till", *into)
        self.assert_status(again, 2, "earlier download")
        self.assertNotIn("s3cr3t", "".join(Path(file).read_text() for file in files))
        given = ("verify", *source, *PUBLISH, "--message", self.file_with(GOOD), "--pact")
        self.assert_status(self.contract(*given, *files), 0)
        self.assertEqual(len(broker.results()), 2)
        local = self.file_with(json.dumps(sale_pact()).encode())
        self.assert_status(self.contract(*given, local), 2, "did not come from a Pact Broker")

    def test_a_password(self):
        proof = base64.b64encode(b"ann:s3cr3t:1").decode()
        broker = self.broker(authorization=f"Basic {proof}")
        self.assert_status(self.verify(broker.url, PACT_BROKER_TOKEN=""), 2, "PACT_BROKER_TOKEN")
        self.assert_status(self.verify(broker.url), 2, "401", "login is wrong")
        login = {"PACT_BROKER_USERNAME": "ann", "PACT_BROKER_PASSWORD": "s3cr3t:1"}
        self.assert_status(self.verify(broker.url, **login), 2, "not both")
        self.assert_status(self.verify(broker.url, PACT_BROKER_TOKEN="", **login), 0)
        broker.answers["/"] = (500, {"error": f"{proof} s3cr3t:1"})
        self.assert_status(self.verify(broker.url, PACT_BROKER_TOKEN="", **login), 2, "*** ***")

    def test_a_link_or_redirect_to_another_server_is_not_followed(self):
        broker, other = self.broker(), self.broker()
        broker.linked_url = other.url
        self.assert_status(self.verify(broker.url, *PUBLISH, "--provider-branch", "main"), 0)
        self.assertEqual(len(broker.results()), 1)
        for path in ("/", "/search/till", "/pacts/0", "/pacts/0/results"):
            for status, place in ((302, other.url), (307, other.url.removeprefix("http:"))):
                with self.subTest(path=path, status=status):
                    broker.answers = {path: (status, {}, ("Location", place + path))}
                    self.assert_status(self.verify(broker.url, *PUBLISH), 2, other.url)
        self.assertEqual(other.requests, [])

    def test_a_redirect_within_the_broker_is_followed_a_few_times(self):
        broker = self.broker()
        broker.answers["/old"] = (301, {}, ("Location", "/"))
        broker.answers["/loop"] = (307, {}, ("Location", broker.url + "/loop"))
        self.assert_status(self.verify(broker.url + "/old"), 0)
        self.assert_status(self.verify(broker.url + "/loop"), 2, "more than 5 times")

    def test_a_bad_answer_names_its_cause_and_hides_the_token(self):
        broker = self.broker()
        unknown = sale_pact()
        unknown["messages"][0]["matchingRules"]["body"]["$.cents"]["matchers"] = [{"match": TOKEN}]
        for path, answer, cause in (
            ("/", (200, b"<html>" + TOKEN.encode()), "did not answer with JSON"),
            ("/", (200, []), "gave no link"),
            ("/", (502, TOKEN.encode()), "status 502"),
            ("/search/till", (400, {"errors": ["bad selector", TOKEN]}), "bad selector"),
            ("/search/till", (200, {"_embedded": 1}), "list of pacts"),
            ("/pacts/0", (200, unknown), "/pacts/0: messages[0]"),
            ("/pacts/0", (200, b'"' + TOKEN.encode()), "not valid JSON"),
        ):
            with self.subTest(cause):
                broker.answers = {path: answer}
                self.assert_status(self.verify(broker.url), 2, broker.url, cause)

    def test_bad_settings_are_refused_before_any_request(self):
        broker = self.broker()
        with_login = broker.url.replace("//", "//ann:s3cr3t@")
        self.assert_status(self.verify(with_login), 2, "no user or password")
        self.assert_status(self.verify(broker.url, "--selector", "main"), 2, 'the selector "main"')
        result = self.verify(broker.url, PACT_BROKER_TOKEN="s3cr3t\r\nX: y")
        self.assert_status(result, 2, "control character")
        self.assertEqual(broker.requests, [])

    def test_https_needs_a_trusted_certificate_for_the_host(self):
        def broker_named(name):
            key, certificate = self.file_with(b""), self.file_with(b"")
            make = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=x"]
            files = ["-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate]
            subprocess.run([*make, *files], check=True, capture_output=True)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, key)
            return self.broker(tls=tls), str(certificate)

        broker, certificate = broker_named("IP:127.0.0.1")
        self.assert_status(self.verify(broker.url), 2, "certificate verify failed")
        self.assertEqual(broker.requests, [])
        self.assert_status(self.verify(broker.url, *PUBLISH, SSL_CERT_FILE=certificate), 0)
        broker, certificate = broker_named("DNS:broker.invalid")
        self.assert_status(self.verify(broker.url, SSL_CERT_FILE=certificate), 2, "mismatch")
        self.assertEqual(broker.requests, [])
