import json
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from mini_broker import Message, PactBroker, PactBuilder, PactFolder, UsageError, shapes
from mini_broker.shapes import decimal, each_like, uuid

sys.path.append(str(Path(__file__).parents[1] / "program"))
from pact_broker import StandInBroker, sale_pact

# Each shape, a value that it accepts, and one that it does not.
SHAPES = [
    ([1, {"a": None}], [1, {"a": None}], [1.0, {"a": None}]),
    (shapes.like({"a": 1, "b": shapes.exactly(2)}), {"a": 5, "b": 2}, {"a": 5, "b": 3}),
    (shapes.integer(0), 7, 7.5),
    (shapes.decimal(12), 7.5, 7),
    (shapes.number(), 7, "7"),
    (shapes.boolean(False), True, 1),
    (shapes.null(), None, 0),
    (shapes.regex("é+", "é"), "éé", "e"),
    (shapes.one_of("a", "b.c"), "b.c", "bxc"),
    (shapes.includes("b", "abc"), "b", "c"),
    (shapes.date("dd/MM", "31/01"), "30/04", "31/04"),
    (shapes.time_of_day("HH:mm", "10:00"), "23:59", "24:00"),
    (shapes.datetime("yyyy HH", "2024 10"), "1999 00", "1999"),
    (shapes.content_type("application/pdf", "JVBERi0x"), "JVBERi0y", "R0lGODlh"),
    (shapes.either(shapes.like("x"), None), None, 1),
    (shapes.each_like(1, min=0, max=1), [], [1, 2]),
    (shapes.map_of("k", 1), {"x": 2}, {"x": "2"}),
    (shapes.not_empty("x"), "y", ""),
    (shapes.semver(), "2.0.1", "2.0"),
    (shapes.keyed_by(shapes.regex("[A-Z]", "A"), 1), {"B": 2}, {"b": 2}),
    (shapes.contains("x", shapes.integer()), [3, None, "x"], ["x"]),
]


def test_a_pact_is_written_and_enforced(tmp_path):
    builder = PactBuilder("order-svc", "payment-svc", version="1.0", strict=True)
    builder.expects("a payment").given("a card was charged", cents=250).key(uuid())
    pact = builder.json({"amount": decimal(2.5), "items": each_like("tea")}).write(tmp_path)

    assert pact.file == tmp_path / "order-svc-payment-svc.json"
    [payment] = pact.interactions()
    assert payment.states == [{"name": "a card was charged", "params": {"cents": 250}}]
    assert pact.check(payment.example)
    assert not pact.check(Message(payment.example.value, key="7"))
    assert not pact.check('{"amount": 1.5, "items": ["a"], "tip": 1}', payload_only=True)


def test_every_shape(tmp_path):
    def payload(column):
        return {f"f{index}": row[column] for index, row in enumerate(SHAPES)}

    pact = PactBuilder("c", "p").expects("m").json(payload(0)).write(tmp_path)
    pact.check(json.dumps(payload(1))).require()
    [result] = pact.check(json.dumps(payload(2))).details["pacts"][0]["interactions"]
    failed = {one["path"].replace("[", ".").split(".")[1] for one in result["mismatches"]}
    assert failed == payload(2).keys()


def test_payloads_that_are_not_json(kafka, tmp_path):
    builder = PactBuilder("c", "p", specification=3, tolerates=["redelivery"])
    builder.expects("a picture").text(b"\x89PNG\xff", "image/png").topic("t").header("n", 1)
    builder.expects("gone").given_snapshot("as now", kafka.snapshot()).tombstone()
    pact = builder.write(tmp_path)
    picture, gone = pact.interactions()
    assert (picture.example.value, picture.topic) == (b"\x89PNG\xff", "t")
    assert gone.example.value is None
    assert pact.to_json()["metadata"]["miniBroker"] == {"tolerates": ["redelivery"]}


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (shapes.regex("[0-9]+", "x"), "the example breaks its own rules"),
        (shapes.integer("1"), "expected a whole number"),
        ({1: 2}, "not a shape"),
        (2**64, "not a shape"),
        (b"\xff", "must be UTF-8"),
    ],
)
def test_a_bad_shape_is_refused(tmp_path, payload, cause):
    with pytest.raises(UsageError, match=cause):
        PactBuilder("c", "p").expects("m").json(payload).write(tmp_path)


@pytest.mark.parametrize("shape", [shapes.integer, shapes.decimal, shapes.number, shapes.boolean])
def test_an_example_that_json_lacks_is_refused(shape):
    with pytest.raises(UsageError, match=r"Decimal\('1.5'\) is not a shape"):
        shape(Decimal("1.5"))


def test_a_pact_that_is_verified_in_part_cannot_be_deployed_against(tmp_path):
    pact = PactBuilder("c", "p", version="1").expects("m").json(1).write(tmp_path)
    form = pact.to_json()
    form["interactions"].append({"type": "Synchronous/HTTP", "description": "a call"})
    pact.file.write_text(json.dumps(form))
    folder = PactFolder(tmp_path / "contracts")
    folder.publish(pact, tags=["main"])
    folder.verify("p", "2", lambda interaction: "1").require()
    answer = folder.can_i_deploy("p", "2", tag="main")
    assert not answer
    assert 'verified only in part:\n  "a call"' in repr(answer)


def test_a_pact_broker(monkeypatch):
    monkeypatch.setenv("PACT_BROKER_TOKEN", "t0ken")

    def make(interaction):
        return '{"cents": 2}'

    with StandInBroker([("next", sale_pact()), ("next", sale_pact())], "Bearer t0ken") as stand_in:
        url = stand_in.url
        broker = PactBroker(url)
        broker.verify("till", make, selectors=[{"branch": "next"}], publish_as="2.0").require()
        assert not broker.verify("till", lambda interaction: "{}", selectors=[{"branch": "next"}])
    assert [one["success"] for one in stand_in.results()] == [True, True]
