#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/registry/formats/avro.hpp"
#include "mini_broker/registry/formats/limits.hpp"

namespace mini_broker::registry {
namespace {

using json::Input;
using json::Json;

// In the order of AvroKind. A union has no name that a schema may use.
constexpr std::array<std::string_view, 13> avro_kind_names{
    "null",   "boolean", "int",  "long",  "float", "double", "bytes",
    "string", "record",  "enum", "fixed", "array", "map"};
constexpr std::size_t max_name_bytes = 1024;
constexpr std::int64_t max_decimal_precision = 1000;

bool is_primitive(std::optional<AvroKind> kind) { return kind && *kind <= AvroKind::string; }

// Letters beyond ASCII pass here, and are an objection.
bool is_simple_name(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !name.empty() && name.size() <= max_name_bytes && !is_digit(name.front()) &&
         std::ranges::all_of(name, [&](char c) {
           return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                  static_cast<unsigned char>(c) >= 0x80;
         });
}

void require_name(const Input& place, std::string_view name) {
  if (is_simple_name(name)) return;
  place.refuse_all_but(fmt::format(
      "a name of up to {} letters, digits and _ that begins with no digit", max_name_bytes));
}

bool is_strict_name(std::string_view name) {
  const std::size_t dot = name.find('.');
  const std::string_view first = name.substr(0, dot);
  return is_simple_name(first) &&
         std::ranges::none_of(first, [](unsigned char c) { return c >= 0x80; }) &&
         (dot == std::string_view::npos || is_strict_name(name.substr(dot + 1)));
}

std::string full_name(const std::string& name, const std::string& space) {
  if (name.starts_with('.')) return name.substr(1);
  return space.empty() || name.find('.') != std::string::npos ? name : space + '.' + name;
}

std::vector<Input> items_of(const Input& list) {
  return list.list([](const Input& item) { return item; });
}

// A logical type that is not valid is ignored, as the specification asks.
void read_logical_type(const Json& node, AvroType& type) {
  const Json logical = node.value("logicalType", Json());
  type.is_uuid = logical == "uuid" && type.kind == AvroKind::fixed && type.size == 16;
  const Json precision = node.value("precision", Json());
  const Json scale = node.value("scale", Json(0U));
  if (logical == "decimal" && precision.is_number_unsigned() && scale.is_number_unsigned() &&
      precision > 0 && precision <= max_decimal_precision && scale <= precision) {
    type.decimal_scale = scale.get<std::size_t>();
  }
}

class AvroParser {
 public:
  AvroParser(std::deque<AvroType>& types, AvroNames& defined, AvroNames imported)
      : types_(&types), defined_(&defined), known_(std::move(imported)) {}

  // `source` is the same value as the input, and `canonical` a copy to be rewritten.
  const AvroType* read(const Input& input, const OrderedJson& source, const std::string& space,
                       Json& canonical) {
    if (input.value().is_string()) return read_name(input, space, canonical);
    if (input.value().is_array()) return read_union(input, source, space, canonical);
    if (!input.value().is_object()) input.refuse_all_but("a type's name, an object or a list");
    const Input name = input.at("type");
    const auto kind = avro_kind(name.text());
    if (!kind || (is_primitive(kind) && input.value().size() == 1)) {
      return read_name(name, space, canonical);
    }
    AvroType& type = add(*kind);
    type.source = &source;
    if (kind == AvroKind::array || kind == AvroKind::map) {
      const char* const inside = kind == AvroKind::array ? "items" : "values";
      const Input member = input.at(inside);
      type.members = {read(member, *source.find(inside), space, canonical[inside])};
    } else if (!is_primitive(kind)) {
      define(input, space, type, canonical);
    }
    if (kind == AvroKind::record) read_fields(input.at("fields"), type, canonical["fields"]);
    if (kind == AvroKind::enumeration) read_symbols(input, type);
    if (kind == AvroKind::fixed) type.size = input.at("size").small_number(0);
    read_logical_type(input.value(), type);
    return &type;
  }

  // Java's parser lets a name come before its definition.
  void resolve_early_names() {
    for (const auto& [name, use] : early_) {
      const auto found = known_.find(name);
      if (found == known_.end()) {
        use.first.refuse(fmt::format("unknown type {}; define it, or add a reference to it",
                                     json::quote(use.first.text())));
      }
      *use.second = *found->second;
    }
  }

