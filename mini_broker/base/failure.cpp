#include <array>
#include <cstddef>
#include <mutex>
#include <set>

#include <mini_broker/values.hpp>

namespace mini_broker {

SourceLine SourceLine::copied(const std::string& file, int line) {
  static std::mutex mutex;
  // Never destroyed, so that a cluster with static storage can still report at exit.
  static auto& names = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return {names.insert(file).first->c_str(), line};
}

std::string_view name_of(FailureKind kind) {
  constexpr std::array names{"reported",     "timeout",        "interrupted", "unmet",
                             "hang",         "refused_commit", "guard",       "rule_impossible",
                             "rule_unfired", "contract",       "exit_status", "idle",
                             "check",        "verify",         "abandoned",   "internal"};
  static_assert(names.size() == static_cast<std::size_t>(FailureKind::internal) + 1);
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace mini_broker
