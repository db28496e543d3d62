#include "mini_broker/core/handlers/handlers.hpp"

#include <algorithm>
#include <vector>

namespace mini_broker {

std::span<const Api> served_apis() {
  static const std::vector<Api> apis = [] {
    std::vector<Api> all{
        add_offsets_to_txn_api(),
        add_partitions_to_txn_api(),
        alter_client_quotas_api(),
        alter_configs_api(),
        alter_partition_reassignments_api(),
        alter_share_group_offsets_api(),
        alter_user_scram_credentials_api(),
        api_versions_api(),
        consumer_group_describe_api(),
        consumer_group_heartbeat_api(),
        create_acls_api(),
        create_partitions_api(),
        create_topics_api(),
        delete_acls_api(),
        delete_groups_api(),
        delete_records_api(),
        delete_share_group_offsets_api(),
        delete_topics_api(),
        describe_acls_api(),
        describe_client_quotas_api(),
        describe_cluster_api(),
        describe_configs_api(),
        describe_groups_api(),
        describe_log_dirs_api(),
        describe_producers_api(),
        describe_quorum_api(),
        describe_share_group_offsets_api(),
        describe_topic_partitions_api(),
        describe_transactions_api(),
        describe_user_scram_credentials_api(),
        elect_leaders_api(),
        end_txn_api(),
        fetch_api(),
        find_coordinator_api(),
        heartbeat_api(),
        incremental_alter_configs_api(),
        init_producer_id_api(),
        join_group_api(),
        leave_group_api(),
        list_config_resources_api(),
        list_groups_api(),
        list_offsets_api(),
        list_partition_reassignments_api(),
        list_transactions_api(),
        metadata_api(),
        offset_commit_api(),
        offset_delete_api(),
        offset_fetch_api(),
        offset_for_leader_epoch_api(),
        produce_api(),
        sasl_authenticate_api(),
        sasl_handshake_api(),
        share_acknowledge_api(),
        share_fetch_api(),
        share_group_describe_api(),
        share_group_heartbeat_api(),
        sync_group_api(),
        txn_offset_commit_api(),
    };
    std::ranges::sort(all, {}, &Api::key);
    return all;
  }();
  return apis;
}

const Api* find_api(protocol::ApiKey key) {
  const auto apis = served_apis();
  const auto found = std::ranges::lower_bound(apis, key, {}, &Api::key);
  return found == apis.end() || found->key != key ? nullptr : &*found;
}

}  // namespace mini_broker
