#include "mini_broker/core/handlers/api_versions.hpp"

#include <algorithm>
#include <cctype>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "protocol/messages/api_versions.hpp"

namespace mini_broker {
namespace {

using protocol::ApiVersionsRequest;
using protocol::ApiVersionsResponse;

ApiVersionsResponse::Api advertisement(const Api& api) {
  // Kafka offers Produce from v0 though it refuses v0-2: old librdkafka compresses only then.
  const int min_version = api.key == protocol::ApiKey::produce ? 0 : api.min_version;
  return {static_cast<std::int16_t>(api.key), static_cast<std::int16_t>(min_version),
          static_cast<std::int16_t>(api.max_version)};
}

bool is_software_word(const std::string& word) {
  const auto alphanumeric = [](unsigned char letter) {
    return letter < 128 && std::isalnum(letter) != 0;
  };
  return !word.empty() && alphanumeric(word.front()) && alphanumeric(word.back()) &&
         std::ranges::all_of(word, [&](char letter) {
           return alphanumeric(letter) || letter == '.' || letter == '-';
         });
}

// A feature that has the levels from 0 to `most`, and stands at `level`.
void add_feature(ApiVersionsResponse& reply, int version, const std::string& name,
                 std::int16_t most, std::int16_t level) {
  // Before v4, clients fail on a range that starts at 0.
  if (version >= 4) reply.supported_features.push_back({name, 0, most});
  if (level > 0) reply.finalized_features.push_back({name, level, level});
  reply.finalized_features_epoch = 1;
}

ApiVersionsResponse api_versions(Broker& broker, const Call& call,
                                 const ApiVersionsRequest& request) {
  if (call.version() >= 3 && !(is_software_word(request.client_software_name) &&
                               is_software_word(request.client_software_version))) {
    return {.error_code = ErrorCode::invalid_request};
  }
  if (Connection* connection = broker.connections.find(call.origin.connection)) {
    connection->library =
        library_named(request.client_software_name, request.client_software_version);
  }
  ApiVersionsResponse reply;
  for (const Api& api : served_apis()) reply.api_keys.push_back(advertisement(api));
  add_feature(reply, call.version(), "group.version", 1, 1);
  add_feature(reply, call.version(), "transaction.version", 2,
              static_cast<std::int16_t>(broker.config.number("transaction.version")));
  return reply;
}

}  // namespace

std::vector<protocol::Bytes> refuse_api_versions(std::int32_t correlation_id) {
  return protocol::write_response<ApiVersionsRequest>(
      {.error_code = ErrorCode::unsupported_version,
       .api_keys = {advertisement(api_versions_api())}},
      0, correlation_id);
}

Api api_versions_api() { return api_of<ApiVersionsRequest, api_versions>(); }

}  // namespace mini_broker
