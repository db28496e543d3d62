#include "mini_broker/registry/formats/json_schema.hpp"

#include <set>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/registry/formats/json_syntax.hpp"
#include "mini_broker/registry/formats/limits.hpp"
#include "mini_broker/runtime/http/query.hpp"

namespace mini_broker::registry {
namespace {

using json::Input;
using json::Json;

constexpr std::size_t max_address_bytes = 2048;

// Unlike Input::at and Input::entries, this keeps a null value and does not decode the key.
Input member_of(const Input& object, const std::string& key) {
  return Input(object.value().at(key), object.path().then(key));
}

void require_type_name(const Input& input) {
  for (const char* name : {"null", "boolean", "integer", "number", "string", "array", "object"}) {
    if (input.text() == name) return;
  }
  input.refuse_all_but("one of null, boolean, integer, number, string, array, object");
}

// The last part of an address, by which a relative "$ref" finds a reference or an "$id".
std::string file_part(const std::string& address) { return address.substr(address.rfind('/') + 1); }

}  // namespace

class JsonSchema::Reader {
 public:
  Reader(JsonSchema& schema, const Imports& imports) : schema_(&schema) {
    const std::string base = id_of(*schema.root_).substr(0, max_address_bytes);
    for (const auto& [name, import] : imports) {
      add_address(name, {import, import->root_});
      add_address(resolve_address(base, name), {import, import->root_});
      for (const auto& [id, node] : import->named_) add_address(id, {import, node});
    }
  }

  void run() {
    read(Input(*schema_->root_), *schema_->root_);
    // By index, because following a "$ref" may add more of them to the list.
    for (std::size_t index = 0; index < refs_.size(); ++index) {  // NOLINT(modernize-loop-convert)
      follow(Ref(refs_[index]));
    }
    for (const Ref& ref : refs_) refuse_loop(*ref.holder, ref.text, 0);
  }

 private:
  struct Ref {
    const Json* holder;
    Input text;
    // The nearest schema around it that has an "$id", where a bare fragment starts.
    const Json* base;
  };
  using Resource = std::pair<const JsonSchema*, const Json*>;

  void add_address(const std::string& address, const Resource& resource) {
    if (address.starts_with('#')) return;
    addresses_[address].insert(resource);
    file_parts_[file_part(address)].insert(resource);
  }

  [[nodiscard]] std::string id_of(const Json& node) const {
    const auto id =
        node.find(schema_->declares("/draft-04/") && !node.contains("$id") ? "id" : "$id");
    return id != node.end() && id->is_string() ? id->get<std::string>() : "";
  }

  [[nodiscard]] std::string address_of(const Json* base) const {
    const auto found = own_addresses_.find(base);
    return found == own_addresses_.end() ? "" : found->second;
  }

  // True if it has an address of its own.
  bool note_names(const Input& input, const Json& outer_base) {
    const Json& node = input.value();
    const auto name = [&](const std::string& text) {
      schema_->named_.emplace(text, &node);
      add_address(text, {schema_, &node});
    };
    for (const char* keyword : {"$anchor", "$dynamicAnchor"}) {
      const auto anchor = node.find(keyword);
      if (anchor != node.end() && anchor->is_string()) name('#' + anchor->get<std::string>());
    }
    const std::string id = id_of(node);
    if (id.starts_with('#')) name(id);
    if (id.empty() || id.starts_with('#')) return false;
    const std::string address =
        resolve_address(address_of(&outer_base), id.substr(0, id.find('#')));
    if (address.size() > max_address_bytes)
      input.refuse(fmt::format("its address is longer than {} bytes", max_address_bytes));
    name(own_addresses_[&node] = address);
    return true;
  }

  void read(const Input& input, const Json& outer_base) {
    const Json& node = input.value();
    if (node.is_boolean() || !seen_.insert(&node).second) return;
    if (!node.is_object()) input.refuse_all_but("a schema: an object, true or false");
    const Json& base = note_names(input, outer_base) ? node : outer_base;
    for (const auto& entry : node.items()) {
      read_keyword(entry.key(), member_of(input, entry.key()), base);
    }
    if (node.contains("$ref")) refs_.push_back({&node, member_of(input, "$ref"), &base});
  }

  void read_keyword(const std::string& name, const Input& input, const Json& base) {
    const Json& value = input.value();
    const auto each = [&](const std::function<void(const Input&)>& check) {
      for (const Input& item : input.list([](const Input& same) { return same; })) check(item);
    };
    const auto read_schema = [&](const Input& item) { read(item, base); };
    const auto require = [&](bool holds, std::string_view expected) {
      if (!holds) input.refuse_all_but(expected);
    };
    switch (keyword_shape(name)) {
      case KeywordShape::anything:
        return;
      case KeywordShape::flag:
        return require(value.is_boolean(), "true or false");
      case KeywordShape::text:
        return require(value.is_string(), "a string");
      case KeywordShape::number:
        return require(value.is_number(), "a number");
      case KeywordShape::number_or_flag:
        return require(value.is_number() || value.is_boolean(), "a number");
      case KeywordShape::count:
        return require(value.is_number() && value >= 0, "a count");
      case KeywordShape::list:
        return require(value.is_array(), "a list");
      case KeywordShape::types:
        return value.is_array() ? each(require_type_name) : require_type_name(input);
      case KeywordShape::names:
        return each([](const Input& item) { static_cast<void>(item.text()); });
      case KeywordShape::schema:
        return read_schema(input);
      case KeywordShape::schemas:
        return each(read_schema);
      case KeywordShape::schema_or_schemas:
        return value.is_array() ? each(read_schema) : read_schema(input);
      case KeywordShape::schema_map:
        require(value.is_object(), "an object");
        for (const auto& entry : value.items()) {
          if (name == "dependencies" && entry.value().is_array()) continue;
          read_schema(member_of(input, entry.key()));
        }
    }
  }

