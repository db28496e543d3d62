#include <mini_broker/page.hpp>

#include <page_assets.hpp>

#include "mini_broker/analysis/page/page_data.hpp"
#include "mini_broker/analysis/page/page_html.hpp"
#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker {
namespace {

std::string page_script() {
  std::string script = "\"use strict\";\n";
  for (const std::string_view part : page_assets::scripts) script += part;
  return script;
}

// Allows our own script and style, by their hashes, and nothing else.
std::string page_policy() {
  const auto hash = [](std::string_view text) {
    return "'sha256-" + json::to_base64(crypto::hash("SHA256", text)) + '\'';
  };
  return "default-src 'none'; script-src " + hash(page_script()) + "; style-src " +
         hash(page_assets::style) +
         "; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";
}

std::string page_html(const std::string& policy, std::string_view data) {
  std::string html =
      "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"" +
      policy +
      "\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>mini-broker</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>";
  html.append(page_assets::style).append("</style>\n</head>\n<body>\n").append(page_assets::markup);
  if (!data.empty()) {
    html += R"(<script type="application/json" id="data">)";
    // JSON has "<" only inside strings. Without it, nothing there can end the element.
    for (auto next = data.find('<'); next != std::string_view::npos; next = data.find('<')) {
      html.append(data.substr(0, next)).append("\\u003c");
      data.remove_prefix(next + 1);
    }
    html.append(data).append("</script>\n");
  }
  html += "<script>" + page_script() + "</script>\n</body>\n</html>\n";
  return html;
}

}  // namespace

std::string page_with(std::string_view data) { return page_html(page_policy(), data); }

std::string timeline_page(const History& history, const Snapshot& snapshot, const PageText& text) {
  return page_with(page_data(history, snapshot, check(history), text));
}

LivePage live_page() {
  const std::string policy = page_policy() + "; connect-src 'self'";
  return {page_html(policy, {}), policy + "; frame-ancestors 'none'"};
}

}  // namespace mini_broker
