"""Calls of aiokafka."""

import asyncio
import logging
import threading

import aiokafka
from steps import serve_steps


class Notes(logging.Handler):
    """Passes on what the library logs, as notes of a command."""

    def __init__(self, command):
        super().__init__()
        self.command = command

    def emit(self, record):
        self.command.emit("note", record.getMessage())


class Steps:
    def __init__(self):
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def run(self, command, work):
        logging.getLogger("aiokafka").handlers = [Notes(command)]
        asyncio.run_coroutine_threadsafe(work(), self.loop).result()

    def open_producer(self, command):
        async def work():
            self.producer = aiokafka.AIOKafkaProducer(**command.settings)
            await self.producer.start()

        self.run(command, work)

    def transact(self, command):
        async def work():
            async with self.producer.transaction():
                await self.producer.send(command.topic, command.value.encode(), partition=0)

        self.run(command, work)


serve_steps(aiokafka.__version__, Steps())
