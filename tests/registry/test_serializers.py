"""confluent-kafka's serializers, unchanged, through the registry and a topic."""

import base64
import importlib
import json
import pkgutil

import google.type
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    SchemaRegistryError,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from harness import PATIENCE_S, ProgramTest

ORDER = {"item": "green tea"}


def avro_order(*more_fields):
    fields = [{"name": "item", "type": "string"}, *more_fields]
    return json.dumps({"type": "record", "name": "shop.Order", "fields": fields})


def json_object(**properties):
    schema = {"title": "Order", "type": "object", "additionalProperties": False}
    return json.dumps(schema | {"properties": properties})


def proto_file(message, field, imports=()):
    messages = [{"name": message, "field": [field | {"number": 1, "label": "LABEL_OPTIONAL"}]}]
    return descriptor_pb2.FileDescriptorProto(
        name=f"{message}.proto", syntax="proto3", dependency=imports, message_type=messages
    )


class Serializers(ProgramTest):
    def setUp(self):
        self.served = self.serve("--topic", "orders")
        self.sent = 0

    def client(self):
        """Each has an empty cache, so it must ask the registry."""
        client = SchemaRegistryClient({"url": json.loads(self.served.ready_line)["registry"]})
        return self.enterContext(client)

    def round_trip(self, serializer, deserializer, value):
        """What a consumer reads, and what /v1/records shows."""
        address = {"bootstrap.servers": self.served.bootstrap}
        context = SerializationContext("orders", MessageField.VALUE, [])
        producer = Producer(address)
        producer.produce("orders", serializer(value, context), headers=context.headers)
        self.assertEqual(producer.flush(PATIENCE_S), 0)
        consumer = Consumer(address | {"group.id": "g", "fetch.wait.max.ms": 10})
        consumer.assign([TopicPartition("orders", 0, self.sent)])
        message = consumer.poll(PATIENCE_S)
        consumer.close()
        self.sent += 1
        context = SerializationContext("orders", MessageField.VALUE, message.headers())
        records = self.served.get("/v1/records?topic=orders&partition=0&decode=true")["records"]
        return deserializer(message.value(), context), records[-1]["decoded_value"]

    def assert_round_trip(self, serializer, deserializer, value):
        read, shown = self.round_trip(serializer, deserializer, value)
        self.assertEqual((read, shown.get("json")), (value, value), shown)

    def test_avro_however_the_schema_is_found_and_named(self):
        for settings in (
            {},
            {"auto.register.schemas": False},
            {"auto.register.schemas": False, "use.latest.version": True},
            {"schema.id.serializer": header_schema_id_serializer},
        ):
            serializer = AvroSerializer(self.client(), avro_order(), conf=settings)
            self.assert_round_trip(serializer, AvroDeserializer(self.client()), ORDER)
        self.assertEqual(self.client().get_versions("orders-value"), [1])

    def test_avro_evolves_only_compatibly(self):
        old = AvroSerializer(self.client(), avro_order())
        cups = {"name": "cups", "type": "int"}
        new = AvroDeserializer(self.client(), avro_order(cups | {"default": 1}))
        self.assertEqual(self.round_trip(old, new, ORDER)[0], ORDER | {"cups": 1})
        self.assertFalse(self.client().test_compatibility("orders-value", Schema(avro_order(cups))))
        with self.assertRaises(SchemaRegistryError) as refusal:
            self.round_trip(
                AvroSerializer(self.client(), avro_order(cups)), new, ORDER | {"cups": 2}
            )
        self.assertEqual(refusal.exception.http_status_code, 409)

    def test_avro_with_a_reference(self):
        self.client().register_schema("shop/order", Schema(avro_order()))
        box = {"type": "record", "name": "Box", "fields": [{"name": "a", "type": "shop.Order"}]}
        schema = Schema(json.dumps(box), "AVRO", [SchemaReference("shop.Order", "shop/order", 1)])
        serializer = AvroSerializer(self.client(), schema)
        self.assert_round_trip(serializer, AvroDeserializer(self.client()), {"a": ORDER})

    def test_json_with_a_reference(self):
        self.client().register_schema("order", Schema(json_object(item={"type": "string"}), "JSON"))
        box = json_object(a={"$ref": "order.json"})
        schema = Schema(box, "JSON", [SchemaReference("order.json", "order", 1)])
        deserializer = JSONDeserializer(None, schema_registry_client=self.client())
        self.assert_round_trip(JSONSerializer(schema, self.client()), deserializer, {"a": ORDER})

    def test_protobuf_with_an_import(self):
        pool = descriptor_pool.DescriptorPool()
        pool.Add(proto_file("Order", {"name": "item", "type": "TYPE_STRING"}))
        pool.Add(proto_file("Box", {"name": "a", "type_name": ".Order"}, ["Order.proto"]))
        box = message_factory.GetMessageClass(pool.FindMessageTypeByName("Box"))
        serializer = ProtobufSerializer(box, self.client())
        deserializer = ProtobufDeserializer(box, schema_registry_client=self.client())
        read, shown = self.round_trip(serializer, deserializer, box(a=ORDER))
        self.assertEqual(read, box(a=ORDER))
        self.assertEqual(shown["json"], {"a": ORDER})
        self.assertEqual(self.client().get_subjects(), ["Order.proto", "orders-value"])

    def test_protobuf_with_its_schema_in_a_header(self):
        file = proto_file("Order", {"name": "item", "type": "TYPE_STRING"})
        file.message_type.insert(0, descriptor_pb2.DescriptorProto(name="Other"))
        order = message_factory.GetMessages([file])["Order"]
        settings = {"schema.id.serializer": header_schema_id_serializer}
        serializer = ProtobufSerializer(order, self.client(), settings)
        deserializer = ProtobufDeserializer(order, schema_registry_client=self.client())
        read, shown = self.round_trip(serializer, deserializer, order(**ORDER))
        self.assertEqual((read, shown["json"]), (order(**ORDER), ORDER))

    def test_the_common_types_are_googles(self):
        """Each of them, sent as a descriptor, must be interchangeable with the built-in one."""
        client = self.client()
        client.set_compatibility(level="FULL")
        for module in pkgutil.iter_modules(google.type.__path__):
            file = importlib.import_module(f"google.type.{module.name}").DESCRIPTOR
            serialized = base64.b64encode(file.serialized_pb).decode()
            client.register_schema(file.name, Schema(serialized, "PROTOBUF"))
            names = [*file.message_types_by_name, *file.enum_types_by_name]
            fields = (f"google.type.{name} f{n} = {n};" for n, name in enumerate(names, 1))
            text = f'syntax = "proto3"; import "{file.name}"; message M {{ {"".join(fields)} }}'
            for references in [], [SchemaReference(file.name, file.name, 1)]:
                client.register_schema(module.name, Schema(text, "PROTOBUF", references))
            self.assertEqual(client.get_versions(module.name), [1, 2])
