// The live view's pages of records.
#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/inspection.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "protocol/big_endian.hpp"

namespace mini_broker::control {
namespace {

constexpr std::size_t records_on_page = 50;
// The port serves nobody else during a search, so a long one goes in parts.
constexpr std::size_t most_searched_bytes = std::size_t{32} << 20;
constexpr std::size_t most_searched_records = 200'000;

struct BrowsedBatch {
  StoredBatch stored;
  // "aborted" or "open" for a transaction that has not committed.
  const char* transaction = nullptr;
};

// As its text, as the page shows it, or as the number that Kafka's serializers would write so.
bool is_key(const std::optional<std::string>& key, const Decoded& decoded,
            const std::string& wanted) {
  if (!key) return false;
  if (key == wanted || decoded.json == wanted) return true;
  if (decoded.json) return decoded.json == json::prose_literal(wanted);
  if (key->size() * 3 == wanted.size() + 1 &&
      fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(key->begin(), key->end()), " ")) ==
          wanted) {
    return true;
  }
  return (key->size() == 4 &&
          std::to_string(protocol::load_big_endian<std::int32_t>(key->data())) == wanted) ||
         (key->size() == 8 &&
          std::to_string(protocol::load_big_endian<std::int64_t>(key->data())) == wanted);
}

// Reads a partition from an offset, in either direction, until it has a page of matching records.
class RecordBrowser {
 public:
  explicit RecordBrowser(const Call& call)
      : call_(call), name_(call.query.partition()), goes_back_(!call.query.has("from")) {
    Runtime::of(call.cluster).run([&](Broker& broker) {
      const Partition& partition = broker.topics.require(name_);
      log_start_ = partition.log.start();
      log_end_ = partition.log.end();
      high_watermark_ = partition.high_watermark;
    });
    const char* bound = goes_back_ ? "before" : "from";
    edge_ = std::clamp(call.query.has(bound) ? call.query.number(bound) : log_end_, log_start_,
                       log_end_);
  }

  json::Json page() {
    const std::int64_t began = edge_;
    while (wants_more()) {
      const std::optional<BrowsedBatch> batch = next_batch();
      if (!batch) edge_ = goes_back_ ? log_start_ : log_end_;
      if (batch) read(*batch);
    }
    if (goes_back_) std::ranges::reverse(found_);
    return {{"records", std::move(found_)},
            {"from", std::min(began, edge_)},
            {"before", std::max(began, edge_)},
            {"log_start", log_start_},
            {"log_end", log_end_}};
  }

 private:
  [[nodiscard]] bool wants_more() const {
    return edge_ != (goes_back_ ? log_start_ : log_end_) && found_.size() < records_on_page &&
           bytes_read_ < most_searched_bytes && records_read_ < most_searched_records;
  }

  std::optional<BrowsedBatch> next_batch() {
    return Runtime::of(call_.cluster).run([&](Broker& broker) -> std::optional<BrowsedBatch> {
      const Partition& partition = broker.topics.require(name_);
      const auto all = partition.log.from(log_start_);
      auto next = goes_back_ ? std::ranges::lower_bound(all, edge_, {}, &StoredBatch::first)
                             : std::ranges::lower_bound(all, edge_, {}, &StoredBatch::last);
      if (next == (goes_back_ ? all.begin() : all.end())) return std::nullopt;
      if (goes_back_) --next;
      const protocol::BatchHeader header = protocol::read_batch_header(next->bytes);
      const auto* producer = partition.producers.find(header.producer_id);
      if (partition.producers.hides(*next, true)) return BrowsedBatch{*next, "aborted"};
      const bool is_open = header.transactional && producer != nullptr &&
                           producer->open_since.value_or(INT64_MAX) <= next->first;
      return BrowsedBatch{*next, is_open ? "open" : nullptr};
    });
  }

  void read(const BrowsedBatch& batch) {
    const StoredBatch& stored = batch.stored;
    bytes_read_ += stored.bytes.size();
    std::vector<protocol::Record> records;
    if (!protocol::read_batch_header(stored.bytes).control)
      records = protocol::read_records(stored.bytes);
    if (goes_back_) std::ranges::reverse(records);
    for (protocol::Record& record : records) {
      const std::int64_t offset = record.offset;
      if (offset < log_start_ || offset >= log_end_ || (offset < edge_) != goes_back_) continue;
      if (found_.size() == records_on_page) return;
      edge_ = goes_back_ ? offset : offset + 1;
      ++records_read_;
      take(message_of(std::move(record), name_.partition), batch.transaction);
    }
    edge_ = std::clamp(goes_back_ ? stored.first : stored.last + 1, log_start_, log_end_);
  }

  void take(const Message& record, const char* transaction) {
    const Decoded key = decoded(record, record.key, RecordPart::key);
    const Decoded value = decoded(record, record.value, RecordPart::value);
    if (!matches(record, key, value)) return;
    json::Json& object = found_.emplace_back(json::write_message(record));
    for (const auto& [field, part] : {std::pair{"decoded_key", &key}, {"decoded_value", &value}}) {
      if (!part->framed) continue;
      // As text, so that each number keeps its digits.
      object[field][part->json ? "text" : "problem"] =
          json::encode_prose(part->json.value_or(part->problem));
      if (part->schema_id) object[field]["schema_id"] = *part->schema_id;
    }
    if (transaction != nullptr) object["transaction"] = transaction;
    if (record.offset >= high_watermark_) object["unreplicated"] = true;
  }

  Decoded decoded(const Message& record, const std::optional<std::string>& bytes, RecordPart part) {
    if (!bytes) return {};
    Decoded result = call_.service.registry.decode(*bytes, record.headers, part);
    bytes_read_ += bytes->size() + (result.json ? result.json->size() : 0);
    return result;
  }

  [[nodiscard]] bool matches(const Message& record, const Decoded& key,
                             const Decoded& value) const {
    if (call_.query.has("key") && !is_key(record.key, key, call_.query.text("key"))) return false;
    if (!call_.query.has("containing")) return true;
    const auto has = [&wanted =
                          call_.query.text("containing")](const std::optional<std::string>& text) {
      const auto small = [](unsigned char letter) { return std::tolower(letter); };
      return text && !std::ranges::search(*text, wanted, {}, small, small).empty();
    };
    return has(record.key) || has(record.value) || has(key.json) || has(value.json) ||
           std::ranges::any_of(record.headers, [&](const Header& header) {
             return has(header.key) || has(header.value);
           });
  }

  const Call& call_;
  const TopicPartition name_;
  const bool goes_back_;
  std::int64_t log_start_ = 0;
  std::int64_t log_end_ = 0;
  std::int64_t high_watermark_ = 0;
  // What has been read ends here.
  std::int64_t edge_ = 0;
  std::size_t bytes_read_ = 0;
  std::size_t records_read_ = 0;
  std::vector<json::Json> found_;
};

}  // namespace

void get_page_records(const Call& call) {
  call.reply({.body = json::compact(RecordBrowser(call).page())});
}

}  // namespace mini_broker::control
