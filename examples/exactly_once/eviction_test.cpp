#include <mini_broker/gtest.hpp>

#include "invoice_service.hpp"
#include "values.hpp"

using namespace mini_broker;
using testing::Contains;
using testing::ElementsAre;
using testing::Ge;

class Invoicing : public KafkaTest {
 protected:
  Invoicing() {
    kafka.create_topic("orders").append(numbered(5));
    kafka.create_topic("invoices");
  }

  // The invoices that a read_committed consumer gets, once every order is done.
  std::vector<std::string> run(InvoiceService::Offsets offsets) {
    InvoiceService service{kafka.client_config("invoicing-1"), offsets};
    auto running = spawn([&](const std::stop_token& stop) { service.run(stop); });
    kafka.eventually(drained("invoicing"));
    return values_of(kafka.records({"invoices", 0}, {.read_committed = true}));
  }
};

TEST_F(Invoicing, OffsetsCommittedAfterwardsRepeatAnInvoice) {
  kafka.when(about_to_commit("invoicing", {"orders", 0}, Record{2})).then(evict_member());
  EXPECT_THAT(run(InvoiceService::Offsets::committed_afterwards),
              ElementsAre("0", "1", "2", "2", "3", "4"));
}

TEST_F(Invoicing, OffsetsInTheTransactionGiveEachInvoiceOnce) {
  kafka.when(about_to_commit("invoicing", {"orders", 0}, Record{2})).then(evict_member());
  EXPECT_THAT(run(InvoiceService::Offsets::sent_to_the_transaction),
              ElementsAre("0", "1", "2", "3", "4"));
  // The fault did strike: the log also holds an aborted copy.
  EXPECT_THAT(kafka.history(), CommitRefused("invoicing", "UNKNOWN_MEMBER_ID"));
  EXPECT_THAT(values_of(kafka.records({"invoices", 0})), Contains("2").Times(Ge(2)));
}

// The group has accepted the offset by now, so this transaction commits and the next one aborts.
TEST_F(Invoicing, EvictionJustBeforeEndTxnRepeatsNothing) {
  kafka.when(about_to_commit_transaction("invoicing-1")).skip(2).then(evict_member("invoicing"));
  EXPECT_THAT(run(InvoiceService::Offsets::sent_to_the_transaction),
              ElementsAre("0", "1", "2", "3", "4"));
}

TEST_F(Invoicing, LostReplyToTheCommitRepeatsNothing) {
  kafka.when(committed("invoicing", {"orders", 0}, Record{2})).then(disconnect());
  EXPECT_THAT(run(InvoiceService::Offsets::sent_to_the_transaction),
              ElementsAre("0", "1", "2", "3", "4"));
}
