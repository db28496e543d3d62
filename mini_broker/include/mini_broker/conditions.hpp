// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/term.hpp>

// What a test can wait for or require, beside points that come after something.
namespace mini_broker {

// Groups

// The group is stable, and every assigned partition is being fetched by its owner. A record that is
// appended now reaches a consumer that starts from `latest`.
Condition fetching(std::string group);
// The group has committed every record of these topics, or else of all that it subscribes to. Once
// it has no members, those are the topics that they subscribed to or committed on. A share group
// has finished every record.
Condition drained(std::string group, std::vector<std::string> topics = {});
// The group is stable with this many members.
Condition has_members(std::string group, int count);
// The group is stable with exactly this assignment.
Condition assigned(std::string group, Assignment members);
// The group exists, and no rebalance is under way.
Condition not_rebalancing(std::string group);

// Topology

// Every partition has a leader and all its replicas in sync, and none is being reassigned.
Condition stable_assignment(std::string topic);

// Output

// The topic has at least this many records, as a `read_committed` consumer sees it.
Condition has_records(std::string topic, int count);
// Among those is a record whose value contains this text, and that has this key.
Condition has_record(std::string topic, std::string containing = {}, std::string key = {});

// Rules

// The gate holds something, or at least `count` things.
Condition held(std::string gate, std::optional<int> count = {});
// A request, or at least `count` of them, waits on its connection behind one that the gate holds.
// Up to 16 show on each connection.
Condition queued(std::string gate, std::string api = {}, std::optional<int> count = {});
// The rule has fired at least this often.
Condition fired(Rule rule, int count = 1);

}  // namespace mini_broker
