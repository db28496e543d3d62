#include <mini_broker/gtest.hpp>

#include "billing_service.hpp"

using namespace mini_broker;

class EvictedBeforeCommit : public KafkaTest {
 protected:
  int charges_of(BillingService::Mode mode) {
    kafka.create_topic("orders", {.partitions = 1}).append(numbered(10));
    kafka.when(about_to_commit("billing", {"orders", 0}, Record{4})).then(evict_member());

    BillingService billing{kafka.client_config("billing-1"), mode};
    auto running = spawn([&](std::stop_token stop) { billing.run(stop); });

    kafka.eventually(committed("billing", {"orders", 0}, Record{9}));
    EXPECT_THAT(kafka.history(), Redelivered("billing", {"orders", 0}, Record{4}));
    EXPECT_THAT(billing.offsets_seen(), testing::ElementsAre(0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9));
    return billing.charges();
  }
};

TEST_F(EvictedBeforeCommit, NaiveServiceChargesOneOrderTwice) {
  EXPECT_EQ(charges_of(BillingService::Mode::naive), 11);
}

TEST_F(EvictedBeforeCommit, IdempotentServiceChargesEachOrderOnce) {
  EXPECT_EQ(charges_of(BillingService::Mode::idempotent), 10);
}
