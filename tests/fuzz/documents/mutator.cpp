#include "tests/fuzz/documents/mutator.hpp"

#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/syntax.hpp"

namespace mini_broker::fuzz {
namespace {

using json::Json;
using QuickRandom = std::minstd_rand;

// A value, and the nearest key above it.
struct Place {
  std::string key;
  Json* value;
};

void list_places(const std::string& key, Json& value, std::vector<Place>& places) {
  places.push_back({key, &value});
  if (!value.is_structured()) return;
  for (auto item = value.begin(); item != value.end(); ++item)
    list_places(value.is_object() ? item.key() : key + "[]", *item, places);
}

bool parses(std::string_view text, Json& document) {
  return accepts([&] { document = json::parse(text, {.max_depth = 200}); });
}

template <class Range>
auto& any_of(Range& range, QuickRandom& random) {
  return *std::next(std::begin(range), static_cast<std::ptrdiff_t>(random() % std::size(range)));
}

}  // namespace

struct DocumentMutator::Parts {
  void change(Json& document, QuickRandom& random) const {
    std::vector<Place> places;
    list_places("", document, places);
    const Place& place = any_of(places, random);
    const auto alike = by_key.find(place.key);
    const auto way = random() % 8;
    if (way == 0) {
      *place.value = Json(*any_of(places, random).value);
    } else if (way > 4 || alike == by_key.end()) {
      mutate_in_place(*place.value, random);
    } else {
      graft(*place.value, any_of(way == 1 ? any_of(by_key, random).second : alike->second, random),
            random);
    }
  }

  static void graft(Json& value, const Json& part, QuickRandom& random) {
    if (value.type() != part.type() || !part.is_structured() || part.empty() || random() % 3 == 0) {
      value = part;
      return;
    }
    const auto item = std::next(part.begin(), static_cast<int>(random() % part.size()));
    if (part.is_array()) return value.push_back(*item);
    value[item.key()] = *item;
  }

  [[nodiscard]] std::string mutated_bytes(std::string bytes, std::size_t most) const {
    const std::size_t size = std::min(bytes.size(), most);
    bytes.resize(most);
    bytes.resize(mutate_bytes(bytes.data(), size, most));
    return bytes;
  }

  void mutate_in_place(Json& value, QuickRandom& random) const {
    static const Json edges =
        Json::parse(R"([0, 1, 2, 3, -1, 0.5, -0.0, 1e308, -1e308, 1e-320, 65536,
      2147483647, 2147483648, -2147483648, 3162240000000, 9223372036854775806, 9223372036854775807,
      -9223372036854775808, 18446744073709551615, null, true, false, "", [], {}])");
    if (value.is_string() && random() % 8 != 0) {
      const auto& text = value.get_ref<const std::string&>();
      value = mutated_bytes(text, text.size() + 24);
    } else if (value.is_structured() && !value.empty() && random() % 8 != 0) {
      const auto item = std::next(value.begin(), static_cast<int>(random() % value.size()));
      Json copy = *item;
      if (random() % 2 == 0) {
        value.erase(item);
      } else if (value.is_array()) {
        value.insert(value.begin() + static_cast<int>(random() % value.size()), std::move(copy));
      } else {
        value[mutated_bytes(item.key(), item.key().size() + 8)] = std::move(copy);
      }
    } else {
      value = any_of(edges, random);
    }
  }

  ByteMutator mutate_bytes = nullptr;
  std::map<std::string, std::vector<Json>> by_key;
};

DocumentMutator::DocumentMutator(const Seeds& seeds, std::size_t documents,
                                 ByteMutator mutate_bytes)
    : documents_(documents), parts_(std::make_unique<Parts>()) {
  parts_->mutate_bytes = mutate_bytes;
  std::set<std::string> seen;
  for (std::string_view seed : seeds) {
    for (std::size_t index = 0; index < documents; ++index) {
      Json document;
      std::vector<Place> places;
      if (parses(take_document(seed), document)) list_places("", document, places);
      for (const auto& [key, value] : places) {
        if (seen.insert(key + value->dump()).second) parts_->by_key[key].push_back(*value);
      }
    }
  }
}

DocumentMutator::~DocumentMutator() = default;

std::string DocumentMutator::mutate(std::string_view input, std::size_t most, unsigned seed) const {
  QuickRandom random{seed};
  if (documents_ == 0) return parts_->mutated_bytes(std::string(input), most);
  const std::size_t chosen = random() % (documents_ + 1);
  std::string changed;
  for (std::size_t index = 0; index < documents_; ++index) {
    std::string text(take_document(input));
    if (Json document; index == chosen && random() % 8 != 0 && parses(text, document)) {
      parts_->change(document, random);
      text = document.dump(-1, ' ', false, Json::error_handler_t::ignore);
    } else if (index == chosen) {
      text = parts_->mutated_bytes(text, text.size() + 64);
    }
    changed += text + '\0';
  }
  const std::string rest(input);
  return changed + (chosen == documents_ ? parts_->mutated_bytes(rest, rest.size() + 64) : rest);
}

}  // namespace mini_broker::fuzz
