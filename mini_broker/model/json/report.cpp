#include <string>
#include <vector>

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

Json write_report(const Report& report) {
  Json object;
  object["findings"] = write_findings(report.findings);
  Json& verdicts = object["verdicts"] = Json::object();
  for (const auto& [name, verdict] : report.verdicts) verdicts[name_of(name)] = name_of(verdict);
  object["partial"] = report.partial;
  return object;
}

}  // namespace mini_broker::json

namespace mini_broker {

std::string to_json(const Report& report) { return json::indented(json::write_report(report)); }

}  // namespace mini_broker
