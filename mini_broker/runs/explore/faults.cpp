#include <mini_broker/explore.hpp>

#include <algorithm>
#include <array>
#include <iterator>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {
namespace {

Faults faults_called(std::string_view name) {
  std::vector<std::string_view> choices;
  for (const FaultSet& set : fault_sets()) {
    if (set.name == name) return set.faults;
    choices.push_back(set.name);
  }
  const auto found = std::ranges::find(fault_names(), name);
  if (found == fault_names().end()) {
    // Nobody has to name their own faults.
    std::ranges::remove_copy(fault_names(), std::back_inserter(choices), name_of(Fault::custom));
    refuse("unknown fault \"{}\"; the choices are {}", printable(name), fmt::join(choices, ", "));
  }
  return {static_cast<Fault>(found - fault_names().begin())};
}

}  // namespace

Faults operator+(Faults faults, Fault more) {
  faults.insert(more);
  return faults;
}

std::string_view name_of(Fault fault) { return fault_names().at(static_cast<std::size_t>(fault)); }

std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 3> names{"passed", "failed", "diverged"};
  return names.at(static_cast<std::size_t>(outcome));
}

Faults faults_named(std::string_view list) {
  Faults faults;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string_view name = list.substr(start, end - start);
    while (name.starts_with(' ')) name.remove_prefix(1);
    while (name.ends_with(' ')) name.remove_suffix(1);
    faults.merge(faults_called(name));
    start = end + 1;
  }
  return faults;
}

}  // namespace mini_broker
