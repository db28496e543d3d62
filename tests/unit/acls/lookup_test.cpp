#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "mini_broker/core/security/acls.hpp"

namespace mini_broker {
namespace {

Acls::Verdict judge_one_by_one(const Acls& acls, Caller caller, Resource resource) {
  using enum Acls::Verdict;
  Acls::Verdict verdict = no_acl;
  for (const Acl& acl :
       acls.matching({resource.type, PatternType::match, std::string(resource.name)})) {
    const bool applies = (acl.principal == caller.principal || acl.principal == "User:*") &&
                         (acl.host == caller.host || acl.host == "*") &&
                         acl.operation != AclOperation::write;
    const auto own = acl.effect == AclEffect::deny ? denied : allowed;
    verdict = std::max(verdict, applies ? own : not_allowed);
  }
  return verdict;
}

TEST(AclLookup, AgreesWithALookAtEveryAcl) {
  std::mt19937 random(1);
  const auto any = [&]<class T>(std::initializer_list<T> values) {
    return values.begin()[random() % values.size()];
  };
  const auto any_name = [&] {
    std::string name(1 + random() % 4, ' ');
    for (char& letter : name) letter = any({'a', 'a', 'b', '\xe9', '*'});
    return name;
  };
  for (int round = 0; round < 200; ++round) {
    Acls acls;
    for (auto count = random() % 30; count > 0; --count) {
      acls.add({any({ResourceType::topic, ResourceType::group}),
                any({PatternType::literal, PatternType::prefixed}), any_name(),
                any({"User:a", "User:b", "User:*"}), any({"*", "h", "other"}),
                any({AclOperation::read, AclOperation::write, AclOperation::all}),
                any({AclEffect::allow, AclEffect::allow, AclEffect::deny})});
    }
    for (int question = 0; question < 20; ++question) {
      const std::string name = any_name();
      const Resource resource{any({ResourceType::topic, ResourceType::group}), name};
      ASSERT_EQ(acls.judge({"User:a", "h"}, AclOperation::read, resource),
                judge_one_by_one(acls, {"User:a", "h"}, resource))
          << "round " << round << ", " << name;
    }
  }
}

}  // namespace
}  // namespace mini_broker
