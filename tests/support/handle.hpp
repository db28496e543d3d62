#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <memory>
#include <string_view>

#include <mini_broker/values.hpp>

// Small wrappers over librdkafka's C API for tests, examples and benchmarks.
namespace support {

using mini_broker::Offset;
using mini_broker::Settings;
using mini_broker::TopicPartition;

using Error = rd_kafka_resp_err_t;

template <auto destroy>
struct Destroy {
  void operator()(auto* object) const { destroy(object); }
};

template <class T, auto destroy>
using Owned = std::unique_ptr<T, Destroy<destroy>>;

using Handle = Owned<rd_kafka_t, rd_kafka_destroy>;

// `settings` with `more` laid over them.
Settings with(Settings settings, const Settings& more);

// A client that logs nothing, unless the settings have "debug" or "log_level". `prepare` may set
// callbacks. Throws if a setting is refused.
Handle make_client(rd_kafka_type_t type, const Settings& settings,
                   const std::function<void(rd_kafka_conf_t*)>& prepare = {});

// Throws std::runtime_error unless the call succeeded. The second form frees the error.
void must(Error error, std::string_view what);
void must(rd_kafka_error_t* error, std::string_view what);

}  // namespace support