  // Last, since a default may hold a record that was still being read.
  std::string objection() {
    try {
      for (const auto& [place, name] : loose_names_) {
        place.refuse(json::quote(name) +
                     " is not a valid name: each part must be ASCII letters, digits and _, and "
                     "begin with no digit");
      }
      for (const auto& [value, type] : defaults_) {
        if (!fits(value.value(), *type))
          value.refuse_all_but("a default of the type " + type->name);
      }
    } catch (const UsageError& error) {
      return error.what();
    }
    return {};
  }

 private:
  AvroType& add(AvroKind kind) {
    const auto name =
        kind == AvroKind::choice ? "union" : avro_kind_names.at(static_cast<std::size_t>(kind));
    return types_->emplace_back(AvroType{.kind = kind, .name = std::string(name)});
  }

  const AvroType* read_name(const Input& input, const std::string& space, Json& canonical) {
    const std::string& name = input.text();
    if (name.size() > max_name_bytes) require_name(input, name);
    auto found = known_.find(is_primitive(avro_kind(name)) ? name : full_name(name, space));
    if (found == known_.end()) found = known_.find(name);
    if (found == known_.end() && is_primitive(avro_kind(name))) {
      found = known_.emplace(name, &add(*avro_kind(name))).first;
    }
    if (found == known_.end()) {
      const auto [early, is_new] = early_.try_emplace(full_name(name, space), input, nullptr);
      if (is_new) early->second.second = &types_->emplace_back(AvroType{.name = early->first});
      canonical = early->first;
      return early->second.second;
    }
    canonical = found->first;
    return found->second;
  }

  const AvroType* read_union(const Input& input, const OrderedJson& source,
                             const std::string& space, Json& canonical) {
    AvroType& type = add(AvroKind::choice);
    std::set<std::string_view> names;
    for (const Input& item : items_of(input)) {
      const AvroType* branch =
          read(item, source.items[type.members.size()], space, canonical[type.members.size()]);
      if (branch->kind == AvroKind::choice) item.refuse("a union may not hold a union");
      if (!names.insert(branch->name).second) {
        item.refuse(fmt::format("the union holds {} twice", json::quote(branch->name)));
      }
      type.members.push_back(branch);
    }
    return &type;
  }

  void define(const Input& input, const std::string& space, AvroType& type, Json& canonical) {
    const Input name = input.at("name");
    const auto own_space = input.find("namespace");
    type.name = full_name(name.text(), own_space ? own_space->text() : space);
    require_name(name, avro_simple_name(type.name));
    if (type.name.size() > max_name_bytes) {
      name.refuse(fmt::format("the full name is longer than {} bytes", max_name_bytes));
    }
    if (!is_strict_name(type.name)) loose_names_.emplace_back(name, type.name);
    if (is_primitive(avro_kind(type.name)) || !known_.emplace(type.name, &type).second) {
      name.refuse(fmt::format("the type {} is defined already", json::quote(type.name)));
    }
    defined_->emplace(type.name, &type);
    if (const auto aliases = input.find("aliases")) {
      for (const Input& alias : items_of(*aliases)) {
        type.aliases.insert(full_name(alias.text(), avro_namespace(type.name)));
      }
    }
    canonical["name"] = type.name;
    canonical["aliases"] = type.aliases;
    canonical.erase("namespace");
  }

  std::string add_place(const Input& name, AvroType& type) {
    require_name(name, name.text());
    if (!is_strict_name(name.text())) loose_names_.emplace_back(name, name.text());
    if (!type.places.emplace(name.text(), type.places.size()).second) {
      name.refuse(json::quote(name.text()) + " appears twice");
    }
    return name.text();
  }

  void read_fields(const Input& list, AvroType& type, Json& canonical_fields) {
    const std::string space = avro_namespace(type.name);
    const std::vector<OrderedJson>& sources = type.source->find("fields")->items;
    for (const Input& input : items_of(list)) {
      Json& canonical = canonical_fields[type.fields.size()];
      const OrderedJson& source = sources[type.fields.size()];
      AvroField field{.name = add_place(input.at("name"), type),
                      .has_default = input.value().contains("default"),
                      .source = &source};
      const Input field_type = input.at("type");
      field.type = read(field_type, *source.find("type"), space, canonical["type"]);
      if (const auto aliases = input.find("aliases")) {
        for (const Input& alias : items_of(*aliases)) field.aliases.insert(alias.text());
      }
      if (field.has_default) {
        defaults_.emplace_back(Input(input.value().at("default"), input.path().then("default")),
                               field.type);
      }
      canonical["aliases"] = field.aliases;
      canonical.emplace("order", "ascending");
      type.fields.push_back(std::move(field));
    }
  }

