#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "mini_broker/faults/moment.hpp"

namespace mini_broker {

struct DeclaredRule;

// The rules that wait at one point, filed by their most telling field, so that a moment costs
// little however many there are.
class Watchers {
 public:
  void add(DeclaredRule& rule);
  void remove(const DeclaredRule& rule);
  [[nodiscard]] bool empty() const { return by_id_.empty(); }

  // In the order declared: all that may match, and others in turn, which look for their nearest
  // miss. Only where both rules and moments are many do they see a mere sample.
  std::vector<DeclaredRule*> audience(const Moment& moment);

 private:
  enum class Field : std::uint8_t { none, topic, group, client, api };
  // The name, and for a topic the partition and the record, or -1. It points into the rule.
  using Key = std::tuple<Field, std::string_view, int, std::int64_t>;

  static Key key_of(const DeclaredRule& rule);

  std::map<std::pair<Key, int>, DeclaredRule*> by_key_;
  std::map<int, DeclaredRule*> by_id_;
  int last_sampled_ = 0;
  // Until it is spent, every rule sees every moment.
  std::ptrdiff_t credit_ = 0;
};

}  // namespace mini_broker
