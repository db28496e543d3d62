#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct ApiVersionsResponse;

// Which versions of each API the broker serves. The reply's header never has tags.
struct ApiVersionsRequest {
  using Response = ApiVersionsResponse;
  static constexpr ApiKey key = ApiKey::api_versions;
  static constexpr int16_t min_version = 0, max_version = 4, first_flexible_version = 3;

  std::string client_software_name;
  std::string client_software_version;

  static void fields(auto& self, auto& visit) {
    visit("client_software_name", self.client_software_name, since(3));
    visit("client_software_version", self.client_software_version, since(3));
  }
};

struct ApiVersionsResponse {
  struct Api {
    int16_t api_key = 0;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void fields(auto& self, auto& visit) {
      visit("api_key", self.api_key);
      visit("min_version", self.min_version);
      visit("max_version", self.max_version);
    }
  };

  struct SupportedFeature {
    std::string name;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("min_version", self.min_version);
      visit("max_version", self.max_version);
    }
  };

  struct FinalizedFeature {
    std::string name;
    int16_t max_version_level = 0;
    int16_t min_version_level = 0;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("max_version_level", self.max_version_level);
      visit("min_version_level", self.min_version_level);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<Api> api_keys;
  int32_t throttle_time_ms = 0;
  std::vector<SupportedFeature> supported_features;
  int64_t finalized_features_epoch = -1;
  std::vector<FinalizedFeature> finalized_features;
  bool zk_migration_ready = false;

  static void fields(auto& self, auto& visit) {
    visit("error_code", self.error_code);
    visit("api_keys", self.api_keys);
    visit("throttle_time_ms", self.throttle_time_ms, since(1));
    visit("supported_features", self.supported_features, since(3).tagged(0));
    visit("finalized_features_epoch", self.finalized_features_epoch, since(3).tagged(1, -1));
    visit("finalized_features", self.finalized_features, since(3).tagged(2));
    visit("zk_migration_ready", self.zk_migration_ready, since(3).tagged(3));
  }
};

ApiVersionsResponse error_response(const ApiVersionsRequest& request, ErrorCode error);

}  // namespace mini_broker::protocol
