#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include <mini_broker/points.hpp>

namespace mini_broker {

// Builds a term from the arguments of its C++ function. Empty names and missing values are left
// out.
class Make {
 public:
  explicit Make(const char* name) : term_(name) {}

  Make& with(const char* field, Value value) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr || !text->empty()) term_.fields.emplace(field, std::move(value));
    return *this;
  }
  Make& with(const char* field, Record record) { return with(field, record.offset); }
  Make& with(const char* field, Offset offset) { return with(field, offset.value); }
  Make& with(const char* field, Stage stage) { return with(field, to_string(stage)); }
  template <class Type>
  Make& with(const char* field, const std::optional<Type>& value) {
    return value ? with(field, *value) : *this;
  }
  Make& group(std::string name) { return with("group", std::move(name)); }
  Make& client(std::string name) { return with("client", std::move(name)); }
  Make& ms(std::chrono::milliseconds time) { return with("ms", std::int64_t{time.count()}); }
  Make& at(TopicPartition partition, std::optional<Record> record = {}) {
    return with("topic", std::move(partition.topic))
        .with("partition", partition.partition)
        .with("record", record);
  }

  template <class Kind>
  requires std::is_base_of_v<Term, Kind>
  operator Kind() {  // NOLINT(google-explicit-constructor)
    Kind made(std::move(term_.name));
    made.fields = std::move(term_.fields);
    return made;
  }

 private:
  Term term_;
};

}  // namespace mini_broker
