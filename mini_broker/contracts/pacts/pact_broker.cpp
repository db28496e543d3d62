#include <algorithm>

#include <nlohmann/json.hpp>

#include <mini_broker/pact/pact_broker.hpp>

#include "mini_broker/base/environment.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/contracts/pacts/broker_calls.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"
#include "mini_broker/contracts/pacts/spelled_json.hpp"

namespace mini_broker::pact {
namespace {

using json::Input;
using json::Json;

constexpr const char* results_relation = "pb:publish-verification-results";

std::string broker_query(const BrokerSelection& selection) {
  Json selectors = Json::array();
  for (const std::string& text : selection.selectors) {
    // Which selectors exist is for the broker to say.
    json::at_place("the selector " + json::quote(text), [&] {
      if (!selectors.emplace_back(json::parse(text)).is_object())
        refuse(R"(expected an object such as {{"branch": "main"}})");
    });
  }
  if (selectors.empty())
    selectors = Json::parse(R"([{"mainBranch": true}, {"deployedOrReleased": true}])");
  Json query{{"consumerVersionSelectors", selectors}, {"includePendingStatus", selection.pending}};
  if (!selection.provider_branch.empty())
    query["providerVersionBranch"] = json::encode_prose(selection.provider_branch);
  return json::compact(query);
}

void add_served_pact(std::string_view text, bool pending, BrokerPacts& into) {
  Json document = parse_pact_document(text);
  if (has_only_other_interactions(Input(document))) {
    into.left_out.push_back(Input(document).at("consumer").at("name").text());
    return;
  }
  for (const char* list : {"messages", "interactions"}) {
    if (!pending || !document.contains(list)) continue;
    for (Json& interaction : document[list]) {
      if (interaction.is_object()) interaction["pending"] = true;
    }
  }
  into.pacts.push_back(Pact::parse(spelled_compact(document)));
}

// The broker gives each interaction an id, by which it shows results beside the pact.
Json test_results(const PactResult& result) {
  Json tests = Json::array();
  for (const InteractionResult& one : result.interactions) {
    Json& test = tests.emplace_back(
        Json{{"interactionDescription", one.interaction.description()}, {"success", one.passed()}});
    const std::string& id = one.interaction.compiled().broker_id;
    if (!id.empty()) test["interactionId"] = id;
    if (!one.error.empty())
      test["exceptions"].push_back({{"message", json::encode_prose(one.error)}});
    for (const Mismatch& mismatch : one.mismatches) {
      test["mismatches"].push_back(
          {{"attribute", mismatch.path.starts_with('$') ? "body" : "metadata"},
           {"identifier", mismatch.path},
           {"description", to_string(mismatch)}});
    }
  }
  return tests;
}

bool is_wholly_checked(const PactResult& result) {
  return result.pact.other_interactions().empty() &&
         result.interactions.size() == result.pact.interactions().size();
}

}  // namespace

BrokerLogin BrokerLogin::from_environment() {
  return {environment_variable("PACT_BROKER_TOKEN"), environment_variable("PACT_BROKER_USERNAME"),
          environment_variable("PACT_BROKER_PASSWORD")};
}

PactBroker::PactBroker(std::string url, BrokerLogin login)
    : url_(std::move(url)), login_(std::move(login)) {}

BrokerPacts PactBroker::pacts(const std::string& provider, const BrokerSelection& selection) const {
  if (provider.empty()) refuse("name the provider whose pacts the Pact Broker should give");
  const BrokerCalls broker(url_, login_);
  const std::string query = broker_query(selection);
  const std::string search =
      broker.link(broker.json_of("GET", broker.index()), "pb:provider-pacts-for-verification",
                  {{"provider", provider}});
  const Json found = broker.json_of("POST", search, query);
  const Json::json_pointer list("/_embedded/pacts");
  if (!found.contains(list) || !found.at(list).is_array())
    refuse("{} did not answer with a list of pacts", broker.name_of(search));

  BrokerPacts served;
  for (const Json& entry : found.at(list)) {
    const Json::json_pointer mark("/verificationProperties/pending");
    const bool pending = selection.pending && entry.contains(mark) && entry.at(mark) == true;
    const std::string target = broker.link(entry, "self");
    const std::string text = broker.send("GET", target);
    try {
      add_served_pact(text, pending, served);
    } catch (const UsageError&) {
      // An error quotes the text and cuts it short, so it is taken from a copy without the login.
      json::at_place(printable(broker.name_of(target)),
                     [&] { add_served_pact(broker.hidden(text), pending, served); });
      refuse("{} is not a pact", broker.name_of(target));
    }
  }
  return served;
}

std::vector<Pact> PactBroker::publish(const Verification& verification,
                                      const ProviderBuild& build) const {
  if (build.version.empty() || !json::is_utf8(build.version))
    refuse("publishing results needs the provider's version, in UTF-8");
  const BrokerCalls broker(url_, login_);
  std::vector<Json> documents;
  for (const PactResult& result : verification.pacts) {
    const Json& document = documents.emplace_back(json::parse(result.pact.to_json()));
    if (!document.contains(Json::json_pointer("/_links") / results_relation)) {
      refuse("the pact of {} did not come from a Pact Broker, so its result has no place there",
             consumer_of(result.pact));
    }
  }
  // The branch comes first, since a result may set off webhooks that ask for it.
  if (!build.branch.empty() && !documents.empty()) {
    const Json provider = broker.json_of("GET", broker.link(documents.front(), "pb:provider"));
    broker.send("PUT",
                broker.link(provider, "pb:branch-version",
                            {{"branch", build.branch}, {"version", build.version}}),
                "{}");
  }
  std::vector<Pact> withheld;
  for (std::size_t index = 0; index < documents.size(); ++index) {
    const PactResult& result = verification.pacts[index];
    const bool passed = std::ranges::all_of(result.interactions, &InteractionResult::passed);
    if (passed && !is_wholly_checked(result)) {
      withheld.push_back(result.pact);
      continue;
    }
    Json body{{"success", passed},
              {"providerApplicationVersion", build.version},
              {"verifiedBy", {{"implementation", "mini-broker"}}},
              {"testResults", test_results(result)}};
    if (!build.url.empty()) body["buildUrl"] = json::encode_prose(build.url);
    broker.send("POST", broker.link(documents[index], results_relation), json::compact(body));
  }
  return withheld;
}

}  // namespace mini_broker::pact
