#include "mini_broker/core/topology/inspection.hpp"

#include <memory>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

struct Violation {
  Inspector* inspector = nullptr;
  int place = 0;
  std::optional<std::string> key;
  std::vector<std::string> objections;
};

void report_violation(Broker& broker, const Violation& violation, const std::string& producer,
                      std::string record) {
  constexpr std::size_t key_bytes_shown = 80;
  if (violation.key)
    record += fmt::format(" (key \"{}\")", printable(violation.key->substr(0, key_bytes_shown)));
  const std::string heading =
      fmt::format("{} broke a contract with {}",
                  producer.empty() ? "A producer with no client.id" : printable(producer), record);
  std::string text = heading + ':';
  for (const std::string& line : violation.objections) text += "\n  " + line;
  broker.journal.add({.kind = EventKind::noted,
                      .error = heading + ": " + violation.objections.front(),
                      .detail = "contract check",
                      .note = std::make_shared<Note>()});
  Inspector& inspector = *violation.inspector;
  if (inspector.fails) broker.fail({text, inspector.where, FailureKind::contract});
  inspector.violations.push_back(std::move(text));
}

}  // namespace

Message message_of(protocol::Record record, int partition) {
  Message message{std::move(record.key), std::move(record.value), {}, partition, record.timestamp,
                  record.offset};
  for (auto& header : record.headers)
    message.headers.push_back({std::move(header.key), std::move(header.value)});
  return message;
}

std::vector<std::pair<int, std::string>> inspect_batch(Broker& broker,
                                                       const TopicPartition& partition,
                                                       std::int64_t first,
                                                       const std::string& producer,
                                                       const protocol::Bytes& batch) {
  constexpr std::int64_t violations_kept = 100;
  const auto [begin, end] = broker.inspectors.equal_range(partition.topic);
  if (begin == end) return {};

  std::vector<std::pair<int, std::string>> rejected;
  std::vector<Violation> violations;
  int place = 0;
  for (protocol::Record& record : protocol::read_records(batch)) {
    const Message message = message_of(std::move(record), partition.partition);
    for (auto entry = begin; entry != end; ++entry) {
      Inspector& inspector = *entry->second;
      ++inspector.checked;
      std::vector<std::string> objections = inspector.objections(message);
      if (objections.empty()) continue;
      if (inspector.rejects && (rejected.empty() || rejected.back().first != place))
        rejected.emplace_back(place, objections.front());
      if (++inspector.violated <= violations_kept)
        violations.push_back({&inspector, place, message.key, std::move(objections)});
    }
    ++place;
  }
  for (const Violation& violation : violations) {
    report_violation(broker, violation, producer,
                     rejected.empty() ? fmt::format("record {} of {}", first + violation.place,
                                                    to_string(partition))
                                      : fmt::format("record {} of a rejected batch for {}",
                                                    violation.place, to_string(partition)));
  }
  return rejected;
}

}  // namespace mini_broker
