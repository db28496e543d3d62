#include "examples/explore/cases/cases.hpp"

#include "examples/exactly_once/invoice_service.hpp"
#include "examples/exactly_once/values.hpp"

using namespace mini_broker;

namespace {

constexpr int orders = 6;

void create_orders(Cluster& kafka, const std::string& group) {
  kafka.create_topic("orders").append(numbered(orders));
  // With a committed offset, librdkafka starts at once. Without one it waits 100 ms.
  kafka.perform(commit(group, {"orders", 0}, Offset{0}));
}

auto books(void (*service)(const Deployment&), const testing::Matcher<const History&>& promise) {
  return [=](ExploredCluster& kafka, Version version) {
    create_orders(kafka, "billing");
    const Settings settings =
        support::with(kafka.client_config("billing-1"), {{"group.id", "billing"},
                                                         {"enable.auto.commit", "false"},
                                                         {"enable.auto.offset.store", "false"}});
    Ledger ledger([&](const support::Received& order) {
      kafka.processed("billing", order.partition, order.record(), "billing-1");
      return !kafka.why_not(processed("billing", order.partition, order.record()));
    });
    auto running = kafka.spawn_restartable("billing-1", [&](std::stop_token stop) {
      service({version, settings, ledger, std::move(stop)});
    });

    kafka.eventually(drained("billing"));
    running.end();
    EXPECT_THAT(kafka.history(), promise);
  };
}

using Values = std::vector<std::string>;

auto sends(void (*service)(Version, const Settings&, int),
           const testing::Matcher<const Values&>& promise) {
  return [=](ExploredCluster& kafka, Version version) {
    kafka.create_topic("orders");
    service(version, kafka.client_config("shop"), orders);
    EXPECT_THAT(values_of(kafka.records({"orders", 0})), promise);
  };
}

void invoices_each_order_once(ExploredCluster& kafka, Version version) {
  using Offsets = InvoiceService::Offsets;
  create_orders(kafka, "invoicing");
  kafka.create_topic("invoices");
  InvoiceService service(kafka.client_config("invoicing-1"), version == Version::fixed
                                                                 ? Offsets::sent_to_the_transaction
                                                                 : Offsets::committed_afterwards);
  auto running = kafka.spawn([&](const std::stop_token& stop) { service.run(stop); });

  kafka.eventually(drained("invoicing"));
  EXPECT_EQ(values_of(kafka.records({"invoices", 0}, {.read_committed = true})),
            values_of(numbered(orders)));
}

}  // namespace

const std::vector<Case>& cases() {
  static const auto exactly_once = ProcessedExactlyOnce("billing");
  static const auto at_least_once = ProcessedAtLeastOnce("billing");
  static const Values sent = values_of(numbered(orders));
  static const std::vector<Case> all{
      {"no_commit_on_revoke", books(no_commit_on_revoke, exactly_once), graceful_faults()},
      {"offsets_stored_after_revoke", books(offsets_stored_after_revoke, exactly_once),
       graceful_faults()},
      {"batch_kept_across_revoke", books(batch_kept_across_revoke, exactly_once),
       graceful_faults()},
      {"offsets_stored_before_the_work", books(offsets_stored_before_the_work, at_least_once)},
      {"commit_before_processing", books(commit_before_processing, at_least_once)},
      {"commit_errors_ignored", books(commit_errors_ignored, ProcessedAtMostOnce("billing"))},
      {"commit_errors_fatal", books(commit_errors_fatal, at_least_once)},
      {"deduplication_dropped_on_revoke", books(deduplication_dropped_on_revoke, exactly_once)},
      {"resumes_at_the_last_record", books(resumes_at_the_last_record, exactly_once)},
      {"never_resumed_after_revoke", books(never_resumed_after_revoke, at_least_once)},
      {"retries_without_idempotence", sends(retries_without_idempotence, sent)},
      {"delivery_reports_ignored", sends(delivery_reports_ignored, testing::IsSupersetOf(sent))},
      {"offsets_outside_the_transaction", invoices_each_order_once}};
  return all;
}
