"""What the tests of `run` and `explore` share."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from harness import PATIENCE_S, PROGRAM, ProgramTest, numbered

BILLING = [sys.executable, "-B", str(Path(__file__).with_name("billing.py"))]
UNTIL_DRAINED = ["--until", "drained:billing"]
CHARGED_ONCE = ["--verify", 'seq 0 1 | diff - "$MINI_BROKER_RUN_DIR/ledger"']
READ_ORDERS = 'kcat -q -C -e -X fetch.wait.max.ms=5 -b "$KAFKA_BOOTSTRAP_SERVERS" -t orders'


class JobTest(ProgramTest):
    def orders(self, *rules):
        scenario = {"topics": [{"name": "orders", "records": numbered(2)}], "rules": rules}
        return ["--scenario", self.file_with(json.dumps(scenario).encode())]

    def junit(self):
        return ["--junit", str(self.folder / "reports" / "junit.xml")]

    def junit_suite(self):
        return ElementTree.parse(self.folder / "reports" / "junit.xml").find("testsuite")

    def start_family(self, subcommand, escapes=True):
        """Starts a command with descendants. Returns the program, and a pipe that they all hold."""
        pipe = self.folder / "pipe"
        pipe.unlink(missing_ok=True)
        os.mkfifo(pipe)
        child = "sh -c 'trap \"\" TERM INT; sleep 600 & echo; wait'"
        runaway = "setsid" if escapes and sys.platform == "linux" else ""
        script = f"exec >{pipe}; {child} & ({runaway} {child} &); wait"
        program = subprocess.Popen(
            [PROGRAM, subcommand, "--", "sh", "-c", script], stderr=subprocess.DEVNULL
        )
        self.addCleanup(program.wait, PATIENCE_S)
        self.addCleanup(program.terminate)
        reader = pipe.open("rb", buffering=0)
        self.addCleanup(reader.close)
        self.assertEqual(reader.read(1) + reader.read(1), b"\n\n")
        return program, reader
