// What a classic group keeps when its coordinator changes.
#include <vector>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"
#include "protocol/writer.hpp"

namespace mini_broker {

void ClassicProtocol::store_group() {
  stored_ = {group_.generation, protocol_type_, chosen_, leader_};
  for (const auto& [id, data] : member_data_) {
    const Member& member = *group_.find_member(id);
    stored_.members[id] = {.client = member.client,
                           .instance_id = member.instance_id,
                           .client_id = member.client_id,
                           .host = member.host,
                           .played = member.played,
                           .connection = member.connection,
                           .session_timeout = member.session_timeout,
                           .rebalance_timeout = member.rebalance_timeout,
                           .metadata = offered_metadata(data, chosen_),
                           .assignment = data.assignment};
  }
  if (group_.broker.topics.offsets_topic != nullptr)
    publish_classic_group(group_.broker, group_.id, stored_record());
}

protocol::Bytes ClassicProtocol::stored_record() const {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  constexpr std::int16_t version = 3;
  protocol::Writer out(version, /*flexible=*/false);
  out.write(version);
  out("protocol_type", stored_.protocol_type);
  out("generation", stored_.generation);
  out("protocol", or_null(stored_.chosen));
  out("leader", or_null(stored_.leader));
  out("state_timestamp", group_.broker.clock.now_ms());
  out("members", static_cast<std::int32_t>(stored_.members.size()));
  for (const auto& [id, member] : stored_.members) {
    out("member_id", id);
    out("instance_id", member.instance_id);
    out("client_id", member.client_id);
    out("client_host", member.host);
    out("rebalance_timeout", static_cast<std::int32_t>(member.rebalance_timeout.count()));
    out("session_timeout", static_cast<std::int32_t>(member.session_timeout.count()));
    out("subscription", member.metadata);
    out("assignment", member.assignment);
  }
  return out.take_body();
}

void ClassicProtocol::coordinator_moved() {
  pending_.clear();
  phase_timer_.cancel();
  initial_delay_.cancel();
  join_timed_out_ = false;
  if (group_.state() == GroupState::empty) return;
  for (auto& [id, data] : member_data_) {
    Member& member = *group_.find_member(id);
    if (data.join || group_.generation != stored_.generation) member.informed = member.played;
    answer_parked(member, ErrorCode::not_coordinator);
  }
  forget_unstored_members();
  group_.generation = stored_.generation;
  // Played members stand for clients, which would join the new coordinator at once.
  protocol_type_ = group_.played_members().empty() ? stored_.protocol_type : "consumer";
  chosen_ = stored_.chosen;
  leader_ = stored_.leader;
  for (const auto& [id, member] : stored_.members) load_member(id, member);
  read_generation_topics();
  if (member_data_.empty()) {
    chosen_.clear();
    test_awaits_rebalance_ = false;
    group_.revert_to(GroupState::empty);
  } else if (test_awaits_rebalance_) {
    prepare_rebalance("its coordinator moved");
  } else {
    group_.revert_to(GroupState::stable);
  }
}

void ClassicProtocol::forget_unstored_members() {
  std::vector<Member*> unstored;
  for (const auto& [id, data] : member_data_) {
    Member* member = group_.find_member(id);
    if (!member->played && !stored_.members.contains(id)) unstored.push_back(member);
  }
  for (Member* member : unstored) {
    set_protocols(member_data_.at(member->id), {});
    member_data_.erase(member->id);
    group_.erase_member(*member, Reason::forgotten);
  }
}

void ClassicProtocol::load_member(const std::string& member_id, const StoredMember& stored) {
  Member* member = group_.find_member(member_id);
  if (member == nullptr) {
    if (stored.played) return;
    // It has left, but Kafka had not stored that. Unless it is heard again, its session runs out.
    member = &group_.add_member({.id = member_id,
                                 .client = stored.client,
                                 .instance_id = stored.instance_id,
                                 .client_id = stored.client_id,
                                 .host = stored.host,
                                 .connection = stored.connection,
                                 .superseded = true},
                                nullptr);
  }
  MemberData& data = member_data_[member_id];
  if (!stored.played) {
    member->session_timeout = stored.session_timeout;
    member->rebalance_timeout = stored.rebalance_timeout;
    // Kafka stores only the protocol that was chosen.
    set_protocols(data, {{chosen_, stored.metadata}});
  }
  set_assignment(*member, stored.assignment);
}

void ClassicProtocol::coordinator_loaded() {
  if (group_.state() != GroupState::preparing) return;
  start_phase_timer();
  proceed();
}

}  // namespace mini_broker
