"""readme.py PROGRAM BILLING_DEMO: times the README's two examples, which must fail as it shows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from program import report

LEDGER = Path(__file__).resolve().parents[2] / "examples/ledger"


def main(program, billing_demo):
    with tempfile.TemporaryDirectory() as artifacts:
        # Debian's confluent-kafka is installed for the Python in /usr/bin.
        path = f"{Path(program).resolve().parent}:/usr/bin:{os.environ['PATH']}"
        variables = os.environ | {"PATH": path, "MINI_BROKER_ARTIFACTS": artifacts}

        def fail(command, words):
            result = subprocess.run(
                command, cwd=LEDGER, env=variables, capture_output=True, text=True, check=False
            )
            assert result.returncode == 1 and words in result.stdout + result.stderr, result

        print("\nThe README's examples, from launch to exit")
        report("explore", 9, lambda: fail(["./explore.sh"], "failed again in 3 of 3 runs"))
        report("the GoogleTest", 31, lambda: fail([Path(billing_demo).resolve()], "Which is: 11"))


if __name__ == "__main__":
    main(*sys.argv[1:])
