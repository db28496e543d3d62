#pragma once

#include <string>

#include <mini_broker/registry.hpp>

// The serialisers of payment-service. Each writes paymentId, amount and currency, and then `more`.
namespace payment_service {

constexpr const char* status_and_time = R"(,"status":"settled","timestamp":"2024-06-30T23:59:59")";

std::string json(const std::string& more = {});

mini_broker::Schema avro_schema(const std::string& more = {});
std::string avro(const std::string& more = {});
// For fewer than 64 bytes.
std::string avro_string(const std::string& text);

}  // namespace payment_service
