#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mini_broker/core/storage.hpp"

namespace mini_broker::store {

// What a cluster keeps for as long as its folder lasts.
struct ClusterIdentity {
  int brokers = 0;
  std::uint64_t seed = 0;
};

// What retention has deleted.
struct Expired {
  // The first and the last record.
  std::map<TopicPartition, std::pair<std::int64_t, std::int64_t>> records;
  // How many, by group.
  std::map<std::string, std::size_t> offsets;
};

// A cluster's state and its registry's, in a folder. See docs/data-dir.md.
class DataDir : public Storage {
 public:
  // Nothing if no cluster has been saved here.
  [[nodiscard]] virtual std::optional<ClusterIdentity> identity() const = 0;
  // Says so if writes that an earlier process acknowledged are missing, or may be.
  [[nodiscard]] virtual std::optional<std::string> loss() const = 0;
  // Until this input, or a client's first, nothing is saved: a set-up is kept whole or not at all.
  virtual void end_set_up() = 0;
  // Since the last call. The broker must be locked.
  [[nodiscard]] virtual Expired take_expired() = 0;

  // Hands over those of earlier processes, once.
  [[nodiscard]] virtual std::vector<std::string> take_registry_changes() = 0;
  // Any thread may call it.
  virtual void add_registry_change(const std::string& change) = 0;
};

// Hears that the cluster is ahead of its folder. It must end the process, as no reply may go out.
using Halt = std::function<void(const std::string& reason)>;

// Throws std::runtime_error, here or from `restore`, if the folder cannot be used.
std::shared_ptr<DataDir> open_data_dir(const std::string& path, Halt halt);

}  // namespace mini_broker::store
