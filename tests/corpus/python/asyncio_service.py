"""The life of a service on aiokafka, whose clients can fail to start and to stop."""

import asyncio
import time
from collections.abc import Callable, Coroutine

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.errors import KafkaError
from service import log, stopping

Client = AIOKafkaConsumer | AIOKafkaProducer


async def connect(*clients: Client) -> bool:
    try:
        for client in clients:
            await client.start()
    except KafkaError as error:
        log(error)
        await close(*clients)
        return False
    return True


async def close(*clients: Client) -> None:
    for outcome in await asyncio.gather(*(c.stop() for c in clients), return_exceptions=True):
        if outcome is not None:
            log(outcome)


def keep_running(run: Callable[[], Coroutine[None, None, None]]) -> None:
    """Calls it again if it returns before SIGTERM, as it does when it cannot connect."""
    while True:
        asyncio.run(run())
        if stopping.is_set():
            return
        time.sleep(0.5)
