#include "mini_broker/core/security/authorizer.hpp"

#include <algorithm>
#include <memory>
#include <sstream>
#include <utility>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/security/acl_text.hpp"
#include "mini_broker/core/setting.hpp"

namespace mini_broker {
namespace {

constexpr std::size_t denials_kept = 1000;

// The two for ZooKeeper read ACLs alike.
constexpr std::string_view known_authorizers[] = {standard_authorizer,
                                                  "kafka.security.authorizer.AclAuthorizer",
                                                  "kafka.security.auth.SimpleAclAuthorizer"};

}  // namespace

Authorizer::Authorizer(Broker& broker) : broker_(broker) {
  const Config& config = broker.config;
  const std::string_view name = without_outer_blanks(config.text("authorizer.class.name"));
  is_on_ = !name.empty();
  if (!is_on_) return;
  if (std::ranges::count(known_authorizers, name) == 0) {
    refuse("authorizer.class.name is \"{}\", whose decisions would not be enforced; use {}", name,
           standard_authorizer);
  }
  allows_without_acl_ = config.flag("allow.everyone.if.no.acl.found");
  std::istringstream users{std::string(config.text("super.users"))};
  for (std::string item; std::getline(users, item, ';');) {
    std::string user(without_outer_blanks(item));
    if (user.empty()) continue;
    if (user.find(':') == std::string::npos)
      refuse("super.users has \"{}\"; write them as in User:alice;User:bob", user);
    super_users_.insert(std::move(user));
  }
}

Refusal Authorizer::add(const Acl& acl) {
  if (Refusal refusal = check_acl(acl)) return refusal;
  if (acls_.size() >= max_acls && !acls_.contains(acl))
    return {ErrorCode::policy_violation, fmt::format("a cluster holds at most {} ACLs", max_acls)};
  if (acls_.add(acl) && broker_.storage != nullptr) broker_.storage->acl_changed(acl);
  return {};
}

void Authorizer::remove(const Acl& acl) {
  if (acls_.remove(acl) && broker_.storage != nullptr) broker_.storage->acl_changed(acl);
}

void Authorizer::changed() {
  ++changes_;
  broker_.groups.acls_changed();
}

bool Authorizer::allows(Caller caller, AclOperation operation, Resource resource) const {
  if (!is_on_ || super_users_.contains(caller.principal)) return true;
  const Acls::Verdict verdict =
      acls_.judge({caller.principal, java_address(caller.host)}, operation, resource);
  return verdict == Acls::Verdict::no_acl ? allows_without_acl_ : verdict == Acls::Verdict::allowed;
}

bool Authorizer::allows_any(Caller caller, AclOperation operation, ResourceType type) const {
  // Kafka first tries a resource of this name, which lets in super users and the default.
  return allows(caller, operation, {type, "hardcode"}) ||
         acls_.allow_any({caller.principal, java_address(caller.host)}, operation, type);
}

std::string Authorizer::explain(Caller caller, AclOperation operation, Resource resource) const {
  constexpr std::size_t longest_shown = 300;
  const bool denied = acls_.judge({caller.principal, java_address(caller.host)}, operation,
                                  resource) == Acls::Verdict::denied;
  std::string_view remark = denied ? ", which an ACL denies" : "";
  // Clients ask about a resource first, so Describe alone is seldom what they need.
  if (operation == AclOperation::describe && !denied) {
    if (resource.type == ResourceType::topic) remark = ", which comes with Read or Write";
    if (resource.type == ResourceType::group) remark = ", which comes with Read";
    if (resource.type == ResourceType::transactional_id) remark = ", which comes with Write";
  }
  if (operation == AclOperation::idempotent_write) remark = ", or else Write on some topic";
  return fmt::format("{} lacks {} on {}{}", shortened(caller.principal, longest_shown),
                     name_of(operation), shortened(resource_text(resource), longest_shown), remark);
}

void Authorizer::record_denial(const Call& call, AclOperation operation, Resource resource) {
  const Origin& origin = call.origin;
  if (denials_.size() > denials_kept) denials_.erase(denials_.begin());
  const auto [known, is_new] = denials_.try_emplace(
      {origin.principal, origin.host, operation, resource.type, std::string(resource.name)},
      changes_);
  if (!is_new && std::exchange(known->second, changes_) == changes_) return;
  Event event = call.event(EventKind::permission_denied);
  event.detail = explain({origin.principal, origin.host}, operation, resource);
  event.extra =
      std::make_shared<EventExtra>(EventExtra{.principal = origin.principal,
                                              .operation = std::string(name_of(operation)),
                                              .resource = resource_text(resource)});
  broker_.journal.add(std::move(event));
}

Blockers Authorizer::blockers() const {
  Blockers found;
  for (const auto& [denial, changes] : denials_) {
    const Caller caller{denial.principal, denial.host};
    const Resource resource{denial.type, denial.name};
    const bool has_other_way = denial.operation == AclOperation::idempotent_write &&
                               allows_any(caller, AclOperation::write, ResourceType::topic);
    if (!has_other_way && !allows(caller, denial.operation, resource))
      found.push_back({explain(caller, denial.operation, resource)});
  }
  return found;
}

}  // namespace mini_broker
