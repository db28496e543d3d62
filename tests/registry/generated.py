"""What the generated checks share."""

import copy
import json
import os
import random

from harness import ProgramTest
from registry_client import RegistryClient

CASES = int(os.environ.get("CASES", "2000"))


def places(value):
    """Each (container, key) inside a JSON value."""
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutated(rng, schema, change):
    """A copy, after one or two calls of `change` on a list that holds it."""
    holder = [copy.deepcopy(schema)]
    for _ in range(rng.choice([1, 1, 2])):
        change(holder)
    return holder[0]


class GeneratedTest(ProgramTest):
    def setUp(self):
        self.rng = random.Random(int(os.environ.get("SEED", "1")))
        self.served = self.serve()
        self.registry = RegistryClient(self, self.served)
        self.subjects = 0

    def verdict(self, reader, writer, schema_type="AVRO"):
        self.subjects += 1
        path = f"/subjects/s{self.subjects}/versions"
        for schema in (writer, reader):
            body = {"schema": json.dumps(schema), "schemaType": schema_type}
            status, answer = self.registry.call("POST", path, body)
            if status != 200:
                return {409: "INCOMPATIBLE", 42201: "INVALID", 42205: "UNKNOWN"}[
                    answer["error_code"]
                ]
        return "COMPATIBLE"
