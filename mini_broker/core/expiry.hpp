#pragma once

namespace mini_broker {

class Broker;

// Which retention periods apply.
enum class Retention {
  all,
  // Not Kafka's default of seven days: data that is left for a week must still be there.
  set_by_user,
};

// Drops the records and offsets that their retention no longer covers, unused groups, and
// what partitions know of idle producers.
void expire_old_data(Broker& broker, Retention retention);

}  // namespace mini_broker
