#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/formats/json_shapes.hpp"

// Confluent's rules for JSON Schema. They are not those of logic: a changed "format", "if" or
// "contains" passes, and a "const" that becomes an "enum" does not.
namespace mini_broker::registry {
namespace {

using json::Json;
using Parts = std::vector<const Shape*>;

const Json& list_or_map(const Json* value) {
  static const Json none = Json::object();
  return value != nullptr && value->is_structured() ? *value : none;
}

const Json* member_named(const Json& object, const std::string& name) {
  const auto found = object.find(name);
  return found == object.end() ? nullptr : &*found;
}

std::set<std::string> texts_of(const Json* list) {
  std::set<std::string> texts;
  for (const Json& item : list_or_map(list)) texts.insert(json::compact(item));
  return texts;
}

// What an object or array takes beyond the properties or items that it lists.
struct Rest {
  bool is_closed = false;
  const Json* schema = nullptr;
  const Json* unevaluated = nullptr;
};

// A shape with the schema that it is part of.
struct Side {
  [[nodiscard]] const Json* find(const char* keyword) const { return shape->find(keyword); }
  [[nodiscard]] const Json* modern(const char* keyword) const {
    return shapes->is_modern() ? find(keyword) : nullptr;
  }
  [[nodiscard]] Side with(const Shape* other) const { return {shapes, other}; }
  [[nodiscard]] Side at(const Json& node) const { return with(&shapes->of(node)); }
  [[nodiscard]] bool is(ShapeKind kind) const { return shape->kind == kind; }

  [[nodiscard]] bool has_default() const {
    const Json* const value = find("default");
    return value != nullptr && !(value->is_null() && shapes->is_modern());
  }

  [[nodiscard]] const Json& tuple() const {
    const Json* const items = find("items");
    return list_or_map(items != nullptr && items->is_array() ? items : modern("prefixItems"));
  }

  // The schema of every item, unless there is a tuple.
  [[nodiscard]] const Json* each_item() const {
    const Json* const items = find("items");
    if (items == nullptr || items->is_array()) return nullptr;
    return shapes->is_modern() && (items->is_boolean() || !tuple().empty()) ? nullptr : items;
  }

  [[nodiscard]] Rest rest() const {
    const bool is_array = is(ShapeKind::array);
    const Json* value = find(is_array ? "additionalItems" : "additionalProperties");
    const Json* const items = modern("items");
    if (is_array && shapes->is_modern() && (items == nullptr || !items->is_array()))
      value = each_item() == nullptr ? items : nullptr;
    return {value != nullptr && *value == false,
            value != nullptr && value->is_object() ? value : nullptr,
            modern(is_array ? "unevaluatedItems" : "unevaluatedProperties")};
  }

  [[nodiscard]] bool is_open() const {
    const Rest more = rest();
    return !more.is_closed && more.schema == nullptr &&
           (is(ShapeKind::array) || list_or_map(find("patternProperties")).empty()) &&
           (more.unevaluated == nullptr || at(*more.unevaluated).is(ShapeKind::anything));
  }

  Shapes* shapes;
  const Shape* shape;
};

// Gives as many written branches as possible a read branch each, and returns how many.
class BranchPairing {
 public:
  BranchPairing(const std::vector<std::vector<std::size_t>>& readers, Comparison& walk)
      : readers_(&readers), walk_(&walk) {}

  std::size_t count() {
    for (std::size_t written = 0; written < readers_->size(); ++written) {
      tried_.clear();
      place(written);
    }
    return partners_.size();
  }

 private:
  Verdict place(std::size_t written) {
    const auto& candidates = (*readers_)[written];
    walk_->spend(candidates.size());
    for (const std::size_t read : candidates) {
      if (partners_.emplace(read, written).second) return Verdict::yes;
    }
    for (const std::size_t read : candidates) {
      if (!tried_.insert(read).second ||
          walk_->deeper([&] { return place(partners_[read]); }) != Verdict::yes)
        continue;
      partners_[read] = written;
      return Verdict::yes;
    }
    return Verdict::no;
  }

  const std::vector<std::vector<std::size_t>>* readers_;
  Comparison* walk_;
  std::map<std::size_t, std::size_t> partners_;
  std::set<std::size_t> tried_;
};

class JsonRules {
 public:
  explicit JsonRules(Policy policy) : is_lenient_(policy == Policy::lenient) {}

  Outcome run(const JsonSchema& reader, const JsonSchema& writer) {
    Shapes read(reader);
    Shapes written(writer);
    return walk_.run([&] {
      return reads({&read, &read.of(reader.root())}, {&written, &written.of(writer.root())});
    });
  }

 private:
  Verdict reads(Side read, Side written) {
    read.shape = read.shapes->followed(read.shape);
    written.shape = written.shapes->followed(written.shape);
    return walk_.once({read.shape, written.shape}, [&] { return reads_shape(read, written); });
  }

