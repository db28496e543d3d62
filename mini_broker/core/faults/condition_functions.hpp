// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include "mini_broker/core/faults/condition_table.hpp"

namespace mini_broker {

Unmet is_fetching(Broker& broker, const Arguments& given);
Unmet is_drained(Broker& broker, const Arguments& given);
Unmet has_member_count(Broker& broker, const Arguments& given);
Unmet is_assigned(Broker& broker, const Arguments& given);
Unmet is_not_rebalancing(Broker& broker, const Arguments& given);
Unmet has_stable_assignment(Broker& broker, const Arguments& given);
Unmet has_enough_records(Broker& broker, const Arguments& given);
Unmet is_held(Broker& broker, const Arguments& given);
Unmet is_queued(Broker& broker, const Arguments& given);
Unmet has_fired(Broker& broker, const Arguments& given);

// In the order of condition_words. The points that follow there have no function.
inline constexpr ConditionFunction condition_functions[] = {
    is_fetching,
    is_drained,
    has_member_count,
    is_assigned,
    is_not_rebalancing,
    has_stable_assignment,
    has_enough_records,
    has_enough_records,
    is_held,
    is_queued,
    has_fired,
};

}  // namespace mini_broker
