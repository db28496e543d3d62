"""What the tests of --data-dir share."""

import json
import signal
import socket
import urllib.request

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource
from harness import PATIENCE_S, ProgramTest

QUICK = {"reconnect.backoff.ms": 10, "reconnect.backoff.max.ms": 50, "log_level": 0}


def producer_for(bootstrap, **settings):
    dotted = {name.replace("_", "."): value for name, value in settings.items()}
    return Producer({"bootstrap.servers": bootstrap, "retry.backoff.ms": 10, **QUICK, **dotted})


def consumer_for(bootstrap, group, **more):
    settings = {"bootstrap.servers": bootstrap, "group.id": group, "enable.auto.commit": False}
    reading = {"enable.partition.eof": True, "fetch.wait.max.ms": 10}
    return Consumer(settings | reading | QUICK | more)


def admin_for(served):
    return AdminClient({"bootstrap.servers": served.bootstrap, **QUICK})


def send(producer, topic, value, partition=0):
    """The offset, or the error."""
    outcome = []
    producer.produce(
        topic,
        value,
        partition=partition,
        on_delivery=lambda error, message: outcome.append(error or message.offset()),
    )
    producer.flush(PATIENCE_S)
    return outcome[0]


def read_committed(bootstrap, topic, partition=0, offset=0):
    consumer = consumer_for(bootstrap, "reader")
    consumer.assign([TopicPartition(topic, partition, offset)])
    values = []
    while not (message := consumer.poll(PATIENCE_S)).error():
        values.append(message.value().decode())
    consumer.close()
    assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
    return values


def setting(served, kind, name, key):
    admin = admin_for(served)
    [answer] = admin.describe_configs([ConfigResource(kind, name)]).values()
    return answer.result(PATIENCE_S)[key].value


def call_registry(served, method, path, body=None):
    request = urllib.request.Request(
        json.loads(served.ready_line)["registry"] + path,
        None if body is None else json.dumps(body).encode(),
        {"Content-Type": "application/json"},
        method=method,
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=PATIENCE_S) as answer:
        return json.load(answer)


def act(served, action, **fields):
    served.post("/v1/actions", {"do": action, **fields})


def committed(served, group, topic="orders"):
    return served.get(f"/v1/committed-offset?group={group}&topic={topic}&partition=0")["offset"]


class FolderTest(ProgramTest):
    @property
    def data(self):
        return self.folder / "data"

    def serve_folder(self, *arguments, **options):
        return self.serve("--data-dir", str(self.data), *arguments, **options)

    def restart(self, served, *arguments, **options):
        served.stop(signal.SIGKILL)
        return self.serve_folder(*arguments, **options)

    def held_port(self):
        """Arguments for a port that stays this test's while the program is down."""
        holder = self.enterContext(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return "--port", str(holder.getsockname()[1])
