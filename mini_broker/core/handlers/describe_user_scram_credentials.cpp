#include "protocol/messages/describe_user_scram_credentials.hpp"

#include <map>
#include <string>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeUserScramCredentialsRequest;
using protocol::DescribeUserScramCredentialsResponse;

DescribeUserScramCredentialsResponse::User describe_user(const Users& users,
                                                         const std::string& name, int mentions) {
  if (mentions > 1) return {name, ErrorCode::duplicate_resource, "the user is named twice"};
  DescribeUserScramCredentialsResponse::User result{name, ErrorCode::none, ""};
  for (const ScramMechanism mechanism : scram_mechanisms) {
    if (const auto iterations = users.iterations_of({name, mechanism}))
      result.credential_infos.push_back({static_cast<std::int8_t>(mechanism), *iterations});
  }
  if (!result.credential_infos.empty()) return result;
  return {name, ErrorCode::resource_not_found, "the user has no SCRAM credential"};
}

DescribeUserScramCredentialsResponse describe_user_scram_credentials(
    Broker& broker, const Call& call, const DescribeUserScramCredentialsRequest& request) {
  const ErrorCode denial = authorize(call, AclOperation::describe, on_cluster());
  if (denial != ErrorCode::none) return error_response(request, denial);
  std::map<std::string, int> mentions;
  if (request.users && !request.users->empty()) {
    for (const auto& user : *request.users) ++mentions[user.name];
  } else {
    for (const std::string& name : broker.users.scram_users()) mentions[name] = 1;
  }
  DescribeUserScramCredentialsResponse reply{.error_message = ""};
  for (const auto& [name, count] : mentions)
    reply.results.push_back(describe_user(broker.users, name, count));
  return reply;
}

}  // namespace

Api describe_user_scram_credentials_api() {
  return api_of<DescribeUserScramCredentialsRequest, describe_user_scram_credentials>();
}

}  // namespace mini_broker
