"""How long a group takes to make room for a second member."""

import statistics
import time

from scenarios import GROUP, PROTOCOLS, Scenario

JOINS = 9


def _median_ms(stage, protocol):
    """From the broker's taking the first join request until both clients report their shares."""
    stage.create_topic(partitions=4)
    first = stage.consumer("c0", protocol)
    times = []
    for number in range(1, JOINS + 1):
        name = f"c{number}"
        stage.share_evenly(first)
        stage.kafka.wait("fetching", group=GROUP)
        # The gate keeps the client's start-up out of the figure.
        stage.kafka.when("member_joining", {"do": "hold", "gate": name}, group=GROUP, client=name)
        second = stage.consumer(name, protocol)
        stage.kafka.wait("held", gate=name)
        started = time.monotonic()
        stage.kafka.do("release", gate=name)
        stage.share_evenly(first, second)
        times.append(max(first.changed_at, second.changed_at) - started)
        second.stop()
    return 1000 * statistics.median(times)


def _printing(protocol):
    def run(stage):
        print(f"{stage.client.label:24}{protocol:13}{_median_ms(stage, protocol):7.1f} ms")

    return Scenario(protocol, run, (protocol,))


TIMINGS = [_printing(protocol) for protocol in PROTOCOLS]
