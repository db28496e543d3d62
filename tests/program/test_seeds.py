"""Records from JSON Lines."""

import json

from harness import ORDERS_0, ProgramTest


class Seeds(ProgramTest):
    def test_topics_are_made_to_fit_and_payloads_stay_as_spelled(self):
        payload = r'{"z": 1.50, "a": [12345678901234567890123, "}\"\\"]}'
        path = self.file_with(
            f'{{"topic": "orders", "key": 7, "value": {payload}, "partition": 2}}\n'
            '{"topic": "refunds", "value": "text"}\n{"topic": "refunds", "value": null}'.encode()
        )
        served = self.serve("--records", path)
        read = served.kcat("-C", "-t", "orders", "-e", "-f", "%p %k %s")
        self.assertEqual(read.decode(), f"2 7 {payload}")
        self.assertEqual(served.values("refunds"), ["text", None])

    def test_values_are_whole_lines_from_any_editor(self):
        path = self.file_with(b'\xef\xbb\xbf{"b": 1, "a": 2}\r\n\r\n  "two" \r\n\r\n')
        served = self.serve("--values", f"orders={path}")
        self.assertEqual(served.values(), ['{"b": 1, "a": 2}', '"two"'])

    def test_what_was_read_over_http_fills_another_topic(self):
        record = {"key_base64": "/w==", "value": "v", "headers": [{"key": "h", "value": "1"}]}
        source = self.serve(scenario={"topics": [{"name": "a", "records": [record]}]})
        read = source.get("/v1/records?topic=a&partition=0")
        path = self.file_with(json.dumps(read["records"][0]).encode())
        copy = self.serve("--records", f"b={path}")
        self.assertEqual(copy.get("/v1/records?topic=b&partition=0"), read)

    def test_they_come_after_a_scenarios_topics_and_before_its_actions(self):
        scenario = {
            "topics": [{"name": "orders", "records": [{"value": "0"}]}],
            "actions": [{"do": "trim", **ORDERS_0, "before": 2}],
        }
        path = self.file_with(b"1\n2\n")
        self.assertEqual(
            self.serve("--values", f"orders={path}", scenario=scenario).values(), ["2"]
        )

    def test_a_bad_file_is_refused_whole_with_its_line(self):
        good = b'{"topic": "orders", "value": "v"}\n\n'
        for line, *parts in [
            (b"{", "not valid JSON"),
            (b"[]", "expected an object"),
            (b'{"value": "v"}', '"topic"'),
            (b'{"topic": "orders", "id": 1}', '"id"', "value"),
            (b'{"topic": "orders", "partition": 2}', "0 to 1"),
            (b'{"topic": "new", "partition": 2147483647}', "partition"),
            (b'{"topic": "a b"}', "no topic name"),
            (b'{"topic": "orders", "value": "\xe9"}', "UTF-8"),
            ('{"topic": "orders"}'.encode("utf-16"), "UTF-16"),
            (b"[" * 100, "nested"),
        ]:
            with self.subTest(line):
                path = self.file_with(good + line)
                arguments = ["serve", "--port", "0", "--topic", "orders:2", "--records", path]
                self.assert_one_line_error(arguments, f"{path}: line 3: ", *parts)
        self.assert_one_line_error(["serve", "--port", "0", "--values", "file"], "TOPIC=FILE")
        empty = self.file_with(b"\n")
        self.assert_one_line_error(["serve", "--port", "0", "--records", empty], "no records")
        self.assert_one_line_error(
            ["serve", "--port", "0", "--records", "missing.jsonl"], "No such file"
        )
