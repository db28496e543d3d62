#include "mini_broker/registry/formats/ordered_json.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/document.hpp"

namespace mini_broker::registry {
namespace {

class OrderedReader : public nlohmann::json_sax<json::Json> {
 public:
  explicit OrderedReader(OrderedJson& holder) : open_{&holder} {}

  bool null() override { return add("null"); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    // The lexer writes the point as the host's locale does.
    std::string digits = text;
    std::ranges::replace(digits, ',', '.');
    return add(std::move(digits));
  }
  bool string(string_t& value) override { return add(json::compact(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return enter("{"); }
  bool end_object() override { return leave(); }
  bool start_array(std::size_t /*size*/) override { return enter("["); }
  bool end_array() override { return leave(); }
  bool key(string_t& key) override {
    key_ = key;
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool add(std::string text) {
    open_.back()->items.push_back({std::exchange(key_, {}), std::move(text), {}});
    return true;
  }

  bool enter(std::string bracket) {
    add(std::move(bracket));
    open_.push_back(&open_.back()->items.back());
    return true;
  }

  bool leave() {
    open_.pop_back();
    return true;
  }

  std::vector<OrderedJson*> open_;
  std::string key_;
};

void append_compact(const OrderedJson& value, bool sort_keys, std::string& text) {
  text += value.text;
  const bool is_object = value.text == "{";
  if (!is_object && value.text != "[") return;
  for (const OrderedJson* item : value.members(sort_keys && is_object)) {
    if (is_object) text += json::compact(item->key) + ':';
    append_compact(*item, sort_keys, text);
    text += ',';
  }
  if (!value.items.empty()) text.pop_back();
  text += is_object ? '}' : ']';
}

}  // namespace

OrderedJson OrderedJson::parse(std::string_view text) {
  OrderedJson holder;
  OrderedReader reader(holder);
  json::Json::sax_parse(text, &reader, json::Json::input_format_t::json, /*strict=*/true,
                        /*ignore_comments=*/true);
  return std::move(holder.items.at(0));
}

const OrderedJson* OrderedJson::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &OrderedJson::key);
  return found == items.end() ? nullptr : &*found;
}

std::vector<const OrderedJson*> OrderedJson::members(bool sort_keys) const {
  std::vector<const OrderedJson*> list;
  for (const OrderedJson& item : items) list.push_back(&item);
  if (sort_keys) std::ranges::sort(list, {}, &OrderedJson::key);
  return list;
}

std::string OrderedJson::compact(bool sort_keys) const {
  std::string whole;
  append_compact(*this, sort_keys, whole);
  return whole;
}

}  // namespace mini_broker::registry
