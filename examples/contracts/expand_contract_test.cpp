// payment-service renames `status` to `state`: it adds the new field, and later drops the old one.
#include <mini_broker/pact/gtest.hpp>

#include "consumers.hpp"
#include "payment_service.hpp"
#include "tests/fixture/scratch.hpp"

using namespace mini_broker;

TEST(ExpandThenContract, AFieldStaysUntilItsLastReaderIsRetired) {
  const Scratch working_directory;
  const pact::PactFolder folder("contracts");
  const auto release = [&](const pact::Pact& consumer) {
    folder.publish(consumer);
    folder.record_release({consumer.consumer(), consumer.version()}, "production");
  };
  const auto can_i_deploy = [&](const std::string& version, const std::string& fields) {
    pact::Provider provider("payment-service", version);
    provider.message("a payment", [&] { return payment_service::json(fields); });
    static_cast<void>(folder.verify(provider));
    return folder.can_i_deploy({"payment-service", version}, {.environments = {"production"}});
  };
  const std::string renamed = R"(,"state":"settled","timestamp":"2024-06-30T23:59:59")";

  release(consumers::analytics("2.1.0", "status"));
  EXPECT_THAT(can_i_deploy("2", renamed + R"(,"status":"settled")"), pact::Deployable());

  release(consumers::analytics("3.0.0", "state"));
  const pact::Matrix too_soon = can_i_deploy("3", renamed);
  EXPECT_FALSE(too_soon.deployable());
  EXPECT_THAT(to_string(too_soon), testing::HasSubstr("breaks analytics-service 2.1.0"));

  folder.retire({"analytics-service", "2.1.0"});
  EXPECT_THAT(can_i_deploy("3", renamed), pact::Deployable());
}
