"""Times the program: its launch, HTTP calls and subcommands, on small and large inputs."""

import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv[1])
RECORD = {"key": "k", "value": "x" * 100}
MANY = 100_000


def report(title, runs, run):
    """If `run` returns a process, that is stopped off the clock."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        after = run()
        times.append((time.perf_counter() - started) * 1000)
        if isinstance(after, subprocess.Popen):
            stop(after)
    low, median, high = statistics.quantiles(times, method="inclusive")
    print(f"  {title:<44}{median:>10.3f} ms  ({low:.3f} to {high:.3f})", flush=True)


def launch(*options):
    process = subprocess.Popen([PROGRAM, "serve", "--port", "0", *options], stdout=subprocess.PIPE)
    return process, json.loads(process.stdout.readline())["control"]


def stop(process):
    process.terminate()
    process.communicate()


@contextmanager
def serving(*options):
    """Gives a function that makes an HTTP call."""
    process, control = launch(*options)
    connection = http.client.HTTPConnection(control.removeprefix("http://"))

    def call(path, body=None):
        connection.request("GET" if body is None else "POST", path, body)
        reply = connection.getresponse()
        content = reply.read()
        assert reply.status == 200, content
        return content

    try:
        yield call
    finally:
        stop(process)


def subcommand(*arguments):
    result = subprocess.run([PROGRAM, *arguments], capture_output=True, check=False)
    assert result.returncode == 0, result.stderr + result.stdout


def file_with(name, text):
    Path(name).write_text(text)
    return name


def scenario(partitions):
    """A group that owns, and has committed on, every partition of a topic."""
    place = {"group": "g", "topic": "t"}
    actions = [{"do": "commit", **place, "partition": p, "offset": 0} for p in range(partitions)]
    actions.append({"do": "add_member", "group": "g", "member": "m", "topics": ["t"]})
    topics = [{"name": "t", "partitions": partitions, "records": [RECORD]}]
    text = json.dumps({"brokers": 3, "topics": topics, "actions": actions})
    return "--scenario", file_with("scenario.json", text)


def time_launches():
    def time_launch(title, runs, *options):
        report(title, runs, lambda: launch(*options)[0])

    print("\nThe program's launch, until it is ready")
    time_launch("no options", 30)
    time_launch("3 nodes and a topic", 30, "--brokers", "3", "--topic", "t")
    time_launch("a scenario with 10,000 partitions", 3, *scenario(10_000))
    for count, runs in [(10, 30), (MANY, 3)]:
        lines = file_with("records.jsonl", (json.dumps(RECORD) + "\n") * count)
        for option in ("--records", "--values"):
            time_launch(f"{option}, {count:,} lines", runs, option, f"t={lines}")
    report("a whole `run` of `true`", 30, lambda: subcommand("run", "--allow-idle", "--", "true"))


def time_records(count, runs):
    append = json.dumps({"do": "append", "topic": "t", "records": [RECORD] * count}).encode()
    read = f"/v1/records?topic=t&partition=0&limit={count}"
    with serving("--topic", "t") as call:
        report(f"append {count:,}", runs, lambda: call("/v1/actions", append))
        report(f"read {count:,}", runs, lambda: call(read))


def measure_large_read():
    process, control = launch("--topic", "t")
    connection = http.client.HTTPConnection(control.removeprefix("http://"))
    append = json.dumps({"do": "append", "topic": "t", "records": [{"value": "x" * 1000}] * 1000})
    for _ in range(200):
        connection.request("POST", "/v1/actions", append)
        connection.getresponse().read()
    connection.request("GET", "/v1/records?topic=t")
    assert len(connection.getresponse().read()) > 200e6
    peak_kb = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
    print(f"  {'peak memory, to hold and read 200 MB':<44}{peak_kb * 1024 / 1e6:>10.0f} MB")
    stop(process)


def time_cluster(partitions, runs):
    print(f"\nCalls and subcommands, with partitions: {partitions:,}")
    with serving(*scenario(partitions)) as call:
        call("/v1/processed", b'{"group": "g", "topic": "t", "partition": 0, "record": 0}')
        for path in ("/v1/snapshot", "/v1/history", "/v1/timeline", "/v1/report"):
            report(f"GET {path}", runs, lambda path=path: call(path))
        before = file_with("before.json", call("/v1/snapshot").decode())
        for line in [
            *("status", "snapshot", f"diff {before}", "report", "rebalance g"),
            *("move-leader t/0", "reassign t/0 3,2,1"),
        ]:
            report(f"mini-broker {line}", runs, lambda line=line: subcommand(*line.split()))


def main():
    with tempfile.TemporaryDirectory() as folder:
        # The subcommands must find no cluster but the benchmark's.
        os.environ["XDG_RUNTIME_DIR"] = folder
        os.environ.pop("MINI_BROKER_CONTROL", None)
        os.chdir(folder)
        time_launches()
        print("\nRecords over HTTP, from Python")
        time_records(1, 500)
        time_records(MANY, 7)
        measure_large_read()
        time_cluster(1, 30)
        time_cluster(10_000, 3)


if __name__ == "__main__":
    main()
