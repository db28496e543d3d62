"""The command line, the ready line, and stopping."""

import json
import os
import select
import signal
import socket
import unittest
from pathlib import Path

from harness import NEVER, ORDERS_0, PATIENCE_S, ProgramTest, free_port, numbered, run_program


class Serve(ProgramTest):
    def test_prints_one_line_and_stops_cleanly_on_either_signal(self):
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(stop_signal):
                served = self.serve()
                self.assertRegex(
                    served.ready_line,
                    r'^{"bootstrap": "127\.0\.0\.1:\d+", "control": "http://127\.0\.0\.1:\d+", '
                    r'"registry": "http://127\.0\.0\.1:\d+"}\n$',
                )
                self.assertEqual(served.stop(stop_signal), ("", ""))
                self.assertEqual(served.process.returncode, 0)

    def test_on_a_fixed_port_it_tells_a_person_what_to_do_next(self):
        served = self.serve("--port", str(free_port()))
        output, advice = served.stop()
        self.assertEqual(output, "")
        self.assert_mentions(advice, served.bootstrap, served.control, "status", "Ctrl-C")

    def test_stops_cleanly_while_calls_are_blocked(self):
        served = self.serve("--topic", "orders")
        hold = {"when": {"point": "processed"}, "then": [{"do": "hold", "gate": "gate"}]}
        served.post("/v1/rules", hold)
        served.post("/v1/guards")
        work = {"group": "g", **ORDERS_0, "record": 0}
        self.addCleanup(served.begin("POST", "/v1/wait", NEVER).close)
        self.addCleanup(served.begin("POST", "/v1/processed", work).close)
        served.post("/v1/wait", {"condition": "held", "gate": "gate"})
        errors = served.stop(signal.SIGINT)[1]
        self.assertEqual(served.process.returncode, 0, errors)

    def test_a_port_in_use_is_a_one_line_error(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = str(taken.getsockname()[1])
            self.assert_one_line_error(["serve", "--port", port], port, "in use")
            self.assert_one_line_error(
                ["serve", "--port", "0", "--control-port", port], port, "in use"
            )

    def test_bad_options_are_one_line_errors(self):
        for options, *parts in [
            (["--nope"], "--nope"),
            (["--control-port", "65536"], "--control-port", "0 to 65535"),
            (["--brokers", "0"], "--brokers"),
            (["--brokers", "2000000000"], "brokers"),
            (["--seed", "-1"], "--seed"),
            (["--clock", "fast"], "real", "manual"),
            (["--topic", "a:b"], "PARTITIONS", '"b"'),
            (["--topic", "a:"], "PARTITIONS"),
            (["--topic", "a:1:1:1"], "NAME[:PARTITIONS[:REPLICAS]]"),
            (["--topic", "a:1:2"], "--topic", "replica"),
            (["--topic", "a b"], "--topic", "a b"),
            (["--topic", "a", "--topic", "a"], "--topic", "exists"),
            (["--config", "auto.create.topics.enable"], "KEY=VALUE"),
            (["--config", "num.partition=1"], "did you mean num.partitions?"),
            (["--scenario", "missing.json"], "missing.json", "No such file"),
            (["--scenario", "."], "directory"),
            (["--history", "missing/history.jsonl"], "missing/history.jsonl"),
        ]:
            with self.subTest(options):
                self.assert_one_line_error(["serve", "--port", "0", *options], *parts)

    def test_help_version_and_no_command(self):
        self.assertRegex(run_program("--version").stdout, r"^mini-broker \d+\.\d+\.\d+\n$")
        described = run_program("serve", "--help")
        self.assertEqual(described.returncode, 0)
        self.assertIn("--scenario", described.stdout)
        bare = run_program()
        self.assertEqual((bare.returncode, bare.stdout), (2, ""))
        self.assertIn("serve", bare.stderr)
        self.assert_one_line_error(["srve"], "srve")

    def test_topics_take_partitions_and_replicas(self):
        served = self.serve("--brokers", "3", "--topic", "a", "--topic", "b:010:2")
        snapshot = served.get("/v1/snapshot")
        self.assertEqual([node["id"] for node in snapshot["nodes"]], [1, 2, 3])
        self.assertEqual([len(part["replicas"]) for part in snapshot["topics"]["a"]], [3])
        self.assertEqual([len(part["replicas"]) for part in snapshot["topics"]["b"]], [2] * 10)

    def test_options_override_the_scenario(self):
        served = self.serve(
            *("--brokers", "2", "--config", "num.partitions=4"),
            scenario={"brokers": 3, "config": {"num.partitions": 7}},
        )
        served.kcat("-P", "-t", "fresh", stdin=b"x\n")
        snapshot = served.get("/v1/snapshot")
        self.assertEqual((len(snapshot["nodes"]), len(snapshot["topics"]["fresh"])), (2, 4))

    def test_a_scenario_is_in_force_by_the_ready_line(self):
        point = {"point": "committed", "group": "g"}
        served = self.serve(
            scenario={
                "seed": 2**64 - 1,
                "topics": [{"name": "orders", "records": numbered(3)}],
                "actions": [{"do": "commit", "group": "g", **ORDERS_0, "offset": 2}],
                "rules": [
                    {"when": point, "then": [{"do": "rebalance"}]},
                    {"when": {**point, "after": 1, "optional": True}, "then": []},
                ],
            }
        )
        self.assertEqual(served.values(), ["0", "1", "2"])
        self.assertEqual(
            served.get("/v1/committed-offset?group=g&topic=orders&partition=0"), {"offset": 2}
        )
        self.assertEqual(len(served.get("/v1/unfired-rules")["unfired_rules"]), 1)
        self.assert_mentions(served.stop()[1], "never fired", "committed")

    def test_a_scenario_is_refused_whole(self):
        good = {"when": {"point": "request"}, "then": [{"do": "disconnect"}]}
        for scenario, *parts in [
            (b"", "not valid JSON"),
            (b'{\n"brokers": 1,\n}', "line 3"),
            ("{}".encode("utf-16"), "UTF-8"),
            (b'{"seed": 1, "seed": 2}', '"seed"', "twice"),
            ([], "expected an object"),
            ({"broker": 1}, '"broker"', "brokers, seed"),
            ({"seed": -1}, "seed"),
            ({"topics": [{"name": "a\0b\nc"}]}, r"a\x00b\nc", "no topic name"),
            ({"actions": [{"do": "a\0b\nc"}]}, r"a\x00b\nc", "rebalance"),
            ({"topics": [{"partitions": 1}]}, "topics[0]", '"name"'),
            ({"topics": [{"name": "a"}, {"name": "a"}]}, "topics[1]", "exists"),
            ({"topics": [{"name": "a", "records": [{"partition": 1}]}]}, "records[0].partition"),
            ({"actions": [{"do": "stop_node", "node": 9}]}, "actions[0]", "9"),
            ({"rules": [good, {**good, "then": [{"do": "x"}]}]}, "rules[1].then[0]", "rebalance"),
            ({"rules": [{**good, "when": {"point": "request", "after": 1}}]}, "rules[0]", "after"),
        ]:
            with self.subTest(scenario):
                text = scenario if isinstance(scenario, bytes) else json.dumps(scenario).encode()
                path = self.file_with(text)
                self.assert_one_line_error(
                    ["serve", "--port", "0", "--scenario", path], path, *parts
                )

    def test_a_mistake_in_a_scenario_has_its_line(self):
        scenario = """
            {"topics": [
              {"name": "a", "records": [{"value": "] } \\" ["}]},
              {"name": "b",
               "partitions": 2}],
             "actions": [
              {"do": "start_node", "node": 1}],
             "rules": [{"when": {"point": "request"},
                        "then": [{"do": "delay",
                                  "ms": 1}]}]}"""
        for right, wrong, line in [
            ('"b"', '"a"', 4),
            (": 2}", ': "2"}', 5),
            ('"partitions"', '"partition"', 5),
            ('"node": 1', '"node": 9', 7),
            ('"actions"', '"action"', 6),
            ('"ms"', '"s"', 10),
            ('"ms"', '"do"', 10),
            ('"delay"', '"relay"', 9),
        ]:
            with self.subTest(wrong):
                path = self.file_with(scenario.replace(right, wrong).encode())
                self.assert_one_line_error(
                    ["serve", "--port", "0", "--scenario", path], f"{path}: line {line}: "
                )

    def test_a_scenario_may_come_from_windows(self):
        path = self.file_with(b'\xef\xbb\xbf{\r\n"brokers": 2\r\n}\r\n')
        self.assertEqual(len(self.serve("--scenario", path).get("/v1/snapshot")["nodes"]), 2)

    def test_a_rule_that_fails_is_shown_while_serving(self):
        served = self.serve("--topic", "orders")
        impossible = {"do": "evict_member", "group": "g", "member": "nobody"}
        served.post("/v1/rules", {"when": {"point": "processed"}, "then": [impossible]})
        served.post("/v1/processed", {"group": "g", **ORDERS_0, "record": 0})
        self.assertTrue(select.select([served.process.stderr], [], [], PATIENCE_S)[0])
        self.assertIn("evict_member", served.stop()[1])

    def test_the_history_file_survives_a_kill(self):
        path = self.file_with(b"left over\n")
        served = self.serve("--history", path, "--topic", "orders")
        served.post("/v1/actions", {"do": "append", "topic": "orders", "records": numbered(2)})
        events = served.get("/v1/history")["events"]
        served.stop(signal.SIGKILL)
        self.assertEqual([json.loads(line) for line in Path(path).read_text().splitlines()], events)

    @unittest.skipUnless(Path("/proc/self/fdinfo").exists(), "needs Linux's /proc")
    def test_every_descriptor_closes_on_exec(self):
        served = self.serve("--history", self.file_with(b""))
        connection = served.begin("GET", "/v1/bootstrap")
        self.addCleanup(connection.close)
        connection.getresponse().read()
        inherited = []
        for info in Path(f"/proc/{served.process.pid}/fdinfo").iterdir():
            flags = int(info.read_text().split("flags:")[1].split()[0], 8)
            if not flags & os.O_CLOEXEC:
                inherited.append(int(info.name))
        self.assertEqual(sorted(inherited), [0, 1, 2])
