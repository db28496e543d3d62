"""The subcommands that act on a running cluster, and how they find it."""

import json
import os
import signal
import socket

from harness import ORDERS_0, ProgramTest, numbered, run_program

MEMBER = {"do": "add_member", "group": "billing", "topics": ["orders"]}
SCENARIO = {
    "brokers": 3,
    "topics": [{"name": "orders", "records": numbered(5)}],
    "actions": [
        {"do": "commit", "group": "billing", **ORDERS_0, "offset": 2},
        {**MEMBER, "member": "a"},
        {**MEMBER, "member": "b"},
    ],
}


class Acting(ProgramTest):
    def setUp(self):
        self.served = self.serve(scenario=SCENARIO)

    def partition(self):
        return self.served.get("/v1/snapshot")["topics"]["orders"][0]

    def group(self):
        return self.served.get("/v1/snapshot")["groups"]["billing"]

    def test_status_shows_owners_and_lag(self):
        result = run_program("status")
        self.assert_status(result, 0, self.served.bootstrap, "Group billing: Stable")
        self.assertRegex(result.stdout, r"orders/0 +1 +1,2,3 +1,2,3 +0 +5\n")
        self.assertRegex(result.stdout, r"orders/0 +a +2 +3\n- +b ")

    def test_rebalance_and_evict(self):
        generation = self.group()["generation"]
        self.assert_status(run_program("rebalance", "billing"), 0)
        self.assertEqual(self.group()["generation"], generation + 1)
        self.assert_one_line_error(["evict", "billing"], "a, b")
        self.assert_status(run_program("evict", "billing", "a"), 0)
        self.assertEqual(list(self.group()["members"]), ["b"])
        self.assert_status(run_program("evict", "billing"), 0)
        self.assertEqual(self.group()["members"], {})

    def test_move_leader_reassign_and_any_action(self):
        self.assert_status(run_program("move-leader", "orders/0", "3"), 0, "leader: 1 -> 3")
        self.assert_status(run_program("reassign", "orders/0", "1,2", "--stop-at", "in_sync"), 0)
        self.assertEqual(self.partition()["leader"], 3)
        self.assert_status(run_program("status"), 0, "reassignment at in_sync")
        self.assert_status(run_program("do", "resume_reassignment:orders,0"), 0)
        self.assertEqual(self.partition()["replicas"], [1, 2])
        self.assert_status(run_program("do", '{"do": "stop_node", "node": 3}'), 0)
        self.assert_status(run_program("status"), 0, "3 (stopped)")

    def test_mistakes_change_nothing(self):
        before = self.served.get("/v1/snapshot")
        for arguments, *parts in [
            (["rebalance"], "GROUP"),
            (["rebalance", "nope"], "nope", "billing"),
            (["move-leader", "orders"], "TOPIC/PARTITION"),
            (["move-leader", "orders/0", "9"], "9"),
            (["reassign", "orders/0", "1,x"], "REPLICAS", '"x"'),
            (["reassign", "orders/0", "1", "--stop-at", "nope"], "caught_up"),
            (["do", "nope"], "stop_node"),
            (["diff", "missing.json"], "missing.json"),
            (["diff", self.file_with(b'{\n"nodes": 1}')], "line 2", "nodes"),
        ]:
            with self.subTest(arguments):
                self.assert_one_line_error(arguments, *parts)
        self.assertEqual(self.served.get("/v1/snapshot"), before)

    def test_snapshot_and_diff(self):
        taken = run_program("snapshot").stdout
        self.assertEqual(json.loads(taken), self.served.get("/v1/snapshot"))
        before = self.file_with(taken.encode())
        self.assert_status(run_program("diff", before), 0)
        self.served.post("/v1/actions", {"do": "append", "topic": "orders", "records": numbered(1)})
        self.assert_status(run_program("diff", before), 1, "5 -> 6")
        after = self.file_with(run_program("snapshot").stdout.encode())
        self.served.stop()
        self.assert_status(run_program("diff", before, after), 1, "5 -> 6")
        self.assert_status(run_program("diff", before, after, "--layout"), 0)

    def test_report(self):
        work = {"group": "a&b", **ORDERS_0, "record": 0}
        self.served.post("/v1/processed", work)
        self.assert_status(run_program("report", "a&b"), 0, "No findings", "Checks unknown")
        self.served.post("/v1/processed", work)
        self.assert_status(run_program("report"), 1, "Timeline:", "[duplicate_processing]")
        as_json = run_program("report", "--json").stdout
        self.assertEqual(json.loads(as_json), self.served.get("/v1/report"))

    def test_names_cannot_drive_the_terminal(self):
        name = "\x1b[2J\x9b\u202e"
        before = self.file_with(run_program("snapshot").stdout.encode())
        self.served.post("/v1/actions", {**MEMBER, "group": name, "member": name})
        for _ in range(2):
            self.served.post("/v1/processed", {"group": name, **ORDERS_0, "record": 0})
        for arguments in [
            *(["status"], ["snapshot"], ["diff", before], ["report"], ["report", "--json"]),
            *(["rebalance", "nope"], ["evict", name]),
        ]:
            with self.subTest(arguments):
                result = run_program(*arguments)
                self.assertRegex(result.stdout + result.stderr, r"(?s)\A[\n -~]*1b\[2J[\n -~]*\Z")


class Finding(ProgramTest):
    def test_no_cluster_and_a_killed_one_say_how_to_start(self):
        self.assert_one_line_error(["status"], "mini-broker serve")
        self.serve().stop(signal.SIGKILL)
        self.assert_one_line_error(["status"], "mini-broker serve")

    def test_it_never_picks_among_several(self):
        first, second = self.serve(), self.serve()
        self.assert_status(run_program("status"), 2, first.control, second.control)
        self.assert_status(run_program("status", "--control", first.control), 0, first.bootstrap)
        by_variable = run_program("status", env={"MINI_BROKER_CONTROL": second.control})
        self.assert_status(by_variable, 0, second.bootstrap)
        first.stop()
        self.assert_status(run_program("status"), 0, second.bootstrap)

    def test_a_list_that_others_can_write_is_neither_used_nor_believed(self):
        folder = self.folder / f"mini-broker-{os.geteuid()}"
        folder.mkdir()
        folder.chmod(0o777)
        served = self.serve()
        self.assertEqual(list(folder.iterdir()), [])
        self.assert_one_line_error(["status"], "not a folder of this user alone")
        self.assert_status(run_program("status", "--control", served.control), 0)
        self.assertIn("will need --control", served.stop()[1])

    def test_a_wrong_address_names_the_cause(self):
        served = self.serve()
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            for url, cause in [
                (f"http://127.0.0.1:{closed.getsockname()[1]}", "refused"),
                (served.bootstrap, "no answer"),
                ("http://127.0.0.1", "such as"),
                (served.control + "/v1", "such as"),
            ]:
                with self.subTest(url):
                    self.assert_one_line_error(["status", "--control", url], cause)

    def test_a_report_without_evidence_is_no_pass(self):
        self.serve()
        self.assert_status(run_program("report"), 1, "no check has evidence")
