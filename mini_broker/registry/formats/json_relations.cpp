#include "mini_broker/registry/formats/json_relations.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "mini_broker/registry/formats/json_keywords.hpp"
#include "mini_broker/registry/formats/json_limits.hpp"

namespace mini_broker::registry {

using json::Json;

const Json& any_value_schema() {
  static const Json schema = true;
  return schema;
}

const Json* JsonRelations::target(const Json& schema) const {
  const Json* const found = reader_->target(schema);
  return found == nullptr ? writer_->target(schema) : found;
}

std::optional<std::vector<const Json*>> JsonRelations::property_schemas(const Json& schema,
                                                                        const std::string& name) {
  std::vector<const Json*> found;
  if (const Json* properties = keyword_in(schema, "properties")) {
    if (const Json* own = keyword_in(*properties, name)) found.push_back(own);
  }
  if (const Json* patterns = keyword_in(schema, "patternProperties")) {
    for (const auto& entry : patterns->items()) {
      auto& pattern = patterns_[entry.key()];
      if (!pattern) pattern = std::make_shared<const RE2>(entry.key(), RE2::Quiet);
      if (!pattern->ok()) return {};
      walk_->spend(1 + (name.size() + 1) * pattern->ProgramSize() / 64);
      if (RE2::PartialMatch(name, *pattern)) found.push_back(&entry.value());
    }
  }
  const Json* const additional = keyword_in(schema, "additionalProperties");
  if (found.empty()) found.push_back(additional == nullptr ? &any_value_schema() : additional);
  return found;
}

bool JsonRelations::same(const Json& left, const Json& right) {
  return all_same({{&left, &right}});
}

bool JsonRelations::same_keyword(const Json& left, const Json& right, const std::string& name) {
  Pairs open;
  return may_be_same(left, right, name, open) && all_same(std::move(open));
}

bool JsonRelations::all_same(Pairs open) {
  std::set<Pairs::value_type> seen;
  while (!open.empty()) {
    const auto [left, right] = open.back();
    open.pop_back();
    if (!seen.emplace(left, right).second) continue;
    if (!left->is_object() || !right->is_object()) {
      if (*left != *right) return false;
      continue;
    }
    for (const auto& entry : left->items()) {
      if (!may_be_same(*left, *right, entry.key(), open)) return false;
    }
    for (const auto& entry : right->items()) {
      if (left->contains(entry.key())) continue;
      if (!may_be_same(*left, *right, entry.key(), open)) return false;
    }
  }
  return true;
}

bool JsonRelations::may_be_same(const Json& left, const Json& right, const std::string& name,
                                Pairs& open) {
  walk_->spend();
  const Keyword keyword = json_keyword(name);
  if (keyword.role == KeywordRole::note) return true;
  const Json* const one = keyword_in(left, name);
  const Json* const other = keyword_in(right, name);
  if (one == nullptr || other == nullptr) return one == other;
  if (keyword.role == KeywordRole::dynamic) return false;
  walk_->spend(one->size());
  if (name == "$ref") {
    open.emplace_back(target(left), target(right));
  } else if (keyword.shape < KeywordShape::schema) {
    return *one == *other;
  } else if (keyword.shape != KeywordShape::schema_map && !one->is_array()) {
    open.emplace_back(one, other);
  } else {
    if (one->type() != other->type() || one->size() != other->size()) return false;
    for (auto mine = one->begin(), theirs = other->begin(); mine != one->end(); ++mine, ++theirs) {
      if (one->is_object() && mine.key() != theirs.key()) return false;
      open.emplace_back(&*mine, &*theirs);
    }
  }
  return true;
}

bool JsonRelations::disjoint(const Json& left, const Json& right, unsigned among, int depth) {
  // Enough for a property that tells events apart, behind a few "$ref"s.
  constexpr int max_depth = 8;
  walk_->spend();
  if (depth > max_depth) return false;
  // Older drafts ignore the neighbours of a "$ref".
  if (const Json* behind = target(left)) return disjoint(*behind, right, among, depth + 1);
  if (const Json* behind = target(right)) return disjoint(left, *behind, among, depth + 1);
  const auto ours = listed_values(left);
  const auto theirs = listed_values(right);
  walk_->spend((ours ? ours->size() + 1 : 1) * (theirs ? theirs->size() + 1 : 1));
  among &= kinds_in(left) & kinds_in(right);
  if (among == 0) return true;
  if (ours && theirs) {
    const auto equal = [](const Json* one, const Json* other) { return *one == *other; };
    return std::ranges::find_first_of(*ours, *theirs, equal) == ours->end();
  }
  return among == kinds::object && (requires_what_other_bars(left, right, depth) ||
                                    requires_what_other_bars(right, left, depth));
}

bool JsonRelations::requires_what_other_bars(const Json& schema, const Json& other, int depth) {
  const Json* const required = keyword_in(schema, "required");
  return required != nullptr &&
         std::any_of(required->begin(), required->end(), [&](const Json& name) {
           const auto ours = property_schemas(schema, name.get_ref<const std::string&>());
           const auto theirs = property_schemas(other, name.get_ref<const std::string&>());
           return ours && theirs &&
                  disjoint(*ours->front(), *theirs->front(), kinds::all, depth + 1);
         });
}

}  // namespace mini_broker::registry
