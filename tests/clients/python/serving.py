"""The side of the protocol in ../driver.py that the Python drivers share."""

import json
import sys
import threading
import traceback

_output = threading.Lock()


def _write_line(line):
    with _output:
        print(json.dumps(line), flush=True)


class Command:
    """A command's fields are its attributes."""

    transactional_id = None
    forward_to = None

    def __init__(self, fields):
        self.__dict__.update(fields)
        self.stopped = threading.Event()

    def emit(self, event, value):
        _write_line({"id": self.id, event: value})

    def emit_partitions(self, event, partitions):
        self.emit(event, [each.partition for each in partitions])

    def emit_record(self, partition, offset, key, value, headers):
        texts = {"key": key.decode(), "value": value.decode(), "header": headers[0][1].decode()}
        self.emit("record", {"partition": partition, "offset": offset, **texts})


def arguments_of(record):
    """What each of these libraries takes to send a record."""
    return {
        "partition": 0,
        "key": record["key"].encode(),
        "value": record["value"].encode(),
        "headers": [("h", record["header"].encode())],
    }


def serve(version, produce, consume, administer):
    def run(command):
        try:
            operation = {"produce": produce, "consume": consume}.get(command.op, administer)
            command.emit("done", operation(command))
        except Exception:
            command.emit("error", traceback.format_exc())

    _write_line({"version": version})
    commands = {}
    for line in sys.stdin:
        command = Command(json.loads(line))
        if command.op == "stop":
            commands[command.id].stopped.set()
        else:
            commands[command.id] = command
            threading.Thread(target=run, args=[command], daemon=True).start()
