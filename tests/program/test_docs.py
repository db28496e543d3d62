"""The examples in the manual work, and it lists every call and option."""

import json
import os
import re
import subprocess
from pathlib import Path

from harness import PATIENCE_S, PROGRAM, ProgramTest, run_program

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


class Docs(ProgramTest):
    def test_the_http_example_runs(self):
        served = self.serve()
        addresses = {
            "MINI_BROKER_CONTROL": served.control,
            "KAFKA_BOOTSTRAP_SERVERS": served.bootstrap,
        }
        [script] = blocks("http.md", "sh")
        result = subprocess.run(
            ["sh", "-ec", script],
            env=os.environ | addresses,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assert_mentions(result.stdout, "a\nb\n", "COORDINATOR_LOAD_IN_PROGRESS")

    def test_the_scenario_loads(self):
        [scenario] = blocks("cli.md", "json")
        self.assertEqual(self.serve(scenario=json.loads(scenario)).values(), ["v"])

    def test_every_call_is_listed(self):
        error = self.serve().call("GET", "/nowhere")[1]["error"]
        self.assert_mentions(page("http.md"), *error.split("valid calls: ")[1].split(", "))

    def test_every_subcommand_has_examples_and_every_option_is_listed(self):
        manual = page("cli.md") + page("run.md")
        names = re.findall(r"^  ([a-z][a-z-]+)  ", run_program("--help").stdout, re.MULTILINE)
        self.assertIn("explore", names)
        for name in {*names} - {"contract"}:
            with self.subTest(name):
                described = run_program(name, "--help").stdout
                self.assertIn(f"  mini-broker {name}", described.partition("Examples:")[2])
                self.assertIn(f"`{name}", manual)
                for option in re.findall(r"^  (--[a-z-]+)", described, re.MULTILINE):
                    self.assertRegex(manual, rf"[`\[]{option}\b")

    def test_the_records_load(self):
        [lines] = blocks("cli.md", "jsonl")
        served = self.serve("--records", self.file_with(lines.encode()))
        self.assertEqual(served.values(partition=1), ['{"id": 1, "total": 9.50}'])

    def test_the_session_runs(self):
        self.serve("--brokers", "3", "--topic", "orders")
        [script] = blocks("cli.md", "sh")
        script = f'mini_broker() {{ "{PROGRAM}" "$@"; }}\n' + script.replace("mini-", "mini_")
        result = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assert_status(result, 1, "orders/0 leader: 1 -> 2")

    def test_the_cmake_lines_are_those_that_the_packaging_check_builds(self):
        files = [
            *ROOT.glob("tests/packaging/*/CMakeLists.txt"),
            *ROOT.glob("tests/packaging/*.cmake"),
        ]
        built = "".join(file.read_text() for file in files)
        self.assert_mentions(built, *blocks("install.md", "cmake"))
