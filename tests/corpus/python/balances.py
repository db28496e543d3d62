"""Keeps each account's balance in a store, with a cache in front. Each order counts exactly once.

An account's orders are all in one partition. The consumer has the aiokafka preset's short waits.
"""

import asyncio
import os
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord
from aiokafka.errors import KafkaError
from asyncio_service import close, connect, keep_running
from service import BOOTSTRAP, FOLDER, log, start, stopping

BUG = start("no_offset_check", "stale_cache", "unfenced_write")


class Row(NamedTuple):
    version: int = 0
    offset: int = -1
    balance: int = 0


# Each version of a row is a symbolic link that holds its fields. Making one is atomic, fails if it
# exists, and takes no lock that a frozen instance could keep.
def load(account: str) -> Row:
    folder = f"{FOLDER}/balances/{account}"
    os.makedirs(folder, exist_ok=True)
    version = max(map(int, os.listdir(folder)), default=0)
    if version == 0:
        return Row()
    return Row(version, *map(int, os.readlink(f"{folder}/{version:03}").split()))


def store(account: str, row: Row) -> None:
    try:
        os.symlink(f"{row.offset} {row.balance}", f"{FOLDER}/balances/{account}/{row.version:03}")
    except FileExistsError:
        # Another owner has applied this order. The bug is an UPDATE that names no version.
        if BUG == "unfenced_write":
            store(account, row._replace(version=row.version + 1))


class Balances(ConsumerRebalanceListener):
    def __init__(self) -> None:
        self.cache: dict[str, Row] = {}
        self.working = asyncio.Lock()

    async def on_partitions_revoked(self, revoked: object) -> None:
        async with self.working:
            pass

    async def on_partitions_assigned(self, assigned: object) -> None:
        if BUG != "stale_cache":
            self.cache.clear()

    async def apply(self, order: ConsumerRecord) -> None:
        account, amount = order.key.decode(), int(order.value[1:])
        row = self.cache.get(account) or load(account)
        if order.offset <= row.offset and BUG != "no_offset_check":
            return
        await asyncio.sleep(0.01)  # The database's round trip.
        self.cache[account] = Row(row.version + 1, order.offset, row.balance + amount)
        store(account, self.cache[account])

    async def run(self) -> None:
        consumer = AIOKafkaConsumer(
            bootstrap_servers=BOOTSTRAP,
            group_id="balances",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            heartbeat_interval_ms=10,
            fetch_max_wait_ms=10,
            retry_backoff_ms=5,
            metadata_max_age_ms=100,
        )
        consumer.subscribe(["orders"], listener=self)
        if not await connect(consumer):
            return
        committed = True
        while not stopping.is_set():
            try:
                batches = await consumer.getmany(timeout_ms=200, max_records=2)
                async with self.working:
                    for orders in batches.values():
                        committed = False
                        for order in orders:
                            await self.apply(order)
                    if not committed:
                        await consumer.commit()
                        committed = True
            except KafkaError as error:
                log(error)
        await close(consumer)


keep_running(lambda: Balances().run())
