#pragma once

#include <cstddef>
#include <string_view>

#include "mini_broker/base/json/document.hpp"

// For documents in other projects' formats, which may nest deeper than ours or hold comments.
namespace mini_broker::json {

struct Syntax {
  std::size_t max_depth = max_document_depth;
  bool comments = false;
  // The text is one line of a file, so an error gives only the column.
  bool one_line = false;
};

// Both refuse what `parse(text)` refuses.
void check_syntax(std::string_view text, const Syntax& syntax);
Json parse(std::string_view text, const Syntax& syntax);

}  // namespace mini_broker::json
