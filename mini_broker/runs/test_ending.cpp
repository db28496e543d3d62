#include "mini_broker/runs/test_ending.hpp"

#include <utility>

#include "mini_broker/runs/artifacts.hpp"
#include "mini_broker/runs/virtual_clock.hpp"

namespace mini_broker::runs {

std::vector<Failure> TestEnding::new_failures(const Cluster& cluster) {
  std::vector<Failure> failures = cluster.failures();
  const std::size_t seen = std::exchange(failures_seen_, failures.size());
  failures.erase(failures.begin(), failures.begin() + static_cast<std::ptrdiff_t>(seen));
  return failures;
}

std::vector<Failure> TestEnding::last_checks(const Cluster& cluster) {
  std::vector<Failure> failures = new_failures(cluster);
  for (Failure& unfired : cluster.unfired_rules()) failures.push_back(std::move(unfired));
  return failures;
}

void TestEnding::keep_evidence(const Cluster& cluster) {
  if (!evidence_) evidence_ = {cluster.decoded_history(), cluster.snapshot()};
}

std::string TestEnding::explain(const Cluster& cluster, const std::filesystem::path& folder,
                                const std::string& test, std::vector<std::string> failures) {
  keep_evidence(cluster);
  const std::string note = virtual_time::why_real_time(cluster);
  return (note.empty() ? "" : note + '\n') + "Timeline:\n" + timeline(evidence_->history) +
         save_artifacts(folder, evidence_->history, evidence_->snapshot,
                        {test, std::move(failures)});
}

}  // namespace mini_broker::runs
