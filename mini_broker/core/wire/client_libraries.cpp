#include "mini_broker/core/wire/client_libraries.hpp"

#include <utility>

namespace mini_broker {
namespace {

constexpr std::pair<std::string_view, ClientLibrary> known_software[] = {
    {"apache-kafka-java", ClientLibrary::java},
    {"librdkafka", ClientLibrary::librdkafka},
    {"confluent-kafka-dotnet", ClientLibrary::librdkafka},
    {"confluent-kafka-go", ClientLibrary::librdkafka},
    {"confluent-kafka-javascript", ClientLibrary::librdkafka},
    {"confluent-kafka-python", ClientLibrary::librdkafka},
    {"karafka", ClientLibrary::librdkafka},
    {"php-rdkafka-ffi", ClientLibrary::librdkafka},
    // These call themselves "librdkafka" on the wire.
    {"node-rdkafka", ClientLibrary::librdkafka},
    {"rdkafka-ruby", ClientLibrary::librdkafka},
    {"rust-rdkafka", ClientLibrary::librdkafka},
};

}  // namespace

ClientLibrary library_named(std::string_view name, std::string_view version) {
  for (const auto& [known, library] : known_software) {
    if (known == name) return library;
  }
  // librdkafka asks its wrappers for a version such as "v1.0.0-librdkafka-v1.3.0".
  const bool wraps = version.find("librdkafka") != std::string_view::npos;
  return wraps ? ClientLibrary::librdkafka : ClientLibrary::other;
}

}  // namespace mini_broker
