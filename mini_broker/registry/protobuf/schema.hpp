#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mini_broker/registry/formats/comparison.hpp"

// The only header of this folder that others include, so that libprotobuf's stay in one unit.
namespace mini_broker::registry {

// A valid .proto file with all that it imports. It never changes, so threads may share it.
class ProtobufSchema {
 public:
  // By the name in an import statement. Indirect imports too.
  using Imports = std::map<std::string, const ProtobufSchema*>;

  // From .proto text, or a FileDescriptorProto in base64. Throws UsageError, which names the place.
  ProtobufSchema(std::string_view text, const Imports& imports);
  ~ProtobufSchema();

  // The names in the import statements of .proto text. Throws as the constructor does.
  static std::vector<std::string> imported_by(std::string_view text);

  // As text, without comments.
  [[nodiscard]] const std::string& canonical() const;
  // The same with full type names, and with fields, imports and options in order.
  [[nodiscard]] std::string normalized() const;
  // A FileDescriptorProto in base64.
  [[nodiscard]] std::string serialized() const;

  [[nodiscard]] Outcome reads(const ProtobufSchema& writer) const;
  // The indexes choose one of the schema's messages. Unless given, they begin the payload.
  [[nodiscard]] std::string to_json(std::string_view payload,
                                    std::optional<std::string_view> indexes) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mini_broker::registry
