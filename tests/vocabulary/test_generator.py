import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import mini_broker as mb

ROOT = Path(__file__).resolve().parents[2]
TABLE = "mini_broker/model/vocabulary.toml"


def generate(*options):
    return subprocess.run(
        [ROOT / "dev", "generate", *options], capture_output=True, text=True, check=False
    )


def without_nulls(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Recorder:
    def __init__(self):
        self.rules = []

    def when(self, point):
        return mb.When(self, point)

    def add_rule(self, point, actions, place):
        self.rules.append({"when": point.to_json(), "then": [one.to_json() for one in actions]})
        return mb.Rule(len(self.rules))


class Generated(unittest.TestCase):
    def test_no_file_is_stale(self):
        checked = generate("--check")
        self.assertEqual(checked.returncode, 0, checked.stderr)

    def test_printed_rules_declare_what_was_printed_in_python(self):
        folder, kafka = Path(os.environ["PRINTED"]), Recorder()
        exec((folder / "printed.py").read_text("utf-8"), {"kafka": kafka})
        wanted = json.loads((folder / "printed.json").read_bytes(), object_hook=without_nulls)[
            "rules"
        ]
        self.assertGreater(len(wanted), 60)
        for declared, sample in zip(kafka.rules, wanted, strict=True):
            self.assertEqual(declared, sample)


class ChangedTable(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in "mini_broker", "fixtures", "docs":
            shutil.copytree(ROOT / folder, self.root / folder)

    def add_action(self, row):
        table = (ROOT / TABLE).read_text()
        (self.root / TABLE).write_text(f'{table}\n[actions.clients.nap]\ndoc = "Naps."\n{row}\n')

    def test_a_new_row_is_stale_until_it_is_in_each_language_and_the_reference(self):
        self.add_action('parameters = "client* node?"')
        checked = generate("--check", "--root", self.root)
        self.assertEqual(checked.returncode, 1)
        self.assertIn("docs/reference.md is stale", checked.stderr)
        self.assertEqual(generate("--root", self.root).returncode, 0)
        for file, text in {
            "mini_broker/include/mini_broker/actions.hpp": "Action nap(std::string client = {}, ",
            "mini_broker/core/faults/actions/action_functions.hpp": "{do_nap, ",
            "fixtures/python/mini_broker/actions.py": "def nap(client: str | None = None, ",
            "docs/reference.md": "| `nap([client], [node])` | Naps. |",
        }.items():
            self.assertIn(text, (self.root / file).read_text())
        self.assertEqual(generate("--check", "--root", self.root).returncode, 0)

    def test_a_bad_row_is_named(self):
        for row, cause in {
            'parameters = "clint"': 'nap: unknown name "clint"',
            'parameters = "client? node"': 'nap: "node" follows a parameter',
            'need = "reply"': "unexpected keyword argument 'need'",
            "parameters = ": "vocabulary.toml: Invalid value (at line",
        }.items():
            self.add_action(row)
            refused = generate("--root", self.root)
            self.assertEqual(refused.returncode, 2)
            self.assertIn(cause, refused.stderr)
