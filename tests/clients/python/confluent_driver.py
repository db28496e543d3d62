"""The driver for confluent-kafka."""

from contextlib import closing

import confluent_kafka
from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaException,
    Producer,
    TopicPartition,
    admin,
)
from serving import arguments_of, serve


def new_producer(settings, transactional_id):
    if not transactional_id:
        return Producer(settings)
    producer = Producer({**settings, "transactional.id": transactional_id})
    producer.init_transactions()
    return producer


def produce(command):
    settings = {**command.settings, "compression.type": command.codec}
    producer = new_producer(settings, command.transactional_id)
    errors = []
    for batch in command.batches:
        if command.transactional_id:
            producer.begin_transaction()
        for record in batch["records"]:
            producer.produce(
                command.topic, **arguments_of(record), callback=lambda e, _: errors.append(e)
            )
        producer.flush()
        if any(errors):
            raise KafkaException(errors)
        if batch["abort"]:
            producer.abort_transaction()
        elif command.transactional_id:
            producer.commit_transaction()


def consume(command):
    settings = {
        **command.settings,
        "group.id": command.group,
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
    }
    if command.protocol == "cooperative":
        settings["partition.assignment.strategy"] = "cooperative-sticky"
    if command.forward_to:
        forwarder = new_producer(command.producer_settings, command.transactional_id)
    with closing(Consumer(settings)) as consumer:
        consumer.subscribe(
            [command.topic],
            on_assign=lambda _, partitions: command.emit_partitions("assigned", partitions),
            on_revoke=lambda _, partitions: command.emit_partitions("revoked", partitions),
        )
        while not command.stopped.is_set():
            record = consumer.poll(0.05)
            if record is None:
                continue
            if record.error():
                command.emit("note", str(record.error()))
                continue
            partition, offset = record.partition(), record.offset()
            command.emit_record(partition, offset, record.key(), record.value(), record.headers())
            if command.forward_to:
                forwarder.begin_transaction()
                forwarder.produce(command.forward_to, record.value(), partition=0)
                forwarder.send_offsets_to_transaction(
                    [TopicPartition(command.topic, partition, offset + 1)],
                    consumer.consumer_group_metadata(),
                )
                forwarder.commit_transaction()
                continue
            try:
                consumer.commit(record, asynchronous=False)
            except KafkaException as error:
                command.emit("note", str(error))


def result_of(futures):
    (future,) = futures.values()
    return future.result()


def administer(command):
    client = admin.AdminClient(command.settings)
    match command.op:
        case "create_topic":
            result_of(client.create_topics([admin.NewTopic(command.topic, command.partitions, 3)]))
        case "grow_topic":
            growth = admin.NewPartitions(command.topic, command.partitions)
            result_of(client.create_partitions([growth]))
        case "delete_topic":
            result_of(client.delete_topics([command.topic]))
        case "set_config":
            entry = admin.ConfigEntry(
                command.name, command.value, incremental_operation=admin.AlterConfigOpType.SET
            )
            resource = admin.ConfigResource("topic", command.topic, incremental_configs=[entry])
            result_of(client.incremental_alter_configs([resource]))
        case "get_config":
            resource = admin.ConfigResource("topic", command.topic)
            return result_of(client.describe_configs([resource]))[command.name].value
        case "delete_records":
            result_of(client.delete_records([TopicPartition(command.topic, 0, command.before)]))
        case "group_members":
            group = result_of(client.describe_consumer_groups([command.group]))
            return [member.client_id for member in group.members]
        case "group_offset":
            wanted = ConsumerGroupTopicPartitions(command.group)
            group = result_of(client.list_consumer_group_offsets([wanted]))
            return group.topic_partitions[0].offset
    return None


serve(confluent_kafka.__version__, produce, consume, administer)
