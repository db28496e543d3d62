#pragma once

#include "mini_broker/core/security/acls.hpp"
#include "mini_broker/core/security/quotas.hpp"
#include "mini_broker/store/database.hpp"

// The rows of ACLs and quotas.
namespace mini_broker::store {

void restore_access(Database& database, Broker& broker);
void save_acl(Database& database, const Broker& broker, const Acl& acl);
void save_quota(Database& database, const Broker& broker, const QuotaEntity& entity);

}  // namespace mini_broker::store
