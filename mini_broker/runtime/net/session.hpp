#pragma once

#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "mini_broker/runtime/net/frame_reader.hpp"
#include "protocol/bytes.hpp"

namespace mini_broker {

class TlsStream;

// One client's socket: frames in, chunks out. It lives on the I/O thread.
class Session : public std::enable_shared_from_this<Session> {
 public:
  class Owner {
   public:
    // Returns whether more frames are wanted. If not, the session waits for `resume`.
    virtual bool on_frame(std::uint64_t id, protocol::Bytes frame) = 0;
    // The last call. `fault` says what the client did wrong, if anything.
    virtual void on_end(std::uint64_t id, const std::string& fault) = 0;

   protected:
    ~Owner() = default;
  };

  // `tls` is null for plaintext.
  Session(Owner& owner, std::uint64_t id, boost::asio::ip::tcp::socket socket,
          std::size_t max_frame_bytes, std::unique_ptr<TlsStream> tls);
  ~Session();

  void resume();
  void send(std::vector<protocol::Bytes> chunks);
  // Ends the stream after what has been sent.
  void close();
  // Whether a message has got only part of the way, in or out.
  [[nodiscard]] bool is_in_transit() const {
    return writing_ || (reading_ && !frames_.unfinished().empty());
  }

 private:
  void read();
  void deliver_frames();
  // Returns whether more of the stream could be decrypted.
  bool decrypt();
  void queue(protocol::Bytes chunk);
  void write();
  void end(const std::string& fault);

  Owner& owner_;
  std::uint64_t id_;
  boost::asio::ip::tcp::socket socket_;
  FrameReader frames_;
  std::unique_ptr<TlsStream> tls_;
  std::deque<protocol::Bytes> unsent_;
  std::size_t unsent_bytes_ = 0;
  bool wanted_ = true;
  bool reading_ = false;
  bool writing_ = false;
  bool closing_ = false;
};

}  // namespace mini_broker
