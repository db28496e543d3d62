#include "mini_broker/runs/explore/effects.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/model/arguments.hpp"

namespace mini_broker::exploring {
namespace {

// A member goes by its client's name, with or without its ordinal, or by its instance's.
bool stands_for(Broker& broker, const std::string& name, const std::string& member) {
  const auto client_in = [](const std::string& text) { return text.substr(0, text.rfind('#')); };
  if (name == member || client_in(name) == member) return true;
  return std::ranges::any_of(broker.instances.services(), [&](const ServiceTraits& service) {
    return service.instance_of(member, broker.nodes.has_ports(member)) == name;
  });
}

bool names_all(Broker& broker, const Assignment& dictated, const Assignment& made) {
  return dictated.size() == made.size() && std::ranges::all_of(dictated, [&](const auto& named) {
           return std::ranges::any_of(made, [&](const auto& member) {
             return stands_for(broker, named.first, member.first);
           });
         });
}

}  // namespace

Effects::Effects(const Schedule& schedule) {
  for (const RuleSpec& rule : schedule.rules)
    actions_.insert(actions_.end(), rule.then.begin(), rule.then.end());
}

void Effects::note(Broker& broker, const Event& event) {
  if (event.kind == EventKind::group_stable && event.assignment) {
    std::erase_if(waiting_, [&](const Dictation& one) {
      return one.group == event.group && names_all(broker, one.members, *event.assignment);
    });
  }
  if (event.kind != EventKind::action || event.extra->term.name != "assign") return;
  const Arguments done(event.extra->term);
  const auto& members = done.get<Assignment>("members");
  // The test may dictate assignments of its own.
  const bool is_scheduled = std::ranges::any_of(actions_, [&](const Action& action) {
    const auto* planned = Arguments(action).find<Assignment>("members");
    return action.name == "assign" && planned != nullptr && *planned == members;
  });
  if (is_scheduled) waiting_.push_back({done.text("group"), members});
}

std::optional<std::string> Effects::why_none(Broker& broker) const {
  if (!waiting_.empty()) {
    const Dictation& first = waiting_.front();
    std::set<std::string> joined;
    broker.journal.each_after(0, [&](const Event& event) {
      if (event.kind == EventKind::member_joined && event.group == first.group)
        joined.insert(event.client);
    });
    return printable(fmt::format(
        "The schedule's assign had no effect, since group {} never settled with just the members "
        "{}. The clients that joined it were {}. A replay needs the instances and client ids of "
        "the run that made it.",
        first.group, keys_of(first.members), list_of(joined)));
  }
  std::set<std::string> running;
  for (const ServiceTraits& service : broker.instances.services())
    running.insert(service.instances.begin(), service.instances.end());
  for (const Action& action : actions_) {
    // Any later start may be that instance's, under another name.
    if (action.name == "stop_instance") break;
    if (action.name != "start_instance") continue;
    const std::string name = Arguments(action).text("client");
    if (running.contains(name) && broker.instances.exits() == 0) {
      return printable(fmt::format(
          "The schedule's start_instance had no effect, since {} ran from the start. A replay "
          "needs the instances of the run that made it.",
          name));
    }
  }
  return std::nullopt;
}

}  // namespace mini_broker::exploring
