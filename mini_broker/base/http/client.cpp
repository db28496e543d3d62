#include "mini_broker/base/http/client.hpp"

#include <algorithm>
#include <cstdint>
#include <future>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <boost/beast/http/basic_parser.hpp>

#include "mini_broker/base/http/channel.hpp"
#include "mini_broker/base/signals.hpp"

// Only Beast's bare parser is used. Its messages and streams take several times as long to compile.
namespace mini_broker::http {
namespace {

namespace beast = boost::beast;

class AnswerParser final : public beast::http::basic_parser<false> {
 public:
  explicit AnswerParser(const ClientRequest& request) : request_(request) {}

  Answer answer;

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_response_impl(int status, Text /*reason*/, int /*version*/, Error& /*error*/) override {
    answer.status = status;
  }
  void on_field_impl(beast::http::field name, Text /*spelled*/, Text value,
                     Error& /*error*/) override {
    if (name == beast::http::field::location) answer.location.assign(value.data(), value.size());
  }
  std::size_t on_body_impl(Text bytes, Error& /*error*/) override {
    if (request_.take_body && answer.succeeded()) {
      request_.take_body({bytes.data(), bytes.size()});
    } else {
      answer.body.append(bytes.data(), bytes.size());
    }
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }
  void on_request_impl(beast::http::verb, Text, Text, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  const ClientRequest& request_;
};

std::string request_text(const ClientRequest& request) {
  std::string text =
      fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: mini-broker\r\nConnection: close\r\n",
                  request.method, request.url.target, request.url.authority());
  if (request.method != "GET") {
    text += fmt::format("Content-Type: application/json\r\nContent-Length: {}\r\n",
                        request.body.size());
  }
  for (const auto& [name, value] : request.headers) {
    if (!is_header(name, value)) throw std::runtime_error("a header has a control character");
    text += fmt::format("{}: {}\r\n", name, value);
  }
  return text.append("\r\n").append(request.body);
}

// `unread` holds what has arrived and is not parsed yet.
Answer read_answer(Channel& channel, std::string& unread, const ClientRequest& request) {
  const std::size_t max_bytes = request.max_answer_bytes;
  constexpr std::uint32_t max_header_bytes = 1 << 16;
  AnswerParser parser(request);
  parser.header_limit(max_header_bytes);
  parser.body_limit(max_bytes);
  std::string piece(1 << 16, '\0');
  std::size_t parsed = 0;
  while (!parser.is_done()) {
    beast::error_code error = beast::http::error::need_more;
    if (parsed < unread.size())
      parsed +=
          parser.put(boost::asio::const_buffer(&unread[parsed], unread.size() - parsed), error);
    if (error == beast::http::error::need_more) {
      unread.erase(0, std::exchange(parsed, 0));
      if (unread.size() > max_header_bytes) throw std::runtime_error("a header is too long");
      const std::size_t got = channel.read(piece);
      unread.append(piece, 0, got);
      if (got > 0) continue;
      if (!parser.is_header_done()) throw std::runtime_error("it hung up without an answer");
      error = {};
      parser.put_eof(error);
    }
    if (error == beast::http::error::body_limit)
      throw std::runtime_error(fmt::format("its answer is larger than {} MiB", max_bytes >> 20));
    if (error) throw std::runtime_error("its answer is broken or not HTTP: " + error.message());
  }
  unread.erase(0, parsed);
  return std::move(parser.answer);
}

}  // namespace

bool is_header(std::string_view name, std::string_view value) {
  const auto fits_name = [](char c) { return c > ' ' && c <= '~' && c != ':'; };
  const auto fits_value = [](unsigned char c) { return c == '\t' || (c >= ' ' && c != 0x7F); };
  return !name.empty() && std::ranges::all_of(name, fits_name) &&
         std::ranges::all_of(value, fits_value);
}

Answer send(const ClientRequest& request) {
  const auto exchange = [&] {
    const std::string text = request_text(request);
    Channel channel(request.url, request.patience);
    channel.write(text);
    std::string unread;
    while (true) {
      Answer answer = read_answer(channel, unread, request);
      // An interim answer, such as 100 Continue, is followed by the real one.
      if (answer.status / 100 != 1) return answer;
    }
  };
  // On a thread of its own, so that neither SIGPIPE nor OpenSSL's errors reach the caller's.
  return without_signals([&] { return std::async(std::launch::async, exchange); }).get();
}

}  // namespace mini_broker::http