  bool would_read(Side read, Side written) {
    return walk_.quietly([&] { return reads(read, written); }) == Verdict::yes;
  }

  // Where only one side is combined, one of its branches may stand for it.
  bool one_branch_fits(Side read, Side written) {
    const bool is_read = read.shape->is_combined();
    const Shape& whole = is_read ? *read.shape : *written.shape;
    if (whole.parts.size() != 1 && is_read == (whole.kind == ShapeKind::all_of)) return false;
    return std::ranges::any_of(whole.parts, [&](const Shape* part) {
      return is_read ? would_read(read.with(part), written) : would_read(read, written.with(part));
    });
  }

  Verdict reads_shape(Side read, Side written) {
    using enum ShapeKind;
    if (read.shape->is_combined() && written.shape->is_combined()) return branches(read, written);
    if ((read.shape->is_combined() || written.shape->is_combined()) &&
        one_branch_fits(read, written))
      return Verdict::yes;
    if (read.shape->kind != written.shape->kind) {
      const auto is_bytes = [](Side side) {
        return side.find("connect.type") != nullptr && *side.find("connect.type") == "bytes";
      };
      if (written.is(nothing) || read.is(anything) || (is_bytes(read) && is_bytes(written)))
        return Verdict::yes;
      return changed_type(read, written);
    }
    switch (read.shape->kind) {
      case string:
        return strings(read, written);
      case number:
        return numbers(read, written);
      case object:
        return objects(read, written);
      case array:
        return arrays(read, written);
      case constant:
        return require(*read.find("const") == *written.find("const"), "const has changed");
      case enumeration:
        return require(includes(read.find("enum"), written.find("enum")),
                       "the reader's enum lacks a value that may be written");
      case negation:
        return require(would_read(written.at(*written.find("not")), read.at(*read.find("not"))),
                       "the reader's \"not\" excludes more");
      default:
        return Verdict::yes;
    }
  }

  Verdict require(bool holds, std::string_view reason) {
    return holds ? Verdict::yes : walk_.no(reason);
  }

  Verdict changed_type(Side read, Side written) {
    return walk_.no(fmt::format("{} is written, but {} is read", name_of(*written.shape),
                                name_of(*read.shape)));
  }

  bool includes(const Json* all, const Json* some) {
    walk_.spend(list_or_map(all).size() + list_or_map(some).size());
    return std::ranges::includes(texts_of(all), texts_of(some));
  }

  // An upper bound may rise or go, and a lower one fall or go.
  Verdict bound(const Json* read, const Json* written, std::string_view keyword) {
    if (read == nullptr || !read->is_number()) return Verdict::yes;
    if (written == nullptr || !written->is_number())
      return walk_.no(fmt::format("only the reader has {}", keyword));
    const bool is_upper = keyword.starts_with("max") || keyword == "exclusiveMaximum";
    const double widening = read->get<double>() - written->get<double>();
    return require(is_upper ? widening >= 0 : widening <= 0,
                   fmt::format("the reader's {} is stricter", keyword));
  }

  Verdict bounds(Side read, Side written, std::initializer_list<const char*> keywords) {
    Verdict verdict = Verdict::yes;
    for (const char* keyword : keywords)
      verdict &= bound(read.find(keyword), written.find(keyword), keyword);
    return verdict;
  }

  Verdict strings(Side read, Side written) {
    Verdict verdict = bounds(read, written, {"maxLength", "minLength"});
    const Json* const pattern = read.find("pattern");
    const Json* const former = written.find("pattern");
    return verdict &= require(pattern == nullptr || (former != nullptr && *former == *pattern),
                              "the reader has a pattern that the writer has not");
  }

  Verdict numbers(Side read, Side written) {
    Verdict verdict =
        bounds(read, written, {"maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum"});
    if (read.shape->is_integer && !written.shape->is_integer)
      verdict &= changed_type(read, written);
    const Json* const step = read.find("multipleOf");
    const Json* const former = written.find("multipleOf");
    if (step == nullptr || (former != nullptr && *former == *step)) return verdict;
    // Decimal fractions such as 0.1 are not exact in binary.
    const double times = former == nullptr ? 0 : former->get<double>() / step->get<double>();
    return verdict &=
           require(times != 0 && std::abs(times - std::round(times)) <= 1e-15 * std::abs(times),
                   "the reader's multipleOf does not divide the writer's");
  }

  // Equal branches count once.
  Parts distinct(const Parts& parts) {
    std::set<std::tuple<std::string_view, std::string>> seen;
    Parts kept;
    for (const Shape* part : parts) {
      const std::string text = json::compact(*part->source);
      walk_.spend(1 + text.size() / 64);
      if (seen.emplace(name_of(*part), text).second) kept.push_back(part);
    }
    return kept;
  }

