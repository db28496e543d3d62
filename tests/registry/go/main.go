// Writes and reads records with Confluent's Go serializers. See ../test_languages.py.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

type request struct {
	Type, Topic   string
	Files, Record []byte
	Value         json.RawMessage
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// The serializers derive a schema from the struct, and both versions need the same name.
func orderStruct(withNote bool) any {
	if withNote {
		type Order struct {
			Item string `avro:"item" json:"item"`
			Note string `avro:"note" json:"note,omitempty"`
		}
		return &Order{}
	}
	type Order struct {
		Item string `avro:"item" json:"item"`
	}
	return &Order{}
}

func orderMessage(files []byte) proto.Message {
	var set descriptorpb.FileDescriptorSet
	check(proto.Unmarshal(files, &set))
	order := must(must(protodesc.NewFiles(&set)).FindDescriptorByName("shop.Order"))
	return dynamicpb.NewMessage(order.(protoreflect.MessageDescriptor))
}

func write(client schemaregistry.Client, call request) []byte {
	if call.Type == "PROTOBUF" {
		order := orderMessage(call.Files)
		check(protojson.Unmarshal(call.Value, order))
		serializer := must(protobuf.NewSerializer(client, serde.ValueSerde, protobuf.NewSerializerConfig()))
		return must(serializer.Serialize(call.Topic, order))
	}
	var fields map[string]any
	check(json.Unmarshal(call.Value, &fields))
	order := orderStruct(fields["note"] != nil)
	check(json.Unmarshal(call.Value, order))
	if call.Type == "AVRO" {
		serializer := must(avrov2.NewSerializer(client, serde.ValueSerde, avrov2.NewSerializerConfig()))
		return must(serializer.Serialize(call.Topic, order))
	}
	serializer := must(jsonschema.NewSerializer(client, serde.ValueSerde, jsonschema.NewSerializerConfig()))
	return must(serializer.Serialize(call.Topic, order))
}

func read(client schemaregistry.Client, call request) any {
	if call.Type == "PROTOBUF" {
		order := orderMessage(call.Files)
		deserializer := must(protobuf.NewDeserializer(client, serde.ValueSerde, protobuf.NewDeserializerConfig()))
		check(deserializer.DeserializeInto(call.Topic, call.Record, order))
		return json.RawMessage(must(protojson.Marshal(order)))
	}
	order := orderStruct(true)
	if call.Type == "AVRO" {
		deserializer := must(avrov2.NewDeserializer(client, serde.ValueSerde, avrov2.NewDeserializerConfig()))
		check(deserializer.DeserializeInto(call.Topic, call.Record, order))
	} else {
		deserializer := must(jsonschema.NewDeserializer(client, serde.ValueSerde, jsonschema.NewDeserializerConfig()))
		check(deserializer.DeserializeInto(call.Topic, call.Record, order))
	}
	return order
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for input.More() {
		var call request
		check(input.Decode(&call))
		client := must(schemaregistry.NewClient(schemaregistry.NewConfig(os.Args[1])))
		if call.Record == nil {
			check(output.Encode(write(client, call)))
		} else {
			check(output.Encode(read(client, call)))
		}
	}
}
