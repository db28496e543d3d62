#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"

// Contracts on topics.
namespace mini_broker::control {
namespace {

std::vector<pact::Pact> pacts_in(const Call& call, const std::string& topic) {
  const json::Input& body = call.body;
  const auto text = [&](const char* field, const std::string& otherwise) {
    const auto given = body.find(field);
    return given ? given->text() : otherwise;
  };
  const auto listed = body.find("pacts");
  const auto folder = body.find("folder");
  if (listed.has_value() == folder.has_value())
    body.refuse(R"(expected one of the fields "pacts" and "folder")");
  if (folder) {
    return pact::live_consumers(pact::PactFolder(folder->text()), text("provider", topic),
                                text("environment", ""));
  }
  if (body.find("provider") || body.find("environment"))
    body.refuse(R"("provider" and "environment" need "folder")");
  // Written anew, an example's 4.50 would become 4.5, which a rule can tell apart.
  const std::vector<json::Member> spelled =
      json::members_of(json::field_of(call.body_text, "pacts"));
  std::size_t index = 0;
  return listed->list([&](const json::Input& one) {
    const std::string_view object = spelled.at(index++).value;
    return json::at_place(one.path(), [&] {
      return pact::Pact::parse(one.value().is_string() ? one.text() : object);
    });
  });
}

auto bound_contract(const Call& call) {
  const int id = call.query.small_number("id");
  const auto found = call.service.contracts.find(id);
  if (found == call.service.contracts.end())
    throw UsageError(fmt::format("id: no contract {} is bound", id));
  return found;
}

}  // namespace

void post_contract(const Call& call) {
  const json::Input& body = call.body;
  body.allow_only({"topic", "pacts", "folder", "provider", "environment", "strict", "type_at",
                   "allow_unclaimed", "reject", "fail"});
  const auto flag = [&](const char* field, bool otherwise) {
    const auto given = body.find(field);
    return given ? given->flag() : otherwise;
  };
  const std::string topic = body.at("topic").name();
  std::vector<pact::Pact> pacts = pacts_in(call, topic);
  if (flag("strict", false)) {
    for (pact::Pact& one : pacts) one = one.strict();
  }
  pact::ContractOptions options{.allow_unclaimed = flag("allow_unclaimed", false),
                                .reject = flag("reject", false),
                                .fail = flag("fail", true)};
  if (const auto type_at = body.find("type_at")) options.type_at = type_at->text();
  const int id = call.service.last_contract + 1;
  call.service.contracts.try_emplace(id, call.cluster, topic, pacts, options, SourceLine{});
  call.service.last_contract = id;
  call.reply(response_with("id", id));
}

void get_contract(const Call& call) {
  const pact::ContractReport report = bound_contract(call)->second.report();
  json::Json answer;
  answer["checked"] = report.checked;
  answer["violated"] = report.violated;
  answer["violations"] = json::write_prose(report.violations);
  call.reply({.body = json::compact(answer)});
}

void delete_contract(const Call& call) {
  call.service.contracts.erase(bound_contract(call));
  call.reply({});
}

}  // namespace mini_broker::control
