#include <algorithm>

#include <mini_broker/cluster.hpp>
#include <mini_broker/trace.hpp>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {

Event event_of(NotedSpan span) {
  if (span.name.empty()) refuse("the span's name is empty");
  const auto duration =
      std::chrono::duration_cast<Micros>(std::chrono::steady_clock::now() - span.started);
  return {.kind = EventKind::noted,
          .error = std::move(span.failure),
          .detail = std::move(span.name),
          .note = std::make_shared<const Note>(
              Note{std::max(duration, Micros{}), std::move(span.attributes)})};
}

void note_span(Cluster& cluster, NotedSpan span) {
  Event event = event_of(std::move(span));
  Runtime::of(cluster).run([&](Broker& broker) { broker.journal.add(std::move(event)); });
}

}  // namespace mini_broker
