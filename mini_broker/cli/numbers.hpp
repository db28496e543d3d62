#pragma once

#include <limits>
#include <string>

#include <CLI/App.hpp>

#include "mini_broker/cli/support/words.hpp"

namespace mini_broker::cli {

// `target` is a Number or an optional one.
template <class Number, class Target>
void add_number_option(CLI::App& app, const std::string& name, Target& target,
                       const std::string& description, Number min,
                       Number max = std::numeric_limits<Number>::max()) {
  const auto store = [name, &target, min, max](const std::string& text) {
    target = parse_number(name, text, min, max);
  };
  app.add_option_function<std::string>(name, store, description)->type_name("N");
}

// `target` is a duration or an optional one.
template <class Target>
void add_time_option(CLI::App& app, const std::string& name, Target& target,
                     const std::string& description) {
  const auto store = [name, &target](const std::string& text) {
    target = parse_duration(name, text);
  };
  app.add_option_function<std::string>(name, store, description)->type_name("TIME");
}

}  // namespace mini_broker::cli
