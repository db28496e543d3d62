#include "mini_broker/analysis/trace/collector.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "mini_broker/base/http/client.hpp"

namespace mini_broker {
namespace {

constexpr std::chrono::seconds collector_patience{3};

http::Url collector_url(const std::string& endpoint) {
  auto url = http::parse_url(endpoint);
  if (!url) {
    throw std::runtime_error(endpoint.find('@') == std::string::npos
                                 ? "it is not an address such as http://localhost:4318"
                                 : "give credentials as a header");
  }
  if (url->target == "/" || url->target.starts_with("/?")) url->target.insert(1, "v1/traces");
  return *url;
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// The form of OTEL_EXPORTER_OTLP_HEADERS, which is that of W3C Baggage.
http::Headers collector_headers(std::string_view text) {
  http::Headers headers;
  while (!text.empty()) {
    const std::string_view header = text.substr(0, text.find(','));
    text.remove_prefix(std::min(header.size() + 1, text.size()));
    if (without_blanks(header).empty()) continue;
    const std::size_t equals = header.find('=');
    const auto& [name, value] =
        headers.emplace_back(without_blanks(header.substr(0, equals)),
                             http::percent_decoded(without_blanks(header.substr(equals + 1))));
    // The message leaves the header out, because it is likely to be a secret.
    if (equals == std::string_view::npos || !http::is_header(name, value))
      throw std::runtime_error("the headers are not of the form name=value,name=value");
  }
  return headers;
}

}  // namespace

void send_to_collector(const std::vector<std::string>& requests,
                       const TraceDestination& destination) {
  const http::Url url = collector_url(destination.endpoint);
  const http::Headers headers = collector_headers(destination.headers);
  for (const std::string& request : requests) {
    const http::Answer answer = http::send({"POST", url, headers, request, collector_patience});
    if (!answer.succeeded())
      throw std::runtime_error(fmt::format("it answered with status {}", answer.status));
  }
}

}  // namespace mini_broker
