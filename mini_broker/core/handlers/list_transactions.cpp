#include "protocol/messages/list_transactions.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::ListTransactionsRequest;
using protocol::ListTransactionsResponse;

bool is_transaction_state(const std::string& name) {
  for (int state = 0; state <= static_cast<int>(TransactionState::complete_abort); ++state) {
    if (name == name_of(static_cast<TransactionState>(state))) return true;
  }
  // Kafka passes through these two, but never shows them.
  return name == "Dead" || name == "PrepareEpochFence";
}

ListTransactionsResponse list_transactions(Broker& broker, const Call& call,
                                           const ListTransactionsRequest& request) {
  const std::set<std::string> states(request.state_filters.begin(), request.state_filters.end());
  const std::set<std::int64_t> producers(request.producer_id_filters.begin(),
                                         request.producer_id_filters.end());
  const RE2 pattern(request.transactional_id_pattern.value_or(""), RE2::Quiet);
  if (!pattern.ok()) return {.error_code = ErrorCode::invalid_regular_expression};
  ListTransactionsResponse reply;
  std::ranges::remove_copy_if(states, std::back_inserter(reply.unknown_state_filters),
                              is_transaction_state);
  for (const auto& [id, transaction] : broker.transactions.all()) {
    if (transaction.coordinator != call.origin.node) continue;
    if (!transaction.loading.expired())
      return {.error_code = ErrorCode::coordinator_load_in_progress};
    if (!has_permission(call, AclOperation::describe, on_transactional_id(id))) continue;
    const std::string state(name_of(transaction.state()));
    if (transaction.exists() && (states.empty() || states.contains(state)) &&
        (producers.empty() || producers.contains(transaction.producer().id)) &&
        (pattern.pattern().empty() || RE2::FullMatch(id, pattern)) &&
        (request.duration_filter < 0 ||
         broker.clock.now_ms() - transaction.started_at_ms() > request.duration_filter)) {
      reply.transaction_states.push_back({id, transaction.producer().id, state});
    }
  }
  return reply;
}

}  // namespace

Api list_transactions_api() { return api_of<ListTransactionsRequest, list_transactions>(); }

}  // namespace mini_broker
