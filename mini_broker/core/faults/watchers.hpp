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

// The rules that wait at one point, filed by their most telling field, so that a moment costs
// little however many there are.
class Watchers {
 public:
  void add(DeclaredRule& rule);
  void remove(const DeclaredRule& rule);
  [[nodiscard]] bool empty() const { return by_id_.empty(); }

  // In the order declared: all that may match, and the others too, which look for their nearest
  // miss. Only where both rules and moments are many do those see a mere sample.
  std::vector<DeclaredRule*> audience(const Moment& moment);

 private:
  enum class Field : std::uint8_t { none, topic, group, client, api };
  // The name, and for a topic the partition or -1. It points into a rule, which is never freed.
  using Key = std::tuple<Field, std::string_view, int>;
  // By record, or -1, and then by id.
  using Shelf = std::map<std::pair<std::int64_t, int>, DeclaredRule*>;

  static std::pair<Key, Shelf::key_type> place_of(const DeclaredRule& rule);
  bool is_everyones_turn();

  std::map<Key, Shelf> shelves_;
  std::map<int, DeclaredRule*> by_id_;
  // How many more times a rule may look for its nearest miss.
  std::ptrdiff_t credit_ = 0;
};

}  // namespace mini_broker
