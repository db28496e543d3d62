#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/bytes.hpp"
#include "protocol/codec.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

// The visitor that fills a message from bytes. Every read throws DecodeError on bad input.
class Reader {
 public:
  // `message` is a name for errors. It and `source` must outlive the reader.
  Reader(const Bytes& source, std::string_view message, int16_t version, bool flexible)
      : source_(source),
        end_(source.size()),
        message_(message),
        version_(version),
        flexible_(flexible) {}

  template <class T>
  void operator()(const char* name, T& value, Field field = {}) {
    if (enter(name, field)) read(value);
  }

  template <HasFields Struct>
  void read(Struct& value) {
    read_struct(&value, [](void* self, Reader& reader) {
      Struct::fields(*static_cast<Struct*>(self), reader);
    });
  }

  void skip(size_t size) { take(size); }
  // Does nothing unless the version is flexible.
  void skip_header_tags();
  // After the last field. Applies max_repeated_name_bytes.
  void check_names(size_t client_id_size) const;
  size_t position() const { return position_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  using VisitFields = void (*)(void* self, Reader&);
  static constexpr int64_t untagged = -1;

  void read(bool& value);
  void read(int8_t& value);
  void read(int16_t& value);
  void read(uint16_t& value);
  void read(int32_t& value);
  void read(int64_t& value);
  void read(double& value);
  void read(ErrorCode& value);
  void read(Uuid& value);
  void read(std::string& value);
  void read(std::optional<std::string>& value);
  void read(Bytes& value);
  void read(std::optional<Bytes>& value);
  // Fetched records: one element for each batch.
  void read(std::vector<Bytes>& batches);

  template <class T>
  void read(std::vector<T>& values) {
    read_elements(values, *read_count(false));
  }

  template <class T>
  void read(std::optional<std::vector<T>>& values) {
    const auto count = read_count(nullable_);
    values.reset();
    if (count) read_elements(values.emplace(), *count);
  }

  template <HasFields Struct>
  void read(std::optional<Struct>& value) {
    value.reset();
    if (read_presence()) read(value.emplace(Struct{}));
  }

  // Grows as elements arrive, so that a false count allocates nothing.
  template <class T>
  void read_elements(std::vector<T>& values, size_t count) {
    const char* name = field_;
    values.clear();
    for (; count > 0; --count) {
      field_ = name;
      read(values.emplace_back());
    }
  }

  bool enter(const char* name, Field field);
  void read_struct(void* self, VisitFields visit_fields);
  bool read_presence();
  uint32_t read_unsigned_varint();
  // Each gives nothing for null, and never more than the bytes that remain.
  template <class Classic>
  std::optional<size_t> read_length(bool nullable);
  std::optional<size_t> read_count(bool nullable);
  std::optional<std::string_view> read_text(bool nullable);
  std::optional<Bytes> read_slice(bool nullable);
  const char* take(size_t size);

  const Bytes& source_;
  size_t position_ = 0;
  size_t end_;
  std::string_view message_;
  int16_t version_;
  bool flexible_;
  const char* field_ = "header";
  bool nullable_ = false;
  bool is_name_ = false;
  size_t longest_name_ = 0;
  int64_t wanted_tag_ = untagged;
  size_t elements_left_ = max_array_elements;
};

}  // namespace mini_broker::protocol
