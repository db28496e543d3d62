"""Runs each scenario with each client, and writes build/conformance/matrix.json."""

import argparse
import json
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from clients import CLIENTS, INSTALLED, ROOT, install
from cluster import Cluster
from driver import Driver, DriverOnVirtualClock
from kafka_tools import TOOL_SCENARIOS, TOOLS
from rebalance_times import TIMINGS
from scenarios import SCENARIOS, Stage

MATRIX = ROOT / "build/conformance/matrix.json"


def parse_options():
    parser = argparse.ArgumentParser("tests/clients/run", description=__doc__)
    option = parser.add_argument
    option("--client", default="", help="only those whose 'NAME VERSION' starts with this")
    option("--scenario", default="", help="only those whose name contains this")
    option("--repeat", type=int, default=1, help="runs of each; one failure fails it")
    option("--jobs", type=int, default=6, help="scenarios at once")
    option("--program", type=Path, default=ROOT / "build/debug/bin/mini-broker")
    option("--virtual", action="store_true", help="on the virtual clock, a driver for each run")
    option("--verbose", action="store_true", help="print each run's time")
    option("--rebalance-times", action="store_true", help="time a second member's join instead")
    options = parser.parse_args()
    if min(options.repeat, options.jobs) < 1:
        parser.error("--repeat and --jobs must be at least 1")
    if not options.program.is_file():
        parser.error(f"{options.program} is not built; ./dev conformance clients builds it")
    if options.rebalance_times:
        everything = [(client, TIMINGS) for client in CLIENTS]
    elif options.virtual:
        everything = [(client, SCENARIOS) for client in CLIENTS if client.folder != "go"]
    else:
        everything = [*((client, SCENARIOS) for client in CLIENTS), (TOOLS, TOOL_SCENARIOS)]
    options.plan = [
        (client, chosen)
        for client, scenarios in everything
        if client.label.startswith(options.client)
        and (chosen := [each for each in scenarios if options.scenario in each.name])
    ]
    if not options.plan:
        clients = ", ".join(client.label for client, _ in everything)
        scenarios = ", ".join({each.name: 0 for _, some in everything for each in some})
        parser.error(f"nothing matches. Clients: {clients}. Scenarios: {scenarios}")
    return options


def describe_failure(stage):
    lines = [traceback.format_exc(limit=-3)]
    for command in stage.commands:
        lines += [f"  {command.name}: {event}" for event in command.events[-15:]]
    with suppress(OSError):  # The broker may be what failed.
        lines.append(stage.kafka.get("timeline")["timeline"])
    return "\n".join(lines)


def passes(client, driver, scenario, options, after_driver):
    started = time.monotonic()
    clock = "virtual" if options.virtual else scenario.clock
    kafka = Cluster(options.program, scenario.debug, clock, scenario.settings)
    if options.virtual:
        with log_of(client).open("a") as log:
            driver = DriverOnVirtualClock(client.command(), log, kafka)
    stage = Stage(client, driver, kafka)
    try:
        scenario.run(stage)
        for command in stage.running():
            command.stop()
        kafka.check_clean()
    except Exception:
        # A stuck client keeps connecting, so its ports must not pass to another cluster.
        after_driver.callback(kafka.close)
        print(f"FAIL {client.label}: {scenario.name}\n{describe_failure(stage)}\n", end="")
        with suppress(BrokenPipeError):
            for command in stage.running():
                command.interrupt()
        return False
    kafka.close()
    if options.virtual:
        driver.close()
    if options.verbose:
        print(f"{time.monotonic() - started:5.2f} s {client.label}: {scenario.name}\n", end="")
    return True


def log_of(client):
    return INSTALLED / f"{client.name}-{client.version}.log"


def start_driver(client, cleanup, options):
    install(client.folder)
    if client is TOOLS or options.virtual:
        return None
    log = cleanup.enter_context(log_of(client).open("w"))
    driver = cleanup.enter_context(closing(Driver(client.command(), log)))
    driver.wait("the driver starts", lambda: driver.version, [])
    assert driver.version == client.version, f"the installed version is {driver.version}"
    return driver


def run_client(client, scenarios, pool, options):
    """Gives the client's row of the matrix."""
    results = {
        each.name: f"unsupported: {why}" if (why := client.why_unsupported(each)) else "fail"
        for each in scenarios
    }
    with ExitStack() as after_driver, ExitStack() as cleanup:
        try:
            driver = start_driver(client, cleanup, options)
        except (subprocess.CalledProcessError, AssertionError, OSError) as error:
            print(f"FAIL {client.label} cannot be installed and started: {error}")
            return results
        runs = {
            each.name: [
                pool.submit(passes, client, driver, each, options, after_driver)
                for _ in range(options.repeat)
            ]
            for each in scenarios
            if not client.why_unsupported(each)
        }
        for name, futures in runs.items():
            failures = sum(not future.result() for future in futures)
            results[name] = "fail" if failures else "pass"
    return results


def main():
    options = parse_options()
    whole = not (options.client or options.scenario or options.rebalance_times or options.virtual)
    if whole:
        MATRIX.unlink(missing_ok=True)
    # Clients mostly wait on timers, so they overlap, unless they are being timed.
    clients_at_once, jobs = (1, 1) if options.rebalance_times else (len(options.plan), options.jobs)
    with ThreadPoolExecutor(jobs) as pool, ThreadPoolExecutor(clients_at_once) as clients:
        rows = list(clients.map(lambda entry: run_client(*entry, pool, options), options.plan))
    if whole:
        matrix = [
            {"name": client.name, "version": client.version, "results": row}
            for (client, _), row in zip(options.plan, rows, strict=True)
        ]
        MATRIX.write_text(json.dumps({"clients": matrix}, indent=1) + "\n")
    results = [result for row in rows for result in row.values()]
    passed, failed = results.count("pass"), results.count("fail")
    if not options.rebalance_times:
        print(f"{passed} passed, {failed} failed, {len(results) - passed - failed} unsupported")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
