#include "mini_broker/core/groups/offsets.hpp"

#include <algorithm>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"

namespace mini_broker {

const CommittedOffset* Offsets::find(const TopicPartition& partition) const {
  const auto found = offsets_.find(partition);
  return found == offsets_.end() ? nullptr : &found->second;
}

void Offsets::store(const TopicPartition& partition, CommittedOffset offset, Event event) {
  if (const auto waiting = staged_.find(partition); waiting != staged_.end()) {
    for (StagedOffset& staged : waiting->second) staged.overtaken = true;
  }
  write(partition, std::move(offset), std::move(event));
}

void Offsets::move_share_start(const TopicPartition& partition, CommittedOffset offset) {
  set(partition, std::move(offset));
}

void Offsets::set(const TopicPartition& partition, CommittedOffset offset) {
  if (offsets_.insert_or_assign(partition, std::move(offset)).second)
    broker_.groups.topic_users.add(partition.topic, group_);
  note_change(partition);
}

void Offsets::note_change(const TopicPartition& partition) const {
  if (broker_.storage != nullptr) broker_.storage->offset_changed(group_, partition);
}

void Offsets::stage(StagedOffset staged) {
  has_had_client_ = true;
  note_change(staged.partition);
  broker_.groups.topic_users.add(staged.partition.topic, group_);
  auto& waiting = staged_[staged.partition];
  std::erase_if(waiting, [&](const StagedOffset& earlier) {
    return earlier.producer_id == staged.producer_id;
  });
  waiting.push_back(std::move(staged));
}

bool Offsets::is_staged(const TopicPartition& partition) const {
  return staged_.contains(partition);
}

std::span<const StagedOffset> Offsets::staged(const TopicPartition& partition) const {
  const auto found = staged_.find(partition);
  return found == staged_.end() ? std::span<const StagedOffset>{} : found->second;
}

std::vector<StagedOffset> Offsets::end_transaction(std::int64_t producer_id, bool commit) {
  begin_request();
  std::vector<StagedOffset> stored;
  for (auto& [partition, waiting] : staged_) {
    const auto own = std::ranges::find(waiting, producer_id, &StagedOffset::producer_id);
    if (own == waiting.end()) continue;
    note_change(partition);
    if (commit && !own->overtaken) {
      for (auto earlier = waiting.begin(); earlier != own; ++earlier) earlier->overtaken = true;
      write(partition, own->offset, own->event);
      stored.push_back(std::move(*own));
    }
    waiting.erase(own);
  }
  std::erase_if(staged_, [](const auto& entry) { return entry.second.empty(); });
  return stored;
}

void Offsets::write(const TopicPartition& partition, CommittedOffset offset, Event event) {
  constexpr std::size_t changes_kept = 10'000;
  while (changes_.size() >= changes_kept && changes_.front().request != request_) {
    const std::int64_t oldest = changes_.front().request;
    while (!changes_.empty() && changes_.front().request == oldest) changes_.pop_front();
  }
  const CommittedOffset* before = find(partition);
  changes_.push_back({request_, partition, offset.offset,
                      before == nullptr ? std::nullopt : std::optional(*before)});

  has_had_client_ = has_had_client_ || event.connection != 0;
  event.kind = EventKind::committed;
  event.group = group_;
  event.topic = partition.topic;
  event.partition = partition.partition;
  event.offset = offset.offset;
  broker_.journal.add(std::move(event));
  publish_offset(broker_, group_, partition, &offset);
  set(partition, std::move(offset));
  if (on_replaced) on_replaced(partition);
}

int Offsets::requests_from(std::deque<Change>::const_iterator first) const {
  int count = 0;
  for (std::int64_t last = -1; first != changes_.end(); ++first) {
    if (std::exchange(last, first->request) != first->request) ++count;
  }
  return count;
}

std::optional<int> Offsets::requests_since_covering(const TopicPartition& partition,
                                                    std::int64_t record) const {
  const auto first = std::ranges::find_if(changes_, [&](const Change& change) {
    return change.partition == partition && change.offset > record;
  });
  if (first == changes_.end()) return std::nullopt;
  return requests_from(first);
}

void Offsets::lose_requests(int count) {
  if (const int known = requests_from(changes_.begin()); count > known) {
    refuse("group {} has {} commit requests to lose, not {}", group_, known, count);
  }
  std::map<TopicPartition, std::int64_t> had;
  for (; count > 0; --count) {
    const std::int64_t request = changes_.back().request;
    for (; !changes_.empty() && changes_.back().request == request; changes_.pop_back()) {
      Change& change = changes_.back();
      had.try_emplace(change.partition, change.offset);
      if (change.before) {
        offsets_[change.partition] = std::move(*change.before);
      } else {
        offsets_.erase(change.partition);
      }
    }
  }
  for (const auto& [partition, offset] : had) {
    note_change(partition);
    if (on_replaced) on_replaced(partition);
    const CommittedOffset* left = find(partition);
    publish_offset(broker_, group_, partition, left);
    broker_.journal.add({.kind = EventKind::commit_lost,
                         .partition = partition.partition,
                         .group = group_,
                         .topic = partition.topic,
                         .last = offset,
                         .offset = left == nullptr ? -1 : left->offset});
  }
}

void Offsets::remove_if(const Filter& goes, const Event& why) {
  // A deletion takes staged offsets along, but nothing expires while a transaction holds it.
  if (why.reason != Reason::expired) {
    std::erase_if(staged_, [&](const auto& entry) {
      if (!goes(entry.first, entry.second.back().offset)) return false;
      note_change(entry.first);
      return true;
    });
  }
  std::vector<TopicPartition> removed;
  std::erase_if(offsets_, [&](const auto& entry) {
    if (is_staged(entry.first) || !goes(entry.first, entry.second)) return false;
    note_change(entry.first);
    publish_offset(broker_, group_, entry.first, nullptr);
    removed.push_back(entry.first);
    Event event = why;
    event.kind = EventKind::offset_expired;
    event.group = group_;
    event.topic = entry.first.topic;
    event.partition = entry.first.partition;
    event.last = entry.second.offset;
    broker_.journal.add(std::move(event));
    return true;
  });
  if (removed.empty()) return;
  if (on_replaced) std::ranges::for_each(removed, on_replaced);
  std::erase_if(changes_,
                [&](const Change& change) { return !offsets_.contains(change.partition); });
}

}  // namespace mini_broker
