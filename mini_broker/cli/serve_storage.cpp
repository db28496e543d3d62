#include "mini_broker/cli/serve_storage.hpp"

#include <csignal>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include <CLI/App.hpp>

#include "mini_broker/cli/numbers.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::cli {
namespace {

constexpr std::size_t bytes_per_mb = std::size_t{1} << 20U;

[[noreturn]] void halt_serving(const std::string& reason) {
  tell(reason);
  std::_Exit(static_cast<int>(ExitStatus::bad_input));
}

template <class Number>
Number as_in_folder(const std::string& path, const char* option, std::optional<Number> given,
                    Number kept) {
  if (given.value_or(kept) == kept) return kept;
  refuse("data folder {0}: it was made with {1} {2}, not {3}; give {1} {2} or use another folder",
         path, option, kept, *given);
}

}  // namespace

void add_storage_options(CLI::App& app, StorageArguments& arguments) {
  CLI::Option* data_dir =
      app.add_option_function<std::string>(
             "--data-dir", [&arguments](const std::string& path) { arguments.data_dir = path; },
             "Keep topics, records, offsets and schemas in this folder across restarts")
          ->type_name("DIR");
  app.add_flag("--accept-lost-writes", arguments.accept_lost_writes,
               "Start with what is left of a data folder that has lost its last writes")
      ->needs(data_dir);
  add_number_option(
      app, "--max-storage-mb", arguments.max_storage_mb,
      fmt::format("Refuse new records past this many MiB (default {})", arguments.max_storage_mb),
      std::size_t{1}, std::numeric_limits<std::size_t>::max() / bytes_per_mb);
  add_number_option(
      app, "--max-events", arguments.max_events,
      fmt::format("Keep this many of the latest events (default {})", arguments.max_events),
      std::size_t{1});
}

ServeStorage::ServeStorage(const StorageArguments& arguments, const ClusterArguments& cluster,
                           ClusterPlan& plan) {
  plan.options.max_stored_bytes = arguments.max_storage_mb * bytes_per_mb;
  plan.options.max_events = arguments.max_events;
  if (!arguments.data_dir) return;
  const std::string& path = *arguments.data_dir;
  if (path.empty()) refuse("--data-dir: the name is empty");
  // A limit on the size of files then gives an error, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  plan.options.storage = folder_ = store::open_data_dir(path, halt_serving);
  if (const auto loss = folder_->loss()) {
    if (!arguments.accept_lost_writes) {
      refuse(
          "data folder {}: {}; it is left as it is, so restore a copy, or go on with what is left "
          "by adding --accept-lost-writes",
          path, *loss);
    }
    tell(printable(fmt::format("data folder {}: {}; going on with what is left", path, *loss)));
  }
  const auto kept = folder_->identity();
  if (!kept) return;
  Scenario& scenario = plan.scenario;
  plan.options.brokers = as_in_folder(
      path, "--brokers", cluster.brokers ? cluster.brokers : scenario.brokers, kept->brokers);
  plan.options.seed =
      as_in_folder(path, "--seed", cluster.seed ? cluster.seed : scenario.seed, kept->seed);
  if (!std::exchange(scenario.actions, {}).empty())
    tell(plan.scenario_file + ": its actions are left out, since the data folder is not new");
}

RegistryOptions ServeStorage::end_set_up(const Cluster& cluster, RegistryOptions registry) const {
  if (!folder_) return registry;
  Runtime::of(cluster).run([&](Broker& /*broker*/) { folder_->end_set_up(); });
  registry.replay = folder_->take_registry_changes();
  registry.on_change = [folder = folder_](const std::string& change) {
    folder->add_registry_change(change);
  };
  return registry;
}

void ServeStorage::tell_news(const Cluster& cluster) {
  tell_of_refusals(cluster);
  if (folder_) tell_of_expiry(cluster);
}

void ServeStorage::tell_of_expiry(const Cluster& cluster) const {
  const store::Expired expired =
      Runtime::of(cluster).run([this](Broker& /*broker*/) { return folder_->take_expired(); });
  std::vector<std::string> gone;
  for (const auto& [partition, range] : expired.records)
    gone.push_back(fmt::format("{} of {}", describe_records(range.first, range.second), partition));
  for (const auto& [group, count] : expired.offsets)
    gone.push_back(fmt::format("{} offset{} of group {}", count, count == 1 ? "" : "s", group));
  if (!gone.empty()) tell(printable("retention deleted from the data folder: " + list_of(gone)));
}

// Most clients show only the error's name, so a person hears the cause here.
void ServeStorage::tell_of_refusals(const Cluster& cluster) {
  const auto now = std::chrono::steady_clock::now();
  const std::int64_t refusals =
      Runtime::of(cluster).run([](Broker& broker) { return broker.topics.storage_refusals(); });
  if (std::exchange(refusals_, refusals) == refusals) return;
  if (told_at_ && now - *told_at_ < std::chrono::minutes{1}) return;
  told_at_ = now;
  tell(
      fmt::format("the storage limit of {} MiB is reached, so new records are refused with "
                  "POLICY_VIOLATION; delete records or topics, or raise --max-storage-mb",
                  cluster.options().max_stored_bytes.value_or(0) / bytes_per_mb));
}

}  // namespace mini_broker::cli
