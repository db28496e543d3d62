"""Two kafka-python consumers share a topic. One closes, and the other is assigned everything."""

from kafka import ConsumerRebalanceListener, KafkaConsumer

from mini_broker import assigned, expect_members


class Member(ConsumerRebalanceListener):
    def __init__(self, config):
        self.config = config
        self.owned = set()

    def on_partitions_assigned(self, assigned):
        self.owned = {partition.partition for partition in assigned}

    def on_partitions_revoked(self, revoked):
        self.owned = set()

    def run(self, stop):
        consumer = KafkaConsumer(group_id="test-group", **self.config)
        consumer.subscribe(["test-topic"], listener=self)
        while not stop.is_set():
            consumer.poll(timeout_ms=1000)
        consumer.close()


def test_the_survivor_is_assigned_everything(kafka):
    kafka.create_topic("test-topic", partitions=4)
    kafka.perform(expect_members("test-group", 2))
    first, second = (Member(kafka.client_config(name, "kafka-python")) for name in ("c1", "c2"))
    kafka.spawn(first.run)
    leaving = kafka.spawn(second.run)
    kafka.eventually(lambda: len(first.owned) == len(second.owned) == 2, what="an even share")

    leaving.stop()

    kafka.eventually(assigned("test-group", {"c1": {"test-topic": [0, 1, 2, 3]}}))
    kafka.eventually(lambda: first.owned == {0, 1, 2, 3}, what="the listener to hear of it")
