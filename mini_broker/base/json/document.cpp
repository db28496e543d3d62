#include "mini_broker/base/json/document.hpp"

#include <set>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/values.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker::json {
namespace {

// Refuses what the parser would let through. A parser callback could do the same, but it takes
// quadratic time over a list of objects.
class DocumentCheck : public nlohmann::json_sax<Json> {
 public:
  explicit DocumentCheck(const Syntax& syntax) : syntax_(syntax) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_array() override { return leave(); }

  bool key(string_t& key) override {
    if (keys_.back().insert(key).second) return true;
    throw UsageError(fmt::format("the key {} appears twice in one object", quote(key)));
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    // The library's message begins with its own error number, and ends with the whole last token.
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    std::string cause = printable(message.substr(0, 300));
    if (syntax_.one_line) {
      constexpr std::string_view first_line = "parse error at line 1, ";
      if (cause.starts_with(first_line)) cause.replace(0, first_line.size(), "parse error at ");
    }
    throw UsageError("not valid JSON: " + cause);
  }

 private:
  bool enter() {
    if (keys_.size() == syntax_.max_depth) {
      throw UsageError(fmt::format("the JSON is nested more than {} deep", syntax_.max_depth));
    }
    keys_.emplace_back();
    return true;
  }

  bool leave() {
    keys_.pop_back();
    return true;
  }

  Syntax syntax_;
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

void check_syntax(std::string_view text, const Syntax& syntax) {
  if (text.size() > max_document_bytes) {
    throw UsageError(fmt::format("the JSON is larger than {} MiB", max_document_bytes >> 20));
  }
  // The parser takes a NUL for the end of its input.
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError("not valid JSON: it holds a NUL byte, as UTF-16 does; JSON must be UTF-8");
  }
  DocumentCheck events(syntax);
  Json::sax_parse(text, &events, Json::input_format_t::json, /*strict=*/true, syntax.comments);
}

Json parse(std::string_view text, const Syntax& syntax) {
  check_syntax(text, syntax);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, syntax.comments);
}

Json parse(std::string_view text) { return parse(text, Syntax{}); }

std::string compact(const Json& value) { return value.dump(); }

std::string prose_literal(std::string_view text) { return compact(encode_prose(text)); }

std::string indented(const Json& value) { return value.dump(2); }

}  // namespace mini_broker::json
