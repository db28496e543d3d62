#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/registry/formats/json_keywords.hpp"
#include "mini_broker/registry/formats/json_limits.hpp"
#include "mini_broker/registry/formats/json_relations.hpp"
#include "mini_broker/registry/formats/json_schema.hpp"

namespace mini_broker::registry {
namespace {

using json::Json;

const Json& keyword_or_any(const Json& schema, const std::string& name) {
  const Json* const found = keyword_in(schema, name);
  return found == nullptr ? any_value_schema() : *found;
}

// The keywords of a schema that have this role.
std::vector<std::string> keywords_with(const Json& schema, KeywordRole role) {
  std::vector<std::string> names;
  if (!schema.is_object()) return names;
  for (const auto& entry : schema.items()) {
    if (json_keyword(entry.key()).role == role) names.push_back(entry.key());
  }
  return names;
}

// Confluent's registry takes a schema that names no draft for draft 7.
std::string draft_of(const Json& schema) {
  const Json* const named = keyword_in(schema, "$schema");
  std::string draft =
      named == nullptr ? "//json-schema.org/draft-07/schema" : named->get<std::string>();
  if (draft.ends_with('#')) draft.pop_back();
  return draft.substr(draft.find(':') + 1);
}

// Proves that the writer's values are among the reader's. `among` narrows the writer's values to
// some kinds, which lets a list of types meet a list of branches.
class JsonInclusion {
 public:
  JsonInclusion(const JsonSchema& reader, const JsonSchema& writer)
      : relations_(reader, writer, walk_) {}

  Outcome run(const Json& reader, const Json& writer) {
    return walk_.run([&] {
      if (draft_of(reader) != draft_of(writer)) return changed("$schema");
      return reads(reader, writer);
    });
  }

 private:
  using WriterCheck = std::function<Verdict(const Json& writer, unsigned among)>;

  Verdict changed(const std::string& keyword) {
    return walk_.unknown(json::quote(keyword) + " has changed, and its changes are not understood");
  }

  Verdict reads(const Json& reader, const Json& writer, unsigned among = kinds::all) {
    const auto check = [&] {
      if (keywords_with(reader, KeywordRole::combiner).empty()) {
        return reads_each_part(reader, writer, among);
      }
      // Comparing an "allOf" part by part can fail even for equal schemas, so test equality too.
      return walk_.any(2, [&](std::size_t way) {
        if (way == 0) return reads_each_part(reader, writer, among);
        return relations_.same(reader, writer) ? Verdict::yes : Verdict::no;
      });
    };
    // Only a "$ref" can bring the walk back to a pair.
    if (!reader.contains("$ref") && !writer.contains("$ref")) return walk_.deeper(check);
    return walk_.once({&reader, &writer, among}, check);
  }

  Verdict reads_each_part(const Json& reader, const Json& writer, unsigned among) {
    walk_.spend(reader.size() + writer.size());
    const Json* const read_target = relations_.target(reader);
    // Older drafts ignore the neighbours of a "$ref", so only its target is sure to hold.
    if (const Json* written_target = relations_.target(writer)) {
      const bool both_refer = read_target != nullptr && same_beside_ref(reader, writer);
      return reads(both_refer ? *read_target : reader, *written_target, among);
    }
    for (const KeywordRole role : {KeywordRole::entangled, KeywordRole::dynamic}) {
      const auto names = keywords_with(reader, role);
      if (names.empty()) continue;
      if (relations_.same(reader, writer)) return Verdict::yes;
      return walk_.unknown(fmt::format("changes around {} are not understood", names.front()));
    }
    Verdict verdict = reads_own(reader, writer, among);
    if (read_target != nullptr) verdict &= reads(*read_target, writer, among);
    if (const Json* parts = keyword_in(reader, "allOf")) {
      for (const Json& part : *parts) verdict &= reads(part, writer, among);
    }
    if (const Json* branches = keyword_in(reader, "anyOf")) {
      verdict &= some_branch_reads(*branches, writer, among);
    }
    if (reader.contains("oneOf") && !relations_.same_keyword(reader, writer, "oneOf")) {
      const Verdict some = some_branch_reads(reader.at("oneOf"), writer, among);
      verdict &= some == Verdict::yes ? exclusive(reader.at("oneOf"), among) : some;
    }
    return verdict;
  }

