#include "tests/support/handle.hpp"

#include <array>
#include <stdexcept>
#include <string>
#include <tuple>

namespace support {

Settings with(Settings settings, const Settings& more) {
  for (const auto& [name, value] : more) settings[name] = value;
  return settings;
}

Handle make_client(rd_kafka_type_t type, const Settings& settings,
                   const std::function<void(rd_kafka_conf_t*)>& prepare) {
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf{rd_kafka_conf_new()};
  std::array<char, 512> why{};
  for (const auto& [name, value] : settings) {
    if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), why.data(), why.size()) !=
        RD_KAFKA_CONF_OK) {
      throw std::invalid_argument(why.data());
    }
  }
  if (!settings.contains("debug") && !settings.contains("log_level")) {
    rd_kafka_conf_set_log_cb(conf.get(), [](const rd_kafka_t*, int, const char*, const char*) {});
  }
  if (prepare) prepare(conf.get());
  Handle handle{rd_kafka_new(type, conf.get(), why.data(), why.size())};
  if (!handle) throw std::invalid_argument(why.data());
  std::ignore = conf.release();  // The client owns it now.
  return handle;
}

void must(Error error, std::string_view what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error(std::string{what} + ": " + rd_kafka_err2str(error));
}

void must(rd_kafka_error_t* error, std::string_view what) {
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> owned{error};
  if (owned) throw std::runtime_error(std::string{what} + ": " + rd_kafka_error_string(error));
}

}  // namespace support
