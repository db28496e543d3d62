#pragma once

#include <string>
#include <vector>

#include <mini_broker/pact.hpp>

// What the two consumers of payment-service expect.
namespace consumers {

using namespace mini_broker::pact;

inline std::vector<Field> payment_fields() {
  return {{"paymentId", uuid()}, {"amount", decimal(12.5)}, {"currency", like("EUR")}};
}

inline Pact notification(bool strict = true) {
  return PactBuilder({.consumer = "notification-service",
                      .version = "1.0.0",
                      .provider = "payment-service",
                      .strict = strict})
      .expects("a payment")
      .json(object(payment_fields()))
      .build();
}

inline Pact analytics(const std::string& version = "2.1.0", const std::string& status = "status") {
  std::vector<Field> fields = payment_fields();
  fields.push_back({status, like("settled")});
  fields.push_back({"timestamp", datetime("yyyy-MM-dd'T'HH:mm:ss", "2024-05-01T09:30:00")});
  return PactBuilder(
             {.consumer = "analytics-service", .version = version, .provider = "payment-service"})
      .expects("a payment")
      .json(object(fields))
      .build();
}

}  // namespace consumers
