#pragma once

#include <string>

#include "mini_broker/core/groups/group.hpp"
#include "mini_broker/store/database.hpp"

// The rows of groups, their settings and their offsets. Members are not kept: they join again.
namespace mini_broker::store {

void restore_groups(Database& database, Broker& broker);
void save_group(Database& database, Broker& broker, const std::string& id);
void save_group_settings(Database& database, const Broker& broker, const std::string& id);
void save_offset(Database& database, Broker& broker, const std::string& group_id,
                 const TopicPartition& partition);

}  // namespace mini_broker::store
