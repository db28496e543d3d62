#include "mini_broker/runtime/net/session.hpp"

#include <boost/asio/post.hpp>

#include "mini_broker/runtime/net/tls_stream.hpp"

namespace mini_broker {
namespace {

// A client that leaves this much unread is not served further until it reads.
constexpr std::size_t max_unsent_bytes = std::size_t{4} << 20U;

}  // namespace

using boost::system::error_code;

Session::Session(Owner& owner, std::uint64_t id, boost::asio::ip::tcp::socket socket,
                 std::size_t max_frame_bytes, std::unique_ptr<TlsStream> tls)
    : owner_(owner),
      id_(id),
      socket_(std::move(socket)),
      frames_(max_frame_bytes),
      tls_(std::move(tls)) {
  // A socket that has failed already shows it at the first read.
  error_code ignored;
  socket_.set_option(boost::asio::ip::tcp::no_delay(true), ignored);
  socket_.non_blocking(true, ignored);
}

Session::~Session() = default;

void Session::resume() {
  wanted_ = true;
  boost::asio::post(socket_.get_executor(),
                    [self = shared_from_this()] { self->deliver_frames(); });
}

void Session::deliver_frames() {
  if (reading_ || !socket_.is_open()) return;
  try {
    while (!closing_) {
      if (!wanted_ || unsent_bytes_ > max_unsent_bytes) return;
      auto frame = frames_.next();
      if (frame) {
        wanted_ = owner_.on_frame(id_, std::move(*frame));
      } else if (!tls_ || !decrypt()) {
        break;
      }
    }
  } catch (const FrameError& error) {
    return end(error.what());
  }
  read();
}

bool Session::decrypt() {
  const std::size_t count = tls_->decrypt(frames_.space());
  frames_.arrived(count);
  queue(tls_->take_output());
  write();
  return count > 0;
}

void Session::read() {
  // After `close` the input is read and dropped: closing on unread bytes would reset the
  // connection, and the client could lose the replies that came before.
  if (closing_) frames_.discard();
  reading_ = true;
  const bool encrypted = tls_ && !closing_;
  const std::span<char> space = encrypted ? tls_->space() : frames_.space();
  socket_.async_read_some(
      boost::asio::buffer(space.data(), space.size()),
      [self = shared_from_this(), this, encrypted](error_code error, std::size_t count) {
        reading_ = false;
        if (error) return end(closing_ ? "" : frames_.unfinished());
        encrypted ? tls_->arrived(count) : frames_.arrived(count);
        deliver_frames();
      });
}

void Session::send(std::vector<protocol::Bytes> chunks) {
  if (tls_) {
    tls_->encrypt(chunks);
    chunks = {tls_->take_output()};
  }
  for (auto& chunk : chunks) queue(std::move(chunk));
  write();
}

void Session::queue(protocol::Bytes chunk) {
  if (chunk.empty()) return;
  unsent_bytes_ += chunk.size();
  unsent_.push_back(std::move(chunk));
}

void Session::write() {
  if (writing_) return;
  constexpr std::size_t most_buffers = 64;
  std::vector<boost::asio::const_buffer> buffers;
  error_code error;
  while (!unsent_.empty() && !error) {
    buffers.clear();
    for (std::size_t i = 0; i < std::min(unsent_.size(), most_buffers); ++i) {
      buffers.emplace_back(unsent_[i].data(), unsent_[i].size());
    }
    std::size_t written = socket_.write_some(buffers, error);
    unsent_bytes_ -= written;
    for (; written > 0 && written >= unsent_.front().size(); unsent_.pop_front())
      written -= unsent_.front().size();
    if (written > 0)
      unsent_.front() = unsent_.front().slice(written, unsent_.front().size() - written);
  }
  if (error == boost::asio::error::would_block) {
    writing_ = true;
    socket_.async_wait(boost::asio::socket_base::wait_write,
                       [self = shared_from_this(), this](error_code) {
                         writing_ = false;
                         write();
                         deliver_frames();
                       });
    return;
  }
  // After a failed write, the reading side finds the connection gone.
  unsent_.clear();
  unsent_bytes_ = 0;
  if (closing_) socket_.shutdown(boost::asio::socket_base::shutdown_send, error);
}

void Session::close() {
  closing_ = true;
  if (tls_) {
    tls_->close();
    queue(tls_->take_output());
  }
  write();
  resume();
}

void Session::end(const std::string& fault) {
  if (!socket_.is_open()) return;
  error_code ignored;
  // The owner first, so that the history names the cause by the time the client sees the close.
  const auto self = shared_from_this();
  owner_.on_end(id_, fault);
  if (tls_) {
    // The alert that tells the client why.
    queue(tls_->take_output());
    write();
  }
  socket_.close(ignored);
}

}  // namespace mini_broker
