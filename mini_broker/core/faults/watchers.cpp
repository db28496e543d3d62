#include "mini_broker/core/faults/watchers.hpp"

#include <algorithm>

#include "mini_broker/core/faults/rules.hpp"

namespace mini_broker {

std::pair<Watchers::Key, Watchers::Bucket::key_type> Watchers::place_of(const DeclaredRule& rule) {
  const Filter& filter = rule.filter;
  const Bucket::key_type any_record{-1, rule.id};
  if (!filter.topic.empty()) {
    // A rule that fails earlier commits acts on moments that stop short of its record.
    const bool by_record = filter.partition && filter.record && rule.earlier_commit_error.empty();
    return {{Field::topic, filter.topic, filter.partition.value_or(-1)},
            {by_record ? *filter.record : -1, rule.id}};
  }
  if (!filter.client.empty()) return {{Field::client, filter.client, -1}, any_record};
  if (!filter.group.empty()) return {{Field::group, filter.group, -1}, any_record};
  if (!filter.api.empty()) return {{Field::api, filter.api, -1}, any_record};
  return {{Field::none, "", -1}, any_record};
}

void Watchers::add(DeclaredRule& rule) {
  const auto [key, place] = place_of(rule);
  buckets_[key][place] = &rule;
  by_id_[rule.id] = &rule;
  sample_budget_ = 10'000;
}

void Watchers::remove(const DeclaredRule& rule) {
  const auto [key, place] = place_of(rule);
  const auto bucket = buckets_.find(key);
  bucket->second.erase(place);
  if (bucket->second.empty()) buckets_.erase(bucket);
  by_id_.erase(rule.id);
}

bool Watchers::samples_this_moment() {
  constexpr std::ptrdiff_t few = 4;
  constexpr std::ptrdiff_t moments_per_rule = 8;
  const std::ptrdiff_t count = std::ssize(by_id_);
  if (count <= few) return true;
  if (++sample_budget_ <= 0) return false;
  sample_budget_ -= sample_budget_ > count ? count : count * moments_per_rule;
  return true;
}

std::vector<DeclaredRule*> Watchers::candidates(const Moment& moment) {
  std::vector<DeclaredRule*> rules;
  if (samples_this_moment()) {
    rules.reserve(by_id_.size());
    for (const auto& [id, rule] : by_id_) rules.push_back(rule);
    return rules;
  }

  const auto take = [&](const Key& key, std::int64_t first = 0, std::int64_t last = -1) {
    const auto found = buckets_.find(key);
    if (found == buckets_.end()) return;
    const Bucket& bucket = found->second;
    auto next = bucket.begin();
    const auto take_through = [&](std::int64_t record) {
      for (; next != bucket.end() && next->first.first <= record; ++next)
        rules.push_back(next->second);
    };
    take_through(-1);
    // Mostly all records are still ahead, and then there is nothing to search.
    if (next != bucket.end() && next->first.first < first) next = bucket.lower_bound({first, 0});
    take_through(last);
  };
  take({Field::none, "", -1});
  take({Field::api, moment.api, -1});
  take({Field::client, moment.client, -1});
  for (const std::string& group : moment.groups) take({Field::group, group, -1});
  std::string_view previous_topic;
  for (const auto& [partition, first, last] : moment.targets) {
    const std::string_view topic = partition.topic;
    if (std::exchange(previous_topic, topic) != topic) take({Field::topic, topic, -1});
    take({Field::topic, topic, partition.partition}, first, last);
  }
  std::ranges::sort(rules, {}, &DeclaredRule::id);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return rules;
}

}  // namespace mini_broker
