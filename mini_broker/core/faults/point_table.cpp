#include "mini_broker/core/faults/point_table.hpp"

#include <algorithm>
#include <vector>

namespace mini_broker {
namespace {

using FieldNames = std::vector<std::string_view>;

constexpr std::string_view firing_options[] = {"times", "always", "skip", "after", "optional"};
constexpr std::string_view ceiling_options[] = {"deliver_through", "no_ceiling"};
constexpr std::string_view commit_option = "fail_earlier_commits";

std::vector<PointEntry> make_point_table() {
  const FieldNames append{"topic", "partition", "record", "client", "node", "transactional_id"};
  const FieldNames read{"group", "topic", "partition", "record", "client", "member", "node"};
  const FieldNames commit{"group",  "topic", "partition",  "record",          "client",
                          "member", "node",  "generation", "transactional_id"};
  const FieldNames transaction{"transactional_id", "client", "node"};
  const FieldNames work{"group", "topic", "partition", "record", "client", "member"};
  const FieldNames member{"group", "member", "client", "generation"};
  const FieldNames group{"group", "generation"};
  const FieldNames wire{"api",       "client", "node",   "topic",
                        "partition", "group",  "member", "transactional_id"};
  std::vector<PointEntry> table{
      {{"about_to_append", {}, append}, Grip::reply},
      {{"appended", {}, append}, Grip::reply, false, true},
      {{"about_to_deliver", {}, read}, Grip::reply, true},
      {{"delivered", {}, read}, Grip::connection, true, true},
      {{"about_to_commit", {}, commit}, Grip::reply, true},
      {{"committed", {}, commit}, Grip::reply, true, true},
      {{"processing", {}, work}, Grip::next_step, true, true},
      {{"processed", {}, work}, Grip::next_step, true, true},
      {{"about_to_commit_transaction", {}, transaction}, Grip::reply},
      {{"transaction_committed", {}, transaction}, Grip::reply, false, true},
      {{"about_to_abort_transaction", {}, transaction}, Grip::reply},
      {{"transaction_aborted", {}, transaction}, Grip::reply, false, true},
      {{"member_joining", {}, member}, Grip::reply},
      {{"rebalance_started", {}, group}, Grip::next_step, false, true},
      {{"about_to_assign", {}, member}, Grip::reply},
      {{"group_stable", {}, group}, Grip::next_step, false, true},
      {{"member_left", {}, {"group", "member", "client"}}, Grip::next_step, false, true},
      {{"coordinator_moved", {}, {"group", "node"}}, Grip::next_step, false, true},
      {{"reassignment", {}, {"topic", "partition", "stage"}}, Grip::next_step, false, true},
      {{"leader_changed", {}, {"topic", "partition", "node"}}, Grip::nothing, false, true},
      {{"node_stopped", {}, {"node"}}, Grip::next_step, false, true},
      {{"node_started", {}, {"node"}}, Grip::next_step, false, true},
      {{"request", {}, wire}, Grip::reply},
      {{"reply", {}, wire}, Grip::reply},
  };
  for (PointEntry& entry : table) {
    FieldNames& fields = entry.word.optional;
    fields.insert(fields.end(), std::begin(firing_options), std::end(firing_options));
    if (entry.has_ceiling)
      fields.insert(fields.end(), std::begin(ceiling_options), std::end(ceiling_options));
    if (entry.word.name == "about_to_commit") fields.push_back(commit_option);
  }
  return table;
}

}  // namespace

std::span<const PointEntry> point_table() {
  static const std::vector<PointEntry> table = make_point_table();
  return table;
}

bool is_rule_option(std::string_view field) {
  return std::ranges::count(firing_options, field) + std::ranges::count(ceiling_options, field) !=
             0 ||
         field == commit_option;
}

}  // namespace mini_broker
