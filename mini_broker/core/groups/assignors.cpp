#include "mini_broker/core/groups/assignors.hpp"

#include "mini_broker/core/broker.hpp"

namespace mini_broker {

Assignment assign_ranges(const Group& group) {
  Assignment assignment;
  std::map<std::string, std::vector<std::string>> subscribers;
  for (const auto& [id, member] : group.members()) {
    assignment.try_emplace(id);
    for (const std::string& topic : member.topics) subscribers[topic].push_back(id);
  }
  for (const auto& [name, ids] : subscribers) {
    const TopicState* topic = group.broker.topics.find(name);
    if (topic == nullptr) continue;
    const std::size_t total = topic->partitions.size();
    int next = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::size_t share = total / ids.size() + (i < total % ids.size() ? 1 : 0);
      for (std::size_t taken = 0; taken < share; ++taken)
        assignment[ids[i]][name].push_back(next++);
    }
  }
  return assignment;
}

}  // namespace mini_broker
