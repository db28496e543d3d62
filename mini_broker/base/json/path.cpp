#include "mini_broker/base/json/path.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "mini_broker/base/text.hpp"

namespace mini_broker::json {

struct Path::Link {
  enum class Form { plain, quoted, label };

  std::shared_ptr<const Link> before;
  Step step;
  Form form = Form::plain;

  [[nodiscard]] std::string text() const {
    const std::string start = before ? before->text() : "";
    const auto* key = std::get_if<std::string>(&step);
    if (key == nullptr) return fmt::format("{}[{}]", start, std::get<std::size_t>(step));
    if (form == Form::label) return *key;
    if (form == Form::quoted) return fmt::format("{}[{}]", start, quote(*key));
    return start.empty() ? shortened(*key) : start + '.' + shortened(*key);
  }
};

std::string shortened(std::string_view text) {
  constexpr std::size_t limit = 80;
  return printable(text.substr(0, limit)) + (text.size() > limit ? "..." : "");
}

std::string quote(std::string_view text) { return '"' + shortened(text) + '"'; }

Path::Path(std::string label)
    : last_(std::make_shared<Link>(Link{nullptr, std::move(label), Link::Form::label})) {}

Path Path::then(Step step) const {
  Path longer;
  longer.last_ = std::make_shared<Link>(Link{last_, std::move(step)});
  return longer;
}

Path Path::then_quoted(std::string key) const {
  Path longer;
  longer.last_ = std::make_shared<Link>(Link{last_, std::move(key), Link::Form::quoted});
  return longer;
}

std::vector<Path::Step> Path::steps() const {
  std::vector<Step> steps;
  for (const Link* link = last_.get(); link != nullptr; link = link->before.get()) {
    if (link->form == Link::Form::label) return {};
    steps.push_back(link->step);
  }
  std::ranges::reverse(steps);
  return steps;
}

std::string Path::in_front_of(std::string_view problem) const {
  const std::string text = last_ ? last_->text() : "";
  return fmt::format("{}{}{}", text, text.empty() ? "" : ": ", problem);
}

}  // namespace mini_broker::json
