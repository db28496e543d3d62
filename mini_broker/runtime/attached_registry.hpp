#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/registry.hpp>

namespace mini_broker {

// What a cluster knows of its schema registry, without linking that library. It keeps the schemas
// once the registry is gone, since a fixture's members die before its cluster writes the timeline.
class AttachedRegistry {
 public:
  AttachedRegistry() = default;
  AttachedRegistry(const AttachedRegistry&) = delete;
  AttachedRegistry& operator=(const AttachedRegistry&) = delete;
  virtual ~AttachedRegistry() = default;

  // Empty once the registry is gone.
  [[nodiscard]] virtual std::string url() const = 0;
  [[nodiscard]] virtual bool has_schemas() const = 0;
  [[nodiscard]] virtual Decoded decode(std::string_view bytes, const std::vector<Header>& headers,
                                       RecordPart part) const = 0;
  // As SchemaRegistry::decoded. Returns why the value stays as it is, or "".
  virtual std::string decode_in_place(Message& record) const = 0;
  // Returns once the registry no longer calls the cluster. The broker must not be locked.
  virtual void leave_cluster() = 0;
};

}  // namespace mini_broker
