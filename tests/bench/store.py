"""store.py PROGRAM [MEGABYTES]: times producing with --data-dir beside real Kafka, and restarts.

Both keep their files in the temporary folder, which must be on a disk, and neither waits for it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

PROGRAM = os.path.abspath(sys.argv[1])
MEGABYTES = int(sys.argv[2]) if len(sys.argv) > 2 else 200
START_KAFKA = Path(__file__).parents[1] / "oracle" / "start_kafka"
ROUNDS = 5
# The JVM compiles its hot paths during these.
WARM_UP_ROUNDS = 2


@contextmanager
def serving(folder, *options, killed=False):
    command = [PROGRAM, "serve", "--port", "0", "--data-dir", folder, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["bootstrap"]
        finally:
            process.kill() if killed else process.terminate()


@contextmanager
def kafka():
    with subprocess.Popen(
        [START_KAFKA, "1", "log.segment.delete.delay.ms=0"],
        env=os.environ | {"KAFKA_JVM_OPTIONS": "-Xmx2g"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield process.stdout.readline().strip()


def stream(bootstrap, topic, lines):
    """kcat is the client, since Python would be slower than either broker."""
    settings = ["acks=all", "enable.idempotence=true", "queue.buffering.max.messages=10000000"]
    options = [word for setting in settings for word in ("-X", setting)]
    subprocess.run(["kcat", "-P", "-b", bootstrap, "-t", topic, *options, "-l", lines], check=True)


def streaming(folder, record_bytes, megabytes):
    count = megabytes * 1_000_000 // record_bytes
    lines = Path(folder) / f"lines-{record_bytes}"
    lines.write_bytes((b"x" * record_bytes + b"\n") * count)

    def rate(bootstrap, topic, _producer):
        started = time.perf_counter()
        stream(bootstrap, topic, lines)
        return megabytes / (time.perf_counter() - started)

    return rate


def write_one(producer, topic):
    errors = []
    producer.produce(topic, b"x" * 100, on_delivery=lambda error, _: errors.append(error))
    while not errors:
        producer.poll(1)
    assert errors == [None], errors


def one_at_a_time(_bootstrap, topic, producer):
    count = MEGABYTES * 25
    started = time.perf_counter()
    for _ in range(count):
        write_one(producer, topic)
    return count / (time.perf_counter() - started)


def on_new_topic(bootstrap, topic, partitions, work):
    admin = AdminClient({"bootstrap.servers": bootstrap, "log_level": 3})
    admin.create_topics([NewTopic(topic, partitions, 1)], operation_timeout=60)[topic].result()
    producer = Producer({"bootstrap.servers": bootstrap, "linger.ms": 0})
    write_one(producer, topic)
    rate = work(bootstrap, topic, producer)
    admin.delete_topics([topic], operation_timeout=60)[topic].result()
    return rate


def spread(values, unit):
    return f"{statistics.median(values):>9,.1f} {unit} ({min(values):,.1f} to {max(values):,.1f})"


def time_producing(folder):
    print("\nProducing with acks=all: mini-broker with --data-dir, then Apache Kafka")
    large = streaming(folder, 10_000, MEGABYTES)
    works = [
        ("100 B records", 1, streaming(folder, 100, max(MEGABYTES // 2, 1)), "MB/s"),
        ("10 kB records", 1, large, "MB/s"),
        ("10 kB records, 12 partitions", 12, large, "MB/s"),
        ("one record at a time", 1, one_at_a_time, "/s"),
    ]
    with serving(f"{folder}/producing") as ours, kafka() as theirs:
        for index, (title, partitions, work, unit) in enumerate(works):
            rates = {ours: [], theirs: []}
            for turn in range(WARM_UP_ROUNDS + ROUNDS):
                for side, taken in rates.items():
                    taken.append(on_new_topic(side, f"t{index}-{turn}", partitions, work))
            us, them = (taken[WARM_UP_ROUNDS:] for taken in rates.values())
            ratio = statistics.median(us) / statistics.median(them)
            print(f"  {title:<30}{spread(us, unit)}{spread(them, unit)}  {ratio:.2f}x", flush=True)


def time_restarts(folder):
    print("\nA restart after kill -9, until it is ready")
    lines = Path(folder) / "lines"
    for title, partitions, count in [
        ("10 records", 1, 10),
        ("10,000 partitions", 10_000, 10),
        (f"{MEGABYTES * 5:,} MB of records", 12, MEGABYTES * 5000),
    ]:
        lines.write_bytes((b"x" * 1000 + b"\n") * count)
        data = f"{folder}/restart-{partitions}"
        with serving(data, "--topic", f"t:{partitions}", killed=True) as bootstrap:
            stream(bootstrap, "t", lines)
        times = []
        for _ in range(ROUNDS):
            started = time.perf_counter()
            with serving(data, killed=True):
                times.append((time.perf_counter() - started) * 1000)
        print(f"  {title:<30}{spread(times, 'ms')}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        # A killed `serve` leaves its entry in the list of running clusters.
        os.environ["XDG_RUNTIME_DIR"] = folder
        time_producing(folder)
        time_restarts(folder)


if __name__ == "__main__":
    main()