  bool same_beside_ref(const Json& reader, const Json& writer) {
    if (!keywords_with(reader, KeywordRole::entangled).empty()) {
      return relations_.same(reader, writer);
    }
    for (const Json* side : {&reader, &writer}) {
      for (const auto& entry : side->items()) {
        if (entry.key() == "$ref") continue;
        if (!relations_.same_keyword(reader, writer, entry.key())) return false;
      }
    }
    return true;
  }

  // The check must pass for the writer's own keywords, for one part of its "allOf", or for every
  // branch of its "anyOf" or "oneOf".
  Verdict holds_for(const Json& writer, unsigned among, const WriterCheck& check) {
    const auto inside = [&](const Json& part) {
      return walk_.deeper([&] { return holds_for(part, among, check); });
    };
    if (const Json* behind = relations_.target(writer)) return inside(*behind);
    walk_.spend(keyword_or_any(writer, "enum").size());
    among &= kinds_in(writer);
    if (among == 0) return Verdict::yes;
    std::vector<Comparison::Check> ways;
    for (const char* keyword : {"anyOf", "oneOf"}) {
      const Json* const branches = keyword_in(writer, keyword);
      if (branches == nullptr) continue;
      ways.emplace_back([&inside, branches] {
        Verdict verdict = Verdict::yes;
        for (const Json& branch : *branches) verdict &= inside(branch);
        return verdict;
      });
    }
    if (const Json* parts = keyword_in(writer, "allOf")) {
      for (const Json& part : *parts) ways.emplace_back([&inside, &part] { return inside(part); });
    }
    // Skip a writer that has only branches: checking it would add a misleading reason.
    if (ways.empty() || has_own_keywords(writer)) {
      ways.emplace_back([&] { return check(writer, among); });
    }
    return walk_.any(ways.size(), [&](std::size_t way) { return ways[way](); });
  }

  bool has_own_keywords(const Json& schema) {
    walk_.spend(schema.size());
    return !keywords_with(schema, KeywordRole::limit).empty() ||
           !keywords_with(schema, KeywordRole::opaque).empty();
  }

  Verdict some_branch_reads(const Json& branches, const Json& whole_writer, unsigned whole_among) {
    return holds_for(whole_writer, whole_among, [&](const Json& writer, unsigned among) {
      Verdict verdict = Verdict::yes;
      for (unsigned kind = 1; kind <= among; kind <<= 1) {
        if ((among & kind) != 0) verdict &= some_branch_reads_kind(branches, writer, kind);
      }
      return verdict;
    });
  }

  Verdict some_branch_reads_kind(const Json& branches, const Json& writer, unsigned kind) {
    std::vector<const Json*> fitting;
    for (const Json& branch : branches) {
      if (!relations_.disjoint(branch, writer, kind)) fitting.push_back(&branch);
    }
    if (fitting.empty()) {
      return walk_.no(fmt::format("a value of the type {} may be written that no branch reads",
                                  kinds::name_of(kind)));
    }
    return walk_.any(fitting.size(),
                     [&](std::size_t index) { return reads(*fitting[index], writer, kind); });
  }

  Verdict exclusive(const Json& branches, unsigned among) {
    for (std::size_t one = 0; one < branches.size(); ++one) {
      for (std::size_t other = one + 1; other < branches.size(); ++other) {
        if (relations_.disjoint(branches[one], branches[other], among)) continue;
        return walk_.unknown(fmt::format(
            "oneOf has changed, and a value may fit both branch {} and {}; use anyOf, or a "
            "required property with a const",
            one, other));
      }
    }
    return Verdict::yes;
  }

  // The reader's keywords, without its combiners.
  Verdict reads_own(const Json& reader, const Json& whole_writer, unsigned whole_among) {
    if (reader != false && !has_own_keywords(reader)) return Verdict::yes;
    return holds_for(whole_writer, whole_among, [&](const Json& writer, unsigned among) {
      if (reader == false) return walk_.no("the writer may have this, and the reader forbids it");
      walk_.spend(keyword_or_any(reader, "enum").size());
      Verdict verdict = Verdict::yes;
      for (const std::string& reason : tighter_limits(reader, writer, among)) {
        verdict &= walk_.no(reason);
      }
      for (const Json* side : {&reader, &writer}) {
        for (const std::string& name : keywords_with(*side, KeywordRole::opaque)) {
          if (!relations_.same_keyword(reader, writer, name)) verdict &= changed(name);
        }
      }
      if ((among & kinds::array) != 0) verdict &= reads_items(reader, writer);
      if ((among & kinds::object) != 0) {
        verdict &= finds_required(reader, writer);
        verdict &= reads_named_properties(reader, writer);
        verdict &= walk_.at("*", [&] { return reads_other_properties(reader, writer); });
      }
      return verdict;
    });
  }

