#include <mini_broker/registry.hpp>

#include <mutex>
#include <utility>

#include <nlohmann/json.hpp>

#include <mini_broker/cluster.hpp>

#include "mini_broker/registry/call_faults.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/formats/limits.hpp"
#include "mini_broker/registry/formats/uuid_text.hpp"
#include "mini_broker/registry/framing.hpp"
#include "mini_broker/registry/rest.hpp"
#include "mini_broker/runtime/attached_registry.hpp"
#include "mini_broker/runtime/http/server.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "protocol/big_endian.hpp"

namespace mini_broker {
namespace {

int id_in(std::string_view frame, const registry::State& state) {
  if (frame.size() == registry::id_frame_bytes)
    return protocol::load_big_endian<std::int32_t>(&frame[1]);
  const std::string guid = registry::uuid_text(frame.substr(1));
  const auto found = state.ids_by_guid.find(guid);
  if (found != state.ids_by_guid.end()) return found->second;
  refuse(registry::Code::no_schema, "Schema " + guid + " not found");
}

}  // namespace

// The part of a registry that its cluster shares.
struct SharedSchemas final : AttachedRegistry {
  explicit SharedSchemas(const RegistryOptions& options) : store(options) {}

  [[nodiscard]] std::string url() const override {
    const std::scoped_lock lock(mutex);
    return served_at;
  }

  [[nodiscard]] bool has_schemas() const override {
    const std::scoped_lock lock(mutex);
    return !store.state().ids_by_guid.empty();
  }

  [[nodiscard]] Decoded decode(std::string_view bytes, const std::vector<Header>& headers,
                               RecordPart part) const override {
    const std::size_t size = bytes.size();
    bool is_known = false;
    const std::string_view frame = registry::take_frame(bytes, headers, part);
    Decoded decoded{.framed = !frame.empty()};
    if (!decoded.framed) return decoded;
    try {
      std::unique_lock lock(mutex);
      const registry::State& state = store.state();
      decoded.schema_id = id_in(frame, state);
      const auto schema = state.schema(*decoded.schema_id).content.parsed;
      lock.unlock();
      is_known = true;
      decoded.json = schema->to_json(bytes, registry::after_frame(headers, part));
    } catch (const UsageError& error) {
      // Most big-endian numbers begin as a frame does.
      const bool is_number =
          decoded.schema_id == 0 || (size == sizeof(std::int64_t) && bytes.size() < size);
      if (is_number && !is_known) return {};
      decoded.problem = error.what();
    }
    return decoded;
  }

  std::string decode_in_place(Message& record) const override {
    if (record.key) {
      if (const auto key = decode(*record.key, record.headers, RecordPart::key).json) {
        const auto parsed = json::Json::parse(*key, nullptr, /*allow_exceptions=*/false);
        record.key = parsed.is_string() ? parsed.get<std::string>() : *key;
      }
    }
    if (!record.value) return {};
    Decoded value = decode(*record.value, record.headers, RecordPart::value);
    if (value.json) record.value = std::move(value.json);
    return value.problem;
  }

  void leave_cluster() override { faults.attach(nullptr); }

  void serve_at(std::string url) {
    const std::scoped_lock lock(mutex);
    served_at = std::move(url);
  }

  registry::CallFaults faults;
  mutable std::mutex mutex;
  registry::Store store;
  std::string served_at;
};

struct SchemaRegistry::Parts {
  explicit Parts(const RegistryOptions& options)
      : shared(std::make_shared<SharedSchemas>(options)), server(site(options), options.port) {}

