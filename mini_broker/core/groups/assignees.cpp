#include "mini_broker/core/groups/assignees.hpp"

namespace mini_broker {

void Assignees::add(const std::string& group, const Member& member) {
  for (const auto& [topic, numbers] : member.assigned) ++members_[{member.client, topic}][group];
}

void Assignees::remove(const std::string& group, const Member& member) {
  for (const auto& [topic, numbers] : member.assigned) {
    auto& by_group = members_.at({member.client, topic});
    if (--by_group.at(group) == 0) by_group.erase(group);
    if (by_group.empty()) members_.erase({member.client, topic});
  }
}

std::vector<std::string> Assignees::groups_of(const std::string& client,
                                              const std::string& topic) const {
  std::vector<std::string> groups;
  if (const auto found = members_.find({client, topic}); found != members_.end()) {
    for (const auto& [group, count] : found->second) groups.push_back(group);
  }
  return groups;
}

}  // namespace mini_broker
