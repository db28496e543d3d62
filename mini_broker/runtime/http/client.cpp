#include "mini_broker/runtime/http/client.hpp"

#include <chrono>
#include <functional>
#include <limits>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/input.hpp"

namespace mini_broker::http {
namespace {

constexpr std::chrono::seconds answer_patience{30};

bool is_one_word(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; });
}

// "HOST:PORT"
std::string authority_of(std::string_view url) {
  std::string_view rest = url.substr(url.starts_with("http://") ? 7 : 0);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  const std::size_t colon = rest.find_last_not_of("0123456789");
  if (!is_one_word(rest) || rest.find_first_of("/@") != std::string_view::npos || colon == 0 ||
      colon >= rest.size() - 1 || rest[colon] != ':') {
    refuse("expected an address such as http://127.0.0.1:40123, found {}", json::quote(url));
  }
  return std::string(rest);
}

std::string request_text(const std::string& authority, const std::string& token,
                         const Request& request) {
  if (!is_one_word(token)) refuse("the token holds a space or a character that is not ASCII");
  return fmt::format(
      "{} {}{}{} HTTP/1.1\r\nHost: {}\r\n{}Content-Type: application/json\r\n"
      "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
      request.method, request.path, request.query.empty() ? "" : "?", request.query, authority,
      token.empty() ? "" : "Authorization: Bearer " + token + "\r\n", request.body.size(),
      request.body);
}

}  // namespace

Response send_request(const std::string& url, const std::string& token, const Request& request,
                      std::chrono::milliseconds wait) {
  namespace asio = boost::asio;
  using boost::system::error_code;
  const std::string authority = authority_of(url);
  const std::string text = request_text(authority, token, request);
  std::string host = authority.substr(0, authority.rfind(':'));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });

  boost::beast::flat_buffer buffer;
  buffer.reserve(std::size_t{1} << 16);
  boost::beast::http::response_parser<boost::beast::http::string_body> parser;
  parser.body_limit(std::numeric_limits<std::int32_t>::max());
  asio::io_context io;
  asio::ip::tcp::socket socket(io);
  error_code error;
  const auto require_success = [&] {
    if (error) throw std::runtime_error(fmt::format("no answer from {}: {}", url, error.message()));
  };
  const std::function<void(error_code, std::size_t)> done = [&](error_code result, std::size_t) {
    error = result;
  };
  const auto finish = [&] {
    error = asio::error::timed_out;
    io.restart();
    io.run_for(answer_patience + wait);
    require_success();
  };

  const auto addresses =
      asio::ip::tcp::resolver(io).resolve(host, authority.substr(authority.rfind(':') + 1), error);
  require_success();
  asio::async_connect(socket, addresses, [&](error_code result, const auto&) { error = result; });
  finish();
  asio::async_write(socket, asio::buffer(text), done);
  finish();
  boost::beast::http::async_read(socket, buffer, parser, done);
  finish();
  return {.status = parser.get().result_int(), .body = std::move(parser.get().body())};
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text)
    encoded += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  return encoded;
}

}  // namespace mini_broker::http
