#pragma once

#include <string>
#include <vector>

// The values of stored or received records.
template <class Records>
std::vector<std::string> values_of(const Records& records) {
  std::vector<std::string> values;
  values.reserve(records.size());
  for (const auto& record : records) values.push_back(record.value.value_or(""));
  return values;
}
