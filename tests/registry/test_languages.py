"""Confluent's Python, Go and JavaScript serializers evolve a schema and read each other's records.

A driver takes one request a line, and answers in JSON. A request has the schema's `type`, a
`topic`, a FileDescriptorSet as `files`, and either a `value` to write or a `record` to read. Bytes
are in base64.
"""

import base64
import json
import os
import subprocess
from pathlib import Path

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, json_format, message_factory, timestamp_pb2
from google.type import money_pb2
from harness import ProgramTest
from registry_client import RegistryClient

DRIVERS = Path(os.environ["REGISTRY_DRIVERS"])
PLAIN = {"item": "tea"}
NOTED = PLAIN | {"note": "hot"}
PARTS = {
    "placed": "2020-01-02T03:04:05Z",
    "price": {"nanos": 5},
    "shop": {"town": "Leek"},
}
EXTRAS = {"extras": {"milk": 2}}


def proto_files(value):
    """An order with a well-known type, a common type, a type of another file, and the value's
    other fields."""

    def field(name, number, kind, label="LABEL_OPTIONAL"):
        typed = {"type": "TYPE_MESSAGE", "type_name": kind} if "." in kind else {"type": kind}
        return {"name": name, "number": number, "label": label} | typed

    files = descriptor_pb2.FileDescriptorSet()
    for module in timestamp_pb2, money_pb2:
        module.DESCRIPTOR.CopyToProto(files.file.add())
    shop = {"name": "Shop", "field": [field("town", 1, "TYPE_STRING")]}
    files.file.add(name="shop.proto", package="shop", syntax="proto3", message_type=[shop])
    order = {
        "name": "Order",
        "field": [
            field("item", 1, "TYPE_STRING"),
            field("placed", 2, ".google.protobuf.Timestamp"),
            field("price", 3, ".google.type.Money"),
            field("shop", 4, ".shop.Shop"),
            *[field("note", 6, "TYPE_STRING")] * ("note" in value),
        ],
    }
    if "extras" in value:
        entry = [field("key", 1, "TYPE_STRING"), field("value", 2, "TYPE_INT32")]
        order["nested_type"] = [
            {"name": "ExtrasEntry", "field": entry, "options": {"map_entry": True}}
        ]
        order["field"].append(field("extras", 5, ".shop.Order.ExtrasEntry", "LABEL_REPEATED"))
    files.file.add(
        name="order.proto",
        package="shop",
        syntax="proto3",
        dependency=[file.name for file in files.file],
        message_type=[{"name": "Other"}, order],
    )
    return files


class Languages(ProgramTest):
    def setUp(self):
        self.served = self.serve()
        self.registry = RegistryClient(self, self.served)
        self.languages = {
            "python": self.python,
            "go": self.driver(DRIVERS / "go-driver"),
            "javascript": self.driver("node", DRIVERS / "javascript/driver.js"),
        }

    def driver(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = self.enterContext(subprocess.Popen([*command, self.registry.url], **pipes))

        def ask(kind, topic, files, **content):
            files = base64.b64encode(files.SerializeToString()).decode()
            request = {"type": kind, "topic": topic, "files": files, **content}
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            self.assertTrue(answer, f"{command[-1]} ended at {request}")
            return json.loads(answer)

        return ask

    def python(self, kind, topic, files, value=None, record=None):
        client = self.enterContext(SchemaRegistryClient({"url": self.registry.url}))
        context = SerializationContext(topic, MessageField.VALUE)
        order = message_factory.GetMessages(files.file)["shop.Order"]
        if record:
            record = base64.b64decode(record)
            if kind == "AVRO":
                return AvroDeserializer(client)(record, context)
            if kind == "JSON":
                return JSONDeserializer(None, schema_registry_client=client)(record, context)
            deserializer = ProtobufDeserializer(order, schema_registry_client=client)
            return json_format.MessageToDict(deserializer(record, context))
        if kind == "AVRO":
            fields = [{"name": name, "type": "string"} for name in value]
            schema = {"type": "record", "name": "Order", "fields": fields}
            serializer = AvroSerializer(client, json.dumps(schema))
        elif kind == "JSON":
            properties = {name: {"type": "string"} for name in value}
            schema = {"title": "Order", "properties": properties, "additionalProperties": False}
            serializer = JSONSerializer(json.dumps(schema), client)
        else:
            serializer = ProtobufSerializer(order, client)
            value = json_format.ParseDict(value, order())
        return base64.b64encode(serializer(value, context)).decode()

    def exchange(self, kind, writer, values):
        topic = f"{writer}-{kind}"
        write = self.languages[writer]
        records = [write(kind, topic, proto_files(each), value=each) for each in values]
        self.assertEqual(self.registry.ok("GET", f"/subjects/{topic}-value/versions"), [1, 2])
        for reader, read in self.languages.items():
            found = [
                read(kind, topic, proto_files(values[-1]), record=record) for record in records
            ]
            self.assertEqual(found, values, f"{reader} reads {topic}")
        stored = [{"value_base64": record} for record in records]
        self.served.post("/v1/topics", {"name": topic, "records": stored})
        shown = self.served.get(f"/v1/records?topic={topic}&partition=0&decode=true")["records"]
        self.assertEqual([each["decoded_value"]["json"]["item"] for each in shown], ["tea"] * 2)

    def test_each_reads_what_each_writes_before_and_after_a_change(self):
        for writer in self.languages:
            # A derived Avro schema has no defaults, and JavaScript derives an open JSON Schema.
            # Those can lose a field, and the others gain one.
            self.exchange("AVRO", writer, [NOTED, PLAIN])
            self.exchange(
                "JSON", writer, [NOTED, PLAIN] if writer == "javascript" else [PLAIN, NOTED]
            )
            self.exchange("PROTOBUF", writer, [PLAIN | PARTS, NOTED | PARTS])

    def test_each_reads_a_map_once_schemas_are_normalized(self):
        """Go's parser refuses the form in which Confluent otherwise serves a descriptor's map."""
        self.registry.ok("PUT", "/config", {"normalize": True})
        for writer in self.languages:
            self.exchange("PROTOBUF", writer, [PLAIN | PARTS | EXTRAS, NOTED | PARTS | EXTRAS])
