#pragma once

#include <string_view>

#include <mini_broker/values.hpp>

namespace mini_broker {

// The options of one login module, from text such as `a.b.Module required name="value";`.
// Throws UsageError, which names `setting` and repeats nothing of the text, as that has passwords.
Settings jaas_options(std::string_view setting, std::string_view text);

}  // namespace mini_broker
