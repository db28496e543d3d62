#include "mini_broker/core/security/acl_text.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace mini_broker {
namespace {

// In the order of their enums.
constexpr std::string_view operation_names[] = {"Unknown",
                                                "Any",
                                                "All",
                                                "Read",
                                                "Write",
                                                "Create",
                                                "Delete",
                                                "Alter",
                                                "Describe",
                                                "ClusterAction",
                                                "DescribeConfigs",
                                                "AlterConfigs",
                                                "IdempotentWrite",
                                                "CreateTokens",
                                                "DescribeTokens",
                                                "TwoPhaseCommit"};
constexpr std::string_view resource_type_names[] = {
    "unknown", "any", "topic", "group", "cluster", "transactional_id", "delegation_token", "user"};

}  // namespace

std::string_view name_of(AclOperation operation) {
  return operation_names[static_cast<int>(operation)];
}

std::string resource_text(Resource resource) {
  const std::string_view type = resource_type_names[static_cast<int>(resource.type)];
  if (resource.type == ResourceType::cluster) return std::string(type);
  return fmt::format("{}:{}", type, resource.name);
}

std::string java_address(std::string_view host) {
  std::string text(host);
  std::array<std::uint16_t, 8> groups{};
  if (text.find(':') == std::string::npos || inet_pton(AF_INET6, text.c_str(), groups.data()) != 1)
    return text;
  if (text.starts_with("::ffff:") && text.find('.') != std::string::npos) return text.substr(7);
  for (std::uint16_t& group : groups) group = ntohs(group);
  return fmt::format("{:x}", fmt::join(groups, ":"));
}

AclOperation operation_named(std::string_view name) {
  const auto* found = std::ranges::find(operation_names, name);
  if (found == std::end(operation_names)) refuse("there is no operation \"{}\"", name);
  return static_cast<AclOperation>(found - std::begin(operation_names));
}

std::string principal_named(const std::string& name) {
  if (name.empty()) refuse("the principal is empty");
  return name.find(':') == std::string::npos ? "User:" + name : name;
}

Acl acl_on(std::string_view resource) {
  if (resource == "cluster")
    return {ResourceType::cluster, PatternType::literal, std::string(on_cluster().name)};
  for (const ResourceType type :
       {ResourceType::topic, ResourceType::group, ResourceType::transactional_id}) {
    const std::string start = resource_text({type, ""});
    if (!resource.starts_with(start) || resource == start) continue;
    std::string_view name = resource.substr(start.size());
    const bool is_prefix = name.size() > 1 && name.ends_with('*');
    if (is_prefix) name.remove_suffix(1);
    // No topic has one in its name, so it was meant as a pattern.
    if (type == ResourceType::topic && name != "*" && name.find('*') != std::string_view::npos)
      refuse("the resource is \"{}\", but a * can stand only at its end", resource);
    return {type, is_prefix ? PatternType::prefixed : PatternType::literal, std::string(name)};
  }
  refuse("the resource is \"{}\"; write topic:NAME, group:NAME, transactional_id:NAME or cluster",
         resource);
}

}  // namespace mini_broker
