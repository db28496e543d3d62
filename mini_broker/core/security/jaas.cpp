#include "mini_broker/core/security/jaas.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {
namespace {

class JaasReader {
 public:
  JaasReader(std::string_view setting, std::string_view text) : setting_(setting), rest_(text) {}

  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  bool take(char letter) {
    if (at_end() || rest_.front() != letter) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // With or without quotes.
  std::string word(std::string_view expected) {
    if (take('"')) return quoted('"');
    if (take('\'')) return quoted('\'');
    std::string bare(rest_.substr(0, rest_.find_first_of(" \t\r\n=;\"'")));
    if (bare.empty()) lacks(expected);
    rest_.remove_prefix(bare.size());
    return bare;
  }

  [[noreturn]] void lacks(std::string_view expected) const {
    refuse(R"({} lacks {}; its form is: MODULE required NAME="VALUE" ...;)", setting_, expected);
  }

 private:
  std::string quoted(char quote) {
    std::string text;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == quote) {
        rest_.remove_prefix(at + 1);
        return text;
      }
      const bool escaped = rest_[at] == '\\' && at + 1 < rest_.size();
      const char letter = rest_[escaped ? ++at : at];
      const std::size_t control = std::string_view("abfnrtv").find(letter);
      text += escaped && control != std::string_view::npos ? "\a\b\f\n\r\t\v"[control] : letter;
    }
    lacks("a closing quote");
  }

  std::string_view setting_;
  std::string_view rest_;
};

}  // namespace

Settings jaas_options(std::string_view setting, std::string_view text) {
  JaasReader reader(setting, text);
  reader.word("a login module");
  reader.word("a flag, such as required");
  Settings options;
  while (!reader.take(';')) {
    std::string name = reader.word("its closing semicolon");
    if (!reader.take('=')) reader.lacks("an = after an option's name");
    options[std::move(name)] = reader.word("an option's value");
  }
  if (!reader.at_end()) refuse("{} goes on after its semicolon, but takes one module", setting);
  return options;
}

}  // namespace mini_broker
