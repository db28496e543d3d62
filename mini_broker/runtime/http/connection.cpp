#include "mini_broker/runtime/http/connection.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "mini_broker/runtime/http/origin.hpp"

namespace mini_broker::http {
namespace {

namespace wire = boost::beast::http;
using Socket = boost::asio::ip::tcp::socket;
using IoError = boost::system::error_code;

constexpr std::size_t max_header_bytes = std::size_t{32} << 10;
constexpr long max_http_connections = 2000;

// Beast's own string_body reserves what Content-Length announces, before any of it has arrived.
struct ArrivingBody : wire::string_body {
  struct reader : wire::string_body::reader {  // NOLINT(readability-identifier-naming)
    using wire::string_body::reader::reader;
    static void init(const boost::optional<std::uint64_t>& /*length*/, IoError& error) {
      error = {};
    }
  };
};

std::string_view std_view(boost::beast::string_view text) { return {text.data(), text.size()}; }

Response unreadable(IoError error, const Site& site) {
  if (error == wire::error::body_limit) {
    return site.refusal(413,
                        fmt::format("the body is larger than {} MiB", site.max_body_bytes >> 20));
  }
  if (error == wire::error::header_limit || error == wire::error::buffer_overflow) {
    return site.refusal(431,
                        fmt::format("the header is larger than {} KiB", max_header_bytes >> 10));
  }
  return site.refusal(400, "not a valid HTTP request: " + error.message());
}

Response unauthorized(const Site& site) {
  Response response = site.refusal(
      401,
      "this port needs its token: send \"Authorization: Bearer TOKEN\", or set MINI_BROKER_TOKEN");
  response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="mini-broker")");
  return response;
}

// Lives for as long as an operation on it is pending.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(const std::shared_ptr<boost::asio::io_context>& io, Socket socket,
                 const Site& site, std::shared_ptr<const void> seat)
      : io_(io), socket_(std::move(socket)), timer_(*io), site_(&site), seat_(std::move(seat)) {}

  void start() {
    // The server has a copy too.
    if (seat_.use_count() - 1 <= max_http_connections) return read_request();
    seat_.reset();
    parser_.emplace();
    refuse(site_->refusal(
        503, fmt::format("this port has {} connections already", max_http_connections)));
  }

 private:
  void read_request() {
    std::string().swap(body_);  // An idle connection must not keep a large answer.
    parser_.emplace();
    parser_->header_limit(max_header_bytes);
    parser_->body_limit(site_->max_body_bytes);
    buffer_.reserve(buffer_.max_size());  // Otherwise Beast reads a body 512 bytes at a time.
    wire::async_read_header(socket_, buffer_, *parser_, then(&HttpConnection::check_header));
  }

  // One handler type, so that each of Asio's and Beast's operations is compiled once.
  using Handler = std::function<void(IoError, std::size_t)>;

  Handler then(void (HttpConnection::*next)()) {
    return [self = shared_from_this(), next](IoError error, std::size_t /*bytes*/) {
      if (!error) {
        std::invoke(next, *self);
      } else if (error != wire::error::end_of_stream &&
                 error.category() == IoError(wire::error::bad_method).category()) {
        self->refuse(unreadable(error, *self->site_));
      }
    };
  }

  void check_header() {
    const auto& request = parser_->get();
    const auto reason = why_foreign({.host = std_view(request[wire::field::host]),
                                     .origin = std_view(request[wire::field::origin]),
                                     .fetch_site = std_view(request["Sec-Fetch-Site"])},
                                    site_->access);
    if (reason) {
      refuse(site_->refusal(403, *reason));
    } else if (!site_->access.admits(std_view(request[wire::field::authorization]))) {
      refuse(unauthorized(*site_));
    } else if (boost::beast::iequals(request[wire::field::expect], "100-continue")) {
      write("HTTP/1.1 100 Continue\r\n\r\n", {}, &HttpConnection::read_body);
    } else {
      read_body();
    }
  }

  void read_body() { wire::async_read(socket_, buffer_, *parser_, then(&HttpConnection::answer)); }

  void answer() {
    awaits_reply_ = true;
    stay_while_caller_does();
    const auto& request = parser_->get();
    const std::string_view target = std_view(request.target());
    const std::string_view path = target.substr(0, target.find('?'));
    site_->handle({.method = std_view(request.method_string()),
                   .path = path,
                   .query = target.substr(std::min(path.size() + 1, target.size())),
                   .body = request.body(),
                   .caller = weak_from_this()},
                  reply_from_any_thread());
  }

  // The reply may come much later. This wait owns the connection until then.
  void stay_while_caller_does() {
    timer_.expires_after(std::chrono::seconds{1});
    timer_.async_wait([self = shared_from_this()](IoError cancelled) {
      if (!cancelled && self->awaits_reply_ && !self->has_hung_up()) self->stay_while_caller_does();
    });
  }

  bool has_hung_up() {
    char byte = 0;
    const auto got = ::recv(socket_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    return got == 0 || (got < 0 && errno == ECONNRESET);
  }

  // It owns nothing, since the site may call it after the server is gone.
  Reply reply_from_any_thread() {
    return [weak_io = io_, weak_self = weak_from_this()](Response response) {
      const auto io = weak_io.lock();
      if (!io) return;
      boost::asio::post(*io, [weak_self, response = std::move(response)]() mutable {
        if (const auto self = weak_self.lock()) {
          self->send(std::move(response), self->parser_->get().keep_alive());
        }
      });
    };
  }

  // The rest of the request is unread, so no other can follow it.
  void refuse(Response response) { send(std::move(response), /*keep_alive=*/false); }

  void send(Response response, bool keep_alive) {
    awaits_reply_ = false;
    timer_.cancel();
    if (response.is_dropped) return;  // Only the timer owned the connection.
    const auto& request = parser_->get();
    wire::response<wire::empty_body> head;
    head.version(request.version());
    head.result(response.status);
    head.set(wire::field::content_type, response.content_type);
    head.set(wire::field::cache_control, "no-store");
    head.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) head.set(name, value);
    // For the sake of a terminal.
    ending_ = response.content_type == "application/json" ? "\n" : "";
    if (!response.more) {
      response.body += ending_;
      head.content_length(response.body.size());
    } else if (request.version() >= 11) {
      head.chunked(true);
    } else {
      keep_alive = false;  // Nothing else can show HTTP/1.0 where the body ends.
    }
    head.keep_alive(keep_alive);
    std::ostringstream text;
    text << head.base();
    after_answer_ = keep_alive ? &HttpConnection::read_request : &HttpConnection::close;
    if (request.method() == wire::verb::head) return write(text.str(), {}, after_answer_);
    if (!response.more) return write(text.str(), std::move(response.body), after_answer_);
    more_ = std::move(response.more);
    write_piece(text.str(), std::move(response.body));
  }

  void send_next_piece() {
    std::string piece = std::move(body_);
    piece.clear();
    try {
      if (!more_(piece)) more_ = nullptr;
    } catch (const std::exception&) {
      return;  // Nothing else owns the connection.
    }
    if (!more_) piece += ending_;
    write_piece({}, std::move(piece));
  }

  void write_piece(std::string head, std::string piece) {
    if (parser_->get().version() >= 11) {
      if (!piece.empty()) {
        head += fmt::format("{:x}\r\n", piece.size());
        piece += "\r\n";
      }
      if (!more_) piece += "0\r\n\r\n";
    }
    write(std::move(head), std::move(piece),
          more_ ? &HttpConnection::send_next_piece : after_answer_);
  }

  void write(std::string head, std::string body, void (HttpConnection::*next)()) {
    head_ = std::move(head);
    body_ = std::move(body);
    const std::array parts{boost::asio::buffer(head_), boost::asio::buffer(body_)};
    boost::asio::async_write(socket_, parts, then(next));
  }

  // Closing a socket with unread input resets it, and the client would lose the reply.
  void close() {
    IoError ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
    timer_.expires_after(std::chrono::seconds{5});
    timer_.async_wait([weak_self = weak_from_this()](IoError error) {
      if (const auto self = weak_self.lock()) self->socket_.close(error);
    });
    discard_input();
  }

  void discard_input() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(buffer_.max_size()),
                            then(&HttpConnection::discard_input));
  }

  std::weak_ptr<boost::asio::io_context> io_;
  Socket socket_;
  boost::asio::steady_timer timer_;
  const Site* site_;
  std::shared_ptr<const void> seat_;
  boost::beast::flat_buffer buffer_{2 * max_header_bytes};
  std::optional<wire::request_parser<ArrivingBody>> parser_;
  bool awaits_reply_ = false;
  std::string head_;
  std::string body_;
  std::function<bool(std::string&)> more_;
  std::string_view ending_;
  void (HttpConnection::*after_answer_)() = nullptr;
};

}  // namespace

void serve_connection(const std::shared_ptr<boost::asio::io_context>& io, Socket socket,
                      const Site& site, const std::shared_ptr<const void>& seat) {
  IoError ignored;
  socket.set_option(boost::asio::ip::tcp::no_delay(true), ignored);
  std::make_shared<HttpConnection>(io, std::move(socket), site, seat)->start();
}

}  // namespace mini_broker::http
