#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mini_broker/pact/topic.hpp>

namespace mini_broker::cli {

struct ContractArguments {
  // TOPIC=PATH
  std::vector<std::string> bindings;
  std::string provider;
  std::string environment;
  pact::ContractOptions options;
};

// Splits the TOPIC=PATH of an option. Throws UsageError.
std::pair<std::string, std::string> topic_and_path(std::string_view option,
                                                   const std::string& text);

// The pacts that --contract names, read once for any number of clusters. Throws UsageError.
class TopicContracts {
 public:
  void read(const ContractArguments& arguments);
  [[nodiscard]] std::vector<pact::TopicContract> bind(Cluster& cluster) const;

 private:
  std::map<std::string, std::vector<pact::Pact>> by_topic_;
  pact::ContractOptions options_;
};

}  // namespace mini_broker::cli