  void read_symbols(const Input& input, AvroType& type) {
    for (const Input& symbol : items_of(input.at("symbols"))) {
      type.symbols.push_back(add_place(symbol, type));
    }
    if (const auto symbol = input.find("default")) {
      type.has_default_symbol = true;
      if (!type.places.contains(symbol->text())) symbol->refuse_all_but("one of the symbols");
    }
  }

  bool fits(const Json& value, const AvroType& type) {
    spend(1);
    const auto all_fit = [&] {
      return std::all_of(value.begin(), value.end(),
                         [&](const Json& item) { return fits(item, *type.members.front()); });
    };
    switch (type.kind) {
      case AvroKind::null:
        return value.is_null();
      case AvroKind::boolean:
        return value.is_boolean();
      case AvroKind::int32:
        return fits_integer<std::int32_t>(value);
      case AvroKind::int64:
        return fits_integer<std::int64_t>(value);
      case AvroKind::float32:
      case AvroKind::float64:
        return value.is_number() || value == "NaN" || value == "Infinity" || value == "-Infinity";
      case AvroKind::bytes:
      case AvroKind::fixed:
      case AvroKind::string:
      case AvroKind::enumeration:  // Java's parser does not look at the symbols.
        return value.is_string();
      case AvroKind::array:
        return value.is_array() && all_fit();
      case AvroKind::map:
        return value.is_object() && all_fit();
      case AvroKind::record:
        return value.is_object() && fits_record(value, type);
      case AvroKind::choice:
        return std::ranges::any_of(type.members,
                                   [&](const AvroType* branch) { return fits(value, *branch); });
    }
    return false;
  }

  template <class Integer>
  static bool fits_integer(const Json& value) {
    if (value.is_number_unsigned()) return std::in_range<Integer>(value.get<std::uint64_t>());
    return value.is_number_integer() && std::in_range<Integer>(value.get<std::int64_t>());
  }

  bool fits_record(const Json& value, const AvroType& type) {
    spend(type.fields.size());
    return std::ranges::all_of(type.fields, [&](const AvroField& field) {
      const auto given = value.find(field.name);
      return given == value.end() ? field.has_default : fits(*given, *field.type);
    });
  }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ <= max_steps) return;
    throw UsageError(fmt::format("checking the defaults takes more than {} steps", max_steps));
  }

  std::deque<AvroType>* types_;
  AvroNames* defined_;
  AvroNames known_;
  std::map<std::string, std::pair<Input, AvroType*>> early_;
  std::vector<std::pair<Input, const AvroType*>> defaults_;
  std::vector<std::pair<Input, std::string>> loose_names_;
  std::size_t steps_ = 0;
};

}  // namespace

std::optional<AvroKind> avro_kind(std::string_view name) {
  if (name == "error") return AvroKind::record;
  const auto* const found = std::ranges::find(avro_kind_names, name);
  if (found == avro_kind_names.end()) return {};
  return static_cast<AvroKind>(found - avro_kind_names.begin());
}

std::string avro_namespace(const std::string& full_name) {
  const std::size_t dot = full_name.rfind('.');
  return dot == std::string::npos ? "" : full_name.substr(0, dot);
}

std::string_view avro_simple_name(std::string_view full_name) {
  return full_name.substr(full_name.rfind('.') + 1);
}

AvroSchema::AvroSchema(Json& document, OrderedJson source,
                       const std::vector<const AvroSchema*>& imports)
    : source_(std::move(source)) {
  AvroNames imported;
  for (const AvroSchema* import : imports) {
    for (const auto& [name, type] : import->defined_) {
      if (imported.emplace(name, type).first->second == type) continue;
      throw UsageError(fmt::format("two references define the type {}", json::quote(name)));
    }
  }
  const Json given = document;
  AvroParser parser(types_, defined_, std::move(imported));
  root_ = parser.read(Input(given), source_, "", document);
  parser.resolve_early_names();
  objection_ = parser.objection();
}

}  // namespace mini_broker::registry
