#include <mini_broker/registry.hpp>

#include <mutex>
#include <utility>

#include "mini_broker/http/server.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/formats/limits.hpp"
#include "mini_broker/registry/formats/uuid_text.hpp"
#include "mini_broker/registry/rest.hpp"
#include "protocol/big_endian.hpp"

namespace mini_broker {
namespace {

// A zero and the id, or a one and the GUID.
constexpr std::size_t id_frame_bytes = 5;
constexpr std::size_t guid_frame_bytes = 17;

// The frame that the bytes begin with, or nothing.
std::string_view frame_of(std::string_view bytes) {
  const std::size_t size = bytes.starts_with('\0') ? id_frame_bytes : 0;
  return bytes.substr(0, bytes.size() < size ? 0 : size);
}

std::string_view frame_in(const std::vector<Header>& headers, RecordPart part) {
  const std::string_view key = part == RecordPart::key ? "__key_schema_id" : "__value_schema_id";
  std::string_view last;
  for (const Header& header : headers) {
    if (header.key == key && header.value) last = *header.value;
  }
  const bool has_guid = last.starts_with('\1') && last.size() >= guid_frame_bytes;
  return has_guid ? last.substr(0, guid_frame_bytes) : frame_of(last);
}

int id_in(std::string_view frame, const registry::State& state) {
  if (frame.size() == id_frame_bytes) return protocol::load_big_endian<std::int32_t>(&frame[1]);
  const std::string guid = registry::uuid_text(frame.substr(1));
  const auto found = state.ids_by_guid.find(guid);
  if (found != state.ids_by_guid.end()) return found->second;
  refuse(registry::Code::no_schema, "Schema " + guid + " not found");
}

}  // namespace

struct SchemaRegistry::Parts {
  explicit Parts(const RegistryOptions& options)
      : store(options), server(site(options), options.port) {}

  http::Site site(const RegistryOptions& options) {
    http::Access access{options.listen_address, options.advertised_host, options.token};
    if (!access.is_local() && access.token.empty()) {
      throw UsageError("a registry beyond loopback needs a token");
    }
    return {.handle =
                [this](const http::Request& request, const http::Reply& reply) {
                  const std::scoped_lock lock(mutex);
                  reply(registry::answer(store, request));
                },
            .refusal = registry::error_response,
            // The client is told, or sees its connection close.
            .failed = [](const std::string& /*reason*/) {},
            // Room for a schema in which every other character is escaped.
            .max_body_bytes = 2 * registry::max_schema_bytes,
            .access = std::move(access)};
  }

  std::mutex mutex;
  registry::Store store;
  http::Server server;
};

SchemaRegistry::SchemaRegistry(const RegistryOptions& options)
    : parts_(std::make_unique<Parts>(options)) {}

SchemaRegistry::~SchemaRegistry() = default;

std::string SchemaRegistry::url() const { return parts_->server.url(); }

int SchemaRegistry::add(const std::string& subject, const Schema& schema) {
  const std::scoped_lock lock(parts_->mutex);
  const int version = parts_->store.add(subject, schema);
  return parts_->store.state().stored({subject, version}).id;
}

std::vector<std::string> SchemaRegistry::incompatibilities(const std::string& subject,
                                                           const Schema& schema) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->store.incompatibilities(subject, parts_->store.state().prepare(schema));
}

void SchemaRegistry::set_compatibility(Compatibility level) { set_compatibility("", level); }

void SchemaRegistry::set_compatibility(const std::string& subject, Compatibility level) {
  const std::scoped_lock lock(parts_->mutex);
  parts_->store.set(registry::Setting<Compatibility>{subject, level});
}

std::vector<std::string> SchemaRegistry::subjects() const {
  const std::scoped_lock lock(parts_->mutex);
  const registry::State& state = parts_->store.state();
  std::vector<std::string> names;
  for (const auto& [name, versions] : state.subjects) {
    if (state.has_subject(name, /*deleted=*/false)) names.push_back(name);
  }
  return names;
}

std::vector<SchemaVersion> SchemaRegistry::versions(const std::string& subject) const {
  const std::scoped_lock lock(parts_->mutex);
  const registry::State& state = parts_->store.state();
  std::vector<SchemaVersion> found;
  for (const int number : state.version_numbers(subject, /*deleted=*/false)) {
    found.push_back(state.describe({subject, number}));
  }
  return found;
}

Schema SchemaRegistry::schema(int id) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->store.state().schema(id).content.schema;
}

Decoded SchemaRegistry::decode(std::string_view bytes, const std::vector<Header>& headers,
                               RecordPart part) const {
  std::string_view frame = frame_in(headers, part);
  if (frame.empty()) {
    frame = frame_of(bytes);
    bytes.remove_prefix(frame.size());
  }
  Decoded decoded{.framed = !frame.empty()};
  if (!decoded.framed) return decoded;
  try {
    std::unique_lock lock(parts_->mutex);
    const registry::State& state = parts_->store.state();
    decoded.schema_id = id_in(frame, state);
    const auto schema = state.schema(*decoded.schema_id).content.parsed;
    lock.unlock();
    decoded.json = schema->to_json(bytes);
  } catch (const UsageError& error) {
    decoded.problem = error.what();
  }
  return decoded;
}

std::string framed(int schema_id, std::string_view payload) {
  std::string bytes(id_frame_bytes, '\0');
  protocol::store_big_endian<std::int32_t>(&bytes[1], schema_id);
  return bytes.append(payload);
}

}  // namespace mini_broker
