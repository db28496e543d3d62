#pragma once

#include <algorithm>

namespace mini_broker {

// Whether any entry of the map passes the test. The search starts at the key `last_found` and wraps
// round, so waiting for all entries to fail it takes one pass in all, however often it is asked.
template <class Map, class Test>
bool find_round(const Map& map, typename Map::key_type& last_found, const Test& test) {
  const auto start = map.lower_bound(last_found);
  auto found = std::find_if(start, map.end(), test);
  if (found == map.end()) {
    found = std::find_if(map.begin(), start, test);
    if (found == start) return false;
  }
  last_found = found->first;
  return true;
}

}  // namespace mini_broker
