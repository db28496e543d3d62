#include <algorithm>

#include <mini_broker/pact/topic.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"
#include "mini_broker/contracts/topics/claims.hpp"
#include "mini_broker/runtime/attached_registry.hpp"
#include "mini_broker/runtime/inspectors.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::pact {
namespace {

// Lists the ways in which a record breaks its consumers' pacts. It runs with the broker locked.
class RecordCheck {
 public:
  RecordCheck(const Runtime& runtime, const std::string& topic, const std::vector<Pact>& pacts,
              ContractOptions options)
      : runtime_(&runtime),
        topic_(topic),
        options_(std::move(options)),
        claims_(topic, pacts, options_.type_at) {}

  std::vector<std::string> operator()(const Message& record) const {
    if (!runtime_->registry) {
      std::vector<std::string> lines = violations_of(record);
      if (!lines.empty() && record.value && record.value->starts_with('\0'))
        lines.emplace_back("The value may be framed, but the cluster has no SchemaRegistry.");
      return lines;
    }
    // Bytes that only look framed are checked as they are.
    Message plain = record;
    const std::string problem = runtime_->registry->decode_in_place(plain);
    std::vector<std::string> lines = violations_of(plain);
    if (!lines.empty() && !problem.empty())
      lines.push_back("The value could not be decoded: " + printable(problem));
    return lines;
  }

 private:
  [[nodiscard]] std::vector<std::string> violations_of(const Message& record) const {
    const auto [claims, type] = claims_.of(record);
    std::vector<std::string> lines;
    if (claims.empty() && !options_.allow_unclaimed) {
      lines.push_back(fmt::format("{}: expected a type that some consumer reads, but got {}",
                                  printable(options_.type_at), type.empty() ? "none" : type));
    }
    for (const Claims::Claim& claim : claims) add_violations(claim, record, lines);
    return lines;
  }

  void add_violations(const Claims::Claim& claim, const Message& record,
                      std::vector<std::string>& lines) const {
    const auto fits = [&](const Interaction* one) { return one->matches(record, {topic_}); };
    if (std::ranges::any_of(claim.interactions, fits)) return;
    const Interaction* nearest = nullptr;
    std::vector<Mismatch> fewest;
    for (const Interaction* interaction : claim.interactions) {
      if (interaction->pending()) continue;
      std::vector<Mismatch> mismatches = interaction->check(record, {topic_});
      if (nearest != nullptr && mismatches.size() >= fewest.size()) continue;
      nearest = interaction;
      fewest = std::move(mismatches);
    }
    for (const Mismatch& mismatch : fewest) {
      lines.push_back(fmt::format("{}, in {}: {}", consumer_of(*claim.pact),
                                  json::quote(nearest->description()), to_string(mismatch)));
    }
  }

  const Runtime* runtime_;
  std::string topic_;
  ContractOptions options_;
  Claims claims_;
};

}  // namespace

TopicContract::TopicContract(Cluster& cluster, const std::string& topic,
                             const std::vector<Pact>& pacts, const ContractOptions& options,
                             SourceLine where)
    : cluster_(&cluster),
      inspector_(std::make_shared<Inspector>(
          Inspector{RecordCheck(Runtime::of(cluster), topic, pacts, options), options.reject,
                    options.fail, where})),
      binding_(add_inspector(cluster, topic, inspector_)) {}

ContractReport TopicContract::report() const {
  Inspector now = read_inspector(*cluster_, *inspector_);
  return {now.checked, now.violated, std::move(now.violations)};
}

std::vector<Pact> live_consumers(const PactFolder& folder, const std::string& provider,
                                 const std::string& environment) {
  std::vector<Pact> pacts = folder.live_pacts(provider, environment);
  if (pacts.empty()) {
    refuse("no version that is deployed or released has a pact with the provider {}",
           json::quote(provider));
  }
  return pacts;
}

}  // namespace mini_broker::pact
