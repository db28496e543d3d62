#pragma once

#include <string>
#include <string_view>

#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {

// How one language writes the parts of a rule. The words and their parameters are the vocabulary's.
struct Dialect {
  std::string_view imports;
  // What stands before the name of a point's builder, an action's, and a new variable for a rule.
  std::string_view point_prefix;
  std::string_view action_prefix;
  std::string_view variable_prefix;
  std::string_view statement_end;
  // What stands for an argument that is left out before others. Empty if arguments can be named.
  std::string_view gap;
  // Makes a point from its name alone.
  std::string_view plain_point = "Point";
  // The name of a builder or method, from the vocabulary's.
  std::string (*spelling)(std::string_view name) = [](std::string_view name) {
    return std::string(name);
  };
  // The term's value for that parameter.
  std::string (*argument)(const Arguments& given, const Parameter& parameter);
  // An action that no builder can make, because it leaves a required parameter to its point.
  std::string (*plain_action)(const Term& action);
  // What declares the variable for a rule.
  std::string_view assignment = "=";
  // A builder takes only what cannot be left out, and methods add the rest.
  bool chains_optional = false;
};

extern const Dialect cpp_dialect;
extern const Dialect go_dialect;
extern const Dialect java_dialect;
extern const Dialect python_dialect;

}  // namespace mini_broker
