#include "mini_broker/core/release.hpp"

#include <algorithm>
#include <span>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

using protocol::ApiKey;

// From a release on, where 39 is Kafka 3.9, something had this version.
struct VersionSince {
  std::int8_t release = 0;
  std::int8_t version = 0;
};

struct ApiHistory {
  ApiKey key;
  VersionSince steps[8];
};

// The highest stable version in each release's message definitions. An API without a row is served
// only as the newest release.
// clang-format off
constexpr ApiHistory api_histories[] = {
    {ApiKey::produce, {{21, 7}, {24, 8}, {28, 9}, {37, 10}, {38, 11}, {40, 12}, {41, 13}}},
    {ApiKey::fetch, {{21, 10}, {23, 11}, {27, 12}, {31, 13}, {35, 15}, {37, 16}, {39, 17}, {41, 18}}},
    {ApiKey::list_offsets, {{21, 4}, {22, 5}, {28, 6}, {30, 7}, {35, 8}, {39, 9}, {40, 10}, {42, 11}}},
    {ApiKey::metadata, {{21, 7}, {23, 8}, {24, 9}, {28, 11}, {31, 12}, {40, 13}}},
    {ApiKey::offset_commit, {{21, 6}, {23, 7}, {24, 8}, {37, 9}, {42, 10}}},
    {ApiKey::offset_fetch, {{21, 5}, {24, 6}, {25, 7}, {30, 8}, {37, 9}, {42, 10}}},
    {ApiKey::find_coordinator, {{21, 2}, {24, 3}, {30, 4}, {38, 5}, {39, 6}}},
    {ApiKey::join_group, {{21, 3}, {22, 4}, {23, 5}, {24, 6}, {25, 7}, {32, 9}}},
    {ApiKey::heartbeat, {{21, 2}, {23, 3}, {24, 4}}},
    {ApiKey::leave_group, {{21, 2}, {24, 4}, {32, 5}}},
    {ApiKey::sync_group, {{21, 2}, {23, 3}, {24, 4}, {25, 5}}},
    {ApiKey::describe_groups, {{21, 2}, {23, 3}, {24, 5}, {40, 6}}},
    {ApiKey::list_groups, {{21, 2}, {24, 3}, {26, 4}, {38, 5}}},
    {ApiKey::sasl_handshake, {{21, 1}}},
    {ApiKey::api_versions, {{21, 2}, {24, 3}, {39, 4}}},
    {ApiKey::create_topics, {{21, 3}, {24, 5}, {27, 6}, {28, 7}}},
    {ApiKey::delete_topics, {{21, 3}, {24, 4}, {27, 5}, {28, 6}}},
    {ApiKey::delete_records, {{21, 1}, {26, 2}}},
    {ApiKey::init_producer_id, {{21, 1}, {24, 2}, {25, 3}, {27, 4}, {38, 5}}},
    {ApiKey::offset_for_leader_epoch, {{21, 2}, {23, 3}, {28, 4}}},
    {ApiKey::add_partitions_to_txn, {{21, 1}, {27, 2}, {28, 3}, {36, 4}, {38, 5}}},
    {ApiKey::add_offsets_to_txn, {{21, 1}, {27, 2}, {28, 3}, {38, 4}}},
    {ApiKey::end_txn, {{21, 1}, {27, 2}, {28, 3}, {38, 4}, {40, 5}}},
    {ApiKey::txn_offset_commit, {{21, 2}, {25, 3}, {38, 4}, {40, 5}}},
    {ApiKey::describe_acls, {{21, 1}, {25, 2}, {33, 3}}},
    {ApiKey::create_acls, {{21, 1}, {25, 2}, {33, 3}}},
    {ApiKey::delete_acls, {{21, 1}, {25, 2}, {33, 3}}},
    {ApiKey::describe_configs, {{21, 2}, {26, 3}, {28, 4}}},
    {ApiKey::alter_configs, {{21, 1}, {28, 2}}},
    {ApiKey::describe_log_dirs, {{21, 1}, {26, 2}, {32, 3}, {33, 4}, {43, 5}}},
    {ApiKey::sasl_authenticate, {{21, 0}, {22, 1}, {25, 2}}},
    {ApiKey::create_partitions, {{21, 1}, {25, 2}, {27, 3}}},
    {ApiKey::delete_groups, {{21, 1}, {24, 2}}},
    {ApiKey::elect_leaders, {{22, 0}, {24, 2}}},
    {ApiKey::incremental_alter_configs, {{23, 0}, {24, 1}}},
    {ApiKey::alter_partition_reassignments, {{24, 0}, {41, 1}}},
    {ApiKey::list_partition_reassignments, {{24, 0}}},
    {ApiKey::offset_delete, {{24, 0}}},
    {ApiKey::describe_client_quotas, {{26, 0}, {28, 1}}},
    {ApiKey::alter_client_quotas, {{26, 0}, {28, 1}}},
    {ApiKey::describe_user_scram_credentials, {{27, 0}}},
    {ApiKey::alter_user_scram_credentials, {{27, 0}}},
    {ApiKey::describe_quorum, {{28, 0}, {33, 1}, {39, 2}}},
    {ApiKey::describe_cluster, {{28, 0}, {37, 1}, {40, 2}}},
    {ApiKey::describe_producers, {{28, 0}}},
    {ApiKey::describe_transactions, {{30, 0}}},
    {ApiKey::list_transactions, {{30, 0}, {38, 1}, {41, 2}}},
    {ApiKey::consumer_group_heartbeat, {{37, 0}, {40, 1}}},
    {ApiKey::consumer_group_describe, {{38, 0}, {40, 1}}},
    {ApiKey::list_config_resources, {{37, 0}, {41, 1}}},
    {ApiKey::describe_topic_partitions, {{38, 0}}},
    {ApiKey::share_group_heartbeat, {{41, 1}}},
    {ApiKey::share_group_describe, {{41, 1}}},
    {ApiKey::share_fetch, {{41, 1}, {42, 2}}},
    {ApiKey::share_acknowledge, {{41, 1}, {42, 2}}},
    {ApiKey::describe_share_group_offsets, {{41, 0}, {42, 1}}},
    {ApiKey::alter_share_group_offsets, {{41, 0}}},
    {ApiKey::delete_share_group_offsets, {{41, 0}}},
};
// clang-format on

