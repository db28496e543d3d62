#include "payment_service.hpp"

#include <bit>
#include <cstdint>

namespace payment_service {
namespace {

const std::string payment_id = "0b9f6c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c";

std::string avro_double(double number) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8)
    bytes += static_cast<char>(std::bit_cast<std::uint64_t>(number) >> shift);
  return bytes;
}

}  // namespace

std::string json(const std::string& more) {
  return R"({"paymentId":")" + payment_id + R"(","amount":3.10,"currency":"GBP")" + more + '}';
}

mini_broker::Schema avro_schema(const std::string& more) {
  return {R"({"type": "record", "name": "Payment", "fields": [
              {"name": "paymentId", "type": "string"},
              {"name": "amount", "type": "double"},
              {"name": "currency", "type": "string"})" +
          more + "]}"};
}

std::string avro(const std::string& more) {
  return avro_string(payment_id) + avro_double(3.10) + avro_string("GBP") + more;
}

std::string avro_string(const std::string& text) {
  return static_cast<char>(2 * text.size()) + text;
}

}  // namespace payment_service
