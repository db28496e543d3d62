#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <mini_broker/term.hpp>

#include "mini_broker/core/faults/moment.hpp"

namespace mini_broker {

// The fields of a point that pick out moments. An empty or missing one matches any.
struct Filter {
  explicit Filter(const Term& point);

  [[nodiscard]] bool covers_partition(const Target& target) const;
  [[nodiscard]] bool covers(const Target& target) const;
  [[nodiscard]] bool covers_group(const Moment& moment) const;
  // How many fields differ. With `reasons`, also says how.
  int differences(const Moment& moment, std::string* reasons = nullptr) const;
  // Why a matching moment may not be the one that was meant, or nothing.
  [[nodiscard]] std::optional<std::string> ambiguity(const Moment& moment) const;

  std::string group;
  std::string member;
  std::string client;
  std::string topic;
  std::string api;
  std::string stage;
  std::string transactional_id;
  std::string method;
  std::string path;
  std::optional<int> partition;
  std::optional<int> node;
  std::optional<int> generation;
  std::optional<std::int64_t> record;

 private:
  // Those in the topic, the partition and the record.
  int place_differences(const Moment& moment, std::string* reasons) const;
};

// For example "OffsetCommit from c1 for orders/0".
std::string describe(const Moment& moment);

}  // namespace mini_broker
