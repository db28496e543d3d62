#include "mini_broker/cli/support/topic_contracts.hpp"

#include <filesystem>
#include <tuple>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/input.hpp"

namespace mini_broker::cli {

std::pair<std::string, std::string> topic_and_path(std::string_view option,
                                                   const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    refuse("{}: expected TOPIC=PATH, found {}", option, json::quote(text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void TopicContracts::read(const ContractArguments& arguments) {
  options_ = arguments.options;
  bool has_folder = false;
  for (const std::string& binding : arguments.bindings) {
    std::string topic;
    std::string path;
    std::tie(topic, path) = topic_and_path("--contract", binding);
    const bool is_folder = std::filesystem::is_directory(path);
    has_folder = has_folder || is_folder;
    const std::vector<pact::Pact> pacts = json::at_place("--contract", [&] {
      if (!is_folder) return std::vector{pact::Pact::load(path)};
      return pact::live_consumers(pact::PactFolder(path),
                                  arguments.provider.empty() ? topic : arguments.provider,
                                  arguments.environment);
    });
    by_topic_[topic].insert(by_topic_[topic].end(), pacts.begin(), pacts.end());
  }
  if (!has_folder && !(arguments.provider.empty() && arguments.environment.empty()))
    refuse("--contract-provider and --contract-environment need --contract with a pact folder");
}

std::vector<pact::TopicContract> TopicContracts::bind(Cluster& cluster) const {
  std::vector<pact::TopicContract> bound;
  for (const auto& entry : by_topic_) {
    json::at_place("--contract", [&] {
      bound.emplace_back(cluster, entry.first, entry.second, options_, SourceLine{});
    });
  }
  return bound;
}

}  // namespace mini_broker::cli
