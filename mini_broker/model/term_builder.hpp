#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <mini_broker/term.hpp>

// What the generated builders call.
namespace mini_broker {

inline Value stored(Value value) { return value; }
inline Value stored(Record record) { return record.offset; }
inline Value stored(Offset offset) { return offset.value; }
inline Value stored(Rule rule) { return rule.id; }
inline Value stored(Stage stage) { return to_string(stage); }
inline Value stored(std::chrono::milliseconds time) { return std::int64_t{time.count()}; }

template <class Type>
Point narrowed(Point point, const char* field, Type value) {
  point.fields.insert_or_assign(field, stored(std::move(value)));
  return point;
}

inline Point narrowed(Point point, const char* field, TopicPartition partition) {
  return narrowed(narrowed(std::move(point), "topic", std::move(partition.topic)), field,
                  partition.partition);
}

// Builds a term from the arguments of its function. Empty names, empty lists of names and missing
// values are left out.
class Make {
 public:
  explicit Make(const char* name) : term_(name) {}

  template <class Type>
  Make& with(const char* field, Type value) {
    if constexpr (std::is_same_v<Type, std::string> ||
                  std::is_same_v<Type, std::vector<std::string>>) {
      if (value.empty()) return *this;
    }
    term_.fields.emplace(field, stored(std::move(value)));
    return *this;
  }
  template <class Type>
  Make& with(const char* field, std::optional<Type> value) {
    return value ? with(field, *value) : *this;
  }
  Make& with(const char* field, TopicPartition partition) {
    return with("topic", std::move(partition.topic)).with(field, partition.partition);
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
