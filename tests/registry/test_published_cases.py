"""Confluent's own comparison cases, which are not part of this project.

MINI_BROKER_REGISTRY_CASES names a folder. Its `json` and `protobuf` hold the files
src/test/resources/diff-*.json of those two providers in confluentinc/schema-registry, and the
.proto files that they name.
"""

import json
import os
import re
import unittest
from pathlib import Path

from harness import ProgramTest
from registry_client import RegistryClient

FOLDER = os.environ.get("MINI_BROKER_REGISTRY_CASES")


def read_cases(file):
    """Some lists and objects end in a comma."""
    return json.loads(re.sub(r",(\n\s*[}\]])", r"\1", file.read_text()))


@unittest.skipUnless(FOLDER, "MINI_BROKER_REGISTRY_CASES is not set")
class PublishedCases(ProgramTest):
    def setUp(self):
        self.registry = RegistryClient(self, self.serve())

    def body(self, case, side, kind, subject):
        schema = case[f"{side}_schema"]
        references = []
        for imported in case.get(f"{side}_dependencies", []):
            if "dependency" not in imported:  # Every registry knows that file.
                continue
            name = f"{subject}-{side}-{len(references)}"
            body = {"schema": imported["dependency"], "schemaType": kind}
            self.registry.ok("POST", f"/subjects/{name}/versions", body)
            references.append({"name": imported["name"], "subject": name, "version": 1})
        text = schema if kind == "PROTOBUF" else json.dumps(schema)
        if text.endswith(".proto"):
            text = Path(FOLDER, "protobuf", Path(text).name).read_text()
        return {"schema": text, "schemaType": kind, "references": references}

    def check(self, kind):
        files = sorted(Path(FOLDER, kind.lower()).glob("*.json"))
        cases = [case for file in files for case in read_cases(file)]
        self.assertTrue(cases)
        agreed = 0
        for number, case in enumerate(cases):
            with self.subTest(case["description"], number=number):
                path = f"/subjects/s{number}/versions"
                self.registry.ok("POST", path, self.body(case, "original", kind, number))
                update = self.body(case, "update", kind, number)
                verdict = self.registry.ok("POST", f"/compatibility{path}", update)
                self.assertEqual(verdict["is_compatible"], case["compatible"])
                agreed += 1
        print(f"{kind}: {agreed} of Confluent's {len(cases)} cases agree")

    def test_json_schema(self):
        self.check("JSON")

    def test_protobuf(self):
        self.check("PROTOBUF")
