#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>

#include <fmt/format.h>

#include "mini_broker/base/json/document.hpp"

// What the decoders of Avro and Protobuf share.
namespace mini_broker::registry {

// A null or a default takes no bytes, so a few bytes can stand for billions of values. Each value
// writes some text, so this bounds time as well.
inline std::size_t decoded_text_limit(std::size_t input_bytes) {
  return std::min(json::max_document_bytes, (std::size_t{256} << 10) + 256 * input_bytes);
}

// As JSON that no reader takes for an integer.
template <class Number>
std::string floating_text(Number number) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number < 0 ? R"("-Infinity")" : R"("Infinity")";
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace mini_broker::registry
