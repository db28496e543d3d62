#pragma once

#include <optional>
#include <string>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {

// What OffsetCommit and TxnOffsetCommit have in common.
template <class Request>
class CommitExchange : public Exchange<Request> {
 public:
  using Exchange<Request>::Exchange;
  using Exchange<Request>::broker;
  using Exchange<Request>::request;

  // A commit that Kafka would refuse anyway is not about to be applied.
  std::optional<Moment> moment_before() final {
    if (authorize_request() != ErrorCode::none || check() != ErrorCode::none) return std::nullopt;
    Moment before(PointKind::about_to_commit, committer());
    for (const auto& topic : request.topics) {
      for (const auto& offset : topic.partitions) {
        const Located found = locate(topic, offset.partition_index);
        if (check_offset(found, offset) != ErrorCode::none) continue;
        before.targets.push_back(covered_by_commit(found.partition->id, offset.committed_offset));
      }
    }
    if (before.targets.empty()) return std::nullopt;
    return before;
  }

 protected:
  // Kafka's answer to the request as a whole.
  [[nodiscard]] virtual ErrorCode check() const = 0;
  [[nodiscard]] virtual int generation() const = 0;

  [[nodiscard]] virtual Located locate(const typename Request::Topic& topic,
                                       int partition) const = 0;
  // Runs once, before the first offset is taken.
  virtual void begin(Group& group) = 0;
  virtual void take(Group& group, const TopicPartition& partition, CommittedOffset offset,
                    Event event) = 0;

  [[nodiscard]] Identity identity() const {
    return {request.member_id, request.group_instance_id, generation()};
  }

  // Whether the group lets this member commit these partitions.
  [[nodiscard]] ErrorCode check_member(const Group& group, bool transactional) const {
    const Identity member = identity();
    ErrorCode error = group.protocol->check_commit(member, this->version(), transactional);
    for (const auto& topic : request.topics) {
      for (const auto& offset : topic.partitions) {
        if (error != ErrorCode::none) return error;
        if (const Partition* partition = locate(topic, offset.partition_index).partition) {
          error = group.protocol->check_partition_commit(member, partition->id);
        }
      }
    }
    return error;
  }

  // Fills in the reply. Returns the `committed` moment of the offsets that it took.
  Moment take_offsets() {
    const ErrorCode denied = authorize_request();
    // A coordinator refuses a commit as a whole. Forbidden topics are taken out before it sees it.
    ErrorCode refusal =
        denied != ErrorCode::none ? denied : this->interference.error.value_or(check());
    for (const auto& [partition, error] : this->interference.partition_errors) {
      if (error != ErrorCode::topic_authorization_failed) refusal = error;
    }
    Moment after(PointKind::committed, committer());
    for (const auto& topic : request.topics) {
      auto& answers = this->response.topics.emplace_back();
      answers.name = topic.name;
      if constexpr (requires { topic.topic_id; }) answers.topic_id = topic.topic_id;
      for (const auto& offset : topic.partitions) {
        const Located found = denied != ErrorCode::none ? Located{.error = denied}
                                                        : locate(topic, offset.partition_index);
        const bool known = found.partition != nullptr;
        const ErrorCode error =
            known && refusal != ErrorCode::none ? refusal : check_offset(found, offset);
        answers.partitions.push_back({offset.partition_index, error});
        const TopicPartition partition =
            known ? found.partition->id
                  : TopicPartition{name_of_topic(topic), offset.partition_index};
        Event event = commit_event(after, partition, offset.committed_offset, error);
        if (known) event.topic_id = found.partition->topic_id;
        if (error != ErrorCode::none) {
          broker.journal.add(std::move(event));
          continue;
        }
        Group& group = broker.groups.prepare(request.group_id);
        group.exists = true;
        if (after.targets.empty()) begin(group);
        after.cover(event);
        take(group, partition,
             {offset.committed_offset, offset.committed_leader_epoch,
              offset.committed_metadata.value_or(""), broker.clock.now_ms()},
             std::move(event));
      }
    }
    return after;
  }

 private:
  [[nodiscard]] ErrorCode authorize_request() const {
    if constexpr (requires { request.transactional_id; }) {
      if (!may(*this, AclOperation::write, on_transactional_id(request.transactional_id)))
        return ErrorCode::transactional_id_authorization_failed;
    }
    return authorize(*this, AclOperation::read, on_group(request.group_id));
  }

  [[nodiscard]] std::string name_of_topic(const typename Request::Topic& topic) const {
    if constexpr (requires { topic.topic_id; }) {
      if (const TopicState* known = broker.topics.find(topic.topic_id)) return known->name;
    }
    return topic.name;
  }

  [[nodiscard]] Event committer() const {
    Event made = this->event(EventKind::committed);
    made.group = request.group_id;
    if (const Group* group = broker.groups.find(request.group_id)) {
      if (const Member* member = group->find_member(request.member_id))
        group->name_in(made, *member);
    }
    made.generation = generation();
    if constexpr (requires { request.transactional_id; }) {
      made.transactional_id = request.transactional_id;
      made.producer_id = request.producer_id;
    }
    return made;
  }

  [[nodiscard]] Event commit_event(const Event& committer, const TopicPartition& partition,
                                   std::int64_t offset, ErrorCode error) const {
    Event event = committer;
    event.topic = partition.topic;
    event.partition = partition.partition;
    event.offset = offset;
    const Group* group = broker.groups.find(request.group_id);
    if (group != nullptr) event.owner = group->other_owner(partition, request.member_id);
    if (error == ErrorCode::none) return event;
    event.kind = EventKind::commit_refused;
    event.error = name_of(error);
    if (group != nullptr && event.member.empty()) group->name_former_member(event);
    return event;
  }

  // Kafka measures text in UTF-16 units.
  static std::int64_t java_length(std::string_view text) {
    const auto starts_letter = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
    const auto starts_pair = [](unsigned char byte) { return byte >= 0xf0; };
    return std::ranges::count_if(text, starts_letter) + std::ranges::count_if(text, starts_pair);
  }

  [[nodiscard]] ErrorCode check_offset(const Located& found,
                                       const typename Request::Partition& offset) const {
    if (found.partition == nullptr) return found.error;
    const ErrorCode injected = this->injected_error(found.partition->id);
    if (injected == ErrorCode::topic_authorization_failed) return injected;
    const bool too_large =
        offset.committed_metadata && !offset.committed_metadata->empty() &&
        java_length(*offset.committed_metadata) > broker.config.number("offset.metadata.max.bytes");
    return too_large ? ErrorCode::offset_metadata_too_large : ErrorCode::none;
  }
};

}  // namespace mini_broker
