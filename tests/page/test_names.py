"""Members, topics and filters with the names that real services have."""

from contextlib import closing, suppress

from confluent_kafka import Consumer
from folders import act
from harness import numbered
from kafka import KafkaConsumer
from kafka.errors import CommitFailedError
from page_case import SELECTED, PageTest
from stories import saved_page

TOPICS = ["com.acme.payments.payment-events.v1", "com.acme.payments.refund-events.v1"]
GROUP = "payments-reconciliation-service"
MEMBERS = [f"consumer-{GROUP}-{number}" for number in (1, 2)]


class Names(PageTest):
    def test_long_names_can_be_told_apart(self):
        served = self.serve()
        for topic in TOPICS:
            served.post("/v1/topics", {"name": topic, "partitions": 2})
            for partition in (0, 1):
                act(served, "append", topic=topic, partition=partition, records=numbered(1))
                act(served, "commit", group=GROUP, topic=topic, partition=partition, offset=1)
        for member in MEMBERS:
            act(served, "add_member", group=GROUP, member=member, topics=TOPICS)
        tab = self.open(served.control, size=(1366, 1400))
        tab.until_text("#fault-member", MEMBERS[1])
        tab.settle()
        drawn = tab.value("timeline.lanes.inOrder().map(lane => lane.lines.join(''))")
        self.assertLessEqual({*MEMBERS, f"{TOPICS[0]}/1", f"{TOPICS[1]}/0"}, set(drawn))
        for choice, name in (("member", MEMBERS[0]), ("partition", TOPICS[0])):
            self.assertGreater(tab.box(f"#fault-{choice}")["width"], 6 * len(name))
        tab.type(".filter", "committed")
        cut = """[...document.querySelectorAll('.event span')].map(each =>
            each.scrollHeight > each.clientHeight || each.scrollWidth > each.clientWidth)"""
        self.assertEqual(tab.value(cut), [False] * 4)

        tab = self.open(served.control + "/#view=cluster", size=(390, 1400))
        tab.until_text("#cluster", MEMBERS[1])
        self.assertTrue(tab.is_in_view("#cluster td[data-heading=Lag]"))
        self.assertLessEqual(tab.value("document.documentElement.scrollWidth"), 390)

    def test_a_filter_takes_names_whole_and_clearing_it_keeps_the_selection_in_view(self):
        served = self.serve("--topic", "orders:12", "--topic", "backorders:2")
        for member in ("worker-1", "worker-10", "coworker-1"):
            act(served, "add_member", group=member[::-1], member=member, topics=["backorders"])
        for _ in range(20):
            for topic, partition in (("orders", 1), ("orders", 11), ("backorders", 1)):
                act(served, "append", topic=topic, partition=partition, records=numbered(1))
        tab = self.open(saved_page(served))
        tab.type(".filter", "worker-1")
        self.assertEqual(
            {text[:10] for text in tab.texts(".event:not(.fault) span")}, {"1-rekrow: "}
        )
        tab.type(".filter", "orders/1")
        self.assertEqual([text[-9:] for text in tab.texts(".event span")], [" orders/1"] * 20)
        tab.press("Tab", "End")
        chosen = tab.texts(SELECTED)
        tab.type(".filter", "")
        self.assertEqual(tab.texts(SELECTED), chosen)
        self.assertTrue(tab.is_in_view(SELECTED))

    def test_the_errors_of_namesakes_are_in_their_own_lanes(self):
        served = self.serve("--topic", "orders:2")
        settings = served.get("/v1/client-config?client=librdkafka&id=c") | {"group.id": "g"}
        consumers = [self.enterContext(closing(Consumer(settings))) for _ in range(2)]
        for consumer in consumers:
            consumer.subscribe(["orders"])

        def poll_until(condition):
            while not served.post("/v1/check", condition)["holds"]:
                for consumer in consumers:
                    consumer.poll(0.01)

        both = {"condition": "has_members", "group": "g", "count": 2}
        for member in ("c#1", "c#2"):
            poll_until(both)
            act(served, "evict_member", group="g", member=member)
        poll_until(both)
        tab = self.open(saved_page(served))
        errors = "timeline.lanes.events.filter(it => it.error === 'UNKNOWN_MEMBER_ID')"
        lanes = tab.value(f"{errors}.map(it => it.lanes[0].label)")
        self.assertEqual(list(dict.fromkeys(lanes)), ["c#1", "c#2"])

    def test_the_refused_commit_of_a_namesake_is_in_its_own_lane(self):
        served = self.serve()
        served.post("/v1/topics", {"name": "orders", "partitions": 2})
        act(served, "add_member", group="g", member="c", topics=["orders"])
        for partition in (0, 1):
            act(served, "append", topic="orders", partition=partition, records=numbered(1))
        rule = {"point": "about_to_commit", "group": "g"}
        served.post("/v1/rules", {"when": rule, "then": [{"do": "evict_member"}]})
        settings = served.get("/v1/client-config?client=kafka-python&id=c")
        settings |= {"enable_auto_commit": False, "auto_offset_reset": "earliest"}
        with closing(KafkaConsumer("orders", group_id="g", **settings)) as consumer:
            next(consumer)
            with suppress(CommitFailedError):
                consumer.commit()
            tab = self.open(saved_page(served))
        refused = "timeline.lanes.events.find(each => each.kind === 'commit_refused')"
        self.assertEqual(tab.value(f"{refused}.lanes[0].label"), "c#2")
        for words, count in (("c#2 refused", 1), ("c#1 refused", 0), ("error commit_", 1)):
            tab.type(".filter", words)
            self.assertEqual(len(tab.texts(".event")), count, words)
