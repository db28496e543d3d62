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

ApiVersionsResponse::Api advertisement(const Api& api, const Release& release) {
  // Kafka offers Produce from v0 though it refuses v0-2: old librdkafka compresses only then.
  const int min_version = api.key == protocol::ApiKey::produce ? 0 : api.min_version;
  return {static_cast<std::int16_t>(api.key), static_cast<std::int16_t>(min_version),
          static_cast<std::int16_t>(api.max_version_in(release))};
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

// A feature that has the levels from `least` to `most`, and stands at `level`.
void add_feature(ApiVersionsResponse& reply, int version, const std::string& name,
                 std::int16_t least, std::int16_t most, std::int16_t level) {
  // Before v4, clients fail on a range that starts at 0.
  if (version >= 4 || least > 0) reply.supported_features.push_back({name, least, most});
  if (level > 0) reply.finalized_features.push_back({name, level, level});
  reply.finalized_features_epoch = 1;
}

void note_library(Connection& connection, const ApiVersionsRequest& request) {
  if (request.client_software_name.empty()) return;
  connection.library = library_named(request.client_software_name, request.client_software_version);
}

ApiVersionsResponse api_versions(Broker& broker, const Call& call,
                                 const ApiVersionsRequest& request) {
  if (call.version() >= 3 && !(is_software_word(request.client_software_name) &&
                               is_software_word(request.client_software_version))) {
    return {.error_code = ErrorCode::invalid_request};
  }
  if (Connection* connection = broker.connections.find(call.origin.connection))
    note_library(*connection, request);
  const Release& release = broker.config.release();
  ApiVersionsResponse reply;
  for (const Api& api : served_apis()) {
    if (api.max_version_in(release) >= api.min_version)
      reply.api_keys.push_back(advertisement(api, release));
  }
  const bool is_4 = release >= Release{4, 0};
  if (const std::int16_t level = release.metadata_level(); level > 0)
    add_feature(reply, call.version(), "metadata.version", is_4 ? 7 : 1, level, level);
  if (!is_4) return reply;
  add_feature(reply, call.version(), "group.version", 0, 1, 1);
  if (release >= Release{4, 1}) {
    add_feature(reply, call.version(), "share.version", 0, 1,
                static_cast<std::int16_t>(broker.config.number("share.version")));
  }
  add_feature(reply, call.version(), "transaction.version", 0, 2,
              static_cast<std::int16_t>(broker.config.number("transaction.version")));
  return reply;
}

}  // namespace

std::vector<protocol::Bytes> refuse_api_versions(const Release& release, Connection& connection,
                                                 const protocol::RequestHeader& header,
                                                 const protocol::Bytes& frame) {
  // The version that the client falls back on may have no place for its name.
  if (header.api_version >= 0 && header.api_version <= ApiVersionsRequest::max_version)
    note_library(connection, protocol::read_request<ApiVersionsRequest>(frame, header));
  ApiVersionsResponse reply{.error_code = ErrorCode::unsupported_version};
  if (release >= Release{2, 4}) reply.api_keys = {advertisement(api_versions_api(), release)};
  return protocol::write_response<ApiVersionsRequest>(reply, 0, header.correlation_id);
}

Api api_versions_api() { return api_of<ApiVersionsRequest, api_versions>(); }

}  // namespace mini_broker
