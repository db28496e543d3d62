#include <algorithm>
#include <initializer_list>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/formats/avro.hpp"
#include "mini_broker/registry/formats/limits.hpp"

// Writes a schema as Apache Avro's Java library does, which is Confluent's canonical form.
namespace mini_broker::registry {
namespace {

class AvroPrinter {
 public:
  // Only the types in `own` are defined, or all if it is null.
  AvroPrinter(const AvroNames* own, bool sort_keys) : own_(own), sort_keys_(sort_keys) {}

  void print(const AvroType& type, const std::string& space, std::size_t depth) {
    if (depth > max_nesting || text.size() > max_schema_bytes) {
      throw UsageError(
          fmt::format("with each type defined at its first use, it is nested more than {} deep or "
                      "larger than {} MiB",
                      max_nesting, max_schema_bytes >> 20));
    }
    if (type.kind == AvroKind::choice) {
      text += '[';
      for (const AvroType* branch : type.members) {
        print(*branch, space, depth + 1);
        text += ',';
      }
      close(']');
    } else if (type.kind == AvroKind::array || type.kind == AvroKind::map) {
      const std::string_view inside = type.kind == AvroKind::array ? "items" : "values";
      text += fmt::format(R"({{"type":"{}","{}":)", type.name, inside);
      print(*type.members.front(), space, depth + 1);
      text += ',';
      others(*type.source, {"type", inside});
      close('}');
    } else if (type.kind > AvroKind::string) {
      named(type, space, depth);
    } else if (type.source == nullptr) {
      text += json::prose_literal(type.name);
    } else {
      member(*type.source, "type", "{");
      others(*type.source, {"type"});
      close('}');
    }
  }

  std::string text;

 private:
  static std::string relative(const std::string& name, const std::string& space) {
    const std::string last(avro_simple_name(name));
    return avro_namespace(name) == space && !avro_kind(last) ? last : name;
  }

  void named(const AvroType& type, const std::string& outer, std::size_t depth) {
    if ((own_ != nullptr && !own_->contains(type.name)) || !printed_.insert(type.name).second) {
      text += json::prose_literal(relative(type.name, outer));
      return;
    }
    const OrderedJson& source = *type.source;
    const std::string space = avro_namespace(type.name);
    member(source, "type", "{");
    text += R"("name":)" + json::prose_literal(avro_simple_name(type.name)) + ',';
    if (space != outer) text += R"("namespace":)" + json::prose_literal(space) + ',';
    member(source, "doc");
    if (type.kind == AvroKind::record) {
      text += R"("fields":[)";
      for (const AvroField& each : type.fields) field(each, space, depth + 2);
      close(']');
      text += ',';
    }
    if (type.kind == AvroKind::fixed) member(source, "size");
    const bool is_enum = type.kind == AvroKind::enumeration;
    if (is_enum) member(source, "symbols");
    if (is_enum) member(source, "default");
    others(source, {"type", "name", "namespace", "doc", "fields", "size", "symbols", "aliases",
                    is_enum ? "default" : "type"});
    std::set<std::string> names;
    for (const std::string& alias : type.aliases)
      names.insert(avro_namespace(alias).empty() && !space.empty() ? '.' + alias
                                                                   : relative(alias, space));
    aliases(names);
    close('}');
  }

  void field(const AvroField& field, const std::string& space, std::size_t depth) {
    const OrderedJson& source = *field.source;
    member(source, "name", "{");
    text += R"("type":)";
    print(*field.type, space, depth + 1);
    text += ',';
    member(source, "doc");
    member(source, "default");
    const OrderedJson* const order = source.find("order");
    if (order != nullptr && order->text != R"("ascending")") member(source, "order");
    aliases(field.aliases);
    others(source, {"name", "type", "doc", "default", "order", "aliases"});
    close('}');
    text += ',';
  }

  // Each member leaves a comma behind it, which `close` takes back.
  void member(const OrderedJson& value) {
    text += json::prose_literal(value.key) + ':' + value.compact(sort_keys_) + ',';
  }

  void member(const OrderedJson& object, std::string_view key, std::string_view lead = "") {
    text += lead;
    const OrderedJson* const value = object.find(key);
    if (value != nullptr && (value->text != "null" || key == "default")) member(*value);
  }

  void others(const OrderedJson& object, std::initializer_list<std::string_view> known) {
    for (const OrderedJson* value : object.members(sort_keys_)) {
      if (std::ranges::find(known, value->key) == known.end()) member(*value);
    }
  }

  void aliases(const std::set<std::string>& names) {
    if (names.empty()) return;
    text += R"("aliases":[)";
    for (const std::string& name : names) text += json::prose_literal(name) + ',';
    close(']');
    text += ',';
  }

  void close(char bracket) {
    if (text.back() == ',') text.pop_back();
    text += bracket;
  }

  const AvroNames* own_;
  bool sort_keys_;
  std::set<std::string> printed_;
};

}  // namespace

std::string AvroSchema::print(AvroStyle style) const {
  AvroPrinter printer(style.inline_imports ? nullptr : &defined_, style.sort_keys);
  printer.print(*root_, "", 0);
  return std::move(printer.text);
}

}  // namespace mini_broker::registry
