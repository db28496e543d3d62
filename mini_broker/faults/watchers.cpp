#include "mini_broker/faults/watchers.hpp"

#include <algorithm>

#include "mini_broker/faults/rules.hpp"

namespace mini_broker {

Watchers::Key Watchers::key_of(const DeclaredRule& rule) {
  const Filter& filter = rule.filter;
  if (!filter.topic.empty()) {
    // A rule that fails earlier commits acts on moments that stop short of its record.
    const bool by_record = filter.partition && filter.record && rule.earlier_commit_error.empty();
    return {Field::topic, filter.topic, filter.partition.value_or(-1),
            by_record ? *filter.record : -1};
  }
  if (!filter.client.empty()) return {Field::client, filter.client, -1, -1};
  if (!filter.group.empty()) return {Field::group, filter.group, -1, -1};
  if (!filter.api.empty()) return {Field::api, filter.api, -1, -1};
  return {Field::none, "", -1, -1};
}

void Watchers::add(DeclaredRule& rule) {
  by_key_[{key_of(rule), rule.id}] = &rule;
  by_id_[rule.id] = &rule;
  credit_ = 10'000;
}

void Watchers::remove(const DeclaredRule& rule) {
  by_key_.erase({key_of(rule), rule.id});
  by_id_.erase(rule.id);
}

std::vector<DeclaredRule*> Watchers::audience(const Moment& moment) {
  const std::size_t sample_size = credit_ > 0 ? by_id_.size() : 4;
  if (credit_ > 0) credit_ -= std::ssize(by_id_);
  std::vector<DeclaredRule*> rules;
  rules.reserve(2 * sample_size);
  auto next = by_id_.upper_bound(last_sampled_);
  for (; rules.size() < std::min(sample_size, by_id_.size()); ++next) {
    if (next == by_id_.end()) next = by_id_.begin();
    rules.push_back(next->second);
    last_sampled_ = next->first;
  }

  const auto take = [&](Field field, std::string_view name, int partition = -1,
                        std::int64_t first = -1, std::int64_t last = -1) {
    const Key end{field, name, partition, last};
    for (auto found = by_key_.lower_bound({{field, name, partition, first}, 0});
         found != by_key_.end() && found->first.first <= end; ++found) {
      rules.push_back(found->second);
    }
  };
  take(Field::none, "");
  take(Field::api, moment.api);
  take(Field::client, moment.client);
  for (const std::string& group : moment.groups) take(Field::group, group);
  std::string_view previous_topic;
  for (const auto& [partition, first, last] : moment.targets) {
    const std::string_view topic = partition.topic;
    if (std::exchange(previous_topic, topic) != topic) take(Field::topic, topic);
    take(Field::topic, topic, partition.partition);
    take(Field::topic, topic, partition.partition, first, last);
  }
  std::ranges::sort(rules, {}, &DeclaredRule::id);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return rules;
}

}  // namespace mini_broker
