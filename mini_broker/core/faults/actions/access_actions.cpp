#include <charconv>
#include <cstdint>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/core/security/acl_text.hpp"

namespace mini_broker {
namespace {

Authorizer& authorizer_for(Broker& broker, const ActionArguments& given) {
  if (!broker.authorizer.is_on()) {
    refuse("{} needs the broker setting authorizer.class.name={}", given.term().name,
           standard_authorizer);
  }
  return broker.authorizer;
}

void add_given_acl(Broker& broker, const ActionArguments& given, AclEffect effect) {
  Acl acl = acl_on(given.text("resource"));
  acl.principal = principal_named(given.text("principal"));
  acl.host = given.text("host").empty() ? "*" : java_address(given.text("host"));
  acl.operation = operation_named(given.text("operation"));
  acl.effect = effect;
  refuse_if(authorizer_for(broker, given).add(acl));
  broker.authorizer.changed();
}

}  // namespace

void do_allow(Broker& broker, const ActionArguments& given) {
  add_given_acl(broker, given, AclEffect::allow);
}

void do_deny(Broker& broker, const ActionArguments& given) {
  add_given_acl(broker, given, AclEffect::deny);
}

void do_remove_acls(Broker& broker, const ActionArguments& given) {
  Authorizer& authorizer = authorizer_for(broker, given);
  AclFilter filter{.principal = principal_named(given.text("principal"))};
  if (given.has("resource")) {
    const Acl on = acl_on(given.text("resource"));
    filter = {on.type, on.pattern, on.name, filter.principal};
  }
  const std::vector<Acl> going = authorizer.acls().matching(filter);
  if (going.empty()) {
    refuse("{} has no ACL{}", *filter.principal,
           filter.name ? " for " + given.text("resource") : "");
  }
  for (const Acl& acl : going) authorizer.remove(acl);
  authorizer.changed();
}

void do_set_quota(Broker& broker, const ActionArguments& given) {
  QuotaEntity entity;
  if (given.has("user")) entity.user = given.text("user");
  if (given.has("client") || !entity.user) entity.client_id = given.text("client");
  Quotas::Changes changes;
  for (const auto& [name, text] : given.get<Settings>("config")) {
    if (name != producer_byte_rate && name != consumer_byte_rate) {
      refuse("set_quota has \"{}\"; the quotas that throttle are {} and {}", name,
             producer_byte_rate, consumer_byte_rate);
    }
    std::optional<double>& value = changes[name];
    if (text.empty()) continue;
    std::int64_t bytes = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bytes);
    if (error != std::errc{} || end != text.data() + text.size())
      refuse("{} is \"{}\", and must be a number of bytes a second", name, text);
    value = static_cast<double>(bytes);
  }
  refuse_if(broker.quotas.check(entity, changes));
  broker.quotas.alter(entity, changes);
}

}  // namespace mini_broker
