#include "protocol/consumer_protocol.hpp"

#include <algorithm>

#include "protocol/decode_error.hpp"
#include "protocol/field.hpp"
#include "protocol/reader.hpp"
#include "protocol/writer.hpp"

namespace mini_broker::protocol {
namespace {

struct WireTopic {
  std::string topic;
  std::vector<int32_t> partitions;

  static void fields(auto& self, auto& visit) {
    visit("topic", self.topic, names(Subject::topic));
    visit("partitions", self.partitions);
  }
};

// The wire has a list where the structs have a map.
void visit_partitions(Reader& reader, TopicPartitions& map, Field field) {
  std::vector<WireTopic> topics;
  reader("partitions", topics, field);
  for (const WireTopic& topic : topics) {
    auto& partitions = map[topic.topic];
    partitions.insert(partitions.end(), topic.partitions.begin(), topic.partitions.end());
  }
}

void visit_partitions(Writer& writer, const TopicPartitions& map, Field field) {
  std::vector<WireTopic> topics;
  for (const auto& [topic, partitions] : map) topics.push_back({topic, partitions});
  writer("partitions", topics, field);
}

constexpr auto subscription_fields = [](auto& self, auto& visit) {
  visit("topics", self.topics);
  visit("user_data", self.user_data);
  visit_partitions(visit, self.owned, since(1));
  visit("generation_id", self.generation, since(2));
  visit("rack_id", self.rack, since(3));
};

constexpr auto assignment_fields = [](auto& self, auto& visit) {
  visit_partitions(visit, self.partitions, since(0));
  visit("user_data", self.user_data);
};

template <class Embedded>
std::optional<Embedded> read_embedded(const Bytes& bytes, auto fields,
                                      int16_t newest = newest_consumer_protocol_version) {
  try {
    Embedded value;
    Reader{bytes, "consumer protocol", 0, false}("version", value.version);
    if (value.version < 0) return std::nullopt;
    value.version = std::min(value.version, newest);
    Reader reader{bytes, "consumer protocol", value.version, false};
    reader.skip(sizeof value.version);
    fields(value, reader);
    reader.check_names(0);
    return value;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

Bytes write_embedded(const auto& value, auto fields) {
  const auto version = std::clamp<int16_t>(value.version, 0, newest_consumer_protocol_version);
  Writer writer{version, false};
  writer.write(version);
  fields(value, writer);
  return writer.take_body();
}

}  // namespace

std::optional<Subscription> read_subscription(const Bytes& bytes) {
  return read_embedded<Subscription>(bytes, subscription_fields);
}

std::optional<Subscription> read_basic_subscription(const Bytes& bytes) {
  return read_embedded<Subscription>(bytes, subscription_fields, 0);
}

std::optional<MemberAssignment> read_assignment(const Bytes& bytes) {
  return read_embedded<MemberAssignment>(bytes, assignment_fields);
}

Bytes write_subscription(const Subscription& subscription) {
  return write_embedded(subscription, subscription_fields);
}

Bytes write_assignment(const MemberAssignment& assignment) {
  return write_embedded(assignment, assignment_fields);
}

}  // namespace mini_broker::protocol
