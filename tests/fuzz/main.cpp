// fuzzer --target=NAME [--seeds=FOLDER] [LIBFUZZER OPTION...] [FOLDER or FILE...]
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "tests/fuzz/documents/mutator.hpp"
#include "tests/fuzz/target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace mini_broker::fuzz {
namespace {

FuzzTarget chosen;
std::optional<DocumentMutator> mutator;

// libFuzzer leaves alone what begins with two dashes.
std::string_view option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

void start(std::span<char*> arguments) {
  const std::vector<FuzzTarget> targets = all_targets();
  const std::string_view name = option(arguments, "--target=");
  const auto found = std::ranges::find(targets, name, &FuzzTarget::name);
  if (found == targets.end()) {
    if (!name.empty()) fmt::print("there is no target '{}'; choose from: ", name);
    for (const FuzzTarget& target : targets) fmt::print("{} ", target.name);
    fmt::print("\n");
    std::exit(name.empty() ? 0 : 2);
  }
  chosen = *found;
  Random random{1};
  const Seeds seeds = chosen.seeds(random);
  mutator.emplace(seeds, chosen.documents, LLVMFuzzerMutate);
  const std::string_view folder = option(arguments, "--seeds=");
  for (std::size_t index = 0; !folder.empty() && index < seeds.size(); ++index) {
    std::ofstream file(fmt::format("{}/seed-{}", folder, index), std::ios::binary);
    expect((file << seeds[index]).flush().good(), "the seeds can be written");
  }
}

}  // namespace
}  // namespace mini_broker::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  mini_broker::fuzz::start({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  mini_broker::fuzz::chosen.run({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  const std::string changed = mini_broker::fuzz::mutator->mutate({data, size}, most, seed);
  return changed.copy(data, most);
}
// NOLINTEND(readability-identifier-naming)
