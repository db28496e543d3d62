#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/uuid.hpp"

namespace mini_broker {

// Ids that follow from the seed, so that every run of a test sees the same ones.
class Ids {
 public:
  // What a cluster that restarts must remember so as to reuse no id.
  struct Counts {
    std::uint32_t restarts = 0;
    std::uint32_t topics = 0;
    std::int64_t producers = 0;

    bool operator==(const Counts&) const = default;
  };

  explicit Ids(std::uint64_t seed) : seed_(seed) {}

  [[nodiscard]] const Counts& counts() const { return counts_; }
  void restore(const Counts& counts) { counts_ = counts; }

  [[nodiscard]] std::string cluster_id() const;
  protocol::Uuid new_topic_id();
  std::int64_t new_producer_id();
  // "name-UUID". Ids of one name sort by `join_number`, as do the members in most assignors.
  [[nodiscard]] std::string member_id(std::string_view name, std::uint32_t join_number) const;

 private:
  [[nodiscard]] protocol::Uuid uuid(std::uint32_t purpose, std::uint32_t number) const;

  std::uint64_t seed_;
  Counts counts_;
};

}  // namespace mini_broker
