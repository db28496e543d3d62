#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "protocol/bytes.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"
#include "protocol/record_batch.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

// A visitor that gives every field of one version a value that the version can carry.
class MessageFiller {
 public:
  MessageFiller(int16_t version, std::mt19937_64& random) : version_(version), random_(random) {}

  template <class T>
  void operator()(const char*, T& value, Field field = {}) {
    if (!field.exists_in(version_) || (field.tag >= 0 && one_in(2))) return;
    nullable_ = field.nullable_in(version_);
    fill(value);
  }

  template <HasFields Struct>
  void fill(Struct& value) {
    Struct::fields(value, *this);
  }

 private:
  bool one_in(unsigned chances) { return random_() % chances == 0; }

  template <std::signed_integral Integer>
  void fill(Integer& value) {
    value = static_cast<Integer>(one_in(2) ? random_() : random_() % 4 - 1);
  }

  void fill(double& value) { value = static_cast<double>(random_() % 4000) / 4 - 10; }
  void fill(uint16_t& value) { value = static_cast<uint16_t>(random_()); }
  void fill(bool& value) { value = one_in(2); }
  void fill(ErrorCode& value) { value = static_cast<ErrorCode>(random_() % 100); }

  void fill(Uuid& value) {
    for (uint8_t& byte : value.bytes) byte = static_cast<uint8_t>(random_());
  }

  // Now and then long enough for a varint of two bytes.
  void fill(std::string& text) {
    text.resize(one_in(30) ? 126 + random_() % 4 : random_() % 6);
    for (char& letter : text) letter = static_cast<char>(random_() % 128);
  }

  void fill(Bytes& bytes) {
    std::string text;
    fill(text);
    bytes = Bytes{text};
  }

  void fill(std::vector<Bytes>& batches) {
    while (one_in(2)) batches.push_back(build_marker(1, 2, one_in(2), 3, 4));
  }

  template <class T>
  void fill(std::optional<T>& value) {
    value.reset();
    if (!nullable_ || !one_in(3)) fill(value.emplace());
  }

  template <class T>
  void fill(std::vector<T>& values) {
    for (auto count = random_() % 3; count > 0; --count) fill(values.emplace_back());
  }

  int16_t version_;
  std::mt19937_64& random_;
  bool nullable_ = false;
};

template <class Message>
Message random_message(int16_t version, std::mt19937_64& random) {
  Message message;
  MessageFiller{version, random}.fill(message);
  return message;
}

}  // namespace mini_broker::protocol
