#include <gtest/gtest.h>

#include "tests/fuzz/documents/mutator.hpp"
#include "tests/fuzz/target.hpp"

namespace mini_broker::fuzz {
namespace {

// Overwrites a few bytes, and now and then cuts off the rest.
std::size_t overwrite_some(char* data, std::size_t size, std::size_t /*most*/) {
  static Random random{1};
  for (int count = 0; count < 2 && size > 0; ++count) {
    const std::size_t at = random() % size;
    data[at] = static_cast<char>(random());
  }
  return size > 0 && random() % 8 == 0 ? random() % size : size;
}

TEST(FuzzTargets, SurviveTheirSeedsAndChangesOfThem) {
  for (const FuzzTarget& target : all_targets()) {
    Random random{1};
    const Seeds seeds = target.seeds(random);
    ASSERT_GE(seeds.size(), 50U) << target.name;
    const DocumentMutator mutator(seeds, target.documents, overwrite_some);
    for (std::string input : seeds) {
      for (int round = 0; round < 3; ++round) {
        ASSERT_NO_THROW(target.run(input)) << target.name << ": " << testing::PrintToString(input);
        input = mutator.mutate(input, 1 << 16, static_cast<unsigned>(random()));
      }
    }
  }
}

}  // namespace
}  // namespace mini_broker::fuzz
