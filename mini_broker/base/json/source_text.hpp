#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/text.hpp"

// Users' JSON files as text, which the parser does not keep: where things are and how they are
// spelled.
namespace mini_broker::json {

// The text after its byte order mark, if it has one.
std::string_view without_bom(std::string_view text);

// Without a byte order mark. Throws UsageError if it cannot be read or is past the limit.
std::string read_file(const std::string& path, std::size_t max_bytes = max_document_bytes);

struct Member {
  // As spelled, without its quotes. Empty in a list.
  std::string_view key;
  std::string_view value;
};

// The members of an object or list, which must be valid JSON. Any other value has none.
std::vector<Member> members_of(std::string_view text);
// The text of one value of such an object. Empty if it has none with that key.
std::string_view field_of(std::string_view text, const std::string& key);

// The error's message, after the line of `text` that it is about, if that is known.
std::string with_line(std::string_view text, const UsageError& error);

// Runs `step`, and puts the file and the line in front of a UsageError that it throws.
template <class Step>
decltype(auto) in_file(const std::string& name, std::string_view text, Step&& step) {
  try {
    return std::forward<Step>(step)();
  } catch (const UsageError& error) {
    throw UsageError(name + ": " + with_line(text, error));
  }
}

// Gives `read` the file's text. A UsageError gets the file and the line in front.
template <class Read>
decltype(auto) with_file(const std::string& path, const Read& read) {
  const std::string name = printable(path);
  const std::string text = at_place(name, [&] { return read_file(path); });
  return in_file(name, text, [&] { return read(text); });
}

}  // namespace mini_broker::json
