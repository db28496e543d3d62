#include "protocol/messages/alter_user_scram_credentials.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::AlterUserScramCredentialsRequest;
using protocol::AlterUserScramCredentialsResponse;
using Upsertion = AlterUserScramCredentialsRequest::Upsertion;

// Kafka has neither limit. They bound what clients can make us keep.
constexpr std::size_t max_credentials = 10'000;
constexpr std::size_t max_credential_part_bytes = 1024;

// What a request wants for one user. Without an upsertion, it is a deletion.
struct CredentialChange {
  ScramMechanism mechanism;
  const Upsertion* upsertion = nullptr;
  Refusal refusal;
};

Refusal check_credential(const Users& users, const std::string& name,
                         const CredentialChange& change) {
  constexpr ErrorCode unacceptable = ErrorCode::unacceptable_credential;
  if (name.empty()) return {unacceptable, "the user's name is empty"};
  if (std::ranges::count(scram_mechanisms, change.mechanism) == 0)
    return {ErrorCode::unsupported_sasl_mechanism, "there is no such SCRAM mechanism"};
  const Upsertion* given = change.upsertion;
  if (given == nullptr) {
    if (users.iterations_of({name, change.mechanism})) return {};
    return {ErrorCode::resource_not_found, "the user has no such credential to delete"};
  }
  if (given->iterations < ScramSecret::least_iterations ||
      given->iterations > ScramSecret::most_iterations) {
    return {unacceptable, fmt::format("the iterations must be from {} to {}",
                                      ScramSecret::least_iterations, ScramSecret::most_iterations)};
  }
  if (std::max({name.size(), given->salt.size(), given->salted_password.size()}) >
      max_credential_part_bytes) {
    return {unacceptable, fmt::format("a name, salt or salted password has at most {} bytes",
                                      max_credential_part_bytes)};
  }
  return {};
}

Refusal change_credential(Broker& broker, const std::string& name, const CredentialChange& change) {
  const Users::Key key{name, change.mechanism};
  std::optional<ScramSecret> secret;
  if (const Upsertion* given = change.upsertion) {
    // Kafka has no check of its own for this, and fails as it makes the keys.
    if (given->salted_password.empty()) return {ErrorCode::unknown_server_error};
    if (broker.users.altered().size() >= max_credentials && !broker.users.iterations_of(key)) {
      return {ErrorCode::policy_violation,
              fmt::format("a cluster holds at most {} SCRAM credentials", max_credentials)};
    }
    secret =
        ScramSecret::from_salted(change.mechanism, given->iterations,
                                 std::string(given->salt.view()), given->salted_password.view());
  }
  broker.users.alter(key, std::move(secret));
  if (broker.storage != nullptr) broker.storage->user_changed(name);
  return {};
}

// As in Kafka, one request changes at most one credential of each user.
AlterUserScramCredentialsResponse alter_user_scram_credentials(
    Broker& broker, const Call& call, const AlterUserScramCredentialsRequest& request) {
  const ErrorCode denial = authorize(call, AclOperation::alter, on_cluster());
  if (denial != ErrorCode::none) {
    AlterUserScramCredentialsResponse denied = error_response(request, denial);
    for (auto& result : denied.results) result.error_message = "this needs ALTER on the cluster";
    return denied;
  }

  std::map<std::string, CredentialChange> changes;
  const auto plan = [&](const std::string& name, std::int8_t mechanism, const Upsertion* given) {
    const auto [entry, is_first] =
        changes.try_emplace(name, CredentialChange{static_cast<ScramMechanism>(mechanism), given});
    Refusal& refusal = entry->second.refusal;
    if (is_first) {
      refusal = check_credential(broker.users, name, entry->second);
    } else if (!refusal) {
      refusal = {ErrorCode::duplicate_resource, "a request can alter each user only once"};
    }
  };
  for (const auto& deletion : request.deletions) plan(deletion.name, deletion.mechanism, nullptr);
  for (const auto& upsertion : request.upsertions)
    plan(upsertion.name, upsertion.mechanism, &upsertion);

  AlterUserScramCredentialsResponse reply;
  for (const auto& [name, change] : changes) {
    const Refusal refusal =
        change.refusal ? change.refusal : change_credential(broker, name, change);
    reply.results.push_back({name, refusal.code, refusal.message()});
  }
  return reply;
}

}  // namespace

Api alter_user_scram_credentials_api() {
  return api_of<AlterUserScramCredentialsRequest, alter_user_scram_credentials>();
}

}  // namespace mini_broker
