#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

// A schema registry with Confluent's REST API. Link mini_broker::registry. See docs/registry.md.
namespace mini_broker {

class Cluster;

enum class SchemaType { avro, json, protobuf };

// Backward: the new schema reads the old one's data. Forward: the reverse. Full: both. They look at
// the latest version, and their transitive forms at every version.
enum class Compatibility {
  none,
  backward,
  backward_transitive,
  forward,
  forward_transitive,
  full,
  full_transitive
};

struct SchemaReference {
  // An Avro type's full name, a JSON Schema's "$ref", or a Protobuf import.
  std::string name;
  std::string subject;
  // -1 stands for the version that is the latest when the schema is added.
  int version = -1;
};

struct Schema {
  std::string text;
  SchemaType type = SchemaType::avro;
  std::vector<SchemaReference> references;
  // JSON objects, or empty. Empty ones are taken from the subject's latest version.
  std::string metadata;
  std::string rule_set;
};

struct SchemaVersion {
  std::string subject;
  int version = 0;
  int id = 0;
  Schema schema;
};

// The registry refused a call. Nothing has changed.
class RegistryError : public UsageError {
 public:
  RegistryError(int code, const std::string& message) : UsageError(message), code_(code) {}

  // The REST API's `error_code`, such as 40401 for an unknown subject.
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

enum class RecordPart { key, value };

struct Decoded {
  // Whether the bytes or the headers name a schema. If not, nothing else is set.
  bool framed = false;
  std::optional<int> schema_id;
  // The content as JSON text, or else why there is none.
  std::optional<std::string> json;
  std::string problem;
};

struct RegistryOptions {
  // 0 means any free port.
  int port = 0;
  // As in ClusterOptions. The host is one more name that the Host header may have.
  std::string listen_address = "127.0.0.1";
  std::string advertised_host;
  // If set, each request must carry it, as a bearer token or as any user's password. An address
  // beyond loopback needs one.
  std::string token;
  // The level until one is set.
  Compatibility compatibility = Compatibility::backward;
  // Hears each change of state as one line of JSON, in order, before it is applied or answered. If
  // it throws, the change is dropped and the call fails. It must not call the registry.
  std::function<void(const std::string& change)> on_change;
  // What `on_change` heard in an earlier life. These are applied first, and not heard again.
  std::vector<std::string> replay;
};

// Serves its port from a thread of its own. Every method is thread-safe, and a refused call
// throws RegistryError.
class SchemaRegistry {
 public:
  explicit SchemaRegistry(const RegistryOptions& options = {});
  // Becomes the cluster's registry, in place of any other. Its timelines and contracts then decode
  // framed records. Either may outlive the other.
  explicit SchemaRegistry(Cluster& cluster, const RegistryOptions& options = {});
  SchemaRegistry(const SchemaRegistry&) = delete;
  SchemaRegistry& operator=(const SchemaRegistry&) = delete;
  ~SchemaRegistry();

  // "http://127.0.0.1:40123", for a client's `schema.registry.url`.
  [[nodiscard]] std::string url() const;

  // Adds a version, unless the subject has that schema already. Returns the schema's id.
  int add(const std::string& subject, const Schema& schema);
  // Why `add` would find the schema incompatible. Throws if that cannot be decided.
  [[nodiscard]] std::vector<std::string> incompatibilities(const std::string& subject,
                                                           const Schema& schema) const;
  void set_compatibility(Compatibility level);
  void set_compatibility(const std::string& subject, Compatibility level);

  [[nodiscard]] std::vector<std::string> subjects() const;
  // Oldest first.
  [[nodiscard]] std::vector<SchemaVersion> versions(const std::string& subject) const;
  [[nodiscard]] Schema schema(int id) const;

  // Turns a framed key or value into JSON text. Any bytes are safe, and none make it throw.
  // The record's headers matter only if its serializer put the schema's GUID there.
  [[nodiscard]] Decoded decode(std::string_view bytes, const std::vector<Header>& headers = {},
                               RecordPart part = RecordPart::value) const;
  // The record as a pact describes it: a framed key or value becomes JSON text, and a key that is a
  // string loses its quotes. Throws UsageError if the value is framed and cannot be decoded.
  [[nodiscard]] Message decoded(Message record) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// The payload behind the five bytes that name its schema, as a serializer writes it.
std::string framed(int schema_id, std::string_view payload);

}  // namespace mini_broker
