#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/model/json/records_file.hpp"

namespace mini_broker::cli {

// Records from JSON Lines files, read once for any number of clusters.
class Seeds {
 public:
  struct Seeded {
    // Where the topic is first named, as messages show it.
    std::string place;
    int partitions = 1;
    std::vector<Message> records;
  };

  // For a topic that is made elsewhere, so that a line with a wrong partition can be named.
  void expect_topic(const std::string& name, int partitions);
  // `argument` is TOPIC=FILE, or FILE if each line names its topic. Throws UsageError.
  void read(const std::string& argument, json::LineForm form);
  // Creates the other topics, each with as many partitions as its records need.
  // Those in `kept` are left alone.
  void apply(Cluster& cluster, const std::set<std::string>& kept) const;
  [[nodiscard]] const std::map<std::string, Seeded>& topics() const { return topics_; }

 private:
  std::map<std::string, int> expected_;
  std::map<std::string, Seeded> topics_;
};

}  // namespace mini_broker::cli
