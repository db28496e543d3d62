#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <mini_broker/registry.hpp>

#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/store/data_dir.hpp"

// What a cluster that serves for days may hold, and where it keeps it.
namespace mini_broker::cli {

struct StorageArguments {
  std::optional<std::string> data_dir;
  bool accept_lost_writes = false;
  std::size_t max_storage_mb = 2048;
  std::size_t max_events = 200'000;
};

// `arguments` must outlive the parsing.
void add_storage_options(CLI::App& app, StorageArguments& arguments);

class ServeStorage {
 public:
  // Opens the folder, if there is one, and fits the plan to it.
  ServeStorage(const StorageArguments& arguments, const ClusterArguments& cluster,
               ClusterPlan& plan);

  // From here on each input is saved, and so is each change of the registry with these options.
  RegistryOptions end_set_up(const Cluster& cluster, RegistryOptions registry) const;
  // Tells of the records that were refused or have expired since the last call.
  void tell_news(const Cluster& cluster);

 private:
  void tell_of_refusals(const Cluster& cluster);
  void tell_of_expiry(const Cluster& cluster) const;

  std::shared_ptr<store::DataDir> folder_;
  std::int64_t refusals_ = 0;
  std::optional<std::chrono::steady_clock::time_point> told_at_;
};

}  // namespace mini_broker::cli
