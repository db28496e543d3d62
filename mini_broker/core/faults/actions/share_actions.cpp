#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {

void do_expire_locks(Broker& broker, const ActionArguments& given) {
  Group& group = broker.groups.require(given.text("group"));
  ShareProtocol* share = ShareProtocol::of(&group);
  if (share == nullptr) refuse("group {} is no share group, so it has no locks", group.id);
  const auto any = [](const RecordLock&) { return true; };
  const auto record = given.number("record");
  if (given.has("topic") != given.has("partition") || (record && !given.has("topic")))
    refuse(R"(expire_locks takes "topic" and "partition" together, and "record" only with them)");
  if (!given.has("topic")) {
    for (auto& [id, shared] : share->partitions()) shared.release(any, Reason::expired);
    return;
  }
  SharePartition* shared = share->find(broker.topics.require(given.partition()).id);
  if (record && (shared == nullptr || shared->lock_on(*record) == nullptr))
    refuse("no member of group {} has record {} of {} locked", group.id, *record,
           given.partition());
  if (shared != nullptr)
    shared->release(any, Reason::expired, record.value_or(0), record.value_or(INT64_MAX));
}

}  // namespace mini_broker
