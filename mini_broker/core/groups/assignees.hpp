#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "mini_broker/core/groups/member.hpp"

namespace mini_broker {

// The groups in which each client name is assigned some of each topic, so that a Fetch need not
// visit the others.
class Assignees {
 public:
  // After a member's assignment is set, and before it is replaced.
  void add(const std::string& group, const Member& member);
  void remove(const std::string& group, const Member& member);

  [[nodiscard]] std::vector<std::string> groups_of(const std::string& client,
                                                   const std::string& topic) const;
  [[nodiscard]] bool empty() const { return members_.empty(); }

 private:
  // How many members, by client and topic, and then by group.
  std::map<std::pair<std::string, std::string>, std::map<std::string, int>> members_;
};

}  // namespace mini_broker
