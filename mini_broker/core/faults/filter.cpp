#include "mini_broker/core/faults/filter.hpp"

#include <algorithm>
#include <cctype>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/model/arguments.hpp"

namespace mini_broker {
namespace {

std::string describe_target(const Target& target, PointKind point) {
  if (target.partition.partition < 0) return target.partition.topic;
  if (point == PointKind::about_to_commit || point == PointKind::committed) {
    return fmt::format("{} at offset {}", target.partition, target.last + 1);
  }
  if (target.last < target.first) return to_string(target.partition);
  if (target.last == target.first)
    return fmt::format("{} record {}", target.partition, target.first);
  return fmt::format("{} records {}-{}", target.partition, target.first, target.last);
}

std::string mismatch(std::string_view field, const std::string& actual, const std::string& wanted) {
  return fmt::format("{} is {}, the rule wants {}", field, actual.empty() ? "unknown" : actual,
                     wanted);
}

// "c1#1", whether or not the member's name is shared at the moment.
std::string numbered_name(const Moment& moment) {
  const std::string suffix = fmt::format("#{}", moment.member_ordinal);
  return moment.member.ends_with(suffix) ? moment.member : moment.member + suffix;
}

bool is_member_of(const Moment& moment, const std::string& client) {
  return !moment.member.empty() &&
         numbered_name(moment) == fmt::format("{}#{}", client, moment.member_ordinal);
}

// 0 if it matches. A path that lacks only its last slash is a nearer miss than another.
int distance_of(const std::string& called, const std::string& wanted) {
  if (!called.starts_with(wanted)) return 2;
  return wanted.empty() || wanted.ends_with('/') || called == wanted ? 0 : 1;
}

void add_reason(std::string& reasons, const std::string& reason) {
  reasons += reasons.empty() ? reason : "; " + reason;
}

}  // namespace

Filter::Filter(const Term& point) {
  const Arguments given(point);
  group = given.text("group");
  member = given.text("member");
  client = given.text("client");
  topic = given.text("topic");
  api = given.text("api");
  stage = given.text("stage");
  transactional_id = given.text("transactional_id");
  method = given.text("method");
  for (char& letter : method)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  path = given.text("path");
  partition = given.small("partition");
  node = given.small("node");
  generation = given.small("generation");
  record = given.number("record");
}

bool Filter::covers_partition(const Target& target) const {
  return (!partition || *partition == target.partition.partition) &&
         (topic.empty() || topic == target.partition.topic);
}

bool Filter::covers(const Target& target) const {
  return (!record || (target.first <= *record && *record <= target.last)) &&
         covers_partition(target);
}

bool Filter::covers_group(const Moment& moment) const {
  return group.empty() || std::ranges::count(moment.groups, group) != 0;
}

int Filter::differences(const Moment& moment, std::string* reasons) const {
  int count = 0;
  const auto differs = [&](std::string_view field, const auto& actual, const auto& wanted) {
    ++count;
    if (reasons != nullptr)
      add_reason(*reasons, mismatch(field, fmt::to_string(actual), fmt::to_string(wanted)));
  };
  const auto compare = [&](std::string_view field, std::string_view actual,
                           const std::string& wanted) {
    if (!wanted.empty() && actual != wanted) differs(field, actual, wanted);
  };
  compare("the API", moment.api, api);
  // An application that does not name its client is taken to be the partition's owner.
  if (!moment.client.empty() || !is_member_of(moment, client))
    compare("the client", moment.client, client);
  compare("the stage", moment.stage ? to_string(*moment.stage) : "", stage);
  compare("the transactional id", moment.transactional_id, transactional_id);
  if (moment.point == PointKind::registry_call) {
    compare("the method", moment.extra->method, method);
    const int distance = distance_of(moment.extra->path, path);
    if (distance > 0) differs("the path", moment.extra->path, path);
    if (distance > 1) ++count;
  }
  if (!covers_group(moment))
    differs("the group", moment.groups.empty() ? "" : moment.groups.front(), group);
  if (!member.empty() && !is_member_of(moment, member) && member != numbered_name(moment)) {
    differs("the member", moment.member, member);
  }
  if (node && *node != moment.node) differs("the node", moment.node, *node);
  if (generation && *generation != moment.generation)
    differs("the generation", moment.generation, *generation);

  return count + place_differences(moment, reasons);
}

int Filter::place_differences(const Moment& moment, std::string* reasons) const {
  if (topic.empty() ||
      std::ranges::any_of(moment.targets, [&](const Target& target) { return covers(target); })) {
    return 0;
  }
  const bool right_partition = std::ranges::any_of(
      moment.targets, [&](const Target& target) { return covers_partition(target); });
  if (reasons != nullptr) {
    const std::string wanted = partition ? to_string({topic, *partition}) : topic;
    add_reason(*reasons, right_partition ? fmt::format("it does not cover record {}", *record)
                                         : "the rule wants " + wanted);
  }
  return right_partition || !record ? 1 : 2;
}

std::optional<std::string> Filter::ambiguity(const Moment& moment) const {
  if (!group.empty() && moment.ambiguous && moment.group.empty()) {
    return fmt::format(
        "a Fetch names no group, and clients called \"{}\" read for {} {}. Give each "
        "its own client.id or address",
        moment.client, moment.groups.size() > 1 ? "groups" : "themselves and for group",
        list_of(moment.groups));
  }
  if (!member.empty() && member != moment.member && is_member_of(moment, member)) {
    return fmt::format(
        "several members are called \"{0}\". Name one as \"{0}#1\", or give each its own "
        "client.id or address",
        member);
  }
  return std::nullopt;
}

std::string describe(const Moment& moment) {
  std::string text(moment.api.empty() ? name_of(moment.point) : moment.api);
  if (!moment.client.empty())
    text += " from " + (moment.member.empty() ? moment.client : moment.member);
  if (moment.groups.size() == 1) text += " in group " + moment.groups.front();
  std::vector<std::string> targets;
  for (const Target& target : moment.targets) {
    targets.push_back(describe_target(target, moment.point));
    if (targets.size() > 4) break;
  }
  if (!targets.empty()) text += " for " + list_of(targets, 4);
  if (moment.point == PointKind::registry_call)
    text += fmt::format(" {} {}", moment.extra->method, moment.extra->path);
  if (moment.stage) text += " at " + to_string(*moment.stage);
  return text;
}

}  // namespace mini_broker
