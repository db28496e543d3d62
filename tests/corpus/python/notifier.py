"""Notifies for each order, at least once. A first attempt that fails goes to a retry topic."""

import asyncio

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from aiokafka.errors import KafkaError
from asyncio_service import close, connect, keep_running
from service import BOOTSTRAP, append, log, start, stopping

BUG = start("gather_hides_errors", "reset_to_latest", "task_dies_unseen")


async def notify(order: ConsumerRecord) -> bool:
    await asyncio.sleep(0.01)
    # The gateway is busy the first time that it sees some orders.
    if order.topic == "orders" and order.value.endswith(b"3"):
        return False
    append("notices", order.value)
    return True


async def retry_later(producer: AIOKafkaProducer, orders: list[bytes]) -> None:
    while orders:
        sends = [producer.send_and_wait("retries", order) for order in orders]
        outcomes = await asyncio.gather(*sends, return_exceptions=True)
        if BUG == "gather_hides_errors":
            return
        pairs = zip(orders, outcomes, strict=True)
        orders = [order for order, outcome in pairs if isinstance(outcome, BaseException)]
        if orders:
            await asyncio.sleep(0.5)


async def consume(consumer: AIOKafkaConsumer, producer: AIOKafkaProducer) -> None:
    committed = True
    while not stopping.is_set():
        try:
            for orders in (await consumer.getmany(timeout_ms=200)).values():
                committed = False
                await retry_later(producer, [o.value for o in orders if not await notify(o)])
            if not committed:
                await consumer.commit()
                committed = True
        except KafkaError as error:
            if BUG == "task_dies_unseen":
                raise
            log(error)


async def run() -> None:
    producer = AIOKafkaProducer(bootstrap_servers=BOOTSTRAP, acks="all")
    consumer = AIOKafkaConsumer(
        "orders",
        "retries",
        bootstrap_servers=BOOTSTRAP,
        group_id="notifier",
        auto_offset_reset="latest" if BUG == "reset_to_latest" else "earliest",
        enable_auto_commit=False,
    )
    if not await connect(producer, consumer):
        return
    # The consumer is a background task, as it is beside a web server.
    task = asyncio.create_task(consume(consumer, producer))
    while not stopping.is_set():
        await asyncio.sleep(0.2)
    await task
    await close(consumer, producer)


keep_running(run)
