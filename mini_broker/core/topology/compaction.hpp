#pragma once

namespace mini_broker {

class Broker;
struct Partition;

// One pass of Kafka's log cleaner, as if the active segment had just been rolled. It leaves the
// latest record of each key at its offset.
void compact_log(Broker& broker, Partition& partition);

}  // namespace mini_broker
