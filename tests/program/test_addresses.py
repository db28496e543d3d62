"""Listening elsewhere than on 127.0.0.1. A second loopback address stands for the network."""

import base64
import socket
import subprocess
import sys
import unittest

from harness import ProgramTest, free_port, run_program

OTHER = "127.0.0.2"
TOKEN = "a-token-of-my-own"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@unittest.skipUnless(sys.platform == "linux", "needs a second loopback address")
class Listening(ProgramTest):
    def test_clients_reach_the_listen_address_with_tls_too(self):
        served = self.serve("--listen", OTHER, "--tls", "--tls-dir", str(self.folder))
        tls = ["-X", "security.protocol=ssl", "-X", f"ssl.ca.location={self.folder}/ca.pem"]
        served.kcat(*tls, "-P", "-t", "orders", stdin=b"v\n")
        self.assertIn(f"broker 1 at {OTHER}:".encode(), served.kcat(*tls, "-L"))

    def test_by_default_only_127_0_0_1_is_served(self):
        served = self.serve()
        for port in (served.control_port, int(served.bootstrap.partition(":")[2])):
            with socket.socket() as beside:
                beside.bind((OTHER, port))

    def test_the_control_port_needs_the_token(self):
        served = self.serve("--listen", OTHER)
        self.assertRegex(served.token, r"^[0-9a-f]{32}$")
        login = base64.b64encode(f"anyone:{served.token}".encode()).decode()
        for headers in [
            *({}, bearer(""), bearer(served.token[:-1]), bearer(served.token + "0")),
            *({"Authorization": served.token}, {"Authorization": "Basic !"}),
        ]:
            with self.subTest(headers):
                answer = served.call("POST", "/v1/topics", {"name": "a"}, headers)
                self.assert_refused(answer, 401, "token")
        for headers in [bearer(served.token), {"Authorization": f"basic {login}"}]:
            status, snapshot = served.call("GET", "/v1/snapshot", None, headers)
            self.assertEqual((status, snapshot["topics"]), (200, {}))

    def test_the_token_does_not_admit_other_sites(self):
        served = self.serve("--listen", OTHER, "--advertise", "kafka")
        for headers, status in [
            ({"Host": "kafka:1"}, 200),
            ({"Host": "[::2]:1"}, 200),
            ({"Host": "example.test"}, 403),
            ({"Origin": "http://example.test"}, 403),
        ]:
            answer = served.call("GET", "/v1/snapshot", None, bearer(served.token) | headers)
            self.assertEqual(answer[0], status, headers)

    def test_subcommands_have_the_token_from_the_list_or_the_environment(self):
        served = self.serve("--listen", OTHER, env={"MINI_BROKER_TOKEN": TOKEN})
        self.assertNotIn(TOKEN, served.ready_line)
        self.assert_status(run_program("status"), 0)
        elsewhere = {"XDG_RUNTIME_DIR": "/nonexistent", "MINI_BROKER_CONTROL": served.control}
        self.assert_status(run_program("status", env=elsewhere), 2, "MINI_BROKER_TOKEN")
        self.assert_status(run_program("status", env=elsewhere | {"MINI_BROKER_TOKEN": TOKEN}), 0)

    def test_a_weak_token_is_refused(self):
        arguments = ["serve", "--port", "0", "--listen", OTHER]
        self.assert_status(
            run_program(*arguments, env={"MINI_BROKER_TOKEN": "x"}), 2, "at least 16"
        )


class Advertising(ProgramTest):
    def test_metadata_has_the_advertised_name(self):
        served = self.serve("--advertise", "localhost")
        self.assertIn(f"broker 1 at {served.bootstrap}".encode(), served.kcat("-L"))
        self.assertRegex(served.bootstrap, r"^localhost:\d+$")

    def test_a_mapped_port_is_advertised(self):
        port = free_port()
        with socket.create_server(("127.0.0.1", 0)) as mapped:
            outside = f"127.0.0.1:{mapped.getsockname()[1]}"
            served = self.serve("--port", str(port), "--advertise", outside)
            self.assertEqual(served.bootstrap, outside)
            listed = subprocess.check_output(["kcat", "-L", "-b", f"127.0.0.1:{port}"], text=True)
        self.assertIn(f"broker 1 at {outside}", listed)

    def test_an_ipv6_address_is_bracketed(self):
        for given in ("::1", "[::1]"):
            self.assertRegex(self.serve("--advertise", given).bootstrap, r"^\[::1\]:\d+$")

    def test_bad_addresses_are_refused(self):
        for options, *parts in [
            (["--listen", "kafka"], "no IP address"),
            (["--advertise", "0.0.0.0"], "advertised host"),
            (["--advertise", 'a"b'], "advertised host"),
            (["--advertise", "kafka:x"], "--advertise PORT"),
            (["--advertise", "kafka:19092"], "fixed port"),
        ]:
            with self.subTest(options):
                self.assert_one_line_error(["serve", "--port", "0", *options], *parts)
