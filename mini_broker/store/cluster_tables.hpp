#pragma once

#include <map>
#include <string>

#include "mini_broker/core/security/users.hpp"
#include "mini_broker/core/topology/nodes.hpp"
#include "mini_broker/store/database.hpp"

// The rows of the nodes, once their set has changed, and of SCRAM credentials.
namespace mini_broker::store {

// As Storage::stored_nodes.
std::map<int, bool> read_nodes(Database& database);
void save_nodes(Database& database, const Nodes& nodes);

void restore_users(Database& database, Users& users);
void save_user(Database& database, const Users& users, const std::string& name);

}  // namespace mini_broker::store
