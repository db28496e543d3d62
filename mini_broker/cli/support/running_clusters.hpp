#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mini_broker/base/descriptor.hpp"

// How a subcommand finds a `serve` of the same user: by files in a folder that is that user's
// alone.
namespace mini_broker::cli {

struct RunningCluster {
  std::string bootstrap;
  std::string control;
  std::string token;
};

// Lists a cluster while it lives. The file is locked, so one that a killed process left is told
// apart.
class Listing {
 public:
  // Throws std::exception if the folder cannot be used.
  explicit Listing(const RunningCluster& cluster);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

// Throws UsageError if someone else could have written the list.
std::vector<RunningCluster> running_clusters();

// The value of MINI_BROKER_TOKEN, or empty.
std::string token_from_environment();

}  // namespace mini_broker::cli
