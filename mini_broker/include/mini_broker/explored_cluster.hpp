#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include <mini_broker/explore.hpp>
#include <mini_broker/test_cluster.hpp>

// Runs a test body under each fault at each point. See docs/explore.md.
namespace mini_broker {

// The cluster of one explored run. What fails in it, also on spawned threads, fails only that run.
class ExploredCluster : public TestCluster {
 public:
  ExploredCluster(ClusterOptions options, Trial& trial);

  [[nodiscard]] Trial& trial() const { return trial_; }

 private:
  Trial& trial_;
};

// It is called on many threads at once, so it must keep its state to itself.
using ExploredBody = std::function<void(ExploredCluster&)>;

// Fails the current test once for each cause, and prints a summary. If MINI_BROKER_REPLAY names a
// saved schedule, runs only that.
void explore(const ExploredBody& body, const ExploreOptions& options = {},
             const ClusterOptions& cluster = {.brokers = 3}, SourceLine where = SourceLine::here());

// For `explore_schedules` and `replay`, which return what they find and fail no test.
Runner runner_of(ExploredBody body, ClusterOptions cluster = {.brokers = 3});

}  // namespace mini_broker
