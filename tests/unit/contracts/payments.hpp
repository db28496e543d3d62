#pragma once

#include <gmock/gmock.h>

#include <string>

#include <mini_broker/pact/gtest.hpp>

namespace mini_broker::pact {

inline Pact notification_pact(const std::string& version = "1.0.0", bool strict = true) {
  return PactBuilder({.consumer = "notification-service",
                      .version = version,
                      .provider = "payment-service",
                      .strict = strict})
      .expects("a payment")
      .given("a card was charged", {{"cents", 1250}})
      .json({{"paymentId", uuid()}, {"amount", decimal(12.5)}, {"currency", like("EUR")}})
      .build();
}

// Its fields, with `more` after them.
inline std::string payment_json(const std::string& more = "") {
  return R"({"paymentId":"0b9f6c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c","amount":3.10,"currency":"GBP")" +
         more + "}";
}

inline PactBuilder one_message(Specification specification = Specification::v4) {
  return PactBuilder({.consumer = "c", .provider = "p", .specification = specification})
      .expects("m");
}

template <class Step>
std::string refusal_of(const Step& step) {
  try {
    (void)step();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no refusal";
}

}  // namespace mini_broker::pact
