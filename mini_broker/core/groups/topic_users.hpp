#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <utility>

namespace mini_broker {

// The groups that a change to each topic may concern, so that it need not visit the others.
class TopicUsers {
 public:
  // The group subscribes to the topic, or keeps something about its partitions.
  void add(const std::string& topic, const std::string& group);
  void remove(const std::string& topic, const std::string& group);
  // A member has subscribed by pattern, so any topic may concern the group from now on.
  void add_for_all(const std::string& group) { of_all_.insert(group); }
  void remove_group(const std::string& group);

  [[nodiscard]] std::set<std::string> of(const std::string& topic) const;
  [[nodiscard]] const std::set<std::string>& of_all() const { return of_all_; }
  [[nodiscard]] std::size_t size() const { return by_topic_.size() + of_all_.size(); }

 private:
  std::set<std::pair<std::string, std::string>> by_topic_;
  std::set<std::pair<std::string, std::string>> by_group_;
  std::set<std::string> of_all_;
};

}  // namespace mini_broker
