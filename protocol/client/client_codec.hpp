#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "protocol/bytes.hpp"
#include "protocol/codec.hpp"
#include "protocol/messages.hpp"

namespace mini_broker::protocol {

// The client's side of the wire, for tests and tools.

// The whole frame, length prefix included. The version may be one that the broker refuses.
template <class Request>
Bytes write_request(const Request& request, int16_t version, int32_t correlation_id,
                    std::string_view client_id);

// `frame` has no length prefix. Throws DecodeError, also if bytes are left over.
template <class Request>
typename Request::Response read_response(const Bytes& frame, int16_t version);

// One object with the fields that the version has, by name. Bytes and records are hex, ids are
// Kafka's base64, and error codes are numbers.
template <class Message>
std::string to_json(const Message& message, int16_t version);

// Calls `visit(std::type_identity<Request>{})` for every API.
template <class Visit>
void for_each_api(Visit&& visit) {
#define MINI_BROKER_VISIT(Api) visit(std::type_identity<Api##Request>{});
  MINI_BROKER_FOR_EACH_API(MINI_BROKER_VISIT)
#undef MINI_BROKER_VISIT
}

}  // namespace mini_broker::protocol
