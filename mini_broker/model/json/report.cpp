#include <string>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {

Json write_findings(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json& object = list.emplace_back();
    object["check"] = name_of(finding.check);
    object["message"] = encode_prose(finding.message);
    if (!finding.group.empty()) object["group"] = encode_name(finding.group);
    if (!finding.partition.topic.empty()) {
      object["topic"] = encode_name(finding.partition.topic);
      object["partition"] = finding.partition.partition;
    }
    if (finding.first != -1) object["first"] = finding.first;
    if (finding.last != -1) object["last"] = finding.last;
    Json& events = object["events"] = Json::array();
    for (const Event& event : finding.events) events.push_back(write_event(event));
  }
  return list;
}

namespace {

// Why each check, and under "all" the report as a whole, has not passed. Fixtures show these, and
// so need no rule of their own.
Json write_objections(const Report& report) {
  Json object = {{"all", Json::array()}};
  for (const auto& [check, verdict] : report.verdicts) {
    Json& list = object[name_of(check)] = Json::array();
    if (const auto why = why_unknown(report, check))
      list.push_back(fmt::format("{}: it has no evidence: {}", name_of(check), *why));
  }
  for (const Finding& finding : report.findings) {
    const std::string text =
        fmt::format("{}: {}", name_of(finding.check), encode_prose(finding.message));
    object[name_of(finding.check)].push_back(text);
    object["all"].push_back(text);
  }
  if (const auto why = why_unknown(report); why && report.findings.empty())
    object["all"].push_back(*why);
  return object;
}

}  // namespace

Json write_report(const Report& report) {
  Json object;
  object["findings"] = write_findings(report.findings);
  Json& verdicts = object["verdicts"] = Json::object();
  for (const auto& [name, verdict] : report.verdicts) verdicts[name_of(name)] = name_of(verdict);
  object["partial"] = report.partial;
  object["objections"] = write_objections(report);
  return object;
}

}  // namespace mini_broker::json

namespace mini_broker {

std::string to_json(const Report& report) { return json::indented(json::write_report(report)); }

}  // namespace mini_broker
