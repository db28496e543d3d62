#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <mini_broker/blocker.hpp>

#include "mini_broker/core/security/acls.hpp"

namespace mini_broker {

class Broker;
class Call;

constexpr std::string_view standard_authorizer =
    "org.apache.kafka.metadata.authorizer.StandardAuthorizer";

// The ACLs of a cluster, the settings that go with them, and what they have refused. Handlers ask
// through authorization.hpp.
class Authorizer {
 public:
  // Throws UsageError for an authorizer that we lack, or a malformed super user.
  explicit Authorizer(Broker& broker);

  [[nodiscard]] bool is_on() const { return is_on_; }
  [[nodiscard]] const Acls& acls() const { return acls_; }
  // Call `changed` after a run of these.
  Refusal add(const Acl& acl);
  void remove(const Acl& acl);
  void changed();

  // Here the caller's host is as the sockets give it.
  [[nodiscard]] bool allows(Caller caller, AclOperation operation, Resource resource) const;
  [[nodiscard]] bool allows_any(Caller caller, AclOperation operation, ResourceType type) const;
  // Such as "User:alice lacks Write on topic:orders".
  [[nodiscard]] std::string explain(Caller caller, AclOperation operation, Resource resource) const;

  // Adds an event, unless the same was refused since the ACLs last changed.
  void record_denial(const Call& call, AclOperation operation, Resource resource);
  // What was refused and still would be.
  [[nodiscard]] Blockers blockers() const;

 private:
  struct Denial {
    std::string principal;
    std::string host;
    AclOperation operation;
    ResourceType type;
    std::string name;

    friend auto operator<=>(const Denial&, const Denial&) = default;
  };

  Broker& broker_;
  bool is_on_ = false;
  bool allows_without_acl_ = false;
  std::set<std::string, std::less<>> super_users_;
  Acls acls_;
  std::uint64_t changes_ = 0;
  // With the count of changes at which each was last recorded.
  std::map<Denial, std::uint64_t> denials_;
};

}  // namespace mini_broker
