"""Talks to a driver: a program that puts one client library behind lines of JSON.

A driver first writes {"version"}. It then reads commands {"id", "op", "settings", ...} and runs
each at once, on a client of its own made from `settings`. It writes {"id", EVENT: VALUE} as things
happen, and ends a command with the event "done" or "error". The event "note" is text for a
failure's report. A driver exits when its input ends.

produce   topic, codec, batches: [{records: [{key, value, header}], abort}], [transactional_id]
          Sends to partition 0 and waits for each batch, which is a transaction if there is an id.
consume   topic, group, protocol, [forward_to, transactional_id, producer_settings]
          Reads committed records from the earliest, until {"id", "op": "stop"}. Commits each one,
          or copies it to `forward_to` and commits it in one transaction. Events: "assigned" and
          "revoked" with partition numbers, and "record" {partition, offset, key, value, header}.
Admin     create_topic and grow_topic (topic, partitions), delete_topic (topic), set_config (topic,
          name, value), get_config (topic, name), delete_records (topic, before), group_members
          (group, protocol) and group_offset (group, topic). "done" carries the answer.
"""

import itertools
import json
import os
import subprocess
import threading
import time
from types import SimpleNamespace

# Only a failure waits this long.
TIMEOUT_S = 60


class Command:
    """What a driver has said of one command so far."""

    def __init__(self, driver, number, name):
        self.driver = driver
        self.number = number
        self.name = name
        self.events = []
        self.records = []
        self.owned = set()
        self.changed_at = 0.0
        self.ended = False
        self.error = None
        self.answer = None

    def hear(self, event, value):
        self.events.append(f"{event} {value}"[:300])
        match event:
            case "record":
                self.records.append(value)
            case "assigned" | "revoked":
                owned = self.owned | set(value) if event == "assigned" else self.owned - set(value)
                if owned != self.owned:
                    self.owned, self.changed_at = owned, time.monotonic()
            case "done":
                self.ended, self.answer = True, value
            case "error":
                self.ended, self.error = True, value

    def finish(self):
        self.driver.wait(f"{self.name} ends", lambda: self.ended, [self])
        return self.answer

    def interrupt(self):
        self.driver.send({"id": self.number, "op": "stop"})

    def stop(self):
        self.interrupt()
        self.finish()


class Driver:
    def __init__(self, arguments, log):
        self._process = self._launch(arguments, log)
        self._changed = threading.Condition()
        self._writing = threading.Lock()
        self._numbers = itertools.count(1)
        self._commands = {}
        self._exited = False
        self._log = log.name
        self.version = None
        threading.Thread(target=self._listen, daemon=True).start()

    def _launch(self, arguments, log):
        return subprocess.Popen(
            arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
        )

    def _await(self, holds):
        with self._changed:
            return self._changed.wait_for(holds, TIMEOUT_S)

    def _listen(self):
        try:
            for line in self._process.stdout:
                fields = json.loads(line)
                with self._changed:
                    if "version" in fields:
                        self.version = fields["version"]
                    else:
                        self._commands[fields.pop("id")].hear(*fields.popitem())
                    self._changed.notify_all()
        finally:
            with self._changed:
                self._exited = True
                self._changed.notify_all()

    def send(self, fields):
        with self._writing:
            print(json.dumps(fields), file=self._process.stdin, flush=True)

    def start(self, name, /, **fields):
        with self._changed:
            command = Command(self, next(self._numbers), name)
            self._commands[command.number] = command
        self.send({"id": command.number, **fields})
        return command

    def wait(self, what, holds, commands):
        """Waits until `holds()`, and fails at once if one of the commands does."""
        held = self._await(lambda: holds() or self._exited or any(each.error for each in commands))
        with self._changed:
            for command in commands:
                assert not command.error, f"{command.name} failed: {command.error}"
            assert not self._exited, f"the driver exited; see {self._log}"
            assert held, f"timed out waiting until {what}"

    def close(self):
        self._process.kill()
        self._process.wait()


class DriverOnVirtualClock(Driver):
    """The cluster's program starts it, and it lasts as long as that."""

    def __init__(self, arguments, log, kafka):
        self._kafka = kafka
        super().__init__(arguments, log)

    def _launch(self, arguments, log):
        (its_input, commands), (events, its_output) = os.pipe(), os.pipe()
        self._its_ends = its_input, its_output
        ends = f"/proc/{os.getpid()}/fd"
        script = f'exec "$@" <{ends}/{its_input} >{ends}/{its_output} 2>>"$0"'
        command = ["sh", "-c", script, log.name, *map(str, arguments)]
        self._kafka.ask_program("spawn", name="driver", command=command)
        return SimpleNamespace(stdin=os.fdopen(commands, "w"), stdout=os.fdopen(events))

    def _await(self, holds):
        pause = {"late": False, "began": None}
        while True:
            with self._changed:
                if (held := holds()) or pause["late"]:
                    return held
            pause = self._kafka.ask_program(
                "rest", timeout_ms=TIMEOUT_S * 1000, began=pause["began"]
            )

    def close(self):
        self._process.stdin.close()
        for end in self._its_ends:
            os.close(end)
