"""The driver for kafka-python, 2.0.2 and current."""

from contextlib import closing, suppress

import kafka
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource, NewPartitions, NewTopic
from kafka.errors import KafkaError, for_code
from kafka.structs import OffsetAndMetadata
from serving import arguments_of, serve

OLD = kafka.__version__ == "2.0.2"
AN_HOUR_MS = 3_600_000


def new_producer(settings, transactional_id, codec="none"):
    settings = {**settings, "compression_type": None if codec == "none" else codec}
    if OLD:
        return KafkaProducer(**settings, acks="all", retries=1000)
    producer = KafkaProducer(**settings, transactional_id=transactional_id)
    if transactional_id:
        producer.init_transactions()
    return producer


def produce(command):
    transactional_id = command.transactional_id
    with closing(new_producer(command.settings, transactional_id, command.codec)) as producer:
        for batch in command.batches:
            if transactional_id:
                producer.begin_transaction()
            sent = [producer.send(command.topic, **arguments_of(r)) for r in batch["records"]]
            for future in sent:
                future.get()
            if batch["abort"]:
                producer.abort_transaction()
            elif transactional_id:
                producer.commit_transaction()


class Listener(kafka.ConsumerRebalanceListener):
    def __init__(self, command):
        self.command = command

    def on_partitions_assigned(self, assigned):
        self.command.emit_partitions("assigned", assigned)

    def on_partitions_revoked(self, revoked):
        self.command.emit_partitions("revoked", revoked)


class StoppedError(Exception):
    pass


def new_consumer(command):
    # 3.0.13 can lose its assignment if a poll times out during a join. So no poll here times out,
    # and as nothing public interrupts one, this does.
    class Consumer(KafkaConsumer):
        def _poll_once(self, *arguments, **options):
            if command.stopped.is_set():
                raise StoppedError
            return super()._poll_once(*arguments, **options)

    settings = {**command.settings, "auto_offset_reset": "earliest", "enable_auto_commit": False}
    if not OLD:
        settings["isolation_level"] = "read_committed"
    if command.protocol == "cooperative":
        from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor

        settings["partition_assignment_strategy"] = [CooperativeStickyAssignor]
    consumer = Consumer(**settings, group_id=command.group)
    consumer.subscribe([command.topic], listener=Listener(command))
    return consumer


def each_record(command, consumer):
    while True:
        for (record,) in consumer.poll(AN_HOUR_MS, max_records=1).values():
            command.emit_record(
                record.partition, record.offset, record.key, record.value, record.headers
            )
            yield record


def forward(command, consumer):
    with closing(new_producer(command.producer_settings, command.transactional_id)) as producer:
        for record in each_record(command, consumer):
            producer.begin_transaction()
            producer.send(command.forward_to, record.value, partition=0)
            position = OffsetAndMetadata(record.offset + 1, "", record.leader_epoch)
            offsets = {TopicPartition(record.topic, record.partition): position}
            producer.send_offsets_to_transaction(offsets, consumer.group_metadata())
            producer.commit_transaction()


def consume(command):
    with closing(new_consumer(command)) as consumer, suppress(StoppedError):
        if command.forward_to:
            forward(command, consumer)
            return
        for _ in each_record(command, consumer):
            try:
                consumer.commit()
            except KafkaError as error:
                command.emit("note", repr(error))


def administer_old(command, client):
    """The calls whose answers 2.0.2 leaves as they came."""
    match command.op:
        case "set_config":
            resource = ConfigResource("topic", command.topic, {command.name: command.value})
            if code := client.alter_configs([resource]).resources[0][0]:
                raise for_code(code)
        case "get_config":
            resource = ConfigResource("topic", command.topic, {command.name: None})
            return client.describe_configs([resource])[0].resources[0][4][0][1]
        case "group_members":
            (group,) = client.describe_consumer_groups([command.group])
            return [member.client_id for member in group.members]
        case "group_offset":
            (position,) = client.list_consumer_group_offsets(command.group).values()
            return position.offset
    return None


def administer_current(command, client):
    match command.op:
        case "set_config":
            resource = ConfigResource("topic", command.topic, {command.name: command.value})
            client.alter_configs([resource])
        case "get_config":
            configs = client.describe_configs([ConfigResource("topic", command.topic)])
            return configs["topic"][command.topic][command.name]["value"]
        case "delete_records":
            client.delete_records({TopicPartition(command.topic, 0): command.before})
        case "group_members":
            group = client.describe_groups([command.group])[command.group]
            return [member["client_id"] for member in group["members"]]
        case "group_offset":
            (position,) = client.list_group_offsets(command.group)[command.group].values()
            return position.offset
    return None


def administer(command):
    with closing(KafkaAdminClient(**command.settings)) as client:
        match command.op:
            case "create_topic":
                client.create_topics([NewTopic(command.topic, command.partitions, 3)])
            case "grow_topic":
                client.create_partitions({command.topic: NewPartitions(command.partitions)})
            case "delete_topic":
                client.delete_topics([command.topic])
            case _:
                return (administer_old if OLD else administer_current)(command, client)
    return None


serve(kafka.__version__, produce, consume, administer)
