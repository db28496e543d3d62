#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/client/client_codec.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {
namespace {

class JsonPrinter {
 public:
  explicit JsonPrinter(int16_t version) : version_(version) {}

  template <class T>
  void operator()(const char* name, const T& value, Field field = {}) {
    if (!field.exists_in(version_)) return;
    separate();
    print(std::string{name});
    json += ':';
    print(value);
  }

  template <HasFields Struct>
  void print(const Struct& value) {
    json += '{';
    Struct::fields(value, *this);
    json += '}';
  }

  std::string json;

 private:
  template <std::signed_integral Integer>
  void print(Integer value) {
    json += std::to_string(value);
  }

  void print(double value) { json += std::to_string(value); }
  void print(uint16_t value) { json += std::to_string(value); }
  void print(bool value) { json += value ? "true" : "false"; }
  void print(ErrorCode value) { print(static_cast<int16_t>(value)); }
  void print(const Uuid& value) { print(to_string(value)); }
  void print(const Bytes& value) { print(std::vector{value}); }

  void print(const std::vector<Bytes>& pieces) {
    json += '"';
    for (const Bytes& piece : pieces) {
      for (const char byte : piece.view()) print_hex(byte);
    }
    json += '"';
  }

  void print(const std::string& text) {
    json += '"';
    for (const char byte : text) {
      if (static_cast<unsigned char>(byte) < ' ') {
        json += "\\u00";
        print_hex(byte);
      } else {
        if (byte == '"' || byte == '\\') json += '\\';
        json += byte;
      }
    }
    json += '"';
  }

  template <class T>
  void print(const std::optional<T>& value) {
    if (value) return print(*value);
    json += "null";
  }

  template <class T>
  void print(const std::vector<T>& values) {
    json += '[';
    for (const T& value : values) {
      separate();
      print(value);
    }
    json += ']';
  }

  void print_hex(unsigned char byte) {
    constexpr char digits[] = "0123456789abcdef";
    json += digits[byte >> 4];
    json += digits[byte & 15];
  }

  void separate() {
    if (json.back() != '{' && json.back() != '[') json += ',';
  }

  int16_t version_;
};

}  // namespace

template <class Message>
std::string to_json(const Message& message, int16_t version) {
  JsonPrinter printer{version};
  printer.print(message);
  return std::move(printer.json);
}

#define MINI_BROKER_INSTANTIATE(Api)                          \
  template std::string to_json(const Api##Request&, int16_t); \
  template std::string to_json(const Api##Response&, int16_t);
MINI_BROKER_FOR_EACH_API(MINI_BROKER_INSTANTIATE)
#undef MINI_BROKER_INSTANTIATE

}  // namespace mini_broker::protocol
