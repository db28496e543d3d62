#pragma once

namespace mini_broker {

class Broker;
struct Partition;

// One pass of Kafka's log cleaner, as if the active segment had just been rolled. It leaves the
// latest record of each key at its offset.
void compact_log(Broker& broker, Partition& partition);

// A pass over the closed segments, if the topic's settings ask for one now. Otherwise it sets the
// time to look again.
void compact_if_due(Broker& broker, Partition& partition);
// The log or its settings have changed, so the cleaner looks within log.cleaner.backoff.ms.
void wake_cleaner(Broker& broker, Partition& partition);

}  // namespace mini_broker
