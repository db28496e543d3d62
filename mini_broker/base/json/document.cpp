#include "mini_broker/base/json/document.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/values.hpp>

#include "mini_broker/base/json/path.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/base/text.hpp"

namespace mini_broker::json {
namespace {

// Builds the document in the same pass that refuses what the parser would let through. A parser
// callback could do that too, but it takes quadratic time over a list of objects.
class DocumentBuilder {
 public:
  // Without `keeps`, each value is dropped once it has been checked.
  DocumentBuilder(const Syntax& syntax, bool keeps) : syntax_(syntax), keeps_(keeps) {}

  Json take() { return std::move(document_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(Json::binary_t& value) { return add(std::move(value)); }
  bool start_object(std::size_t /*size*/) { return enter(Json::value_t::object); }
  bool end_object() { return leave(); }
  bool start_array(std::size_t /*size*/) { return enter(Json::value_t::array); }
  bool end_array() { return leave(); }

  bool key(const std::string& key) {
    const auto [member, is_new] = open_.back()->get_ref<Json::object_t&>().try_emplace(key);
    if (!is_new)
      throw UsageError(fmt::format("the key {} appears twice in one object", quote(key)));
    last_ = &member->second;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) const {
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
  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) {
      if (!keeps_) open_.back()->clear();
      last_ = &open_.back()->emplace_back();
    }
    *last_ = std::move(value);
    return true;
  }

  bool enter(Json::value_t type) {
    if (open_.size() == syntax_.max_depth) {
      throw UsageError(fmt::format("the JSON is nested more than {} deep", syntax_.max_depth));
    }
    add(type);
    open_.push_back(last_);
    return true;
  }

  bool leave() {
    if (!keeps_) open_.back()->clear();
    open_.pop_back();
    return true;
  }

  Syntax syntax_;
  bool keeps_;
  Json document_;
  // The lists and objects that have begun and not ended, and the place of the latest value.
  std::vector<Json*> open_;
  Json* last_ = &document_;
};

Json read_document(std::string_view text, const Syntax& syntax, bool keeps) {
  if (text.size() > max_document_bytes) {
    throw UsageError(fmt::format("the JSON is larger than {} MiB", max_document_bytes >> 20));
  }
  // The parser takes a NUL for the end of its input.
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError("not valid JSON: it holds a NUL byte, as UTF-16 does; JSON must be UTF-8");
  }
  DocumentBuilder builder(syntax, keeps);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, syntax.comments);
  return builder.take();
}

}  // namespace

void check_syntax(std::string_view text, const Syntax& syntax) {
  read_document(text, syntax, /*keeps=*/false);
}

Json parse(std::string_view text, const Syntax& syntax) {
  return read_document(text, syntax, /*keeps=*/true);
}

Json parse(std::string_view text) { return parse(text, Syntax{}); }

std::string compact(const Json& value) { return value.dump(); }

std::string indented(const Json& value) { return value.dump(2); }

}  // namespace mini_broker::json
