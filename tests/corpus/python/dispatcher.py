"""Calls a webhook for each order, at least once. Calls overlap, and a full pool pauses reading."""

import asyncio
from collections import defaultdict, deque

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from asyncio_service import close, connect, keep_running
from service import BOOTSTRAP, append, log, start, stopping

BUG = start("late_ack_crashes", "old_acks_kept", "repause_unrecorded")
MOST_CALLS = 4


class Acks:
    """Turns one partition's acknowledgements, which come in any order, into an offset to commit."""

    def __init__(self) -> None:
        self.awaited: deque[int] = deque()
        self.early: set[int] = set()
        self.position = self.committed = 0

    def add(self, offset: int) -> None:
        self.early.add(offset)
        while self.awaited and self.awaited[0] in self.early:
            self.early.remove(self.awaited[0])
            self.position = self.awaited.popleft() + 1


class Dispatcher(ConsumerRebalanceListener):
    def __init__(self) -> None:
        self.consumer = AIOKafkaConsumer(
            bootstrap_servers=BOOTSTRAP,
            group_id="dispatcher",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
        )
        self.acks: dict[TopicPartition, Acks] = defaultdict(Acks)
        self.calls: set[asyncio.Task[None]] = set()
        self.full = False
        self.paused: set[TopicPartition] = set()

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        self.paused.clear()
        if BUG != "old_acks_kept":
            self.acks.clear()

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        # A rebalance resumes every partition.
        if self.full:
            self.consumer.pause(*assigned)
            if BUG != "repause_unrecorded":
                self.paused = set(assigned)

    async def call(self, partition: TopicPartition, order: ConsumerRecord, acks: Acks) -> None:
        await asyncio.sleep(1 if order.value.endswith(b"2") else 0.1)  # Some receivers are slow.
        append("calls", order.value)
        if BUG == "late_ack_crashes":
            acks = dict(self.acks)[partition]
        acks.add(order.offset)

    async def read(self) -> None:
        fetched = await self.consumer.getmany(timeout_ms=100, max_records=1)
        for partition, (order,) in fetched.items():
            acks = self.acks[partition]
            acks.awaited.append(order.offset)
            self.calls.add(asyncio.create_task(self.call(partition, order, acks)))

    def regulate(self) -> None:
        for call in [call for call in self.calls if call.done()]:
            self.calls.remove(call)
            call.result()
        was_full, self.full = self.full, len(self.calls) >= MOST_CALLS
        if self.full and not was_full:
            self.paused = set(self.consumer.assignment())
            self.consumer.pause(*self.paused)
        elif was_full and not self.full:
            self.consumer.resume(*self.paused & self.consumer.assignment())

    async def commit(self) -> None:
        for partition in self.consumer.assignment():
            acks = self.acks.get(partition)
            if acks and (position := acks.position) != acks.committed:
                await self.consumer.commit({partition: position})
                acks.committed = position

    async def run(self) -> None:
        self.consumer.subscribe(["orders"], listener=self)
        if not await connect(self.consumer):
            return
        while not stopping.is_set():
            try:
                await self.read()
                self.regulate()
                await self.commit()
            except KafkaError as error:
                log(error)
        await close(self.consumer)


async def run() -> None:
    await Dispatcher().run()


keep_running(run)
