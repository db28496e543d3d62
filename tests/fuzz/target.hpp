#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

namespace mini_broker::fuzz {

using Seeds = std::vector<std::string>;
using Random = std::mt19937_64;

// Any exception that leaves `run` is a finding.
struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
  Seeds (*seeds)(Random& random);
  // An input begins with this many JSON documents, each ended by a NUL.
  std::size_t documents = 0;
};

FuzzTarget frames_target();
FuzzTarget batches_target();
FuzzTarget groups_target();
FuzzTarget logins_target();
FuzzTarget rules_target();
FuzzTarget pacts_target();
FuzzTarget properties_target();
FuzzTarget avro_target();
FuzzTarget json_schema_target();
FuzzTarget protobuf_target();

inline std::vector<FuzzTarget> all_targets() {
  return {frames_target(),      batches_target(), groups_target(),     logins_target(),
          rules_target(),       pacts_target(),   properties_target(), avro_target(),
          json_schema_target(), protobuf_target()};
}

inline void expect(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error("it is not true that " + std::string(claim));
}

// False if the step refuses its input in the one way that it may.
template <class Refusal = UsageError, class Step>
bool accepts(const Step& step) {
  try {
    step();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

// Takes what comes before the next NUL.
inline std::string_view take_document(std::string_view& input) {
  const std::string_view document = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(document.size() + 1, input.size()));
  return document;
}

inline std::string random_bytes(Random& random, std::size_t count) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace mini_broker::fuzz
