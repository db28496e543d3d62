"""A consumer with production settings that hands each order to a server, with a timeout of 1 s.

    caller.py postgres PORT | http PORT

It exits with an error at any timeout. At SIGTERM it writes what the server has to its ledger.
"""

import ctypes
import os
import select
import signal
import sys
import time
import urllib.request
from pathlib import Path

from confluent_kafka import Consumer

TIMEOUT_S = 1
FOLDER = Path(os.environ["MINI_BROKER_RUN_DIR"])


class Postgres:
    """libpq's asynchronous calls, as a driver with a query timeout uses them."""

    def __init__(self, port):
        self.pq = ctypes.CDLL("libpq.so.5")
        self.pq.PQconnectdb.restype = self.pq.PQgetResult.restype = ctypes.c_void_p
        self.pq.PQgetvalue.restype = ctypes.c_char_p
        address = f"host=127.0.0.1 port={port} user=test dbname=postgres connect_timeout=10"
        self.connection = ctypes.c_void_p(self.pq.PQconnectdb(address.encode()))
        assert self.pq.PQstatus(self.connection) == 0

    def query(self, text):
        assert self.pq.PQsendQuery(self.connection, text.encode())
        deadline, value = time.monotonic() + TIMEOUT_S, b""
        while True:
            while self.pq.PQisBusy(self.connection):
                left = max(deadline - time.monotonic(), 0)
                if not select.select([self.pq.PQsocket(self.connection)], [], [], left)[0]:
                    raise TimeoutError(text)
                assert self.pq.PQconsumeInput(self.connection)
            if not (result := ctypes.c_void_p(self.pq.PQgetResult(self.connection))):
                return value.decode()
            assert self.pq.PQresultStatus(result) in (1, 2), text
            if self.pq.PQntuples(result):
                value = self.pq.PQgetvalue(result, 0, 0)

    def add(self, order):
        self.query(f"INSERT INTO orders SELECT '{FOLDER}', {int(order)} FROM pg_sleep(0.005)")

    def orders(self):
        return self.query(f"SELECT string_agg(id || E'\\n', '') FROM orders WHERE run = '{FOLDER}'")


class Http:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}{FOLDER}"

    def add(self, order):
        urllib.request.urlopen(self.url, order + b"\n", TIMEOUT_S).read()

    def orders(self):
        return urllib.request.urlopen(self.url, timeout=TIMEOUT_S).read().decode()


server = {"postgres": Postgres, "http": Http}[sys.argv[1]](int(sys.argv[2]))
stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
consumer = Consumer(
    {
        "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
        "group.id": "billing",
        "auto.offset.reset": "earliest",
    }
)
consumer.subscribe(["orders"])
while not stopping:
    if (record := consumer.poll(0.1)) and not record.error():
        server.add(record.value())
consumer.close()
(FOLDER / "ledger").write_text(server.orders())