constexpr VersionSince metadata_levels[] = {{33, 7},  {34, 8},  {35, 11}, {36, 14},
                                            {37, 19}, {38, 20}, {39, 21}, {40, 25},
                                            {41, 27}, {42, 29}, {43, 30}};

int version_in(const Release& release, std::span<const VersionSince> steps) {
  int version = -1;
  for (const VersionSince& step : steps) {
    if (step.release != 0 && step.release <= release.major_number * 10 + release.minor_number)
      version = step.version;
  }
  return version;
}

}  // namespace

Release Release::named(std::string_view name) {
  if (name.empty()) return {};
  const auto is_number = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  if (name.size() >= 3 && is_number(name.substr(0, 1)) && name[1] == '.' &&
      is_number(name.substr(2, 1)) &&
      (name.size() == 3 || (name[3] == '.' && is_number(name.substr(4))))) {
    const Release release{name[0] - '0', name[2] - '0'};
    if (release >= Release{2, 1} && release <= Release{} && release != Release{2, 9})
      return release;
  }
  refuse("the Kafka version is \"{}\", but must be a release from 2.1 to {}.{}, such as 3.9",
         printable(shortened(name, 40)), Release{}.major_number, Release{}.minor_number);
}

int Release::max_version(ApiKey key) const {
  const auto* history = std::ranges::find(api_histories, key, &ApiHistory::key);
  return history == std::end(api_histories) ? -1 : version_in(*this, history->steps);
}

std::int16_t Release::metadata_level() const {
  return static_cast<std::int16_t>(std::max(version_in(*this, metadata_levels), 0));
}

}  // namespace mini_broker
