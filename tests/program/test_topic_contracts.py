import json
import subprocess

from harness import ProgramTest, run_program
from kafka import KafkaProducer
from kafka.errors import BrokerResponseError

PACT = {
    "consumer": {"name": "mail"},
    "provider": {"name": "orders"},
    "messages": [
        {
            "description": "an order",
            "contents": {"cents": 1},
            "matchingRules": {"body": {"$.cents": {"matchers": [{"match": "integer"}]}}},
        }
    ],
}


class TopicContracts(ProgramTest):
    def pact_file(self):
        return self.file_with(json.dumps(PACT).encode())

    def pact_folder(self):
        folder = ("--folder", str(self.folder / "pacts"))
        publish = ("publish", "--pact", self.pact_file(), "--version", "7")
        self.assert_status(run_program("contract", *publish, *folder), 0)
        live = ("--application", "mail", "--version", "7", "--environment", "production")
        self.assert_status(run_program("contract", "record-deployment", *live, *folder), 0)
        return folder[1]

    def test_a_violation_is_a_failure_until_the_contract_ends(self):
        served = self.serve("--topic", "orders")
        bound = served.post("/v1/contracts", {"topic": "orders", "pacts": [PACT], "strict": True})
        path = f"/v1/contracts/{bound['id']}"
        produce = ("-P", "-t", "orders", "-X", "client.id=shop")
        served.kcat(*produce, stdin=b'{"cents": 2}\n{"cents": 2, "tip": 1}\n')
        report = served.get(path)
        self.assertEqual((report["checked"], report["violated"]), (2, 1))
        self.assert_mentions(report["violations"][0], "shop", "record 1 of orders/0", "$.tip")
        served.ok("DELETE", path)
        served.kcat(*produce, stdin=b"anything\n")
        self.assertEqual(len(served.get("/v1/failures")["failures"]), 1)
        self.assert_refused(served.call("GET", path), 400, "no contract")

    def test_the_live_consumers_of_a_folder_reject_a_record(self):
        served = self.serve("--topic", "orders")
        body = {"topic": "orders", "folder": self.pact_folder(), "reject": True, "fail": False}
        served.post("/v1/contracts", body)
        producer = KafkaProducer(bootstrap_servers=served.bootstrap)
        self.addCleanup(producer.close)
        with self.assertRaises(BrokerResponseError):
            producer.send("orders", b'{"cents": 1.5}').get()
        producer.send("orders", b'{"cents": 3}').get()
        self.assertEqual(served.values(), ['{"cents": 3}'])
        self.assertEqual(served.get("/v1/failures")["failures"], [])

    def test_a_posted_pact_keeps_the_digits_of_its_numbers(self):
        served = self.serve("--topic", "orders")
        value = {"id": 10**20 + 1}
        pact = PACT | {"messages": [{"description": "an order", "contents": value}]}
        for form in pact, json.dumps(pact):
            body = {"topic": "orders", "pacts": [form], "fail": False}
            path = f"/v1/contracts/{served.post('/v1/contracts', body)['id']}"
            for record, violated in (value, 0), ({"id": 10**20}, 1):
                served.kcat("-P", "-t", "orders", stdin=json.dumps(record).encode())
                self.assertEqual(served.get(path)["violated"], violated)

    def test_byte_order_marks_in_a_call_and_in_joined_files_change_nothing(self):
        line = '{"value": {"cents": 1}}\n'.encode("utf-8-sig")
        served = self.serve("--records", f"orders={self.file_with(line * 2)}")
        self.assertEqual(served.values(), ['{"cents": 1}'] * 2)
        body = json.dumps({"topic": "orders", "pacts": [PACT]}).encode("utf-8-sig")
        self.assertEqual(served.post("/v1/contracts", body), {"id": 1})

    def test_bad_calls_name_the_cause(self):
        served = self.serve("--topic", "orders")
        for body, cause in [
            ({}, '"pacts" and "folder"'),
            ({"pacts": []}, "nothing would be checked"),
            ({"pacts": [PACT, {}]}, "pacts[1]"),
            ({"pacts": [PACT], "provider": "x"}, 'need "folder"'),
            ({"folder": self.pact_folder(), "provider": "other"}, "other"),
        ]:
            answer = served.call("POST", "/v1/contracts", {"topic": "orders"} | body)
            self.assert_refused(answer, 400, cause)

    def test_serve_rejects(self):
        contract = ("--contract", f"orders={self.pact_file()}", "--contract-reject")
        served = self.serve("--topic", "orders", *contract)
        with self.assertRaises(subprocess.CalledProcessError):
            served.kcat("-P", "-t", "orders", stdin=b"{}\n")
        self.assertEqual(served.values(), [])

    def test_run_fails_and_names_the_consumer(self):
        options = ("--topic", "orders", "--contract", f"orders={self.pact_folder()}")
        script = 'echo "$0" | kcat -P -b $KAFKA_BOOTSTRAP_SERVERS -t orders'
        for value, *expected in [('{"cents": 2}', 0), ('{"cents": "2"}', 1, "mail 7", "$.cents")]:
            result = run_program("run", *options, "--", "sh", "-c", script, value)
            self.assert_status(result, *expected)

    def test_explore_tries_what_a_pact_tolerates(self):
        def explore(*tolerates):
            pact = PACT | {"metadata": {"miniBroker": {"tolerates": tolerates}}}
            path = self.file_with(json.dumps(pact).encode())
            script = "kcat -C -b $KAFKA_BOOTSTRAP_SERVERS -t orders -c 1 | grep cents"
            options = ("--pact", f"orders={path}", "--runs", "2")
            return run_program("explore", *options, "--", "sh", "-c", script)

        self.assert_status(explore("leader_change"), 0, "leader_move")
        self.assert_status(explore("leader_change", "replay"), 1, "replay was not tested")
        self.assert_status(explore(), 2, "does not say what it tolerates")

    def test_can_i_deploy_waits_for_what_a_pact_tolerates(self):
        pact = PACT | {"metadata": {"miniBroker": {"tolerates": ["leader_change"]}}}
        path, folder = self.file_with(json.dumps(pact).encode()), self.folder / "pacts"

        def contract(command):
            return run_program("contract", *command.split(), "--folder", folder)

        def explore(expected, *options):
            script = f"kcat -C -b $KAFKA_BOOTSTRAP_SERVERS -t orders -c 1 | grep {expected}"
            options += ("--pact", f"orders={path}", "--pact-folder", folder, "--runs", "2")
            return run_program("explore", *options, "--", "sh", "-c", script)

        self.assert_status(contract(f"publish --pact {path} --version 7"), 0)
        self.assert_status(contract("create-environment --environment live"), 0)
        question = "can-i-deploy --application mail --version 7 --environment live --ignore orders"
        self.assert_status(contract(question), 1, "unverified (delivery)", "--pact-folder")
        self.assert_status(explore("cents"), 2, "--consumer-version")
        self.assert_status(explore("euros", "--consumer-version", "7"), 1)
        self.assert_status(contract(question), 1, "failed (delivery)", "exited with status 1")
        self.assert_status(explore("cents", "--consumer-version", "7"), 0)
        self.assert_status(contract(question), 0, "passed (delivery)")

    def test_a_run_whose_contract_saw_no_record_fails(self):
        def produce_to(topic):
            script = f"""echo '{{"cents": 2}}' | kcat -P -b $KAFKA_BOOTSTRAP_SERVERS -t {topic}"""
            options = "--topic", "orders", "--contract", f"orders={self.pact_file()}"
            return run_program("run", *options, "--", "sh", "-c", script, cwd=self.folder)

        self.assert_status(produce_to("orders"), 0)
        self.assert_status(produce_to("ordres"), 1, "so nothing was checked")

    def test_bad_options_name_the_cause(self):
        serve = ["serve", "--port", "0", "--contract"]
        self.assert_one_line_error([*serve, "orders"], "TOPIC=PATH")
        self.assert_one_line_error([*serve, "orders=missing.json"], "missing.json")
        self.assert_one_line_error([*serve, f"orders={self.pact_file()}"], "orders")
