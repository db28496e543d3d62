#pragma once

#include "mini_broker/core/transactions/transaction.hpp"
#include "mini_broker/store/database.hpp"

// The rows of transactional ids, and of what their transactions hold.
namespace mini_broker::store {

// Last, since a transaction that was decided goes on to write its markers.
void restore_transactions(Database& database, Broker& broker);
void save_transaction(Database& database, const Transaction& transaction);

}  // namespace mini_broker::store
