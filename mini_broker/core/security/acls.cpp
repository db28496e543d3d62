#include "mini_broker/core/security/acls.hpp"

#include <algorithm>
#include <iterator>

namespace mini_broker {
namespace {

constexpr std::string_view wildcard = "*";
constexpr std::string_view every_user = "User:*";

// Only an ACL that allows brings other operations with it.
bool covers_operation(const Acl& acl, AclOperation wanted) {
  using enum AclOperation;
  const AclOperation given = acl.operation;
  if (given == all || given == wanted) return true;
  if (acl.effect != AclEffect::allow) return false;
  if (wanted == describe)
    return given == read || given == write || given == remove || given == alter;
  return wanted == describe_configs && given == alter_configs;
}

}  // namespace

Refusal check_acl(const Acl& acl) {
  const auto invalid = [](std::string reason) {
    return Refusal{ErrorCode::invalid_request, std::move(reason)};
  };
  if (acl.type <= ResourceType::any || acl.type > ResourceType::user)
    return invalid("the ACL has no valid resource type");
  if (acl.pattern != PatternType::literal && acl.pattern != PatternType::prefixed)
    return invalid("the ACL's pattern is neither literal nor prefixed");
  if (acl.operation <= AclOperation::any || acl.operation > AclOperation::two_phase_commit)
    return invalid("the ACL has no valid operation");
  if (acl.effect != AclEffect::allow && acl.effect != AclEffect::deny)
    return invalid("the ACL neither allows nor denies");
  if (acl.type == ResourceType::cluster && acl.name != on_cluster().name)
    return invalid(fmt::format("the cluster's name in an ACL is {}", on_cluster().name));
  if (acl.name.empty()) return invalid("the ACL's resource has no name");
  if (acl.principal.find(':') == std::string::npos)
    return invalid("the ACL's principal needs its type, as in User:alice");
  if (std::max({acl.name.size(), acl.principal.size(), acl.host.size()}) > max_acl_text_bytes) {
    return invalid(fmt::format("an ACL's name, principal and host may each have at most {} bytes",
                               max_acl_text_bytes));
  }
  return {};
}

bool AclFilter::matches(const Acl& acl) const {
  if ((type != ResourceType::any && type != acl.type) ||
      (operation != AclOperation::any && operation != acl.operation) ||
      (effect != AclEffect::any && effect != acl.effect) ||
      (principal && *principal != acl.principal) || (host && *host != acl.host)) {
    return false;
  }
  if (pattern != PatternType::match)
    return (pattern == PatternType::any || pattern == acl.pattern) && (!name || *name == acl.name);
  if (!name) return true;
  return acl.pattern == PatternType::prefixed ? name->starts_with(acl.name)
                                              : *name == acl.name || acl.name == wildcard;
}

std::vector<Acl> Acls::matching(const AclFilter& filter) const {
  std::vector<Acl> found;
  for (const Acl& acl : acls_) {
    if (filter.matches(acl)) found.push_back(acl);
  }
  return found;
}

Acls::Verdict Acls::judge(Caller caller, AclOperation operation, Resource resource) const {
  return std::max(
      {judge_pattern(caller, operation, {resource.type, PatternType::literal, resource.name}),
       judge_pattern(caller, operation, {resource.type, PatternType::literal, wildcard}),
       judge_prefixes(caller, operation, resource)});
}

Acls::Verdict Acls::judge_pattern(Caller caller, AclOperation operation,
                                  const Pattern& pattern) const {
  if (!acls_.contains(pattern)) return Verdict::no_acl;
  Verdict verdict = Verdict::not_allowed;
  for (const std::string_view principal : {caller.principal, every_user}) {
    for (const std::string_view host : {caller.host, wildcard}) {
      for (auto [acl, end] = acls_.equal_range(Holder{pattern, principal, host}); acl != end;
           ++acl) {
        if (!covers_operation(*acl, operation)) continue;
        if (acl->effect == AclEffect::deny) return Verdict::denied;
        verdict = Verdict::allowed;
      }
    }
  }
  return verdict;
}

// The nearest prefix that sorts before the name is either one of its own, or tells how much of the
// name any further one can have.
Acls::Verdict Acls::judge_prefixes(Caller caller, AclOperation operation, Resource resource) const {
  Verdict verdict = Verdict::no_acl;
  for (std::string_view rest = resource.name; !rest.empty();) {
    const auto after = acls_.upper_bound(Pattern{resource.type, PatternType::prefixed, rest});
    if (after == acls_.begin()) break;
    const Acl& nearest = *std::prev(after);
    if (nearest.type != resource.type || nearest.pattern != PatternType::prefixed) break;
    auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(rest, nearest.name).in1 - rest.begin());
    if (shared == nearest.name.size()) {
      verdict = std::max(verdict, judge_pattern(caller, operation, Order::pattern(nearest)));
      --shared;
    }
    rest = rest.substr(0, shared);
  }
  return verdict;
}

bool Acls::allow_any(Caller caller, AclOperation operation, ResourceType type) const {
  if (judge_pattern(caller, operation, {type, PatternType::literal, wildcard}) == Verdict::denied)
    return false;
  return std::ranges::any_of(acls_, [&](const Acl& acl) {
    if (acl.type != type || acl.effect != AclEffect::allow ||
        (acl.principal != caller.principal && acl.principal != every_user) ||
        (acl.host != caller.host && acl.host != wildcard) || !covers_operation(acl, operation)) {
      return false;
    }
    return judge_pattern(caller, operation, Order::pattern(acl)) == Verdict::allowed &&
           judge_prefixes(caller, operation, {type, acl.name}) != Verdict::denied;
  });
}

}  // namespace mini_broker
