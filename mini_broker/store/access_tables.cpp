#include "mini_broker/store/access_tables.hpp"

#include <bit>
#include <cstdint>

#include "mini_broker/core/broker.hpp"

namespace mini_broker::store {
namespace {

// A key cannot be null, so a name is marked, and a part that the entity lacks is empty.
std::string quota_cell(const std::optional<std::string>& name) { return name ? '=' + *name : ""; }

std::optional<std::string> quota_name(const std::string& cell) {
  return cell.empty() ? std::nullopt : std::optional(cell.substr(1));
}

}  // namespace

void restore_access(Database& database, Broker& broker) {
  database.each_row("acls", "resource_type", [&](const Row& row) {
    refuse_if(broker.authorizer.add({row.as<ResourceType>(0), row.as<PatternType>(1), row.text(2),
                                     row.text(3), row.text(4), row.as<AclOperation>(5),
                                     row.as<AclEffect>(6)}));
  });
  database.each_row("quotas", "user", [&](const Row& row) {
    const QuotaEntity entity{quota_name(row.text(0)), quota_name(row.text(1)),
                             quota_name(row.text(2))};
    const Quotas::Changes changes{{row.text(3), std::bit_cast<double>(row.number(4))}};
    refuse_if(broker.quotas.check(entity, changes));
    broker.quotas.alter(entity, changes);
  });
}

void save_acl(Database& database, const Broker& broker, const Acl& acl) {
  const Cells cells{static_cast<int>(acl.type),
                    static_cast<int>(acl.pattern),
                    acl.name,
                    acl.principal,
                    acl.host,
                    static_cast<int>(acl.operation),
                    static_cast<int>(acl.effect)};
  if (broker.authorizer.acls().contains(acl)) return database.put("acls", cells);
  database.run(
      "DELETE FROM acls WHERE (resource_type, pattern_type, name, principal, host, operation, "
      "permission) = (?, ?, ?, ?, ?, ?, ?)",
      cells);
}

void save_quota(Database& database, const Broker& broker, const QuotaEntity& entity) {
  const std::string user = quota_cell(entity.user);
  const std::string client_id = quota_cell(entity.client_id);
  const std::string ip = quota_cell(entity.ip);
  database.run("DELETE FROM quotas WHERE (user, client_id, ip) = (?, ?, ?)", {user, client_id, ip});
  const auto found = broker.quotas.all().find(entity);
  if (found == broker.quotas.all().end()) return;
  for (const auto& [name, value] : found->second)
    database.put("quotas", {user, client_id, ip, name, std::bit_cast<std::int64_t>(value)});
}

}  // namespace mini_broker::store
