// The same tests for Catch2 and doctest. Most must fail, and test_frameworks.py says how.
#ifdef WITH_DOCTEST
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <mini_broker/doctest.hpp>
#define KAFKA_CASE(name) TEST_CASE_FIXTURE(KafkaFixture, name)
#else
#define CATCH_CONFIG_MAIN
#include <mini_broker/catch2.hpp>
#define KAFKA_CASE(name) TEST_CASE_METHOD(KafkaFixture, name)
#endif

#include <chrono>
#include <stdexcept>

#include "examples/billing/billing_service.hpp"

using namespace mini_broker;

// NOLINTBEGIN(bugprone-chained-comparison): that is how Catch2 takes an expression apart.
namespace {

void refuse() { throw std::range_error("no"); }

}  // namespace

KAFKA_CASE("passes") {
  kafka.create_topic("t").append(numbered(2));
  CHECK(kafka.topic("t").records().size() == 2);
  CHECK_FALSE(kafka.bootstrap().empty());
  CHECK_THROWS_WITH(refuse(), "no");
  CHECK_THROWS_AS(refuse(), std::range_error);
  CHECK_NOTHROW(kafka.create_topic("u"));
}

KAFKA_CASE("check") { CHECK(kafka.create_topic("t").records().size() == 7); }

KAFKA_CASE("exception") { refuse(); }

KAFKA_CASE("unfired") { kafka.when(group_stable("g")).then(rebalance()); }

KAFKA_CASE("timeout") {
  kafka.eventually(drained("g"), std::chrono::milliseconds{1});
  FAIL("The body went on.");
}

KAFKA_CASE("spawned") {
  const Spawned service = kafka.spawn([](const std::stop_token&) { refuse(); });
  kafka.eventually(drained("g"), std::chrono::hours{1});
}

TEST_CASE("explored kinds") {
  explore([](ExploredCluster& kafka) {
    CHECK_THROWS(kafka.create_topic("t"));
    CHECK_THROWS_WITH(refuse(), "yes");
    CHECK_NOTHROW(refuse());
    FAIL_CHECK("by hand");
    kafka.spawn([](const std::stop_token&) { CHECK(1 + 1 == 3); }).join();
    REQUIRE_FALSE(2 + 2 == 4);
    FAIL("The body went on.");
  });
}

namespace {

void explore_billing(BillingService::Mode mode) {
  const auto charges_once = [mode](ExploredCluster& kafka) {
    kafka.create_topic("orders").append(numbered(2));
    BillingService billing{kafka.client_config("billing-1"), mode};
    const Spawned running = kafka.spawn([&](const std::stop_token& stop) { billing.run(stop); });
    kafka.eventually(drained("billing"));
    CHECK(billing.charges() == 2);
  };
  explore(charges_once, {.faults = {Fault::eviction}, .pairs = false});
}

}  // namespace

TEST_CASE("explored bug, with a comma") { explore_billing(BillingService::Mode::naive); }

TEST_CASE("explored fix") { explore_billing(BillingService::Mode::idempotent); }
// NOLINTEND(bugprone-chained-comparison)
