#include "mini_broker/contracts/matching/media_type.hpp"

#include <array>
#include <set>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"
#include "mini_broker/contracts/matching/value.hpp"

namespace mini_broker::pact {
namespace {

struct Signature {
  std::string_view start;
  std::string_view type;
};

constexpr auto signatures = std::to_array<Signature>({
    {"\x89PNG", "image/png"},
    {"\xFF\xD8\xFF", "image/jpeg"},
    {"GIF8", "image/gif"},
    {"%PDF", "application/pdf"},
    {"\x1F\x8B\x08", "application/gzip"},
    {"\x28\xB5\x2F\xFD", "application/zstd"},
    {"PK\x03\x04", "application/zip"},
    {"<?xml", "text/xml"},
    {"<!DOCTYPE html", "text/html"},
    {"<html", "text/html"},
    {"<", "application/xml"},
});

constexpr std::string_view plain_media_type = "text/plain";
constexpr std::string_view binary_media_type = "application/octet-stream";

}  // namespace

std::string base_media_type(std::string_view type) {
  std::string base;
  for (const char c : type.substr(0, type.find(';'))) {
    if (c != ' ') base += ascii::lower(c);
  }
  return base;
}

bool is_json_type(std::string_view type) {
  const std::string base = base_media_type(type);
  return base.starts_with(json_media_type) || base.ends_with("+json");
}

bool is_text_type(std::string_view type) {
  const std::string base = base_media_type(type);
  return base.starts_with("text/") || base.ends_with("xml") || is_json_type(base);
}

std::string_view sniff_media_type(std::string_view bytes) {
  for (const auto& [start, type] : signatures) {
    if (bytes.starts_with(start)) return type;
  }
  if (const Document document(bytes); document.root().is_container()) return json_media_type;
  const bool is_text = json::is_utf8(bytes) && bytes.find('\0') == std::string_view::npos;
  return is_text ? plain_media_type : binary_media_type;
}

void require_sniffable(std::string_view type) {
  std::set<std::string_view> known{json_media_type, plain_media_type, binary_media_type};
  for (const Signature& signature : signatures) known.insert(signature.type);
  if (!known.contains(type)) {
    refuse("{} cannot be told from a message's bytes; these can: {}", json::quote(type),
           list_of(known));
  }
}

}  // namespace mini_broker::pact
