#include "protocol/messages/offset_commit.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::OffsetCommitRequest;
using protocol::OffsetCommitResponse;

class OffsetCommitCall final : public Exchange<OffsetCommitRequest> {
 public:
  using Exchange::Exchange;

  // A commit that Kafka would refuse anyway is not about to be applied.
  std::optional<Moment> moment_before() override {
    if (check() != ErrorCode::none) return std::nullopt;
    Moment before = member_moment(*this, "about_to_commit", request.group_id, request.member_id);
    each_partition([&](const Located& found, const OffsetCommitRequest::Partition& offset) {
      if (check(found, offset) == ErrorCode::none) before.targets.push_back(covered(found, offset));
    });
    if (before.targets.empty()) return std::nullopt;
    return before;
  }

  void handle() override {
    // A coordinator refuses a commit as a whole.
    const auto& singled_out = interference.partition_errors;
    const ErrorCode refusal =
        singled_out.empty() ? interference.error.value_or(check()) : singled_out.begin()->second;
    Moment after = member_moment(*this, "committed", request.group_id, request.member_id);
    Group* group = broker.groups.find(request.group_id);
    for (const auto& topic : request.topics) {
      auto& answers =
          response.topics.emplace_back(OffsetCommitResponse::Topic{topic.name, topic.topic_id})
              .partitions;
      for (const auto& offset : topic.partitions) {
        const Located found = locate(topic, offset);
        const bool known = found.partition != nullptr;
        const ErrorCode error =
            known && refusal != ErrorCode::none ? refusal : check(found, offset);
        answers.push_back({offset.partition_index, error});
        if (error != ErrorCode::none) {
          record_refusal(
              known ? found.partition->id : TopicPartition{topic.name, offset.partition_index},
              offset, after, error);
          continue;
        }
        if (after.targets.empty()) group = &begin_commit();
        store(*group, *found.partition, offset, after);
        after.targets.push_back(covered(found, offset));
      }
    }
    if (!after.targets.empty()) moment_after = std::move(after);
    send_reply();
  }

 private:
  Located locate(const OffsetCommitRequest::Topic& topic,
                 const OffsetCommitRequest::Partition& offset) {
    return broker.topics.locate(topic.name, topic.topic_id, version() >= 10,
                                offset.partition_index);
  }

  template <class Visit>
  void each_partition(const Visit& visit) {
    for (const auto& topic : request.topics) {
      for (const auto& offset : topic.partitions) visit(locate(topic, offset), offset);
    }
  }

  static Target covered(const Located& found, const OffsetCommitRequest::Partition& offset) {
    return {found.partition->id, 0, std::max<std::int64_t>(offset.committed_offset, 0) - 1};
  }

  [[nodiscard]] ErrorCode check() const {
    const ErrorCode error = broker.groups.check_coordinator(request.group_id, origin.node);
    if (error != ErrorCode::none) return error;
    const int generation = request.generation_id_or_member_epoch;
    if (const Group* group = broker.groups.find(request.group_id)) {
      return group->protocol->check_commit(
          {request.member_id, request.group_instance_id, generation}, version(), false);
    }
    if (generation < 0) return ErrorCode::none;
    return version() >= 9 ? ErrorCode::group_id_not_found : ErrorCode::illegal_generation;
  }

  [[nodiscard]] ErrorCode check(const Located& found,
                                const OffsetCommitRequest::Partition& offset) const {
    if (found.partition == nullptr) return found.error;
    const bool too_large =
        offset.committed_metadata && !offset.committed_metadata->empty() &&
        std::ssize(*offset.committed_metadata) > broker.config.number("offset.metadata.max.bytes");
    return too_large ? ErrorCode::offset_metadata_too_large : ErrorCode::none;
  }

  Group& begin_commit() {
    Group& group = broker.groups.prepare(request.group_id);
    group.exists = true;
    group.offsets.begin_request();
    if (Member* member = group.find_member(request.member_id))
      group.heard_from(*member, origin.connection);
    return group;
  }

  [[nodiscard]] Event commit_event(const TopicPartition& partition, const Moment& who) const {
    const Group* group = broker.groups.find(request.group_id);
    return {.generation = request.generation_id_or_member_epoch,
            .member = who.member,
            .client = origin.client,
            .owner = group == nullptr ? "" : group->other_owner(partition, request.member_id)};
  }

  void store(Group& group, const Partition& partition, const OffsetCommitRequest::Partition& offset,
             const Moment& who) {
    group.offsets.store(partition.id,
                        {offset.committed_offset, offset.committed_leader_epoch,
                         offset.committed_metadata.value_or(""), broker.clock.now_ms()},
                        commit_event(partition.id, who));
  }

  void record_refusal(const TopicPartition& partition, const OffsetCommitRequest::Partition& offset,
                      const Moment& who, ErrorCode error) {
    Event event = commit_event(partition, who);
    event.kind = EventKind::commit_refused;
    event.group = request.group_id;
    event.topic = partition.topic;
    event.partition = partition.partition;
    event.offset = offset.committed_offset;
    event.error = name_of(error);
    broker.journal.add(std::move(event));
  }
};

}  // namespace

Api offset_commit_api() { return api_of<OffsetCommitCall>(true); }

}  // namespace mini_broker
