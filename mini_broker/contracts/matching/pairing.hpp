#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "mini_broker/contracts/matching/pattern.hpp"

namespace mini_broker::pact {

using PairFits = std::function<bool(std::size_t left, std::size_t right)>;

// Gives each left item a right item of its own that fits it. Returns the first left item for which
// that cannot be done, or at which the run's steps were used up.
std::optional<std::size_t> first_unpaired(std::size_t lefts, std::size_t rights,
                                          const PairFits& fits, PatternRun& run);

}  // namespace mini_broker::pact
