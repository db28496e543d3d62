#pragma once

#include <optional>
#include <string>

namespace mini_broker::protocol {

// A user, client id or address that a quota is for. A null name is the default of its type.
struct QuotaEntityPart {
  std::string entity_type;
  std::optional<std::string> entity_name;

  static void fields(auto& self, auto& visit) {
    visit("entity_type", self.entity_type);
    visit("entity_name", self.entity_name);
  }
};

}  // namespace mini_broker::protocol
