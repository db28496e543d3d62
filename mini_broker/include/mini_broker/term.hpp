#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <mini_broker/stage.hpp>
#include <mini_broker/values.hpp>

namespace mini_broker {

using Value = std::variant<bool, std::int64_t, std::string, std::vector<int>,
                           std::vector<std::string>, Assignment, std::vector<Message>, Settings>;

// A point, action or condition as data. The words are those of the JSON form.
struct Term {
  std::string name;
  std::map<std::string, Value, std::less<>> fields;

  Term();
  explicit Term(std::string name);
  Term(std::string name, std::map<std::string, Value, std::less<>> fields);
  Term(const Term&);
  Term(Term&&) noexcept;
  Term& operator=(const Term&);
  Term& operator=(Term&&) noexcept;
  ~Term();
};

bool operator==(const Term& left, const Term& right);

// For example "about_to_commit(group billing, orders/0, record 4)".
std::string to_string(const Term& term);

// A moment at which a rule fires. See points.hpp.
struct Point : Term {
  using Term::Term;

  // Each of these narrows the point.
  // Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
  // clang-format off
  [[nodiscard]] Point topic(std::string name) const;
  [[nodiscard]] Point partition(TopicPartition partition) const;
  [[nodiscard]] Point record(Record record) const;
  [[nodiscard]] Point client(std::string name) const;
  [[nodiscard]] Point node(int number) const;
  [[nodiscard]] Point transactional_id(std::string name) const;
  [[nodiscard]] Point group(std::string name) const;
  [[nodiscard]] Point member(std::string name) const;
  [[nodiscard]] Point generation(int number) const;
  [[nodiscard]] Point stage(Stage stage) const;
  [[nodiscard]] Point api(std::string name) const;
  [[nodiscard]] Point path(std::string name) const;
  [[nodiscard]] Point method(std::string name) const;
  // clang-format on
  // End of generated code.
};

// Something done to the cluster, now or when a rule fires. See actions.hpp.
struct Action : Term {
  using Term::Term;
};

// Something to wait for or require. See conditions.hpp.
struct Condition : Term {
  using Term::Term;

  // A point that comes after something, such as `committed`, is the condition that it happened.
  Condition(const Point& point) : Term(point) {}  // NOLINT(google-explicit-constructor)
};

// How often a rule fires and what it holds back are fields of `when`.
struct RuleSpec {
  Point when;
  std::vector<Action> then;
  SourceLine declared_at;
};

// A declared rule. Rules are numbered from 1.
struct Rule {
  int id = 0;
};

}  // namespace mini_broker
