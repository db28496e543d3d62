"""The virtual clock under load, with real servers, and with each client."""

import argparse
import collections
import http.server
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SERVICES = ROOT / "tests/clock/services"
POSTGRES = Path("/usr/lib/postgresql/15/bin")
SHOW_ALL = 'cat "$MINI_BROKER_RUN_DIR/ledger"; curl -s "$MINI_BROKER_CONTROL/v1/history"'


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def under_load(options):
    with ExitStack() as spinners:
        for _ in range(options.load):
            spinners.enter_context(running(["sh", "-c", "while :; do :; done"]))
        yield


def run_many(options, count, scenario, *command):
    """Gives the ledger and the events of each run, or raises at one that fails."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "scenario.json"
        file.write_text(json.dumps(scenario))
        arguments = ["--scenario", file, "--artifacts", folder, "--until", "drained:billing"]
        run = [options.bin / "mini-broker", "run", "--clock", options.clock]

        def run_one(_):
            result = subprocess.run(
                [*run, *arguments, "--verify", SHOW_ALL, "--", *command],
                capture_output=True,
                text=True,
                check=False,
            )
            if result.returncode != 0:
                return None, result.stderr
            ledger, brace, history = result.stdout.partition("{")
            return ledger.split(), json.loads(brace + history)["events"]

        with under_load(options), ThreadPoolExecutor(options.jobs) as pool:
            runs = list(pool.map(run_one, range(count)))
    failed = [why for ledger, why in runs if ledger is None]
    assert not failed, f"{len(failed)} of {count} runs failed. The first:\n{failed[0]}"
    return runs


def scenario_with(partitions, each, point, record):
    """Orders in each partition, and an eviction at one of the first."""
    records = [{"value": str(n), "partition": n // each} for n in range(partitions * each)]
    when = {"point": point, "group": "billing", "topic": "orders", "partition": 0, "record": record}
    return {
        "topics": [{"name": "orders", "partitions": partitions, "records": records}],
        "rules": [{"when": when, "then": [{"do": "evict_member"}]}],
    }


def check_repeats(options):
    count = 1000 if options.full else 30
    scenario = scenario_with(2, 120, "about_to_commit", 60) | {"brokers": 3}
    two = ["sh", "-c", '"$0" & "$0" & wait', options.bin / "clock_flusher"]
    runs = run_many(options, count, scenario, *two)
    duplicates = collections.Counter(len(ledger) - len(set(ledger)) for ledger, _ in runs)
    ledgers = {tuple(ledger) for ledger, _ in runs}
    # Connections are numbered as they arrive, and say nothing of what happened.
    histories = collections.Counter(
        json.dumps([event | {"time_us": 0, "connection": 0} for event in events])
        for _, events in runs
    )
    print(
        f"Two instances with a flush timer, {count} runs. Runs by duplicates: {dict(duplicates)}. "
        f"{len(ledgers)} distinct ledgers and {len(histories)} distinct histories, "
        f"the commonest in {max(histories.values())} runs."
    )
    assert all(len(set(ledger)) == 240 for ledger, _ in runs), "orders were lost"
    assert 0 not in duplicates, "the verdict changed: some runs had no duplicates"


def check_caller(options, kind, port):
    count = 200 if options.full else 6
    scenario = scenario_with(1, 5, "about_to_commit", 4)
    runs = run_many(
        options, count, scenario, sys.executable, SERVICES / "caller.py", kind, str(port)
    )
    found = sum(sorted(ledger) == sorted("01234" * 2) for ledger, _ in runs)
    print(f"A consumer that calls {kind}: no timeout in {count} runs, duplicates found in {found}.")
    assert found == count


def check_postgres(options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # PostgreSQL refuses to run as root.
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": "/"}
    as_owner = quietly | ({"user": "nobody"} if os.geteuid() == 0 else {})
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        data = ["-D", f"{folder}/data"]
        initdb = [POSTGRES / "initdb", *data, "-U", "test", "-A", "trust", "--no-sync"]
        subprocess.run(initdb, check=True, **as_owner)
        settings = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        pg_ctl = [POSTGRES / "pg_ctl", *data, "--wait"]
        subprocess.run([*pg_ctl, "-o", settings, "start"], check=True, **as_owner)
        try:
            psql = [POSTGRES / "psql", f"host=127.0.0.1 port={port} user=test dbname=postgres"]
            create = "CREATE TABLE orders (run text, id int)"
            subprocess.run([*psql, "-c", create], check=True, **quietly)
            check_caller(options, "postgres", port)
        finally:
            subprocess.run([*pg_ctl, "-m", "immediate", "stop"], check=True, **as_owner)


class SlowLedger(http.server.BaseHTTPRequestHandler):
    """Keeps what is posted to each path."""

    def do_POST(self):
        self.server.orders[self.path] += self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def do_GET(self):
        time.sleep(0.04)
        self.send_response(200)
        self.end_headers()
        time.sleep(0.04)
        self.wfile.write(self.server.orders[self.path])

    def log_message(self, *_):
        pass


def check_http(options):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), SlowLedger) as server:
        server.orders = collections.defaultdict(bytes)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        check_caller(options, "http", server.server_port)
        server.shutdown()


def check_go(options):
    """Linked statically, and with cgo, where the hooks load but are not called."""
    for cgo in "01":
        with tempfile.TemporaryDirectory() as folder:
            build = ["go", "build", "-o", f"{folder}/sleeper", SERVICES / "sleeper.go"]
            subprocess.run(build, env=os.environ | {"CGO_ENABLED": cgo}, check=True)
            run = ["run", "--clock", "virtual", "--allow-idle", "--timeout", "30s", "--"]
            result = subprocess.run(
                [options.bin / "mini-broker", *run, f"{folder}/sleeper"],
                capture_output=True,
                text=True,
                check=False,
            )
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("\n") == result.stderr.count("Ran in real time") == 1
    print("A Go program runs in real time, and one line says so.")


def check_clients(options):
    """The part `clients` runs the same scenarios in real time."""
    matrix = [ROOT / "tests/clients/run", "--virtual", "--program", options.bin / "mini-broker"]
    for scenario in [""] if options.full else ["exact_duplicate"]:
        command = [*matrix, "--jobs", str(options.jobs), "--scenario", scenario]
        assert subprocess.run(command, check=False).returncode == 0, "the client matrix failed"


CHECKS = {
    "repeats": check_repeats,
    "postgres": check_postgres,
    "http": check_http,
    "go": check_go,
    "clients": check_clients,
}


def main():
    parser = argparse.ArgumentParser("tests/clock/run", description=__doc__)
    option = parser.add_argument
    option("--only", choices=CHECKS, action="append", help="may be repeated")
    option("--full", action="store_true", help="1,000 and 200 runs, and every client scenario")
    option("--load", type=int, default=os.cpu_count(), help="processes that spin meanwhile")
    option("--jobs", type=int, default=4, help="runs at once")
    option("--clock", default="virtual", help="`real` shows how the runs fare without it")
    option("--bin", type=Path, default=ROOT / "build/debug/bin")
    options = parser.parse_args()
    failed = False
    for name in options.only or CHECKS:
        try:
            CHECKS[name](options)
        except AssertionError as error:
            print(f"FAIL {name}: {error}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
