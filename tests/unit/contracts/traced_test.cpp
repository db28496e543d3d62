#include <gmock/gmock.h>

#include <mini_broker/cluster.hpp>
#include <mini_broker/pact/provider.hpp>
#include <mini_broker/trace.hpp>

namespace mini_broker::pact {
namespace {

TEST(TracedProviders, NoteASpanForEachInteraction) {
  const Pact pact = Pact::parse(R"({
    "consumer": {"name": "mail"}, "provider": {"name": "pay"},
    "metadata": {"pactSpecification": {"version": "3.0.0"}},
    "messages": [{"description": "paid", "contents": {"cents": 1}},
                 {"description": "refunded", "contents": {"cents": 2}}]})");
  Cluster cluster;
  Provider provider("pay");
  provider.trace_in(cluster).other_messages([] { return std::string(R"({"cents": 1})"); });
  EXPECT_FALSE(provider.verify(pact).passed());

  const History history = cluster.history();
  ASSERT_EQ(history.events.size(), 2);
  EXPECT_EQ(describe(history.events[0]), "verify pact mail succeeded");
  EXPECT_THAT(history.events[1].error, testing::StartsWith("$.cents"));
  EXPECT_THAT(to_otlp_json(history), testing::HasSubstr(R"("stringValue":"refunded")"));
}

}  // namespace
}  // namespace mini_broker::pact
