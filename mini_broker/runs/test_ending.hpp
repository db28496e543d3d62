#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

namespace mini_broker::runs {

// The last checks of one test on one cluster, and the evidence if it fails. One thread at a time
// may use it.
class TestEnding {
 public:
  // The cluster's failures that no call has returned yet.
  std::vector<Failure> new_failures(const Cluster& cluster);
  // Those, and the rules that never fired.
  std::vector<Failure> last_checks(const Cluster& cluster);
  [[nodiscard]] bool has_seen_failures() const { return failures_seen_ > 0; }

  // Remembers how things stand at the first call, before the clients leave.
  void keep_evidence(const Cluster& cluster);
  // Writes the artifacts. Returns the timeline, and a line that says where they are.
  std::string explain(const Cluster& cluster, const std::filesystem::path& folder,
                      const std::string& test, std::vector<std::string> failures);

 private:
  struct Evidence {
    History history;
    Snapshot snapshot;
  };

  std::size_t failures_seen_ = 0;
  std::optional<Evidence> evidence_;
};

}  // namespace mini_broker::runs
