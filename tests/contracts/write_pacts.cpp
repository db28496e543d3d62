// write_pacts FOLDER: writes pacts that use all of the builder, for the official tools to read.
#include <string>

#include <mini_broker/cluster.hpp>
#include <mini_broker/pact.hpp>

using namespace mini_broker::pact;

namespace {

Pact pact_of(const std::string& consumer, Specification specification, bool strict) {
  mini_broker::Cluster layout({.brokers = 3});
  layout.create_topic("payments", {.partitions = 2, .replicas = 2});
  PactBuilder builder({.consumer = consumer,
                       .version = "1.0.0",
                       .provider = "payment-service",
                       .strict = strict,
                       .specification = specification,
                       .tolerates = {Tolerance::redelivery, Tolerance::leader_change}});
  builder.expects("a payment")
      .given("a card was charged", {{"cents", 1250}})
      .given_snapshot("payments has two partitions", layout.snapshot())
      .topic("payments")
      .key(uuid())
      .header("trace.id", regex("[0-9]+", "1"))
      .json({{"paymentId", uuid()},
             {"amount", decimal(12.5)},
             {"kind", "card"},
             {"status", one_of({"PAID", "PAID_LATE"})},
             {"at", datetime("yyyy-MM-dd'T'HH:mm:ss", "2024-01-31T10:00:00")},
             {"day", date("dd/MM/yyyy", "31/01/2024")},
             {"time", time_of_day("HH:mm", "10:00")},
             {"note", either(like("thanks"), nullptr)},
             {"payer", {{"first name", includes("A", "Ann")}, {"known", boolean()}}},
             {"pair", array({1, number()})},
             {"lines", each_like({{"count", integer()}}, {.max = 3})},
             {"fees", map_of("card", {{"cents", 1}})}});
  builder.expects("a note").text(regex("note [0-9]+", "note 1"));
  if (specification == Specification::v4) {
    builder.expects("a summary")
        .json({{"schema", semver()},
               {"by", not_empty("x")},
               {"totals", keyed_by(regex("[A-Z]{3}", "EUR"), decimal())},
               {"tags", contains({"daily", {{"id", integer()}}})}});
  }
  return builder.build();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (const bool strict : {false, true}) {
    const std::string kind = strict ? "strict" : "standard";
    pact_of(kind + "3", Specification::v3, strict).write(argv[1]);
    pact_of(kind + "4", Specification::v4, strict).write(argv[1]);
  }
}
