#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/security/permission.hpp"

namespace mini_broker {

// By Kafka's numbers. `any` and `match` are only for filters.
enum class PatternType : std::int8_t { unknown, any, match, literal, prefixed };
enum class AclEffect : std::int8_t { unknown, any, deny, allow };

constexpr std::size_t max_acls = 50'000;
constexpr std::size_t max_acl_text_bytes = 1024;

struct Acl {
  ResourceType type{};
  PatternType pattern{};
  std::string name;
  std::string principal;
  std::string host;
  AclOperation operation{};
  AclEffect effect{};

  friend auto operator<=>(const Acl&, const Acl&) = default;
};

// Kafka's answer if it is not valid.
Refusal check_acl(const Acl& acl);

// What it leaves out matches everything.
struct AclFilter {
  ResourceType type = ResourceType::any;
  PatternType pattern = PatternType::any;
  std::optional<std::string> name;
  std::optional<std::string> principal;
  std::optional<std::string> host;
  AclOperation operation = AclOperation::any;
  AclEffect effect = AclEffect::any;

  [[nodiscard]] bool matches(const Acl& acl) const;
};

// Who asks. The host is written as Java writes it.
struct Caller {
  std::string_view principal;
  std::string_view host;
};

// A set of ACLs, and what they say as Kafka's StandardAuthorizer reads them.
class Acls {
 public:
  enum class Verdict {
    no_acl,  // None is about the resource, for anyone.
    not_allowed,
    allowed,
    denied,
  };

  // Each returns whether that changed anything.
  bool add(const Acl& acl) { return acls_.insert(acl).second; }
  bool remove(const Acl& acl) { return acls_.erase(acl) != 0; }

  [[nodiscard]] bool contains(const Acl& acl) const { return acls_.contains(acl); }
  [[nodiscard]] std::size_t size() const { return acls_.size(); }
  // Those of one resource pattern are together.
  [[nodiscard]] std::vector<Acl> matching(const AclFilter& filter) const;

  [[nodiscard]] Verdict judge(Caller caller, AclOperation operation, Resource resource) const;
  // Whether they allow it on some resource of the type.
  [[nodiscard]] bool allow_any(Caller caller, AclOperation operation, ResourceType type) const;

 private:
  // An ACL's first fields: its pattern, and with it whom it is for.
  using Pattern = std::tuple<ResourceType, PatternType, std::string_view>;
  using Holder = std::tuple<Pattern, std::string_view, std::string_view>;

  struct Order {
    using is_transparent = void;

    static Pattern pattern(const Acl& acl) { return {acl.type, acl.pattern, acl.name}; }
    static Holder holder(const Acl& acl) { return {pattern(acl), acl.principal, acl.host}; }
    bool operator()(const Acl& left, const Acl& right) const { return left < right; }
    bool operator()(const Acl& left, const Pattern& right) const { return pattern(left) < right; }
    bool operator()(const Pattern& left, const Acl& right) const { return left < pattern(right); }
    bool operator()(const Acl& left, const Holder& right) const { return holder(left) < right; }
    bool operator()(const Holder& left, const Acl& right) const { return left < holder(right); }
  };

  [[nodiscard]] Verdict judge_pattern(Caller caller, AclOperation operation,
                                      const Pattern& pattern) const;
  [[nodiscard]] Verdict judge_prefixes(Caller caller, AclOperation operation,
                                       Resource resource) const;

  std::set<Acl, Order> acls_;
};

}  // namespace mini_broker
