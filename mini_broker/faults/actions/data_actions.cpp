#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/seeding.hpp"
#include "mini_broker/faults/actions/action_table.hpp"

namespace mini_broker {
namespace {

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

}  // namespace

std::vector<ActionEntry> data_actions() {
  return {
      {{"advance", {"ms"}}, do_advance},
      {{"append", {"topic", "records"}, {"partition"}}, do_append},
      {{"commit", {"group", "topic", "partition", "offset"}}, do_commit},
  };
}

}  // namespace mini_broker
