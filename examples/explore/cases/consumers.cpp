#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "examples/explore/cases/services.hpp"

using support::Consumer;
using support::Error;
using support::PartitionList;
using support::Positions;
using support::Received;

namespace {

constexpr int batch_size = 3;

bool ends_a_batch(const Received& order) { return order.offset % batch_size == batch_size - 1; }

void read_orders(const Deployment& app, Consumer& consumer, const Handler& handle) {
  consumer.subscribe({"orders"});
  while (const auto order = consumer.poll(app.stop)) handle(*order);
}

// Tries until the coordinator has answered. After its refusal the partition starts over, from the
// last commit.
Error commit_surely(const Deployment& app, Consumer& consumer, const Positions& positions) {
  const std::set<Error> unanswered{RD_KAFKA_RESP_ERR__TRANSPORT, RD_KAFKA_RESP_ERR__TIMED_OUT,
                                   RD_KAFKA_RESP_ERR__WAIT_COORD, RD_KAFKA_RESP_ERR_NOT_COORDINATOR,
                                   RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE};
  Error error = consumer.commit(positions);
  while (unanswered.contains(error) && !app.stop.stop_requested())
    error = consumer.commit(positions);
  return error;
}

// Books each order at once, and commits at the end of each batch and in `on_revoke`.
void book_and_commit_in_batches(const Deployment& app,
                                const std::function<void(Consumer&, const Positions&)>& on_revoke) {
  Positions uncommitted;
  Consumer consumer(app.settings, {.revoked = [&](const PartitionList&) {
                      if (!uncommitted.empty()) on_revoke(consumer, std::exchange(uncommitted, {}));
                    }});
  read_orders(app, consumer, [&](const Received& order) {
    app.ledger.book(order);
    uncommitted = order.done();
    if (ends_a_batch(order)) commit_surely(app, consumer, std::exchange(uncommitted, {}));
  });
}

}  // namespace

void no_commit_on_revoke(const Deployment& app) {
  book_and_commit_in_batches(app, [&](Consumer& consumer, const Positions& done) {
    if (app.fixed()) commit_surely(app, consumer, done);
  });
}

// librdkafka refuses to store an offset for a partition that is not assigned.
void offsets_stored_after_revoke(const Deployment& app) {
  book_and_commit_in_batches(app, [&](Consumer& consumer, const Positions& done) {
    if (!app.fixed()) consumer.unassign();
    if (consumer.store(done) == RD_KAFKA_RESP_ERR_NO_ERROR) consumer.commit();
  });
}

// What is in the batch at a revoke is delivered again.
void batch_kept_across_revoke(const Deployment& app) {
  std::vector<Received> batch;
  Consumer consumer(app.settings, {.revoked = [&](const PartitionList&) {
                      if (app.fixed()) batch.clear();
                    }});
  read_orders(app, consumer, [&](const Received& order) {
    batch.push_back(order);
    if (!ends_a_batch(order)) return;
    for (const Received& each : std::exchange(batch, {})) app.ledger.book(each);
    commit_surely(app, consumer, order.done());
  });
}

// By default a poll stores the offset, so the commit at a revoke covers the batch that is dropped.
void offsets_stored_before_the_work(const Deployment& app) {
  std::vector<Received> batch;
  Consumer consumer(
      support::with(app.settings, {{"enable.auto.commit", "true"},
                                   {"auto.commit.interval.ms", "20"},
                                   {"enable.auto.offset.store", app.fixed() ? "false" : "true"}}),
      {.revoked = [&](const PartitionList&) { batch.clear(); }});
  read_orders(app, consumer, [&](const Received& order) {
    batch.push_back(order);
    if (!ends_a_batch(order)) return;
    for (const Received& each : std::exchange(batch, {})) app.ledger.book(each);
    if (app.fixed()) consumer.store(order);
  });
}

void commit_before_processing(const Deployment& app) {
  Consumer consumer(app.settings);
  read_orders(app, consumer, [&](const Received& order) {
    if (app.fixed()) app.ledger.book(order);
    commit_surely(app, consumer, order.done());
    if (!app.fixed()) app.ledger.book(order);
  });
}

// It commits first so that it never books twice, which works only if the commit did.
void commit_errors_ignored(const Deployment& app) {
  Consumer consumer(app.settings);
  read_orders(app, consumer, [&](const Received& order) {
    const Error error = commit_surely(app, consumer, order.done());
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR || !app.fixed()) app.ledger.book(order);
  });
}

void commit_errors_fatal(const Deployment& app) {
  Consumer consumer(app.settings);
  read_orders(app, consumer, [&](const Received& order) {
    app.ledger.book(order);
    const Error error = commit_surely(app, consumer, order.done());
    if (!app.fixed()) support::must(error, "commit");
  });
}

// A revoke is followed by the very redelivery that the state is there for.
void deduplication_dropped_on_revoke(const Deployment& app) {
  std::set<std::int64_t> seen;
  Consumer consumer(app.settings, {.revoked = [&](const PartitionList&) { seen.clear(); }});
  read_orders(app, consumer, [&](const Received& order) {
    if (app.fixed() ? !app.ledger.has(order) : seen.insert(order.offset).second)
      app.ledger.book(order);
    commit_surely(app, consumer, order.done());
  });
}

// The ledger says where to go on, and the commits only show the lag.
void resumes_at_the_last_record(const Deployment& app) {
  const auto start_at = [&](const support::TopicPartition&) {
    const std::int64_t last = app.ledger.last_offset();
    return support::Offset{app.fixed() || last < 0 ? last + 1 : last};
  };
  Consumer consumer(app.settings,
                    {.assigned =
                         [&](const PartitionList& partitions) {
                           for (const auto& partition : partitions)
                             commit_surely(app, consumer, {{partition, start_at(partition)}});
                         },
                     .start_at = start_at});
  read_orders(app, consumer, [&](const Received& order) {
    app.ledger.book(order);
    commit_surely(app, consumer, order.done());
  });
}

// librdkafka keeps a partition paused when it is assigned again.
void never_resumed_after_revoke(const Deployment& app) {
  Consumer consumer(
      app.settings,
      {.assigned =
           [&](const PartitionList& partitions) {
             if (app.fixed()) consumer.resume(partitions);
           },
       .revoked = [&](const PartitionList& partitions) { consumer.pause(partitions); }});
  read_orders(app, consumer, [&](const Received& order) {
    app.ledger.book(order);
    commit_surely(app, consumer, order.done());
  });
}
