#include <mini_broker/explore.hpp>

#include "mini_broker/model/rule_code.hpp"

namespace mini_broker {

std::string to_cpp(const Schedule& schedule) {
  return rules_as_code(schedule.rules, Language::cpp);
}

std::string to_python(const Schedule& schedule) {
  return rules_as_code(schedule.rules, Language::python);
}

std::string to_java(const Schedule& schedule) {
  return rules_as_code(schedule.rules, Language::java);
}

std::string to_go(const Schedule& schedule) { return rules_as_code(schedule.rules, Language::go); }

}  // namespace mini_broker
