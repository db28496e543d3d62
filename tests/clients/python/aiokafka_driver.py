"""The driver for aiokafka. Each command has an event loop of its own."""

import asyncio

import aiokafka
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource
from aiokafka.errors import KafkaError
from serving import arguments_of, serve


async def produce(command):
    async with AIOKafkaProducer(
        **command.settings,
        acks="all",
        compression_type=None if command.codec == "none" else command.codec,
        transactional_id=command.transactional_id,
    ) as producer:
        for batch in command.batches:
            if command.transactional_id:
                await producer.begin_transaction()
            sent = [await producer.send(command.topic, **arguments_of(r)) for r in batch["records"]]
            await asyncio.gather(*sent)
            if batch["abort"]:
                await producer.abort_transaction()
            elif command.transactional_id:
                await producer.commit_transaction()


class Listener(aiokafka.ConsumerRebalanceListener):
    def __init__(self, command):
        self.command = command

    def on_partitions_assigned(self, assigned):
        self.command.emit_partitions("assigned", assigned)

    def on_partitions_revoked(self, revoked):
        self.command.emit_partitions("revoked", revoked)


async def each_record(command, consumer):
    """Yields each record with the offsets that would commit it."""
    while not command.stopped.is_set():
        for (record,) in (await consumer.getmany(timeout_ms=50, max_records=1)).values():
            command.emit_record(
                record.partition, record.offset, record.key, record.value, record.headers
            )
            yield record, {TopicPartition(record.topic, record.partition): record.offset + 1}


async def forward(command, consumer):
    async with AIOKafkaProducer(
        **command.producer_settings, transactional_id=command.transactional_id
    ) as producer:
        async for record, offsets in each_record(command, consumer):
            async with producer.transaction():
                await producer.send(command.forward_to, record.value, partition=0)
                await producer.send_offsets_to_transaction(offsets, command.group)


async def consume(command):
    consumer = AIOKafkaConsumer(
        **command.settings,
        group_id=command.group,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        isolation_level="read_committed",
    )
    consumer.subscribe([command.topic], listener=Listener(command))
    async with consumer:
        if command.forward_to:
            await forward(command, consumer)
            return
        async for _, offsets in each_record(command, consumer):
            try:
                await consumer.commit(offsets)
            except KafkaError as error:
                command.emit("note", repr(error))


async def administer(command):
    client = AIOKafkaAdminClient(**command.settings)
    await client.start()
    try:
        match command.op:
            case "create_topic":
                await client.create_topics([NewTopic(command.topic, command.partitions, 3)])
            case "grow_topic":
                await client.create_partitions({command.topic: NewPartitions(command.partitions)})
            case "delete_topic":
                await client.delete_topics([command.topic])
            case "set_config":
                resource = ConfigResource("topic", command.topic, {command.name: command.value})
                await client.alter_configs([resource])
            case "get_config":
                resource = ConfigResource("topic", command.topic, {command.name: None})
                return (await client.describe_configs([resource]))[0].resources[0][4][0][1]
            case "delete_records":
                partition = TopicPartition(command.topic, 0)
                await client.delete_records({partition: RecordsToDelete(command.before)})
            case "group_members":
                (reply,) = await client.describe_consumer_groups([command.group])
                return [member["client_id"] for member in reply.to_object()["groups"][0]["members"]]
            case "group_offset":
                (position,) = (await client.list_consumer_group_offsets(command.group)).values()
                return position.offset
    finally:
        await client.close()
    return None


def blocking(operation):
    return lambda command: asyncio.run(operation(command))


serve(aiokafka.__version__, blocking(produce), blocking(consume), blocking(administer))
