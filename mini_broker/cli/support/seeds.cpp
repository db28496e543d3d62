#include "mini_broker/cli/support/seeds.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/json/source_text.hpp"

namespace mini_broker::cli {

void Seeds::expect_topic(const std::string& name, int partitions) { expected_[name] = partitions; }

void Seeds::read(const std::string& argument, json::LineForm form) {
  // No topic has a slash in its name, so ./a=b is a file.
  const std::size_t equals = argument.find('=');
  const bool names_topic = equals < argument.find('/');
  const std::string given = names_topic ? argument.substr(0, equals) : "";
  const std::string path = names_topic ? argument.substr(equals + 1) : argument;
  if (given.empty() && form == json::LineForm::value)
    refuse("--values: expected TOPIC=FILE, found {}", json::quote(argument));
  const std::string file = printable(path);
  const auto take = [&](json::RecordLine line) {
    Message& message = line.message;
    // The option wins, so that what was read from one topic can fill another.
    const std::string& topic = given.empty() ? line.topic : given;
    if (topic.empty()) refuse("missing field \"topic\"; add it, or give the file as TOPIC=FILE");
    Seeded& target = topics_[topic];
    if (target.place.empty()) target.place = fmt::format("{}: line {}", file, line.number);
    const auto known = expected_.find(topic);
    const int most = known == expected_.end() ? std::numeric_limits<int>::max() : known->second;
    if (message.partition >= most)
      refuse("partition: expected one from 0 to {}, found {}", most - 1, *message.partition);
    target.partitions = std::max(target.partitions, message.partition.value_or(0) + 1);
    target.records.push_back(std::move(message));
  };
  json::at_place(file, [&] {
    const std::string text = json::read_file(path, json::max_records_file_bytes);
    // As a failed export leaves it.
    if (text.find_first_not_of(" \t\r\n") == std::string::npos) refuse("the file has no records");
    json::read_record_lines(text, form, take);
  });
}

void Seeds::apply(Cluster& cluster, const std::set<std::string>& kept) const {
  for (const auto& entry : topics_) {
    const std::string& name = entry.first;
    const Seeded& seeded = entry.second;
    if (kept.contains(name)) continue;
    json::at_place(seeded.place, [&] {
      if (!expected_.contains(name)) cluster.create_topic(name, {.partitions = seeded.partitions});
      cluster.topic(name).append(seeded.records);
    });
  }
}

}  // namespace mini_broker::cli
