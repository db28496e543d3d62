#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

// The visitor that turns a message into bytes.
class Writer {
 public:
  Writer(int16_t version, bool flexible);

  template <class T>
  void operator()(const char*, const T& value, Field field = {}) {
    if (enter(field)) write(value);
  }

  template <class T>
  void operator()(const char*, const T& value, TaggedField field) {
    if (!field.exists_in(version_) || is_default(value, field)) return;
    if (!writing_tags_) {
      ++tag_count_;
      return;
    }
    const size_t start = begin_tag(field);
    write(value);
    end_tag(start);
  }

  template <HasFields Struct>
  void write(const Struct& value) {
    write_struct(&value, [](const void* self, Writer& writer) {
      Struct::fields(*static_cast<const Struct*>(self), writer);
    });
  }

  void write(int16_t value);
  void write(int32_t value);
  // With an int16 length, even in a flexible version.
  void write_classic_string(std::string_view text);
  // Does nothing unless the version is flexible.
  void write_header_tags();

  // Each of these ends the writer's use. The first two add the length prefix.
  std::vector<Bytes> take_frame_chunks();
  Bytes take_frame();
  Bytes take_body();

 private:
  using VisitFields = void (*)(const void* self, Writer&);

  // Bytes that are not in `buffer_`, and the place there that they come before.
  struct Splice {
    size_t position;
    Bytes bytes;
  };

  template <class T>
  static bool is_default(const T& value, TaggedField field) {
    if constexpr (std::is_integral_v<T>) {
      return value == field.default_number;
    } else if constexpr (requires { value.empty(); }) {
      return value.empty();
    } else {
      return value == T{};
    }
  }

  void write(bool value);
  void write(int8_t value);
  void write(uint16_t value) { write(static_cast<int16_t>(value)); }
  void write(int64_t value);
  void write(double value);
  void write(ErrorCode value);
  void write(const Uuid& value);
  void write(const std::string& value);
  void write(const std::optional<std::string>& value);
  void write(const Bytes& value);
  void write(const std::optional<Bytes>& value);
  // Fetched records: the batches end to end, under one length.
  void write(const std::vector<Bytes>& batches);

  template <class T>
  void write(const std::vector<T>& values) {
    write_length(values.size());
    for (const T& value : values) write(value);
  }

  template <class T>
  void write(const std::optional<std::vector<T>>& values) {
    values ? write(*values) : write_length(null_length());
  }

  template <HasFields Struct>
  void write(const std::optional<Struct>& value) {
    write(static_cast<int8_t>(value ? 1 : -1));
    if (value) write(*value);
  }

  bool enter(Field field);
  void write_struct(const void* self, VisitFields visit_fields);
  size_t begin_tag(Field field);
  void end_tag(size_t start);
  int64_t null_length() const { return nullable_ ? -1 : 0; }
  void write_length(int64_t length);
  void append(const Bytes& bytes);
  void check_size() const;

  std::string buffer_;
  std::vector<Splice> splices_;
  size_t spliced_size_ = 0;
  int16_t version_;
  bool flexible_;
  bool nullable_ = false;
  bool writing_tags_ = false;
  uint32_t tag_count_ = 0;
};

}  // namespace mini_broker::protocol
