#pragma once

#include <cstddef>
#include <map>
#include <stdexcept>
#include <string_view>
#include <tuple>

#include <fmt/format.h>

#include "mini_broker/core/topology/topics.hpp"

// Requests that no client sends, and that would cost far more than their size.
namespace mini_broker {

// A handler throws it to close the connection, and the history then names the cause.
class ExcessiveRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void limit_count(std::size_t count, std::size_t most, std::string_view things) {
  if (count > most) throw ExcessiveRequest(fmt::format("more than {} {}", most, things));
}

// With validate_only, nothing fills the cluster, so each topic could be planned at its full size.
inline void limit_planned_replicas(std::size_t& planned, const Placement& placement) {
  for (const auto& nodes : placement) planned += nodes.size();
  limit_count(planned, max_replicas, "replicas");
}

// For APIs that, as in Kafka, answer in full each time that a thing is named.
class Mentions {
 public:
  // The names must outlive this.
  void count(std::string_view name, std::string_view topic = {}, int number = -1) {
    limit_count(++counts_[{number, name, topic}], 8, "mentions of the same thing");
  }

 private:
  std::map<std::tuple<int, std::string_view, std::string_view>, std::size_t> counts_;
};

}  // namespace mini_broker
