#include "examples/explore/cases/cases.hpp"

#include <future>

namespace {

using namespace mini_broker;

class Mistake : public testing::TestWithParam<Case> {};

// `./dev bench explore` takes the fixed versions through thousands of schedules.
TEST_P(Mistake, IsFoundAndItsFixPasses) {
  const Case& service = GetParam();
  auto fix = std::async(std::launch::async, [&] {
    return explore_schedules(service.runner(Version::fixed),
                             {.faults = service.faults, .runs = 28});
  });
  const Exploration faulty = explore_schedules(service.runner(Version::faulty),
                                               {.faults = service.faults, .max_failures = 1});
  const Exploration fixed = fix.get();

  ASSERT_EQ(faulty.baseline.outcome, Outcome::passed) << describe(faulty.baseline);
  EXPECT_FALSE(faulty.problems.empty()) << summary(faulty);
  EXPECT_TRUE(fixed.passed()) << summary(fixed) << describe(fixed.baseline);
  for (const Problem& problem : fixed.problems) ADD_FAILURE() << describe(problem);
}

INSTANTIATE_TEST_SUITE_P(, Mistake, testing::ValuesIn(cases()), testing::PrintToStringParamName());

}  // namespace
