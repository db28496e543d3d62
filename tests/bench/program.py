"""Times the program: its launch, and HTTP calls with small and large bodies."""

import http.client
import json
import statistics
import subprocess
import sys
import time


def launch(program):
    process = subprocess.Popen(
        [program, "serve", "--port", "0", "--brokers", "3", "--topic", "t"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    return process, json.loads(process.stdout.readline())


def report(title, runs, run):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        after = run()
        times.append((time.perf_counter() - started) * 1000)
        if isinstance(after, subprocess.Popen):
            after.terminate()
            after.communicate()
    low, median, high = statistics.quantiles(times)
    print(f"  {title:<44}{median:>10.3f} ms  ({low:.3f} to {high:.3f})")


def main(program):
    print("\nThe program, called from Python")
    report("launch, until ready", 30, lambda: launch(program)[0])
    process, addresses = launch(program)
    connection = http.client.HTTPConnection(addresses["control"].removeprefix("http://"))

    def call(method, path, body=None):
        connection.request(method, path, body)
        reply = connection.getresponse()
        content = reply.read()
        assert reply.status == 200, content

    def append(count):
        records = [{"value": "x" * 100}] * count
        return json.dumps({"do": "append", "topic": "t", "records": records}).encode()

    one, many = append(1), append(100_000)
    try:
        report("GET /v1/snapshot", 500, lambda: call("GET", "/v1/snapshot"))
        report("append 1 record", 500, lambda: call("POST", "/v1/actions", one))
        report("append 100,000 records", 5, lambda: call("POST", "/v1/actions", many))
        records = "/v1/records?topic=t&partition=0&limit=100000"
        report("read 100,000 records", 5, lambda: call("GET", records))
    finally:
        process.terminate()
        process.communicate()


if __name__ == "__main__":
    main(sys.argv[1])
