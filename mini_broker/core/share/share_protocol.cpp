#include "mini_broker/core/share/share_protocol.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/assignors.hpp"

namespace mini_broker {

ShareProtocol::ShareProtocol(Group& group) : AssigningProtocol(group) {
  // Whoever sets or deletes an offset starts the group anew on that partition.
  group.offsets.on_replaced = [this](const TopicPartition& id) {
    if (Partition* partition = group_.broker.topics.find(id)) prepare(*partition).reset();
  };
  for (const auto& [id, start] : group.offsets.all()) group.offsets.on_replaced(id);
}

ShareProtocol* ShareProtocol::of(Group* group) {
  return group == nullptr ? nullptr : dynamic_cast<ShareProtocol*>(group->protocol.get());
}

const ShareProtocol* ShareProtocol::of(const Group* group) {
  return group == nullptr ? nullptr : dynamic_cast<const ShareProtocol*>(group->protocol.get());
}

Refusal ShareProtocol::check_kind(const Group* group) {
  if (group == nullptr || of(group) != nullptr) return {};
  // What a test has set up for a group says nothing of its kind.
  if (!group->has_had_client && !group->offsets.has_had_client()) return {};
  return {ErrorCode::group_id_not_found, "the group with this id is no share group"};
}

ShareProtocol& ShareProtocol::take_over(Group& group) {
  group.exists = true;
  if (of(&group) == nullptr)
    group.switch_protocol(std::make_unique<ShareProtocol>(group), first_epoch);
  return *of(&group);
}

Refusal ShareProtocol::check_heartbeat(const Request& request) const {
  const int epoch = request.member_epoch;
  const Member* member = group_.find_member(request.member_id);
  const auto most = group_.broker.config.number("group.share.max.size");
  if (member == nullptr && epoch != leaving_epoch && std::ssize(member_data_) >= most) {
    return {ErrorCode::group_max_size_reached,
            fmt::format("group.share.max.size allows {} members", most)};
  }
  if (member == nullptr ? epoch != joining_epoch : member->played)
    return {ErrorCode::unknown_member_id, "the group has no member with this id"};
  if (epoch <= joining_epoch) return {};
  const MemberData& data = member_data_.at(member->id);
  // The reply that raised its epoch may have been lost.
  if (epoch == data.epoch || epoch == data.previous_epoch) return {};
  return {ErrorCode::fenced_member_epoch,
          fmt::format("the member's epoch is {}, not {}; it must rejoin", data.epoch, epoch)};
}

void ShareProtocol::hear(const Call& call, const Request& request) {
  Member* member = group_.find_member(request.member_id);
  if (request.member_epoch == leaving_epoch) return remove(*member, Reason::left);
  const bool is_new = member == nullptr;
  if (is_new) member = &group_.add_member({.id = request.member_id}, &call);
  MemberData& data = member_data_[member->id];
  if (request.rack_id) data.rack = request.rack_id;
  member->session_timeout =
      Millis{group_.broker.config.group_number(group_.id, "share.session.timeout.ms")};
  group_.heard_from(*member, call.origin.connection);
  if (const auto& given = request.subscribed_topic_names) {
    const std::set<std::string> names(given->begin(), given->end());
    if (!std::ranges::equal(names, member->topics)) {
      group_.set_topics(*member, {names.begin(), names.end()});
      reassign(group_.name_of(*member) + (is_new ? " joined" : " changed its subscription"));
    }
  }
  proceed();
}

void ShareProtocol::remove(Member& member, Reason reason) {
  const std::string cause = departure(group_.name_of(member), reason);
  member_data_.erase(member.id);
  group_.erase_member(member, reason);
  reassign(cause);
}

void ShareProtocol::played_member_added(Member& member) {
  member_data_.try_emplace(member.id);
  member.informed = true;
  reassign(group_.name_of(member) + " joined");
}

void ShareProtocol::topics_changed() {
  std::erase_if(partitions_, [&](const auto& entry) {
    const Partition* partition = group_.broker.topics.find(entry.first);
    return partition == nullptr || partition->topic_id != entry.second.topic_id();
  });
  if (!update_topic_sizes()) return;
  // A topic that is made again has the old name, and members must hear of its new id.
  const auto is_gone = [&](const auto& entry) {
    return group_.broker.topics.find(entry.first) == nullptr;
  };
  for (auto& [id, data] : member_data_) {
    Member& member = *group_.find_member(id);
    if (std::erase_if(data.told, is_gone) != 0) member.informed = member.played;
  }
  reassign("its topics changed");
}

void ShareProtocol::proceed() {
  if (group_.members().empty() && group_.is_rebalancing() && !group_.is_held())
    return group_.move_to(GroupState::empty);
  if (would_assign()) assign_for_played();
  review();
}

Assignment ShareProtocol::computed() const {
  const std::vector<const Member*> members = members_in_order();
  std::vector<Subscriber> subscribers;
  for (const Member* member : members) subscribers.push_back({member->topics, member->assigned});
  std::vector<Partitions> shares = assign_shared(subscribers, partition_counts(group_));
  Assignment assignment;
  for (std::size_t i = 0; i < members.size(); ++i)
    assignment[members[i]->id] = std::move(shares[i]);
  return assignment;
}

void ShareProtocol::assign() {
  // A rule at about_to_assign may have changed the group.
  assigning_.reset();
  if (!would_assign()) return;
  auto assignment = group_.dictated();
  if (!assignment) assignment = computed();
  target_epoch_ = group_.generation;
  for (auto& [id, data] : member_data_) {
    Partitions share;
    for (const auto& [topic, numbers] : (*assignment)[id]) {
      for (const int number : std::set(numbers.begin(), numbers.end())) {
        Partition* partition = group_.broker.topics.find(TopicPartition{topic, number});
        if (partition == nullptr) continue;
        prepare(*partition);
        share[topic].push_back(number);
      }
    }
    Member& member = *group_.find_member(id);
    if (share != member.assigned) group_.set_assigned(member, share);
    if (member.played) {
      data = {.epoch = target_epoch_, .told = std::move(share)};
    } else if (share != data.told) {
      member.informed = false;
    }
  }
  group_.move_to(GroupState::reconciling);
  note_change();
}

ShareProtocol::Response ShareProtocol::tell(Member& member, const Request& request) {
  MemberData& data = member_data_.at(member.id);
  if (data.epoch != target_epoch_) data.previous_epoch = std::exchange(data.epoch, target_epoch_);
  Response response{.member_id = member.id, .member_epoch = data.epoch};
  // A client repeats its subscription after an error, and is then told everything.
  if (std::exchange(member.informed, true) && !request.subscribed_topic_names) return response;
  data.told.clear();
  auto& topics = response.assignment.emplace().topic_partitions;
  for (const auto& [name, numbers] : member.assigned) {
    const TopicState* topic = group_.broker.topics.find(name);
    if (topic == nullptr || !std::ranges::binary_search(member.topics, name)) continue;
    topics.push_back({topic->id, numbers});
    data.told[name] = numbers;
  }
  return response;
}

void ShareProtocol::review(Tasks::Task then) {
  if (group_.state() == GroupState::reconciling)
    return group_.move_to(GroupState::stable, {}, std::move(then));
  if (then) then();
}

GroupState ShareProtocol::shown_state() const {
  return group_.members().empty() ? GroupState::empty : GroupState::stable;
}

protocol::ShareGroupDescribeResponse::Group ShareProtocol::describe() const {
  using Description = protocol::ShareGroupDescribeResponse;
  Description::Group answer{.group_id = group_.id,
                            .group_state = std::string(name_of(shown_state())),
                            .group_epoch = group_.generation,
                            .assignment_epoch = target_epoch_,
                            .assignor_name = assignor()};
  for (const auto& [id, member] : group_.members()) {
    const MemberData& data = member_data_.at(id);
    Description::Assignment assignment;
    for (const auto& [name, numbers] : data.told) {
      if (const TopicState* topic = group_.broker.topics.find(name))
        assignment.topic_partitions.push_back({topic->id, name, numbers});
    }
    answer.members.push_back({id, data.rack, data.epoch, member.client_id, "/" + member.host,
                              member.topics, std::move(assignment)});
  }
  return answer;
}

SharePartition* ShareProtocol::find(const TopicPartition& partition) {
  const auto found = partitions_.find(partition);
  return found == partitions_.end() ? nullptr : &found->second;
}

const SharePartition* ShareProtocol::find(const TopicPartition& partition) const {
  const auto found = partitions_.find(partition);
  return found == partitions_.end() ? nullptr : &found->second;
}

SharePartition& ShareProtocol::prepare(Partition& partition) {
  const auto [entry, is_new] = partitions_.try_emplace(partition.id, group_, partition);
  if (is_new) group_.broker.groups.topic_users.add(partition.id.topic, group_.id);
  return entry->second;
}

const Member* ShareProtocol::holder_of(const TopicPartition& partition, std::int64_t record) const {
  const SharePartition* shared = find(partition);
  const RecordLock* lock = shared == nullptr ? nullptr : shared->lock_on(record);
  return lock == nullptr ? nullptr : group_.find_member(lock->member_id);
}

std::vector<SharedRecords> ShareProtocol::snapshot() const {
  std::vector<SharedRecords> all;
  for (const auto& [id, shared] : partitions_)
    std::ranges::move(shared.snapshot(), std::back_inserter(all));
  return all;
}

Blockers ShareProtocol::blockers() const {
  Blockers found;
  if (would_assign())
    found.push_back({fmt::format("share group {} waits for a heartbeat", group_.id)});
  for (const auto& [id, shared] : partitions_)
    std::ranges::move(shared.blockers(), std::back_inserter(found));
  return found;
}

}  // namespace mini_broker
