#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/field.hpp"
#include "tests/fuzz/choices.hpp"
#include "tests/script/script.hpp"

namespace mini_broker::fuzz {

// A visitor that fills a request, with mostly what a client that knows the broker's state would
// put in a field of that name.
class RequestFiller {
 public:
  RequestFiller(Broker& broker, Choices& choices, protocol::ApiKey key, std::int16_t version);

  template <class T>
  void operator()(const char* name, T& value, protocol::Field field = {}) {
    if (!field.exists_in(version_)) return;
    name_ = name;
    field_ = field;
    fill(value);
  }

  // The client, and the node that serves what the request has named.
  [[nodiscard]] From sender() const { return from_; }

 private:
  template <protocol::HasFields Struct>
  void fill(Struct& value) {
    Struct::fields(value, *this);
  }

  template <std::signed_integral Integer>
  void fill(Integer& value) {
    value = static_cast<Integer>(number());
  }

  template <class T>
  void fill(std::optional<T>& value) {
    value.reset();
    if (!is_null()) fill(value.emplace(T{}));
  }

  template <class T>
  void fill(std::vector<T>& values) {
    for (int left = count(); left > 0; --left) fill(values.emplace_back());
  }

  void fill(bool& value);
  void fill(double& value);
  void fill(protocol::Uuid& value);
  void fill(std::string& value);
  void fill(protocol::Bytes& value);

  bool is_null();
  int count();
  std::int64_t number();
  std::optional<std::int64_t> current_number();
  std::optional<std::int64_t> usual_number();
  std::string subject();
  std::string word();
  protocol::Bytes records();
  [[nodiscard]] const Member* member() const;
  [[nodiscard]] const Partition* partition() const;

  Broker& broker_;
  Choices& choices_;
  protocol::ApiKey key_;
  std::int16_t version_;
  std::string_view name_;
  protocol::Field field_;
  From from_;
  std::string group_;
  std::string transaction_;
  TopicPartition partition_;
  std::string setting_value_;
};

}  // namespace mini_broker::fuzz