  Verdict branches(Side read, Side written) {
    using enum ShapeKind;
    const bool reads_one = read.shape->parts.size() == 1;
    const bool writes_one = written.shape->parts.size() == 1;
    if (read.shape->kind != written.shape->kind && !read.is(any_of) &&
        !(writes_one && (reads_one || read.is(one_of))) && !(reads_one && written.is(all_of))) {
      return changed_type(read, written);
    }
    const Parts readers = distinct(read.shape->parts);
    const Parts writers = distinct(written.shape->parts);
    if (readers.size() > writers.size() && read.is(all_of))
      return walk_.no("the reader's allOf has more conditions");
    if (readers.size() < writers.size() && !written.is(all_of))
      return walk_.no("the reader has fewer branches");
    std::vector<std::vector<std::size_t>> fitting(writers.size());
    for (std::size_t writer = 0; writer < writers.size(); ++writer) {
      for (std::size_t reader = 0; reader < readers.size(); ++reader) {
        if (would_read(read.with(readers[reader]), written.with(writers[writer])))
          fitting[writer].push_back(reader);
      }
    }
    if (BranchPairing(fitting, walk_).count() == std::min(readers.size(), writers.size()))
      return Verdict::yes;
    // The branch in the same place is most likely the one that was meant.
    for (std::size_t index = 0; index < std::min(readers.size(), writers.size()); ++index) {
      if (fitting[index].empty()) reads(read.with(readers[index]), written.with(writers[index]));
    }
    return walk_.no(fmt::format("the branches of {} cannot each be paired with one that reads them",
                                name_of(*written.shape)));
  }

  // The schema that an object or array gives to a property or item that it does not list.
  const Json* cover(Side side, const std::string& name) {
    const Json* const patterns =
        side.is(ShapeKind::object) ? side.find("patternProperties") : nullptr;
    for (const auto& entry : list_or_map(patterns).items()) {
      const RE2& pattern =
          patterns_.try_emplace(entry.key(), entry.key(), RE2::Quiet).first->second;
      if (!pattern.ok())
        Comparison::give_up("RE2 cannot read the pattern " + json::quote(entry.key()));
      walk_.spend(1 + pattern.ProgramSize() * (1 + name.size()) / 64);
      if (RE2::PartialMatch(name, pattern)) return &entry.value();
    }
    const Rest rest = side.rest();
    if (rest.schema != nullptr || rest.is_closed || rest.unevaluated == nullptr) return rest.schema;
    const Side unevaluated = side.at(*rest.unevaluated);
    return unevaluated.is(ShapeKind::nothing) || unevaluated.is(ShapeKind::anything)
               ? nullptr
               : rest.unevaluated;
  }

  [[nodiscard]] bool forgives(Side side) const { return is_lenient_ && side.is(ShapeKind::object); }

  Verdict only_written(Side read, Side part, const std::string& name) {
    if (read.is_open()) return Verdict::yes;
    if (const Json* schema = cover(read, name)) return reads(read.at(*schema), part);
    return require(part.is(ShapeKind::nothing) || forgives(read),
                   "it may be written, but the reader is closed to it");
  }

  Verdict only_read(Side part, Side written, const std::string& name, bool is_needed) {
    if (written.is_open() && part.is(ShapeKind::anything)) return Verdict::yes;
    if (is_needed) return walk_.no("only the reader has it, and requires it without a default");
    if (written.is_open())
      return require(
          forgives(written),
          "only the reader has it, and the writer is open, so it may hold anything there");
    const Json* const schema = cover(written, name);
    return schema == nullptr ? Verdict::yes : reads(part, written.at(*schema));
  }

  Verdict rests(Side read, Side written) {
    const Rest takes = read.rest();
    const Rest gives = written.rest();
    const std::string_view what = read.is(ShapeKind::array) ? "items" : "properties";
    const auto narrowed = [&](std::string_view which) {
      return require(forgives(read), fmt::format("the reader takes fewer {} {}", which, what));
    };
    Verdict verdict = Verdict::yes;
    if (takes.is_closed != gives.is_closed) {
      if (takes.is_closed) verdict = narrowed("additional");
    } else if (takes.schema != nullptr) {
      verdict = gives.schema == nullptr ? narrowed("additional") : walk_.at("*", [&] {
        return reads(read.at(*takes.schema), written.at(*gives.schema));
      });
    }
    if (takes.unevaluated == nullptr) return verdict;
    if (gives.unevaluated == nullptr) return verdict &= narrowed("unevaluated");
    const Side now = read.at(*takes.unevaluated);
    const Side before = written.at(*gives.unevaluated);
    if (before.is(ShapeKind::nothing) || now.is(ShapeKind::anything)) return verdict;
    if (now.is(ShapeKind::nothing) || before.is(ShapeKind::anything))
      return verdict &= narrowed("unevaluated");
    return verdict &= walk_.at("*", [&] { return reads(now, before); });
  }

