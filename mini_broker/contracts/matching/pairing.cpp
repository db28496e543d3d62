#include "mini_broker/contracts/matching/pairing.hpp"

#include <utility>
#include <vector>

namespace mini_broker::pact {
namespace {

// A bipartite matching, grown by one augmenting path at a time.
class Pairing {
 public:
  Pairing(std::size_t lefts, std::size_t rights, const PairFits& fits, PatternRun& run)
      : fits_(fits), run_(run), partners_(lefts, none), rights_(rights) {}

  bool add(std::size_t start) {
    std::vector<std::size_t> queue{start};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const std::size_t left = queue[next];
      // Free items come first, from its own place on, so that items in order take one step each.
      for (const bool free : {true, false}) {
        for (std::size_t step = 0; step < rights_.size(); ++step) {
          if (!run_.take_step()) return false;
          const std::size_t index = (left + step) % rights_.size();
          Right& right = rights_[index];
          if ((right.owner == none) != free || right.seen_in == start || !fits_(left, index))
            continue;
          right.seen_in = start;
          right.wanted_by = left;
          if (free) return hand_over(index);
          queue.push_back(right.owner);
        }
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t none = -1;

  struct Right {
    std::size_t owner = none;
    std::size_t wanted_by = none;
    // The search that reached it last.
    std::size_t seen_in = none;
  };

  bool hand_over(std::size_t index) {
    while (index != none) {
      Right& right = rights_[index];
      right.owner = right.wanted_by;
      index = std::exchange(partners_[right.owner], index);
    }
    return true;
  }

  const PairFits& fits_;
  PatternRun& run_;
  std::vector<std::size_t> partners_;
  std::vector<Right> rights_;
};

}  // namespace

std::optional<std::size_t> first_unpaired(std::size_t lefts, std::size_t rights,
                                          const PairFits& fits, PatternRun& run) {
  Pairing pairing(lefts, rights, fits, run);
  for (std::size_t left = 0; left < lefts; ++left) {
    if (!pairing.add(left)) return left;
  }
  return {};
}

}  // namespace mini_broker::pact
