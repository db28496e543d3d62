#include <string>

#include "examples/explore/cases/services.hpp"
#include "tests/support/producer.hpp"

namespace {

support::Error send(support::Producer& producer, int order) {
  producer.produce("orders", mini_broker::Message{.value = std::to_string(order)});
  return producer.flush().back().error;
}

}  // namespace

// A producer cannot tell a lost reply from a lost request, and sends again.
void retries_without_idempotence(Version version, const support::Settings& settings, int count) {
  support::Producer producer(support::with(
      settings, {{"enable.idempotence", version == Version::fixed ? "true" : "false"}}));
  for (int order = 0; order < count; ++order) support::must(send(producer, order), "send");
}

// The client's retries are off, so nobody but the service can send again.
void delivery_reports_ignored(Version version, const support::Settings& settings, int count) {
  support::Producer producer(support::with(settings, {{"retries", "0"}}));
  for (int order = 0; order < count;) {
    const bool stored = send(producer, order) == RD_KAFKA_RESP_ERR_NO_ERROR;
    if (stored || version == Version::faulty) ++order;
  }
}