  [[nodiscard]] Resource resource_at(const std::string& address, const Ref& ref) const {
    if (address.empty()) return {schema_, ref.base};
    auto exact = addresses_.find(resolve_address(address_of(ref.base), address));
    if (exact == addresses_.end()) exact = addresses_.find(address);
    if (exact != addresses_.end() && exact->second.size() == 1) return *exact->second.begin();
    const auto close = file_parts_.find(file_part(address));
    if (close == file_parts_.end()) {
      ref.text.refuse(json::quote(address) + " is not among the references; nothing is downloaded");
    }
    const std::set<Resource>& found = (exact == addresses_.end() ? close : exact)->second;
    if (found.size() > 1) ref.text.refuse(json::quote(address) + " could mean several schemas");
    return *found.begin();
  }

  static const Json* part_of(const Resource& resource, const std::string& fragment) {
    if (!fragment.empty() && fragment.front() != '/') {
      const auto found = resource.first->named_.find('#' + fragment);
      return found == resource.first->named_.end() ? nullptr : found->second;
    }
    try {
      std::string pointer;
      for (const std::string& segment : http::path_segments(fragment)) pointer += '/' + segment;
      // Confluent's registry lets "$defs" stand for "definitions".
      if (pointer.starts_with("/$defs/") && !resource.second->contains(Json::json_pointer(pointer)))
        pointer.replace(0, std::string_view("/$defs").size(), "/definitions");
      return &resource.second->at(Json::json_pointer(pointer));
    } catch (const Json::exception&) {
      return nullptr;
    }
  }

  void follow(const Ref& ref) {
    const std::string& text = ref.text.text();
    // The drafts' own schemas are known everywhere, and never change.
    const bool is_draft = text.starts_with("http://json-schema.org/draft") ||
                          text.starts_with("https://json-schema.org/draft");
    if (is_draft && !addresses_.contains(text.substr(0, text.find('#')))) return;
    const std::size_t hash = std::min(text.find('#'), text.size());
    const Resource resource = resource_at(text.substr(0, hash), ref);
    const Json* const target = json::at_place(ref.text.path(), [&] {
      return part_of(resource, text.substr(std::min(hash + 1, text.size())));
    });
    if (target == nullptr) ref.text.refuse(json::quote(text) + " leads nowhere");
    schema_->targets_[ref.holder] = target;
    // It may stand under a keyword that holds no schemas, where nothing has read it yet.
    const bool is_whole_import = resource.first != schema_ && target == resource.second;
    if (!is_whole_import) read(Input(*target, json::Path(json::quote(text))), *resource.second);
  }

  // A schema that applies itself to the same value would keep a validator busy for ever.
  void refuse_loop(const Json& node, const Input& place, std::size_t depth) {
    if (loop_free_.contains(&node)) return;
    if (depth > max_nesting) {
      place.refuse(fmt::format("it leads to itself, or through more than {} schemas", max_nesting));
    }
    if (const Json* target = schema_->target(node)) refuse_loop(*target, place, depth + 1);
    for (const char* keyword : {"allOf", "anyOf", "oneOf"}) {
      if (!node.contains(keyword)) continue;
      for (const Json& branch : node.at(keyword)) refuse_loop(branch, place, depth + 1);
    }
    loop_free_.insert(&node);
  }

  JsonSchema* schema_;
  std::map<std::string, std::set<Resource>> addresses_;
  std::map<std::string, std::set<Resource>> file_parts_;
  std::map<const Json*, std::string> own_addresses_;
  std::vector<Ref> refs_;
  std::unordered_set<const Json*> seen_;
  std::unordered_set<const Json*> loop_free_;
};

JsonSchema::JsonSchema(const Json& document, const Imports& imports) : root_(&document) {
  for (const auto& [name, import] : imports) imports_.push_back(import);
  Reader(*this, imports).run();
}

bool JsonSchema::declares(std::string_view draft) const {
  const auto address = root_->find("$schema");
  return address != root_->end() && address->is_string() &&
         std::string_view(address->get_ref<const std::string&>()).substr(0, 100).find(draft) !=
             std::string_view::npos;
}

const Json* JsonSchema::target(const Json& holder) const {
  if (!holder.contains("$ref")) return nullptr;
  if (const auto own = targets_.find(&holder); own != targets_.end()) return own->second;
  for (const JsonSchema* import : imports_) {
    const auto found = import->targets_.find(&holder);
    if (found != import->targets_.end()) return found->second;
  }
  return nullptr;
}

}  // namespace mini_broker::registry
