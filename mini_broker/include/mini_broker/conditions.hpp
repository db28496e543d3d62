#pragma once

#include <string>

#include <mini_broker/term.hpp>

// What a test can wait for or require, beside the points that come after something.
namespace mini_broker {

// The group is stable, and every assigned partition is being fetched by its owner. A record that
// is appended now reaches a consumer that starts from `latest`.
Condition fetching(std::string group);
// The group has committed every record of the topics that it reads.
Condition drained(std::string group);
// The group is stable with this many members.
Condition has_members(std::string group, int count);
// The group is stable with exactly this assignment.
Condition assigned(std::string group, Assignment members);
// The group exists and no rebalance is under way.
Condition not_rebalancing(std::string group);
// Every partition has a leader and all its replicas in sync, and none is being reassigned.
Condition stable_assignment(std::string topic);
// The gate holds something.
Condition held(std::string gate);
Condition fired(Rule rule, int count = 1);

}  // namespace mini_broker