  http::Site site(const RegistryOptions& options) {
    http::Access access{options.listen_address, options.advertised_host, options.token};
    if (!access.is_local() && access.token.empty()) {
      throw UsageError("a registry beyond loopback needs a token");
    }
    return {.handle =
                [this](const http::Request& request, const http::Reply& reply) {
                  shared->faults.serve(request, reply, [this](const http::Request& allowed) {
                    const std::scoped_lock lock(shared->mutex);
                    return registry::answer(shared->store, allowed);
                  });
                },
            .refusal = registry::error_response,
            // Nothing to report: the client gets an error, or sees its connection close.
            .failed = [](const std::string& /*reason*/) {},
            // Room for a schema in which every other character is escaped.
            .max_body_bytes = 2 * registry::max_schema_bytes,
            .access = std::move(access)};
  }

  std::shared_ptr<SharedSchemas> shared;
  http::Server server;
};

SchemaRegistry::SchemaRegistry(const RegistryOptions& options)
    : parts_(std::make_unique<Parts>(options)) {}

SchemaRegistry::SchemaRegistry(Cluster& cluster, const RegistryOptions& options)
    : SchemaRegistry(options) {
  parts_->shared->serve_at(url());
  Runtime& runtime = Runtime::of(cluster);
  parts_->shared->faults.attach(&runtime, parts_->server.poster());
  const auto former = runtime.run(
      [&](Broker& /*broker*/) { return std::exchange(runtime.registry, parts_->shared); });
  if (former) former->leave_cluster();
  if (cluster.options().clock == ClockMode::virtual_time)
    runtime.add_server(parts_->server.port(), parts_->server.thread());
}

SchemaRegistry::~SchemaRegistry() { parts_->shared->serve_at({}); }

std::string SchemaRegistry::url() const { return parts_->server.url(); }

int SchemaRegistry::add(const std::string& subject, const Schema& schema) {
  const std::scoped_lock lock(parts_->shared->mutex);
  const int version = parts_->shared->store.add(subject, schema);
  return parts_->shared->store.state().stored({subject, version}).id;
}

std::vector<std::string> SchemaRegistry::incompatibilities(const std::string& subject,
                                                           const Schema& schema) const {
  const std::scoped_lock lock(parts_->shared->mutex);
  if (parts_->shared->store.holds(subject, schema)) return {};
  return parts_->shared->store.incompatibilities(subject, schema);
}

void SchemaRegistry::set_compatibility(Compatibility level) { set_compatibility("", level); }

void SchemaRegistry::set_compatibility(const std::string& subject, Compatibility level) {
  const std::scoped_lock lock(parts_->shared->mutex);
  parts_->shared->store.configure(subject, {.level = level});
}

std::vector<std::string> SchemaRegistry::subjects() const {
  const std::scoped_lock lock(parts_->shared->mutex);
  const registry::State& state = parts_->shared->store.state();
  std::vector<std::string> names;
  for (const auto& [name, versions] : state.subjects) {
    if (state.has_subject(name, /*deleted=*/false)) names.push_back(name);
  }
  return names;
}

std::vector<SchemaVersion> SchemaRegistry::versions(const std::string& subject) const {
  const std::scoped_lock lock(parts_->shared->mutex);
  const registry::State& state = parts_->shared->store.state();
  std::vector<SchemaVersion> found;
  for (const int number : state.version_numbers(subject, /*deleted=*/false)) {
    found.push_back(state.describe({subject, number}));
  }
  return found;
}

Schema SchemaRegistry::schema(int id) const {
  const std::scoped_lock lock(parts_->shared->mutex);
  return parts_->shared->store.state().schema(id).content.schema;
}

Decoded SchemaRegistry::decode(std::string_view bytes, const std::vector<Header>& headers,
                               RecordPart part) const {
  return parts_->shared->decode(bytes, headers, part);
}

Message SchemaRegistry::decoded(Message record) const {
  const std::string problem = parts_->shared->decode_in_place(record);
  if (!problem.empty()) throw UsageError("the value cannot be decoded: " + problem);
  return record;
}

std::string framed(int schema_id, std::string_view payload) {
  std::string bytes(registry::id_frame_bytes, '\0');
  protocol::store_big_endian<std::int32_t>(&bytes[1], schema_id);
  return bytes.append(payload);
}

}  // namespace mini_broker
