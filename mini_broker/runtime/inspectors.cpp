#include "mini_broker/runtime/inspectors.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {

Scope add_inspector(Cluster& cluster, const std::string& topic,
                    std::shared_ptr<Inspector> inspector) {
  const auto entry = Runtime::of(cluster).run([&](Broker& broker) {
    broker.topics.require(topic);
    return broker.inspectors.emplace(topic, std::move(inspector));
  });
  return Scope([&cluster, entry] {
    Runtime::of(cluster).run([&](Broker& broker) { broker.inspectors.erase(entry); });
  });
}

Inspector read_inspector(Cluster& cluster, const Inspector& inspector) {
  return Runtime::of(cluster).run([&](Broker& /*broker*/) { return inspector; });
}

}  // namespace mini_broker
