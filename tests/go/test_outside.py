"""Uses the Go module outside the checkout: from a package, from git, and with printed rules."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tutorial import follow

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["MINI_BROKER_PROGRAM"])
MODULE = "mini-broker.test/minibroker"

# The printed rules are statements on a cluster. This one sends them to a recorder.
RECORDER = """
package minibroker_test

import (
	"testing"
	"time"

	"mini-broker.test/minibroker"
)

func TestPrinted(t *testing.T) {
	kafka := minibroker.Recorder(t)
%s}
"""


def present(fields):
    return {name: value for name, value in fields.items() if value is not None}


class Outside(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.scratch / "wallet"
        self.project.mkdir()
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith("MINI_BROKER_")}

    def output_of(self, *command, folder=None):
        command = [*map(str, command)]
        folder = folder or self.project
        return subprocess.check_output(command, cwd=folder, env=self.variables, text=True).strip()

    def forget_later(self, host):
        """Takes what the test installs out of the module cache, which it shares for speed."""
        cache = Path(self.output_of("go", "env", "GOMODCACHE"))

        def entries():
            return {*cache.glob(f"{host}/**/*@v?.*"), *cache.glob(f"cache/download/{host}/**/@v/*")}

        def forget(before):
            for entry in map(str, entries() - before):
                subprocess.run(["chmod", "-R", "u+w", entry], check=True)
                subprocess.run(["rm", "-r", entry], check=True)

        self.addCleanup(forget, entries())

    def test_the_package_runs_the_tutorial_with_the_program_inside(self):
        self.forget_later("mini-broker.test")
        proxy = self.scratch / "build/go"
        self.output_of(sys.executable, ROOT / "scripts/go_module.py", PROGRAM.parent, proxy)
        self.variables |= {
            "MINI_BROKER": str(self.scratch),
            "GOCACHE": self.output_of("go", "env", "GOCACHE"),
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
        }
        follow("go", self.project, self.variables, install=True)
        [unpacked] = self.scratch.glob("cache/mini-broker/*/*")
        self.assertEqual(unpacked.stat().st_size, PROGRAM.stat().st_size)

    def test_a_git_url_runs_the_tutorial_with_the_program_on_the_path(self):
        self.forget_later("git.test")
        origin = self.scratch / "mini-broker"
        shutil.copytree(ROOT / "fixtures/go", origin / "fixtures/go")
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for words in "init -b main", "add .", "commit --no-gpg-sign -m Test":
            self.output_of(*git, *words.split(), folder=origin)
        self.variables |= {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "GOPRIVATE": "git.test",
            "GIT_ALLOW_PROTOCOL": "file:https",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{self.scratch.as_uri()}/.insteadOf",
            "GIT_CONFIG_VALUE_0": "https://git.test/",
        }
        self.output_of("go", "mod", "init", "wallet")
        source = "git.test/mini-broker.git/fixtures/go@main"
        self.output_of(
            "go", "mod", "edit", f"-require={MODULE}@v0.1.0", f"-replace={MODULE}={source}"
        )
        self.output_of("go", "get", MODULE, "github.com/twmb/franz-go/pkg/kgo@v1.22.5")
        follow("go", self.project, self.variables)

    def test_printed_rules_compile_and_mean_the_same(self):
        self.output_of(ROOT / "build/debug/bin/print_samples", self.scratch)
        module = shutil.copytree(
            ROOT / "fixtures/go",
            self.scratch / "module",
            ignore=shutil.ignore_patterns("*_test.go"),
        )
        shutil.copy(ROOT / "tests/go/recorder.go.in", module / "recorder_test.go")
        (module / "printed_test.go").write_text(
            RECORDER % (self.scratch / "printed.go").read_text()
        )
        self.output_of("go", "test", "-run=TestPrinted", folder=module)
        recorded = [*map(json.loads, (module / "rules.jsonl").read_text().splitlines())]
        wanted = json.loads((self.scratch / "printed.json").read_text(), object_hook=present)[
            "rules"
        ]
        self.assertEqual(len(recorded), len(wanted))
        for got, rule in zip(recorded, wanted, strict=True):
            self.assertEqual({"when": got["when"], "then": got["then"]}, rule)


if __name__ == "__main__":
    unittest.main()
