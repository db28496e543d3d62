#include "mini_broker/store/cluster_tables.hpp"

#include <algorithm>
#include <optional>

namespace mini_broker::store {

std::map<int, bool> read_nodes(Database& database) {
  std::map<int, bool> nodes;
  database.each_row("nodes", "id", [&](const Row& row) {
    if (row.number(0) != std::ssize(nodes) + 1 || row.number(0) > max_nodes)
      throw Damage("a node is missing");
    nodes[row.as(0)] = row.number(1) == 0;
  });
  return nodes;
}

void save_nodes(Database& database, const Nodes& nodes) {
  for (int node = 1; node <= nodes.count(); ++node)
    database.put("nodes", {node, nodes.exists(node) ? 0 : 1});
}

void restore_users(Database& database, Users& users) {
  database.each_row("scram_credentials", "name", [&](const Row& row) {
    const auto mechanism = row.as<ScramMechanism>(1);
    if (std::ranges::count(scram_mechanisms, mechanism) == 0)
      throw Damage("a credential has an unknown mechanism");
    std::optional<ScramSecret> secret;
    if (row.as(2) != 0) secret = ScramSecret{row.as(2), row.text(3), row.text(4), row.text(5)};
    users.alter({row.text(0), mechanism}, secret);
  });
}

void save_user(Database& database, const Users& users, const std::string& name) {
  database.run("DELETE FROM scram_credentials WHERE name = ?", {name});
  for (const ScramMechanism mechanism : scram_mechanisms) {
    const auto found = users.altered().find({name, mechanism});
    if (found == users.altered().end()) continue;
    const ScramSecret secret = found->second.value_or(ScramSecret{.iterations = 0});
    database.put(
        "scram_credentials",
        {name, static_cast<int>(mechanism), secret.iterations, protocol::Bytes(secret.salt),
         protocol::Bytes(secret.stored_key), protocol::Bytes(secret.server_key)});
  }
}

}  // namespace mini_broker::store
