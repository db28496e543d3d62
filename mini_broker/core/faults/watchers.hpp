#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mini_broker/core/faults/moment.hpp"

namespace mini_broker {

struct DeclaredRule;

// The rules that wait at one point, indexed by their most selective field, so that a moment costs
// little however many there are.
class Watchers {
 public:
  void add(DeclaredRule& rule);
  void remove(const DeclaredRule& rule);
  [[nodiscard]] bool empty() const { return by_id_.empty(); }

  // The rules that may match, in the order declared. The others are added so that they can note
  // their nearest miss, but with many rules and many moments only for a sample of the moments.
  std::vector<DeclaredRule*> candidates(const Moment& moment);

 private:
  enum class Field : std::uint8_t { none, topic, group, client, api };
  // The name, and for a topic the partition or -1. It points into a rule, which is never freed.
  using Key = std::tuple<Field, std::string_view, int>;
  // By record, or -1, and then by id.
  using Bucket = std::map<std::pair<std::int64_t, int>, DeclaredRule*>;

  static std::pair<Key, Bucket::key_type> place_of(const DeclaredRule& rule);
  bool samples_this_moment();

  std::map<Key, Bucket> buckets_;
  std::map<int, DeclaredRule*> by_id_;
  // How many more times a rule may look for its nearest miss.
  std::ptrdiff_t sample_budget_ = 0;
};

}  // namespace mini_broker
