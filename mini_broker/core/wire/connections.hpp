#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/core/wire/call.hpp"
#include "mini_broker/core/wire/client_libraries.hpp"
#include "protocol/bytes.hpp"

namespace mini_broker {

struct Login;
struct LoginSession;

// Something for the sockets to do.
struct Output {
  enum class Kind {
    send,
    close,   // After what was sent before.
    resume,  // The connection takes frames again.
    listen,
    stop_listening,
    open_ports,  // The node is new. It starts once it has them.
    move_ports,  // The same, with any free ones in place of those that it had.
  };

  Kind kind = Kind::send;
  ConnectionId connection = 0;
  int node = 0;
  std::vector<protocol::Bytes> chunks;
};

struct Connection {
  Origin origin;
  // As the client says in ApiVersions.
  ClientLibrary library = ClientLibrary::other;
  // Of the classic protocol.
  std::optional<Micros> last_heartbeat_at;
  // Set for as long as the client still has to authenticate.
  std::shared_ptr<Login> login;
  // Set if its login is for a limited time.
  std::shared_ptr<LoginSession> session;
  // As in Kafka, one request is served at a time, and the rest wait behind it.
  std::shared_ptr<Call> current;
  std::deque<protocol::Bytes> waiting;
};

// The open connections and the order of requests on each.
class Connections {
 public:
  explicit Connections(Broker& broker) : broker_(broker) {}

  // Inputs from the sockets. `origin.client` is the address's owner, if it has one.
  void opened(Origin origin);
  void received(ConnectionId id, protocol::Bytes frame);
  void closed(ConnectionId id);
  [[nodiscard]] bool takes_frames(ConnectionId id) const;
  [[nodiscard]] std::vector<Output>& outputs() { return outputs_; }

  [[nodiscard]] Connection* find(ConnectionId id);
  [[nodiscard]] bool is_open(ConnectionId id) const { return open_.contains(id); }
  [[nodiscard]] const std::map<ConnectionId, Connection>& all() const { return open_; }
  [[nodiscard]] bool ever_opened() const { return ever_opened_; }
  // Whether a parked request must not wait, because another is behind it.
  [[nodiscard]] bool has_waiting(ConnectionId id) const;

  void send(ConnectionId id, std::vector<protocol::Bytes> chunks);
  // The current request is over.
  void serve_next(ConnectionId id);
  // A request that has not reached its handler is lost with the connection.
  void close(ConnectionId id);
  // Closes a client's connections to one node, or with 0 to all. Returns how many.
  int close_client(const std::string& client, int node = 0);
  // Drops the replies that are still in `outputs`, and closes their connections.
  void withdraw_replies();
  // Closes the connection for what it sent, and records why.
  void reject(ConnectionId id, std::string cause);
  // Only records why. The caller closes it, after a last reply.
  void record_rejection(const Origin& origin, std::string cause);
  void set_listening(int node, bool listening);

  // How far the system's time is from Broker::pacing, as after a laptop's sleep. Tokens bear it.
  Micros clock_drift{};

 private:
  void start(Connection& connection, const protocol::Bytes& frame);
  // For a frame that was answered without a Call.
  void serve_next_soon(ConnectionId id);

  Broker& broker_;
  std::map<ConnectionId, Connection> open_;
  std::vector<Output> outputs_;
  bool ever_opened_ = false;
};

}  // namespace mini_broker
