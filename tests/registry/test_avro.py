import base64
import collections
import decimal
import io
import json
import subprocess
from contextlib import closing

import fastavro
from avro_cases import Schemas
from generated import CASES, GeneratedTest, mutated


class Avro(GeneratedTest):
    def test_compatibility_agrees_with_apache_avro(self):
        pairs = []
        while len(pairs) < CASES:
            schemas = Schemas(self.rng)
            first = schemas.record(3)
            second = mutated(self.rng, first, schemas.change)
            pairs += [(first, second), (second, first)] * (first != second)
        with subprocess.Popen(
            [
                "java",
                "-XX:TieredStopAtLevel=1",
                "-Dslf4j.internal.verbosity=ERROR",
                "AvroVerdicts.java",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as java:
            lines = "".join(f"{json.dumps(schema)}\n" for pair in pairs for schema in pair)
            answers = [line.split(" ", 1) for line in java.communicate(lines)[0].splitlines()]
        for (reader, writer), (expected, text) in zip(pairs, answers, strict=True):
            pair = f"\nreader {json.dumps(reader)}\nwriter {json.dumps(writer)}"
            self.assertEqual(self.verdict(reader, writer), expected, pair)
            if expected != "INVALID":
                served = self.registry.ok("GET", f"/subjects/s{self.subjects}/versions/1")["schema"]
                self.assertEqual(served, text, pair)
        counts = collections.Counter(verdict for verdict, _ in answers)
        print(f"Avro pairs that agree with Apache Avro: {dict(counts)}")
        self.assertGreater(min(counts["COMPATIBLE"], counts["INCOMPATIBLE"]), CASES / 8)

    def test_decoding_agrees_with_fastavro(self):
        records, expected = [], []
        for number in range(CASES // 5):
            schemas = Schemas(self.rng)
            schema = schemas.record(3)
            frame = b"\0" + self.registry.add(f"s{number}", schema).to_bytes(4, "big")
            parsed = fastavro.parse_schema(schema)
            for _ in range(5):
                written, shown = schemas.value(schema)
                payload = io.BytesIO()
                fastavro.schemaless_writer(payload, parsed, written)
                records.append(
                    {"value_base64": base64.b64encode(frame + payload.getvalue()).decode()}
                )
                expected.append(shown)
        self.served.post("/v1/topics", {"name": "t", "records": records})
        with closing(
            self.served.begin("GET", "/v1/records?topic=t&partition=0&decode=true")
        ) as call:
            answer = json.loads(call.getresponse().read(), parse_float=decimal.Decimal)
        for record, shown in zip(answer["records"], expected, strict=True):
            self.assertEqual(record["decoded_value"].get("json"), shown, record)
