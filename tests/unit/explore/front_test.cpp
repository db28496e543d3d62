#include <gtest/gtest-spi.h>

#include <cstdlib>

#include "tests/fixture/scratch.hpp"
#include "tests/unit/explore/reading.hpp"

namespace mini_broker {
namespace {

// Keeps what `explore` tells GoogleTest.
class Reports : public testing::Test {
 protected:
  void TearDown() override { unsetenv("MINI_BROKER_REPLAY"); }

  std::vector<std::string> of(const ExploredBody& body) {
    using Interceptor = testing::ScopedFakeTestPartResultReporter;
    testing::TestPartResultArray results;
    {
      const Interceptor interceptor(Interceptor::INTERCEPT_ALL_THREADS, &results);
      explore(body, {.faults = {Fault::eviction}, .pairs = false});
    }
    std::vector<std::string> messages;
    for (int i = 0; i < results.size(); ++i) {
      messages.emplace_back(results.GetTestPartResult(i).message());
      line = results.GetTestPartResult(i).line_number();
    }
    return messages;
  }

  Scratch scratch;
  int line = 0;
};

constexpr int line_of_expectation = __LINE__ + 2;
void expects_no_refusal(ExploredCluster& kafka) {
  read_all(kafka, 2, [](auto, support::Error error) { EXPECT_EQ(error, 0) << "refused"; });
}

TEST_F(Reports, OneFailureForACauseOnASpawnedThreadWhichTheFileReplays) {
  using testing::HasSubstr;
  const auto found = of(expects_no_refusal);
  ASSERT_THAT(found, testing::ElementsAre(testing::AllOf(
                         HasSubstr("refused"), HasSubstr("Timeline:"), HasSubstr("kafka.when("))));
  EXPECT_EQ(line, line_of_expectation);

  const std::string opening = "MINI_BROKER_REPLAY='";
  const std::size_t start = found[0].find(opening) + opening.size();
  const std::string file = found[0].substr(start, found[0].find('\'', start) - start);
  EXPECT_THAT(file, HasSubstr("artifacts/Reports.OneFailure"));
  setenv("MINI_BROKER_REPLAY", file.c_str(), 1);
  int runs = 0;
  EXPECT_THAT(of([&](ExploredCluster& kafka) {
                ++runs;
                expects_no_refusal(kafka);
              }),
              testing::ElementsAre(HasSubstr("refused")));
  EXPECT_EQ(runs, 1);
  EXPECT_THAT(of([](auto& kafka) { read_all(kafka, 2); }), testing::IsEmpty());
  EXPECT_THAT(of([](auto&) {}), testing::ElementsAre(HasSubstr("diverged")));
}

TEST_F(Reports, AFailedBaselineOrAnEmptyTestFails) {
  EXPECT_THAT(of([](auto& kafka) { kafka.require(group_stable("g")); }),
              testing::ElementsAre(testing::HasSubstr("does not hold")));
  EXPECT_THAT(of([](auto&) {}), testing::ElementsAre(testing::HasSubstr("No client connected")));
}

TEST_F(Reports, EachRunningScheduleHasAFileUntilItEnds) {
  const auto files = [] {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(".")) {
      if (entry.path().parent_path().filename() == "running") found.push_back(entry.path());
    }
    return found;
  };
  explore(
      [&](ExploredCluster& kafka) {
        read_all(kafka, 1);
        const Schedule& schedule = kafka.trial().schedule();
        ASSERT_EQ(files().size(), schedule.rules.size());
        for (const std::string& file : files())
          EXPECT_EQ(to_cpp(read_schedule(file)), to_cpp(schedule));
      },
      {.faults = {Fault::leader_move}, .runs = 2, .parallel = 1});
  EXPECT_FALSE(std::filesystem::exists("artifacts"));
}

TEST_F(Reports, ABadReplayFileIsNamed) {
  std::ofstream("empty.json") << "{}";
  for (const char* file : {"missing.json", "empty.json"}) {
    setenv("MINI_BROKER_REPLAY", file, 1);
    EXPECT_THAT([] { explore([](auto&) {}); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(file)));
  }
}

}  // namespace
}  // namespace mini_broker
