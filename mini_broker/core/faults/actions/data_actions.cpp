#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/core/topology/compaction.hpp"
#include "mini_broker/core/topology/seeding.hpp"

namespace mini_broker {

void do_advance(Broker& broker, const ActionArguments& given) {
  broker.advance(Millis{*given.number("ms")});
}

void do_append(Broker& broker, const ActionArguments& given) {
  seed_records(broker, broker.topics.require(given.text("topic")),
               given.get<std::vector<Message>>("records"), given.small("partition"));
}

void do_commit(Broker& broker, const ActionArguments& given) {
  const Partition& partition = broker.topics.require(given.partition());
  Group& group = broker.groups.prepare(given.text("group"));
  group.exists = true;
  group.offsets.begin_request();
  group.offsets.store(partition.id,
                      {.offset = *given.number("offset"), .committed_at_ms = broker.clock.now_ms()},
                      {});
}

void do_delete_topic(Broker& broker, const ActionArguments& given) {
  broker.topics.remove(broker.topics.require(given.text("topic")));
}

void do_configure_topic(Broker& broker, const ActionArguments& given) {
  TopicState& topic = broker.topics.require(given.text("topic"));
  Settings settings = given.get<Settings>("config");
  settings.insert(topic.settings.begin(), topic.settings.end());
  refuse_if(check_topic_settings(settings));
  broker.topics.configure(topic, std::move(settings));
}

void do_compact(Broker& broker, const ActionArguments& given) {
  const TopicState& topic = broker.topics.require(given.text("topic"));
  if (!topic.policy.compacts) refuse("the cleanup.policy of {} lacks \"compact\"", topic.name);
  if (given.has("partition")) return compact_log(broker, broker.topics.require(given.partition()));
  for (const auto& partition : topic.partitions) compact_log(broker, *partition);
}

void do_corrupt(Broker& /*broker*/, const ActionArguments& given) {
  const Moment& moment = given.firing->moment;
  const Filter& filter = given.firing->filter;
  if (!moment.call) refuse("corrupt works only on a Fetch reply, and this is {}", describe(moment));
  for (const Target& target : moment.targets) {
    if (!filter.covers(target)) continue;
    moment.call->interference.corrupt_records[target.partition] =
        filter.record.value_or(target.first);
    return;
  }
}

}  // namespace mini_broker
