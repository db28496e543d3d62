#pragma once

#include "mini_broker/core/wire/api.hpp"

// One function for each API, defined in the file of that name.
namespace mini_broker {

Api add_offsets_to_txn_api();
Api add_partitions_to_txn_api();
Api alter_client_quotas_api();
Api alter_configs_api();
Api alter_partition_reassignments_api();
Api alter_share_group_offsets_api();
Api alter_user_scram_credentials_api();
Api api_versions_api();
Api consumer_group_describe_api();
Api consumer_group_heartbeat_api();
Api create_acls_api();
Api create_partitions_api();
Api create_topics_api();
Api delete_acls_api();
Api delete_groups_api();
Api delete_records_api();
Api delete_share_group_offsets_api();
Api delete_topics_api();
Api describe_acls_api();
Api describe_client_quotas_api();
Api describe_cluster_api();
Api describe_configs_api();
Api describe_groups_api();
Api describe_log_dirs_api();
Api describe_producers_api();
Api describe_quorum_api();
Api describe_share_group_offsets_api();
Api describe_topic_partitions_api();
Api describe_transactions_api();
Api describe_user_scram_credentials_api();
Api elect_leaders_api();
Api end_txn_api();
Api fetch_api();
Api find_coordinator_api();
Api heartbeat_api();
Api incremental_alter_configs_api();
Api init_producer_id_api();
Api join_group_api();
Api leave_group_api();
Api list_config_resources_api();
Api list_groups_api();
Api list_offsets_api();
Api list_partition_reassignments_api();
Api list_transactions_api();
Api metadata_api();
Api offset_commit_api();
Api offset_delete_api();
Api offset_fetch_api();
Api offset_for_leader_epoch_api();
Api produce_api();
Api sasl_authenticate_api();
Api sasl_handshake_api();
Api share_acknowledge_api();
Api share_fetch_api();
Api share_group_describe_api();
Api share_group_heartbeat_api();
Api sync_group_api();
Api txn_offset_commit_api();

}  // namespace mini_broker
