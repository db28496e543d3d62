#include "mini_broker/runtime/attached_registry.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <mini_broker/cluster.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {
namespace {

constexpr std::int64_t decoded_per_partition = 500;
constexpr std::size_t decoded_in_all = 5000;
constexpr std::size_t most_bytes_to_decode = std::size_t{16} << 20;
constexpr std::size_t longest_decoded_text = 4000;

std::shared_ptr<const AttachedRegistry> registry_of(Runtime& runtime) {
  return runtime.run([&](Broker& /*broker*/) { return runtime.registry; });
}

// Decodes the ends of partitions, until it has done as much as a failure report is worth.
class RecordDecoder {
 public:
  RecordDecoder(const Cluster& cluster, const AttachedRegistry& registry)
      : cluster_(cluster), registry_(registry) {}

  [[nodiscard]] bool wants_more() const {
    return records_read_ < decoded_in_all && bytes_read_ < most_bytes_to_decode;
  }

  void add_latest(const Event& append, std::vector<DecodedRecord>& into) {
    const TopicPartition partition{append.topic, append.partition};
    const std::int64_t first = std::max(append.last + 1 - decoded_per_partition, std::int64_t{0});
    std::vector<Message> records;
    try {
      records = cluster_.records(partition, {Offset{first}, append.last + 1 - first});
    } catch (const UsageError&) {
      return;  // The topic has been deleted.
    }
    for (auto record = records.rbegin(); record != records.rend() && wants_more(); ++record) {
      ++records_read_;
      DecodedRecord decoded{.partition = partition,
                            .offset = record->offset,
                            .key = text_of(record->key, record->headers, RecordPart::key),
                            .value = text_of(record->value, record->headers, RecordPart::value)};
      if (!decoded.key.empty() || !decoded.value.empty()) into.push_back(std::move(decoded));
    }
  }

 private:
  std::string text_of(const std::optional<std::string>& bytes, const std::vector<Header>& headers,
                      RecordPart part) {
    if (!bytes) return {};
    const Decoded decoded = registry_.decode(*bytes, headers, part);
    if (!decoded.framed) return {};
    const std::string text = decoded.json.value_or("not decoded: " + decoded.problem);
    bytes_read_ += bytes->size() + text.size();
    return printable(shortened(text, longest_decoded_text));
  }

  const Cluster& cluster_;
  const AttachedRegistry& registry_;
  std::size_t records_read_ = 0;
  std::size_t bytes_read_ = 0;
};

// An offset is used again after an election cuts the log, and in a topic that is made anew.
void mark_reused_offsets(History& history) {
  std::map<std::string, std::int64_t> created;
  std::map<TopicPartition, std::vector<const Event*>> cuts;
  for (const Event& event : history.events) {
    if (event.kind == EventKind::topic_created) created[event.topic] = event.sequence;
    if (event.kind == EventKind::truncated) cuts[{event.topic, event.partition}].push_back(&event);
  }
  for (DecodedRecord& record : history.records) {
    record.after = created[record.partition.topic];
    for (const Event* cut : cuts[record.partition]) {
      if (cut->first <= record.offset) record.after = std::max(record.after, cut->sequence);
    }
  }
}

}  // namespace

std::string Cluster::registry_url() const {
  const auto registry = registry_of(*runtime_);
  return registry ? registry->url() : "";
}

History Cluster::decoded_history() const {
  History taken = history();
  const auto registry = registry_of(*runtime_);
  if (!registry || !registry->has_schemas()) return taken;
  RecordDecoder decoder(*this, *registry);
  std::set<TopicPartition> seen;
  for (auto event = taken.events.rbegin(); event != taken.events.rend() && decoder.wants_more();
       ++event) {
    if (event->kind == EventKind::appended && seen.insert({event->topic, event->partition}).second)
      decoder.add_latest(*event, taken.records);
  }
  std::ranges::sort(taken.records, {}, [](const DecodedRecord& record) {
    return std::tie(record.partition, record.offset);
  });
  mark_reused_offsets(taken);
  return taken;
}

}  // namespace mini_broker
