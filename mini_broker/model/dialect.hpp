#pragma once

#include <string>
#include <string_view>

#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {

// How one language writes the parts of a rule. The words and their parameters are the vocabulary's.
struct Dialect {
  std::string_view imports;
  // What stands before a builder's name, and before the name of a new variable for a rule.
  std::string_view builder_prefix;
  std::string_view variable_prefix;
  std::string_view statement_end;
  std::string_view comment;
  // What stands for an argument that is left out before others. Empty if arguments can be named.
  std::string_view gap;
  // The term's value for that parameter.
  std::string (*argument)(const Arguments& given, const Parameter& parameter);
  // An action that no builder can make, because it leaves a required parameter to its point.
  std::string (*plain_action)(const Term& action);
};

extern const Dialect cpp_dialect;
extern const Dialect python_dialect;

}  // namespace mini_broker