  // What the presence of a property asks for: other names, or a schema.
  static const Json* dependency(Side side, const std::string& name, bool names) {
    const char* const keyword = !side.shapes->is_modern() ? "dependencies"
                                : names                   ? "dependentRequired"
                                                          : "dependentSchemas";
    const Json* const found = member_named(list_or_map(side.find(keyword)), name);
    return found != nullptr && found->is_array() == names ? found : nullptr;
  }

  Verdict dependencies(Side read, Side written, const std::string& name) {
    Verdict verdict =
        require(includes(dependency(written, name, true), dependency(read, name, true)),
                "the reader requires more properties beside it");
    const Json* const schema = dependency(read, name, false);
    const Json* const former = dependency(written, name, false);
    if (schema == nullptr) return verdict;
    return verdict &= former == nullptr
                          ? walk_.no("only the reader has a schema that depends on it")
                          : reads(read.at(*schema), written.at(*former));
  }

  Verdict objects(Side read, Side written) {
    const Json& takes = list_or_map(read.find("properties"));
    const Json& gives = list_or_map(written.find("properties"));
    const std::set<std::string> required = texts_of(read.find("required"));
    const std::set<std::string> promised = texts_of(written.find("required"));
    walk_.spend(takes.size() + gives.size() + required.size() + promised.size());
    Verdict verdict = bounds(read, written, {"maxProperties", "minProperties"});
    for (const auto& entry : takes.items()) {
      verdict &= walk_.at(entry.key(), [&] {
        const Side part = read.at(entry.value());
        const std::string name = json::compact(entry.key());
        const bool is_needed = required.contains(name) && !part.has_default();
        const Json* const former = member_named(gives, entry.key());
        if (former == nullptr) return only_read(part, written, entry.key(), is_needed);
        Verdict same = require(!is_needed || promised.contains(name),
                               "only the reader requires it, and has no default");
        return same &= reads(part, written.at(*former));
      });
    }
    for (const auto& entry : gives.items()) {
      if (takes.contains(entry.key())) continue;
      verdict &= walk_.at(
          entry.key(), [&] { return only_written(read, written.at(entry.value()), entry.key()); });
    }
    for (const char* keyword : {"dependencies", "dependentRequired", "dependentSchemas"}) {
      for (const auto& entry : list_or_map(read.find(keyword)).items()) {
        walk_.spend();
        verdict &= walk_.at(entry.key(), [&] { return dependencies(read, written, entry.key()); });
      }
    }
    return verdict &= rests(read, written);
  }

  static const Json* contains_bound(Side side, const char* keyword) {
    static const Json one = 1;
    if (!side.shapes->is_modern()) return side.find(keyword);
    if (side.find("contains") == nullptr) return nullptr;
    return side.find(keyword) == nullptr && std::string_view(keyword) == "minContains"
               ? &one
               : side.find(keyword);
  }

  Verdict arrays(Side read, Side written) {
    Verdict verdict = bounds(read, written, {"maxItems", "minItems"});
    for (const char* keyword : {"maxContains", "minContains"})
      verdict &= bound(contains_bound(read, keyword), contains_bound(written, keyword), keyword);
    const auto is_unique = [](Side side) {
      return side.shape->source->value("uniqueItems", false);
    };
    verdict &= require(!is_unique(read) || is_unique(written), "only the reader has uniqueItems");
    if (const Json* items = read.each_item()) {
      verdict &= walk_.at("*", [&] {
        const Json* const former = written.each_item();
        return former == nullptr ? walk_.no("only the reader has a schema for all items")
                                 : reads(read.at(*items), written.at(*former));
      });
    }
    const Json& takes = read.tuple();
    const Json& gives = written.tuple();
    for (std::size_t index = 0; index < std::max(takes.size(), gives.size()); ++index) {
      walk_.spend();
      verdict &= walk_.at(std::to_string(index), [&] {
        if (index >= takes.size()) return only_written(read, written.at(gives[index]), "");
        if (index >= gives.size()) return only_read(read.at(takes[index]), written, "", false);
        return reads(read.at(takes[index]), written.at(gives[index]));
      });
    }
    return verdict &= rests(read, written);
  }

  bool is_lenient_;
  Comparison walk_;
  std::map<std::string, RE2> patterns_;
};

}  // namespace

Outcome json_schema_reads(const JsonSchema& reader, const JsonSchema& writer, Policy policy) {
  return JsonRules(policy).run(reader, writer);
}

}  // namespace mini_broker::registry
