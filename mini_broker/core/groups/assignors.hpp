#pragma once

#include <mini_broker/values.hpp>

namespace mini_broker {

class Group;

// Assignments that the broker works out itself, by member id.

// Each topic's partitions go to its subscribers in runs, in order of member id.
Assignment assign_ranges(const Group& group);

}  // namespace mini_broker