  Verdict reads_items(const Json& reader, const Json& writer) {
    Verdict verdict = Verdict::yes;
    for (const char* keyword : {"prefixItems", "items", "additionalItems"}) {
      const Json& read = keyword_or_any(reader, keyword);
      const Json& written = keyword_or_any(writer, keyword);
      verdict &= walk_.at("*", [&] {
        if (!read.is_array() && !written.is_array()) return reads(read, written);
        if (read.type() != written.type() || read.size() != written.size()) return changed(keyword);
        Verdict places = Verdict::yes;
        for (std::size_t at = 0; at < read.size(); ++at) places &= reads(read[at], written[at]);
        return places;
      });
    }
    return verdict;
  }

  Verdict finds_required(const Json& reader, const Json& writer) {
    Verdict verdict = Verdict::yes;
    if (!reader.contains("required")) return verdict;
    std::set<std::string> written;
    if (writer.contains("required")) writer.at("required").get_to(written);
    walk_.spend(written.size() + reader.at("required").size());
    for (const Json& item : reader.at("required")) {
      const auto& name = item.get_ref<const std::string&>();
      const Json& property = keyword_or_any(keyword_or_any(reader, "properties"), name);
      if (written.contains(name) || property.contains("default")) continue;
      verdict &= walk_.at(name, [&] {
        return walk_.no("the writer may leave it out, and the reader requires it with no default");
      });
    }
    return verdict;
  }

  Verdict reads_named_properties(const Json& reader, const Json& writer) {
    std::set<std::string> names;
    for (const Json* side : {&reader, &writer}) {
      if (!side->contains("properties")) continue;
      for (const auto& entry : side->at("properties").items()) names.insert(entry.key());
    }
    Verdict verdict = Verdict::yes;
    for (const std::string& name : names) {
      verdict &= walk_.at(name, [&] { return reads_property(reader, writer, name); });
    }
    return verdict;
  }

  Verdict reads_property(const Json& reader, const Json& writer, const std::string& name) {
    const auto read = relations_.property_schemas(reader, name);
    const auto written = relations_.property_schemas(writer, name);
    if (!read || !written) return walk_.unknown("a pattern in patternProperties is not understood");
    Verdict verdict = Verdict::yes;
    for (const Json* schema : *read) {
      verdict &= walk_.any(written->size(),
                           [&](std::size_t index) { return reads(*schema, *(*written)[index]); });
    }
    if (verdict == Verdict::no && written->front() == &any_value_schema()) {
      walk_.no("the writer's schema does not name it and is open, so it may hold anything there");
    }
    return verdict;
  }

  // Compares the properties that neither schema lists by name.
  Verdict reads_other_properties(const Json& reader, const Json& writer) {
    const Json none = Json::object();
    const auto patterns_of = [&](const Json& schema) -> const Json& {
      return schema.contains("patternProperties") ? schema.at("patternProperties") : none;
    };
    // Any of the writer's patterns may match such a name, but for those that are ruled out.
    const auto reads_the_rest = [&](const Json& schema, const Json& ruled_out) {
      Verdict verdict = reads(schema, keyword_or_any(writer, "additionalProperties"));
      for (const auto& entry : patterns_of(writer).items()) {
        if (!ruled_out.contains(entry.key())) verdict &= reads(schema, entry.value());
      }
      return verdict;
    };
    Verdict verdict =
        reads_the_rest(keyword_or_any(reader, "additionalProperties"), patterns_of(reader));
    for (const auto& entry : patterns_of(reader).items()) {
      const Json* const twin = keyword_in(patterns_of(writer), entry.key());
      verdict &=
          twin == nullptr ? reads_the_rest(entry.value(), none) : reads(entry.value(), *twin);
    }
    return verdict;
  }

  Comparison walk_;
  JsonRelations relations_;
};

}  // namespace

Outcome json_schema_reads(const JsonSchema& reader, const JsonSchema& writer) {
  return JsonInclusion(reader, writer).run(reader.root(), writer.root());
}

}  // namespace mini_broker::registry
