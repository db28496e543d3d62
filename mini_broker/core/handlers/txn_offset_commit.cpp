#include "protocol/messages/txn_offset_commit.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/commit_exchange.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::TxnOffsetCommitRequest;

// The group checks the member now, so this is `about_to_commit`. EndTxn raises `committed`.
class TxnOffsetCommitCall final : public CommitExchange<TxnOffsetCommitRequest> {
 public:
  using CommitExchange::CommitExchange;

  void handle() override {
    take_offsets();
    send_reply();
  }

 private:
  [[nodiscard]] int generation() const override { return request.generation_id; }

  [[nodiscard]] Located locate(const TxnOffsetCommitRequest::Topic& topic,
                               int partition) const override {
    return locate_for(*this, AclOperation::read, topic.name, {}, false, partition);
  }

  [[nodiscard]] ErrorCode check() const override {
    using enum Transactions::WriteProtocol;
    ErrorCode error = check_group_request(*this, request.group_id);
    if (error != ErrorCode::none) return error;
    const auto older = version() == 4 ? abortable : original;
    error = broker.transactions.check_write(
        request.transactional_id, {request.producer_id, request.producer_epoch},
        offsets_partition_of(request.group_id), version() >= 5 ? implicit : older);
    if (error != ErrorCode::none) return error;
    if (const Group* group = broker.groups.find(request.group_id)) {
      error = check_member(*group, true);
      return error == ErrorCode::stale_member_epoch ? ErrorCode::illegal_generation : error;
    }
    return generation() < 0 ? ErrorCode::none : ErrorCode::illegal_generation;
  }

  void begin(Group& group) override {
    broker.transactions
        .add_write(request.transactional_id, offsets_partition_of(group.id), origin.client)
        .add_group(group.id);
  }

  void take(Group& group, const TopicPartition& partition, CommittedOffset offset,
            Event event) override {
    group.offsets.stage({request.producer_id, partition, std::move(offset), std::move(event)});
  }
};

}  // namespace

Api txn_offset_commit_api() { return api_of<TxnOffsetCommitCall>(true); }

}  // namespace mini_broker
