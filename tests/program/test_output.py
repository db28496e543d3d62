"""Reading a service's output and waiting for it, over HTTP and on the command line."""

import json

from confluent_kafka import Producer
from harness import ProgramTest, run_program

RECORDS = [{"key": "b", "value": "two\nlines", "partition": 1}, {"value": "first", "partition": 0}]


class Output(ProgramTest):
    def setUp(self):
        topic = {"name": "out", "partitions": 2, "records": RECORDS}
        self.served = self.serve(scenario={"topics": [topic]})

    def values(self, *arguments):
        result = run_program("records", "--values", *arguments)
        self.assert_status(result, 0)
        return result.stdout.splitlines()

    def test_a_topic_is_read_one_partition_after_another(self):
        records = self.served.get("/v1/records?topic=out")["records"]
        self.assertEqual([record["value"] for record in records], ["first", "two\nlines"])
        self.assertEqual(self.served.get("/v1/records?topic=out&limit=1")["records"], records[:1])
        lines = run_program("records", "out").stdout.splitlines()
        self.assertEqual([*map(json.loads, lines)], records)
        self.assertEqual(len(self.values("out")), 2)
        self.assertEqual(self.values("out/0"), ["first"])
        self.assert_one_line_error(["records", "nope"], "nope")

    def test_a_long_topic_of_awkward_records_is_printed_whole(self):
        values = [f'{number}\t"é" ]}}' + "x" * 200 for number in range(3000)]
        records = [{"value": value, "headers": [{"key": "]}"}]} for value in values]
        self.served.post("/v1/topics", {"name": "long", "records": records})
        self.assertEqual(self.values("long"), values)
        printed = run_program("records", "long").stdout
        self.assertTrue(printed.isascii())
        self.assertEqual([json.loads(line)["value"] for line in printed.splitlines()], values)
        self.served.post("/v1/topics", {"name": "empty"})
        self.assertEqual(self.values("empty"), [])

    def test_open_and_aborted_transactions_are_left_out(self):
        producer = Producer({"bootstrap.servers": self.served.bootstrap, "transactional.id": "t"})
        producer.init_transactions()
        for value, end in ("no", producer.abort_transaction), ("yes", producer.commit_transaction):
            producer.begin_transaction()
            producer.produce("out", value, partition=0)
            producer.flush()
            self.assertEqual(self.values("out/0", "--read-committed"), ["first"])
            end()
        self.assertEqual(self.values("out/0"), ["first", "no", "yes"])
        self.assertEqual(self.values("out/0", "--read-committed"), ["first", "yes"])

    def test_a_wait_says_why_it_failed(self):
        self.assert_status(run_program("wait", "stable_assignment:out"), 0)
        result = run_program("wait", "drained:billing", "--timeout", "1ms")
        self.assertEqual(result.returncode, 1)
        self.assertIn("group billing does not exist", result.stderr)
        self.assert_one_line_error(["wait", "nonsense"], "drained")
