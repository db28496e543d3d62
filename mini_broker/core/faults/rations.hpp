#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <mini_broker/values.hpp>

namespace mini_broker {

class Broker;
class Group;
struct Partition;

// Keeps a group's input back while a long fault runs, so that some is left for each of its steps.
class Rations {
 public:
  explicit Rations(Broker& broker) : broker_(broker) {}

  // The group may be sent this many more records of each partition, until the rule is done.
  void add(int rule, const std::string& group, std::int64_t count);
  void end(int rule);

  // The last record up to `last` that this client may be sent.
  std::int64_t limit(Partition& partition, const std::string& client, std::int64_t last);
  // Whether the group is stable, and has committed all that it may be sent.
  bool is_caught_up(const Group& group);

 private:
  struct Ration {
    int rule = 0;
    std::int64_t count = 0;
    // Where the group stood on each partition when the ration began.
    std::map<TopicPartition, std::int64_t> starts;
  };

  std::int64_t limit_for(const Group& group, Partition& partition, std::int64_t last);
  void wake_fetches(const Ration& ration);

  Broker& broker_;
  std::map<std::string, Ration> by_group_;
};

}  // namespace mini_broker
