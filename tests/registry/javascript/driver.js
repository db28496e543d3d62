// Writes and reads records with Confluent's JavaScript serializers. See ../test_languages.py.
const readline = require("node:readline");
const protobuf = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const confluent = require("@confluentinc/schemaregistry");

const NAMES = { AVRO: "Avro", JSON: "Json", PROTOBUF: "Protobuf" };

async function answer({ type, topic, files, value, record }) {
  const client = new confluent.SchemaRegistryClient({ baseURLs: [process.argv[2]] });
  const part = confluent.SerdeType.VALUE;
  const registry = protobuf.createFileRegistry(
    protobuf.fromBinary(FileDescriptorSetSchema, Buffer.from(files, "base64")),
  );
  const order = registry.getMessage("shop.Order");
  if (record) {
    const deserializer = new confluent[`${NAMES[type]}Deserializer`](client, part, {});
    const read = await deserializer.deserialize(topic, Buffer.from(record, "base64"));
    if (type !== "PROTOBUF") return read;
    // The message has only the writer's fields, so it is copied into one of ours.
    const copy = protobuf.create(order, { ...read, $typeName: undefined });
    return protobuf.toJson(order, copy, { useProtoFieldName: true });
  }
  const settings = { autoRegisterSchemas: true };
  const serializer = new confluent[`${NAMES[type]}Serializer`](client, part, settings);
  if (type === "PROTOBUF") {
    serializer.registry.add(order);
    value = protobuf.fromJson(order, value);
  }
  return (await serializer.serialize(topic, value)).toString("base64");
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await answer(JSON.parse(line))));
  }
}

main();
