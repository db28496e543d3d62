#include "protocol/messages/offset_commit.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/commit_exchange.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::OffsetCommitRequest;

class OffsetCommitCall final : public CommitExchange<OffsetCommitRequest> {
 public:
  using CommitExchange::CommitExchange;

  void handle() override {
    Moment after = take_offsets();
    if (!after.targets.empty()) moment_after = std::move(after);
    send_reply();
  }

 private:
  [[nodiscard]] int generation() const override { return request.generation_id_or_member_epoch; }

  [[nodiscard]] Located locate(const OffsetCommitRequest::Topic& topic,
                               int partition) const override {
    return locate_for(*this, AclOperation::read, topic.name, topic.topic_id, version() >= 10,
                      partition);
  }

  [[nodiscard]] ErrorCode check() const override {
    const ErrorCode error = broker.groups.check_coordinator(request.group_id, origin.node);
    if (error != ErrorCode::none) return error;
    if (const Group* group = broker.groups.find(request.group_id)) {
      return check_member(*group, false);
    }
    if (generation() < 0) return ErrorCode::none;
    return version() >= 9 ? ErrorCode::group_id_not_found : ErrorCode::illegal_generation;
  }

  void begin(Group& group) override {
    group.offsets.begin_request();
    if (Member* member = group.find_member(request.member_id)) {
      group.heard_from(*member, origin.connection);
    }
  }

  void take(Group& group, const TopicPartition& partition, CommittedOffset offset,
            Event event) override {
    if (request.retention_time_ms != -1) offset.own_retention_ms = request.retention_time_ms;
    group.offsets.store(partition, std::move(offset), std::move(event));
  }
};

}  // namespace

Api offset_commit_api() { return api_of<OffsetCommitCall>(true); }

}  // namespace mini_broker
