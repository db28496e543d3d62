#include "protocol/messages/end_txn.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::EndTxnRequest;

// The reply does not wait for the markers to be replicated.
class EndTxnCall final : public Exchange<EndTxnRequest> {
 public:
  using Exchange::Exchange;

  std::optional<Moment> moment_before() override {
    const auto [transaction, error] = check();
    if (error != ErrorCode::none || transaction->repeats(ending())) return std::nullopt;
    Moment before = moment(request.committed ? PointKind::about_to_commit_transaction
                                             : PointKind::about_to_abort_transaction);
    before.producer_id = request.producer_id;
    before.transactional_id = request.transactional_id;
    return before;
  }

  void handle() override {
    const auto [transaction, error] = check();
    if (error != ErrorCode::none) return reply(fenced_as_known(error, version() >= 2));
    const auto call = shared_from_this();
    transaction->end(ending(), call,
                     broker.traffic.add_after_pause([call] { call->send_reply(); }));
    response = {.producer_id = transaction->producer().id,
                .producer_epoch = transaction->producer().epoch};
  }

 private:
  [[nodiscard]] Transaction::Ending ending() const {
    return {{request.producer_id, request.producer_epoch}, request.committed, version() >= 5};
  }

  Transactions::Found check() {
    if (!may(*this, AclOperation::write, on_transactional_id(request.transactional_id)))
      return {.error = ErrorCode::transactional_id_authorization_failed};
    auto found = broker.transactions.find(request.transactional_id, origin.node);
    if (found.transaction != nullptr) found.error = found.transaction->check_end(ending());
    return found;
  }
};

}  // namespace

Api end_txn_api() { return api_of<EndTxnCall>(); }

}  // namespace mini_broker
