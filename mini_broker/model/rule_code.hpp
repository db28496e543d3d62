#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <mini_broker/term.hpp>

namespace mini_broker {

enum class Language : std::uint8_t { cpp, python, java, go };

// Statements that declare these rules on a cluster called `kafka`, one on each line. `after` counts
// within the list, from 1. Throws UsageError for a term that is not in the vocabulary.
std::string rules_as_code(const std::vector<RuleSpec>& rules, Language language);

}  // namespace mini_broker
