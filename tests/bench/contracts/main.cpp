// contracts_bench LIBPACT_FFI: small messages checked in a second of CPU time, by us and by the
// official Pact library. Both start from the payload's bytes and a pact that is already loaded.
#include <dlfcn.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/pact.hpp>

namespace {

using namespace mini_broker;
using namespace mini_broker::pact;
using nlohmann::json;

constexpr int message_count = 1000;
constexpr int rounds = 5;

Pact analytics_pact() {
  return PactBuilder({.consumer = "analytics-service",
                      .provider = "payment-service",
                      .specification = Specification::v3})
      .expects("a payment")
      .json({{"paymentId", uuid()},
             {"amount", decimal(12.5)},
             {"currency", like("EUR")},
             {"status", one_of({"PAID", "REFUNDED"})},
             {"timestamp", datetime("yyyy-MM-dd'T'HH:mm:ss", "2024-01-31T10:00:00")}})
      .build();
}

// One in ten breaks the pact.
json payment(int number) {
  return {{"paymentId", fmt::format("{:08x}-7a4d-4e9b-b6c5-0d1e2f3a4b5c", number * 7919)},
          {"amount", number + 0.25},
          {"currency", "EUR"},
          {"status", "PAID"},
          {"timestamp", number % 10 == 0 ? "1706695200" : "2024-02-29T10:15:00"}};
}

class OfficialLibrary {
 public:
  explicit OfficialLibrary(const char* path) : library_(dlopen(path, RTLD_NOW)) {
    if (library_ == nullptr) throw std::runtime_error(dlerror());
  }

  [[nodiscard]] void* message(const json& message) const {
    constexpr int v3 = 4;
    return function<void*(unsigned, const char*, int)>("pactffi_message_new_from_json")(
        0, message.dump().c_str(), v3);
  }

  bool matches(void* expected, void* actual) const {
    void* mismatches = match_(expected, actual);
    void* iterator = iterate_(mismatches);
    const bool none = next_(iterator) == nullptr;
    delete_iterator_(iterator);
    delete_mismatches_(mismatches);
    return none;
  }

 private:
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  void* library_;
  void* (*match_)(void*, void*) = function<void*(void*, void*)>("pactffi_match_message");
  void* (*iterate_)(void*) = function<void*(void*)>("pactffi_mismatches_get_iter");
  void* (*next_)(void*) = function<void*(void*)>("pactffi_mismatches_iter_next");
  void (*delete_iterator_)(void*) = function<void(void*)>("pactffi_mismatches_iter_delete");
  void (*delete_mismatches_)(void*) = function<void(void*)>("pactffi_mismatches_delete");
};

// The median of the rounds.
template <class Passes>
double rate_of(int repeats, const Passes& passes) {
  std::vector<double> rates;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t started = std::clock();
    for (int count = 0; count < repeats * message_count; ++count) {
      const int number = count % message_count;
      if (passes(number) != (number % 10 != 0)) throw std::runtime_error("a verdict is wrong");
    }
    rates.push_back(1.0 * repeats * message_count * CLOCKS_PER_SEC / (std::clock() - started));
  }
  std::ranges::sort(rates);
  return rates[rounds / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const OfficialLibrary official(argv[1]);
  const Pact pact = analytics_pact();
  const json expected = json::parse(pact.to_json())["messages"][0];
  std::vector<Message> messages;
  for (int at = 0; at < message_count; ++at) messages.push_back({.value = payment(at).dump()});
  // The official call frees both of its arguments, so each needs a pair, made before the timing.
  std::vector<std::pair<void*, void*>> pairs;
  for (int count = 0; count < rounds * message_count; ++count) {
    const json actual{{"contents", payment(count % message_count)},
                      {"metadata", expected["metadata"]}};
    pairs.emplace_back(official.message(expected), official.message(actual));
  }

  const Interaction& interaction = pact.interactions().front();
  const double ours = rate_of(100, [&](int at) { return interaction.check(messages[at]).empty(); });
  auto next = pairs.begin();
  const double theirs = rate_of(1, [&](int /*at*/) {
    const auto [one, other] = *next++;
    return official.matches(one, other);
  });
  fmt::print("Checking {}-byte messages against a pact, per second of CPU time\n",
             messages.back().value->size());
  fmt::print("  mini-broker  {:9.0f}\n  libpact_ffi  {:9.0f}\n  ratio        {:9.1f}\n", ours,
             theirs, ours / theirs);
  if (ours >= 200'000 && ours >= 2 * theirs) return 0;
  fmt::print("This misses the target: 200000, and twice the official library.\n");
  return 1;
}
