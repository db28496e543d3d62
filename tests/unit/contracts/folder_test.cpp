#include <fstream>

#include "tests/fixture/scratch.hpp"
#include "tests/unit/contracts/payments.hpp"

namespace mini_broker::pact {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

Version notification(const std::string& number) { return {"notification-service", number}; }
Version payment(const std::string& number) { return {"payment-service", number}; }

class Folder : public testing::Test {
 protected:
  Folder() {
    folder.publish(notification_pact("1.0.0"));
    folder.publish(notification_pact("1.1.0", false));
  }

  Verification verify(const std::string& version, const std::string& more_fields = "") {
    Provider provider("payment-service", version);
    provider.other_states([](const State& /*state*/) {});
    provider.message("a payment", [&] { return payment_json(more_fields); });
    return folder.verify(provider);
  }

  Matrix to_production(const Version& version) {
    return folder.can_i_deploy(version, {.environments = {"production"}});
  }

  Scratch scratch;
  PactFolder folder{"contracts"};
};

TEST_F(Folder, OneLiveVersionBlocksTheProviderUntilItIsRetired) {
  folder.record_release(notification("1.0.0"), "production");
  folder.record_release(notification("1.1.0"), "production");
  EXPECT_THAT(verify("2", R"(,"discountApplied":true)"), Not(Verified()));
  EXPECT_EQ(to_string(to_production(payment("2"))),
            R"(CONSUMER              VERSION  PROVIDER         VERSION  RESULT
notification-service  1.0.0    payment-service  2        failed
notification-service  1.1.0    payment-service  2        passed

payment-service 2 breaks notification-service 1.0.0:
  "a payment": $.discountApplied: expected no such field, as the consumer is strict, but got true
No: 1 of 2 contracts of payment-service 2 have passed.
)");
  folder.retire(notification("1.0.0"));
  EXPECT_THAT(folder.can_i_deploy(payment("2"), {.environments = {"production"}}), Deployable());
  EXPECT_THAT(verify("2", R"(,"discountApplied":true)"), Verified());
}

TEST_F(Folder, AConsumerVersionMustHaveShownWhatItToleratesOnEachTopic) {
  PactBuilder builder(
      {.consumer = "c", .version = "1", .provider = "p", .tolerates = {Tolerance::replay}});
  builder.expects("paid").topic("payments").json({{"n", 1}});
  const Pact pact = builder.expects("refunded").topic("refunds").json({{"n", 2}}).build();
  folder.publish(pact.strict());
  folder.publish(pact.with_version("2"));
  folder.create_environment("production");
  const auto answer = [&](const std::string& version) {
    return folder.can_i_deploy({"c", version}, {{"production"}}, {"p"});
  };
  const auto record = [&](const char* description, Exploration found) {
    folder.record(DeliveryVerification{pact, std::move(found), {pact.interaction(description)}});
  };

  record("paid", {});
  record("refunded", {.cancelled = true});
  EXPECT_THAT(to_string(answer("1")), HasSubstr("unverified (delivery)"));
  EXPECT_THAT(answer("1"), Not(Deployable()));
  record("refunded", {.problems = {{{{"lost_commit"}, Outcome::failed, {{"twice\nmore"}}}}}});
  EXPECT_THAT(answer("1").rows.at(0).reasons, ElementsAre("lost_commit: twice"));
  EXPECT_THAT(answer("1"), Not(Deployable()));
  record("refunded", {});
  EXPECT_THAT(answer("1"), Deployable());
  EXPECT_THAT(answer("2"), Not(Deployable()));
}

TEST_F(Folder, ConsumerNeedsItsProviderPresentAndVerified) {
  folder.create_environment("production");
  EXPECT_EQ(to_production(notification("1.0.0")).rows.at(0).outcome, RowResult::provider_absent);
  EXPECT_THAT(folder.can_i_deploy(notification("1.0.0"), {{"production"}}, {"payment-service"}),
              Deployable());
  folder.create_version(payment("1"));
  folder.record_deployment(payment("1"), "production");
  EXPECT_EQ(to_production(notification("1.0.0")).rows.at(0).outcome, RowResult::unverified);
  EXPECT_THAT(verify("1"), Verified());
  folder.publish(notification_pact("1.0.1"));
  EXPECT_THAT(to_production(notification("1.0.1")), Deployable()) << "its pact is that of 1.0.0";
  EXPECT_THAT(to_production(notification("7")), Not(Deployable()));
}

TEST_F(Folder, DeploymentReplacesThatOfItsInstance) {
  folder.record_deployment(notification("1.0.0"), "production");
  folder.record_deployment(notification("1.0.0"), "production", "canary");
  folder.record_deployment(notification("1.1.0"), "production");
  EXPECT_THAT(folder.live_pacts("payment-service"), SizeIs(2));
  folder.record_deployment(notification("1.1.0"), "production", "canary");
  EXPECT_THAT(folder.live_versions("production"), ElementsAre(notification("1.1.0")));
  EXPECT_THAT(folder.pacts("payment-service"), SizeIs(1));
}

TEST_F(Folder, TagNamesOneVersionOfEachApplication) {
  (void)verify("2", R"(,"x":1)");
  folder.tag(notification("1.0.0"), "main");
  EXPECT_THAT(folder.can_i_deploy(payment("2"), {.tags = {"main"}}), Not(Deployable()));
  folder.tag(notification("1.1.0"), "main");
  EXPECT_THAT(folder.can_i_deploy(payment("2"), {.tags = {"main"}}), Deployable());
}

TEST_F(Folder, ChangedPactIsRefusedOrUnverified) {
  (void)verify("1");
  folder.record_deployment(notification("1.0.0"), "production");
  const Pact changed = notification_pact("1.0.0").with_extension("x", "1");
  EXPECT_THROW(folder.publish(changed), UsageError);
  folder.publish(changed, PactFolder::IfChanged::replace);
  EXPECT_EQ(to_production(payment("1")).rows.at(0).outcome, RowResult::unverified);
}

TEST_F(Folder, MisspeltOrBrokenFactsAreNeverAYes) {
  (void)verify("1");
  folder.record_deployment(notification("1.0.0"), "production");
  EXPECT_THROW((void)folder.can_i_deploy(payment("1"), {{"prod"}}), UsageError);
  EXPECT_THROW((void)folder.can_i_deploy(payment("1"), {.tags = {"mian"}}), UsageError);
  EXPECT_THROW((void)folder.can_i_deploy(payment("1"), {}), UsageError);
  EXPECT_THROW((void)PactFolder("contract").live_pacts("payment-service"), UsageError);
  EXPECT_THROW(folder.record_deployment(notification("v1.0.0"), "production"), UsageError);
  std::ofstream("contracts/live/production/notification-service/deployed.json") << "<<<<<<< HEAD";
  EXPECT_THAT(refusal_of([&] { return to_production(payment("1")); }), HasSubstr("deployed.json"));
}

TEST_F(Folder, NamesStayInsideIt) {
  const Version odd{"..", "../feature/x"};
  folder.create_version(odd);
  folder.record_release(odd, "../up");
  EXPECT_THAT(folder.live_versions("../up"), ElementsAre(odd));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 1);
}

}  // namespace
}  // namespace mini_broker::pact
