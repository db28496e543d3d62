#include "mini_broker/control/call.hpp"

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker::control {

Response response_with(const char* field, const json::Json& value) {
  json::Json object;
  object[field] = value;
  return {.body = json::compact(object)};
}

Response response_with_details(const char* field, const json::Json& details) {
  json::Json messages = json::Json::array();
  for (const json::Json& one : details) messages.push_back(one.at("message"));
  if (details.empty()) return response_with(field, messages);
  return {.body = json::compact({{field, std::move(messages)}, {"details", details}})};
}

Response error_response(unsigned status, std::string_view message) {
  Response response = response_with("error", json::encode_prose(message));
  response.status = status;
  return response;
}

}  // namespace mini_broker::control
