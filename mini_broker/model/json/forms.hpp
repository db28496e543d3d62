#pragma once

#include <string>
#include <vector>

#include <mini_broker/blocker.hpp>
#include <mini_broker/json.hpp>

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/base/json/input.hpp"

// How each of the library's types is read from and written as JSON.
namespace mini_broker::json {

// values.cpp
std::vector<int> read_numbers(const Input& input);
std::vector<std::string> read_names(const Input& input);
Settings read_settings(const Input& input);
Assignment read_assignment(const Input& input);
Message read_message(const Input& input);
// From the fields "topic" and "partition" of an object.
TopicPartition read_partition(const Input& input);
Json write_names(const std::vector<std::string>& names);
Json write_prose(const std::vector<std::string>& lines);
Json write_settings(const Settings& settings);
Json write_assignment(const Assignment& assignment);
// As text, for where there are a great many.
void append_message(std::string& out, const Message& message);
Json write_message(const Message& message);
Json write_messages(const std::vector<Message>& messages);

// terms.cpp
Action read_action(const Input& input);
// {"condition": ...} or {"point": ...}
Condition read_condition(const Input& input);
RuleSpec read_rule(const Input& input);
Json write_action(const Action& action);
Json write_condition(const Condition& condition);
Json write_rule(const RuleSpec& rule);

// runtime/scenario.cpp
ScenarioTopic read_topic(const Input& input);
void create_filled(const ScenarioTopic& topic, Cluster& cluster);

// failures.cpp
// From the optional fields "file" and "line" of an object.
SourceLine read_source_line(const Input& input);
Failure read_failure(const Input& input);
Json write_failure(const Failure& failure);
Json write_failures(const std::vector<Failure>& failures);
Json write_blocker(const Blocker& blocker);

// snapshot.cpp
Snapshot read_snapshot(const Input& input);

// history.cpp
Json write_event(const Event& event);

// report.cpp
Json write_report(const Report& report);
Json write_findings(const std::vector<Finding>& findings);

// The text of a list, written an item at a time. A million items as one Json take gigabytes.
template <class Items, class Write>
std::string list_text(const Items& items, const Write& write) {
  std::string text = "[";
  for (const auto& item : items) {
    text += text.size() == 1 ? "\n" : ",\n";
    text += compact(write(item));
  }
  return text + ']';
}

}  // namespace mini_broker::json
