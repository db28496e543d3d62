#pragma once

#include <cstdint>

// What a client may do to each kind of resource, as bits of Kafka's operation codes. There are no
// ACLs, so that is everything that Kafka defines for the kind.
namespace mini_broker::operations {

constexpr std::int32_t read = 1 << 3;
constexpr std::int32_t write = 1 << 4;
constexpr std::int32_t create = 1 << 5;
constexpr std::int32_t remove = 1 << 6;
constexpr std::int32_t alter = 1 << 7;
constexpr std::int32_t describe = 1 << 8;
constexpr std::int32_t cluster_action = 1 << 9;
constexpr std::int32_t configs = (1 << 10) | (1 << 11);
constexpr std::int32_t idempotent_write = 1 << 12;

constexpr std::int32_t on_topic = read | write | create | remove | alter | describe | configs;
constexpr std::int32_t on_group = read | remove | describe | configs;
constexpr std::int32_t on_cluster =
    create | alter | describe | cluster_action | configs | idempotent_write;

}  // namespace mini_broker::operations
