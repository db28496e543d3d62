"""What the Python services share: their argument, their stop and their files."""

import os
import signal
import sys
import threading

BOOTSTRAP = os.environ["KAFKA_BOOTSTRAP_SERVERS"]
FOLDER = os.environ["MINI_BROKER_RUN_DIR"]
stopping = threading.Event()


def start(*bugs: str) -> str:
    """Returns the chosen bug. After SIGTERM the service has five seconds."""
    bug = sys.argv[1] if len(sys.argv) > 1 else "none"
    if bug not in ("none", *bugs):
        sys.exit(f"no such bug: {bug}")

    def stop(*_: object) -> None:
        stopping.set()
        limit = threading.Timer(5, os._exit, [0])
        limit.daemon = True
        limit.start()

    signal.signal(signal.SIGTERM, stop)
    return bug


def append(name: str, line: bytes) -> None:
    with open(f"{FOLDER}/{name}", "ab", buffering=0) as file:
        file.write(line + b"\n")


def log(what: object) -> None:
    print(repr(what), file=sys.stderr)
