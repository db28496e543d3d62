"""The clients, how to start each one's driver, and what each is known to lack."""

import functools
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
INSTALLED = ROOT / "build/conformance/clients"
KAFKA_VERSION = "4.3.1"

_installing = {
    folder: threading.Lock() for folder in ["librdkafka", "java", "python", "go", "kafkajs"]
}


def install(folder):
    with _installing[folder]:
        subprocess.run([HERE / "install", folder], check=True)


@functools.cache
def java():
    """The start of a command line for a short-lived JVM with Kafka's classes."""
    jars = subprocess.check_output([ROOT / "tests/oracle/kafka_jars"], text=True).strip()
    options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *options, quiet, "-cp", f"{INSTALLED}/java:{jars}"]


@dataclass(frozen=True)
class Client:
    name: str
    version: str
    folder: str
    # Gives the driver's command line, once its folder is installed.
    command: object
    # The names of its settings in client_config: the usual one, and those for other roles.
    usual_preset: str
    other_presets: dict = field(default_factory=dict)
    # Features that the library does not have, each with the reason that the matrix shows.
    lacks: dict = field(default_factory=dict)
    # It rejoins its group when a leader moves, which races its own commits.
    rejoins_on_leader_change: bool = False

    @property
    def label(self):
        return f"{self.name} {self.version}"

    def preset(self, role):
        return self.other_presets.get(role, self.usual_preset)

    def why_unsupported(self, scenario):
        return next((self.lacks[need] for need in scenario.needs if need in self.lacks), None)


def _python(script, *environment):
    return lambda: ["env", *environment, INSTALLED / "python/bin/python", HERE / "python" / script]


_NO_KIP848 = {"kip848": "the client has no KIP-848"}
_EAGER_ONLY = {**_NO_KIP848, "cooperative": "the client has no cooperative rebalancing"}
_NO_DETECTION = {"truncation_detection": "the client does not check leader epochs (KIP-320)"}
_LIBRDKAFKA = "librdkafka", {"kip848": "librdkafka-consumer-protocol"}
_KAFKA_PYTHON = "kafka-python", {"producer": "kafka-python-producer"}

CLIENTS = [
    Client(
        "librdkafka",
        "2.0.2",
        "librdkafka",
        lambda: [INSTALLED / "librdkafka/driver"],
        *_LIBRDKAFKA,
        lacks=_NO_KIP848 | _NO_DETECTION,
    ),
    Client(
        "librdkafka",
        "2.14.1",
        "librdkafka",
        lambda: [
            "env",
            f"LD_LIBRARY_PATH={INSTALLED}/librdkafka/current/lib",
            INSTALLED / "librdkafka/driver",
        ],
        *_LIBRDKAFKA,
    ),
    Client(
        "java",
        KAFKA_VERSION,
        "java",
        lambda: [*java(), "Driver"],
        "java",
        {"kip848": "java-consumer-protocol"},
    ),
    Client("confluent-kafka", "2.16.2", "python", _python("confluent_driver.py"), *_LIBRDKAFKA),
    Client(
        "kafka-python",
        "2.0.2",
        "python",
        _python("kafka_python_driver.py", f"PYTHONPATH={INSTALLED}/python/old"),
        *_KAFKA_PYTHON,
        lacks={
            **_EAGER_ONLY,
            **_NO_DETECTION,
            "transactions": "the client has no transactions",
            "delete_records": "the client has no DeleteRecords",
        },
    ),
    Client(
        "kafka-python",
        "3.0.13",
        "python",
        _python("kafka_python_driver.py"),
        *_KAFKA_PYTHON,
        lacks=_NO_KIP848,
    ),
    Client(
        "aiokafka",
        "0.15.0",
        "python",
        _python("aiokafka_driver.py"),
        "aiokafka",
        {"producer": "aiokafka-producer"},
        lacks=_EAGER_ONLY | _NO_DETECTION,
    ),
    Client("franz-go", "1.22.5", "go", lambda: [INSTALLED / "go/driver", "franz-go"], "franz-go"),
    Client(
        "sarama",
        "1.62.0",
        "go",
        lambda: [INSTALLED / "go/driver", "sarama"],
        "sarama",
        lacks=_NO_KIP848 | _NO_DETECTION,
    ),
    Client(
        "kafka-go",
        "0.4.51",
        "go",
        lambda: [INSTALLED / "go/driver", "kafka-go"],
        "kafka-go",
        lacks={
            **_EAGER_ONLY,
            **_NO_DETECTION,
            "transactions": "the client has no transactions",
            "delete_records": "the client has no DeleteRecords",
            "reset_past_end": "the client waits when its position is past the log's end",
        },
    ),
    Client(
        "kafkajs",
        "2.2.4",
        "kafkajs",
        lambda: ["node", INSTALLED / "kafkajs/driver.js"],
        "kafkajs",
        lacks={
            **_EAGER_ONLY,
            **_NO_DETECTION,
            **dict.fromkeys(["snappy", "lz4", "zstd"], "the client needs a plug-in for this codec"),
        },
        rejoins_on_leader_change=True,
    ),
]
