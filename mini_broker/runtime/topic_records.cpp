#include <utility>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {

std::vector<Message> Topic::records(ReadOptions options) const {
  const std::size_t count = Runtime::of(*cluster_).run(
      [&](Broker& broker) { return broker.topics.require(name_).partitions.size(); });
  std::vector<Message> all;
  for (int partition = 0; std::cmp_less(partition, count); ++partition) {
    std::vector<Message> part = cluster_->records({name_, partition}, options);
    if (options.limit) *options.limit -= part.size();
    for (Message& message : part) all.push_back(std::move(message));
  }
  return all;
}

}  // namespace mini_broker
