// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include "mini_broker/core/faults/actions/action_table.hpp"

// Each function throws UsageError only before it has changed anything.
namespace mini_broker {

void do_rebalance(Broker& broker, const ActionArguments& given);
void do_evict_member(Broker& broker, const ActionArguments& given);
void do_add_member(Broker& broker, const ActionArguments& given);
void do_remove_member(Broker& broker, const ActionArguments& given);
void do_expect_members(Broker& broker, const ActionArguments& given);
void do_assign(Broker& broker, const ActionArguments& given);
void do_move_coordinator(Broker& broker, const ActionArguments& given);
void do_lose_commits(Broker& broker, const ActionArguments& given);
void do_expire_offsets(Broker& broker, const ActionArguments& given);
void do_configure_group(Broker& broker, const ActionArguments& given);
void do_expire_locks(Broker& broker, const ActionArguments& given);
void do_abort_transaction(Broker& broker, const ActionArguments& given);
void do_fence_producer(Broker& broker, const ActionArguments& given);
void do_move_transaction_coordinator(Broker& broker, const ActionArguments& given);
void do_move_leader(Broker& broker, const ActionArguments& given);
void do_reassign(Broker& broker, const ActionArguments& given);
void do_step_reassignment(Broker& broker, const ActionArguments& given);
void do_resume_reassignment(Broker& broker, const ActionArguments& given);
void do_cancel_reassignment(Broker& broker, const ActionArguments& given);
void do_lag_replica(Broker& broker, const ActionArguments& given);
void do_catch_up(Broker& broker, const ActionArguments& given);
void do_elect_unclean(Broker& broker, const ActionArguments& given);
void do_stop_node(Broker& broker, const ActionArguments& given);
void do_start_node(Broker& broker, const ActionArguments& given);
void do_rolling_restart(Broker& broker, const ActionArguments& given);
void do_move_node(Broker& broker, const ActionArguments& given);
void do_add_node(Broker& broker, const ActionArguments& given);
void do_remove_node(Broker& broker, const ActionArguments& given);
void do_grow_cluster(Broker& broker, const ActionArguments& given);
void do_stale_metadata(Broker& broker, const ActionArguments& given);
void do_fresh_metadata(Broker& broker, const ActionArguments& given);
void do_add_partitions(Broker& broker, const ActionArguments& given);
void do_withhold_partition(Broker& broker, const ActionArguments& given);
void do_release_partition(Broker& broker, const ActionArguments& given);
void do_delete_topic(Broker& broker, const ActionArguments& given);
void do_configure_topic(Broker& broker, const ActionArguments& given);
void do_compact(Broker& broker, const ActionArguments& given);
void do_trim(Broker& broker, const ActionArguments& given);
void do_fail(Broker& broker, const ActionArguments& given);
void do_corrupt(Broker& broker, const ActionArguments& given);
void do_hold(Broker& broker, const ActionArguments& given);
void do_release(Broker& broker, const ActionArguments& given);
void do_delay(Broker& broker, const ActionArguments& given);
void do_throttle(Broker& broker, const ActionArguments& given);
void do_disconnect(Broker& broker, const ActionArguments& given);
void do_cut_off(Broker& broker, const ActionArguments& given);
void do_silence(Broker& broker, const ActionArguments& given);
void do_crash(Broker& broker, const ActionArguments& given);
void do_restore(Broker& broker, const ActionArguments& given);
void do_fail_registry_call(Broker& broker, const ActionArguments& given);
void do_refuse_registry_calls(Broker& broker, const ActionArguments& given);
void do_allow(Broker& broker, const ActionArguments& given);
void do_deny(Broker& broker, const ActionArguments& given);
void do_remove_acls(Broker& broker, const ActionArguments& given);
void do_set_quota(Broker& broker, const ActionArguments& given);
void do_stop_instance(Broker& broker, const ActionArguments& given);
void do_start_instance(Broker& broker, const ActionArguments& given);
void do_freeze_instance(Broker& broker, const ActionArguments& given);
void do_thaw_instance(Broker& broker, const ActionArguments& given);
void do_restart_on_exit(Broker& broker, const ActionArguments& given);
void do_let_time_pass(Broker& broker, const ActionArguments& given);
void do_await_heartbeat(Broker& broker, const ActionArguments& given);
void do_await_caught_up(Broker& broker, const ActionArguments& given);
void do_ration(Broker& broker, const ActionArguments& given);
void do_delay_heartbeats(Broker& broker, const ActionArguments& given);
void do_refuse_writes(Broker& broker, const ActionArguments& given);
void do_reorder_messages(Broker& broker, const ActionArguments& given);
void do_advance(Broker& broker, const ActionArguments& given);
void do_append(Broker& broker, const ActionArguments& given);
void do_commit(Broker& broker, const ActionArguments& given);

// In the order of action_words.
inline constexpr ActionEntry action_table[] = {
    {do_rebalance, Available::nothing, false},
    {do_evict_member, Available::nothing, false},
    {do_add_member, Available::nothing, false},
    {do_remove_member, Available::nothing, false},
    {do_expect_members, Available::nothing, false},
    {do_assign, Available::nothing, false},
    {do_move_coordinator, Available::nothing, false},
    {do_lose_commits, Available::nothing, false},
    {do_expire_offsets, Available::nothing, false},
    {do_configure_group, Available::nothing, false},
    {do_expire_locks, Available::nothing, false},
    {do_abort_transaction, Available::nothing, false},
    {do_fence_producer, Available::nothing, false},
    {do_move_transaction_coordinator, Available::nothing, false},
    {do_move_leader, Available::nothing, false},
    {do_reassign, Available::nothing, false},
    {do_step_reassignment, Available::nothing, false},
    {do_resume_reassignment, Available::nothing, false},
    {do_cancel_reassignment, Available::nothing, false},
    {do_lag_replica, Available::nothing, false},
    {do_catch_up, Available::nothing, false},
    {do_elect_unclean, Available::nothing, false},
    {do_stop_node, Available::nothing, false},
    {do_start_node, Available::nothing, false},
    {do_rolling_restart, Available::nothing, false},
    {do_move_node, Available::nothing, false},
    {do_add_node, Available::nothing, false},
    {do_remove_node, Available::nothing, false},
    {do_grow_cluster, Available::nothing, false},
    {do_stale_metadata, Available::nothing, false},
    {do_fresh_metadata, Available::nothing, false},
    {do_add_partitions, Available::nothing, false},
    {do_withhold_partition, Available::nothing, false},
    {do_release_partition, Available::nothing, false},
    {do_delete_topic, Available::nothing, false},
    {do_configure_topic, Available::nothing, false},
    {do_compact, Available::nothing, false},
    {do_trim, Available::nothing, false},
    {do_fail, Available::reply, false},
    {do_corrupt, Available::reply, false},
    {do_hold, Available::next_step, false},
    {do_release, Available::nothing, false},
    {do_delay, Available::next_step, false},
    {do_throttle, Available::reply, false},
    {do_disconnect, Available::nothing, false},
    {do_cut_off, Available::nothing, false},
    {do_silence, Available::nothing, false},
    {do_crash, Available::nothing, false},
    {do_restore, Available::nothing, false},
    {do_fail_registry_call, Available::connection, false},
    {do_refuse_registry_calls, Available::nothing, false},
    {do_allow, Available::nothing, false},
    {do_deny, Available::nothing, false},
    {do_remove_acls, Available::nothing, false},
    {do_set_quota, Available::nothing, false},
    {do_stop_instance, Available::nothing, false},
    {do_start_instance, Available::nothing, false},
    {do_freeze_instance, Available::nothing, false},
    {do_thaw_instance, Available::nothing, false},
    {do_restart_on_exit, Available::nothing, false},
    {do_let_time_pass, Available::nothing, false},
    {do_await_heartbeat, Available::next_step, false},
    {do_await_caught_up, Available::nothing, false},
    {do_ration, Available::nothing, false},
    {do_delay_heartbeats, Available::nothing, false},
    {do_refuse_writes, Available::nothing, false},
    {do_reorder_messages, Available::nothing, false},
    {do_advance, Available::nothing, false},
    {do_append, Available::nothing, true},
    {do_commit, Available::nothing, true},
};

}  // namespace mini_broker
