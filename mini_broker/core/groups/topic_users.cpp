#include "mini_broker/core/groups/topic_users.hpp"

namespace mini_broker {

void TopicUsers::add(const std::string& topic, const std::string& group) {
  if (by_topic_.insert({topic, group}).second) by_group_.emplace(group, topic);
}

void TopicUsers::remove(const std::string& topic, const std::string& group) {
  by_topic_.erase({topic, group});
  by_group_.erase({group, topic});
}

void TopicUsers::remove_group(const std::string& group) {
  of_all_.erase(group);
  auto entry = by_group_.lower_bound({group, {}});
  for (; entry != by_group_.end() && entry->first == group; entry = by_group_.erase(entry))
    by_topic_.erase({entry->second, group});
}

std::set<std::string> TopicUsers::of(const std::string& topic) const {
  std::set<std::string> groups = of_all_;
  auto entry = by_topic_.lower_bound({topic, {}});
  for (; entry != by_topic_.end() && entry->first == topic; ++entry) groups.insert(entry->second);
  return groups;
}

}  // namespace mini_broker
