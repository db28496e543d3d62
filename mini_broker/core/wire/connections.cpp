#include "mini_broker/core/wire/connections.hpp"

#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/api_versions.hpp"
#include "mini_broker/core/security/login.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "mini_broker/core/wire/pipeline.hpp"

namespace mini_broker {
namespace {

// Past this the socket is left unread, so the client's own buffers fill instead of ours.
constexpr std::size_t max_waiting_frames = 16;

std::string unserved_api(protocol::ApiKey key) {
  const std::string_view name = name_of(key);
  return name.empty()
             ? fmt::format("it sent API key {}, which is no Kafka API", static_cast<int>(key))
             : fmt::format("it sent {}, which mini-broker does not implement", name);
}

}  // namespace

void Connections::opened(Origin origin) {
  const ConnectionId id = origin.connection;
  const bool reachable = broker_.nodes.is_running(origin.node);
  ever_opened_ = true;
  const ListenerPlan& listener = broker_.nodes.listener(origin);
  if (listener.sasl.wanted()) {
    open_[id].login = std::make_shared<Login>();
  } else if (listener.tls == Tls::mutual) {
    // The cluster's CA signs no other client certificate.
    origin.principal = "User:CN=mini-broker test client";
  }
  open_[id].origin = std::move(origin);
  if (!reachable) return close(id);
  const std::int64_t most = broker_.config.number("max.connections");
  if (std::ssize(open_) > most)
    reject(id, fmt::format("the cluster has {} connections already (max.connections)", most));
}

void Connections::received(ConnectionId id, protocol::Bytes frame) {
  Connection* connection = find(id);
  if (connection == nullptr) return;
  if (!connection->current && connection->waiting.empty()) {
    start(*connection, frame);
    return;
  }
  connection->waiting.push_back(std::move(frame));
  if (const auto current = connection->current) current->hurry();
}

void Connections::closed(ConnectionId id) {
  const auto gone = open_.extract(id);
  if (!gone) return;
  broker_.groups.connection_closed(id);
  // The client may retry at once, however long its reply is still held or parked.
  const auto& call = gone.mapped().current;
  if (call && call->on_outcome)
    std::exchange(call->on_outcome, nullptr)(ErrorCode::network_exception);
}

bool Connections::takes_frames(ConnectionId id) const {
  const auto found = open_.find(id);
  return found == open_.end() || found->second.waiting.size() < max_waiting_frames;
}

Connection* Connections::find(ConnectionId id) {
  const auto found = open_.find(id);
  return found == open_.end() ? nullptr : &found->second;
}

bool Connections::has_waiting(ConnectionId id) const {
  const auto found = open_.find(id);
  return found != open_.end() && !found->second.waiting.empty();
}

void Connections::send(ConnectionId id, std::vector<protocol::Bytes> chunks) {
  outputs_.push_back({.connection = id, .chunks = std::move(chunks)});
}

void Connections::serve_next(ConnectionId id) {
  Connection* connection = find(id);
  if (connection == nullptr) return;
  connection->current.reset();
  if (connection->waiting.empty()) return;
  if (!takes_frames(id)) outputs_.push_back({.kind = Output::Kind::resume, .connection = id});
  const protocol::Bytes frame = std::move(connection->waiting.front());
  connection->waiting.pop_front();
  start(*connection, frame);
}

void Connections::serve_next_soon(ConnectionId id) {
  broker_.traffic.add([this, id] {
    if (const Connection* idle = find(id); idle != nullptr && !idle->current) serve_next(id);
  });
}

void Connections::start(Connection& connection, const protocol::Bytes& frame) {
  Origin& origin = connection.origin;
  const ConnectionId id = origin.connection;
  if (connection.login && take_login_frame(broker_, connection, frame)) return serve_next_soon(id);
  std::string_view api_name = "request";
  try {
    protocol::RequestHeader header = protocol::read_request_header(frame);
    if (origin.address_owner.empty()) origin.client = header.client_id;
    if (broker_.clients.is_cut_off(origin.client, origin.node)) return close(id);
    if (connection.session && !connection.login &&
        !admit_in_session(broker_, connection, header.api_key)) {
      return;
    }

    const Api* api = find_api(header.api_key);
    if (api == nullptr) return reject(id, unserved_api(header.api_key));
    api_name = name_of(api->key);
    const Release& release = broker_.config.release();
    const int max_version = api->max_version_in(release);
    if (max_version < api->min_version) {
      return reject(id, fmt::format("it sent {}, which Kafka {}.{} did not have", api_name,
                                    release.major_number, release.minor_number));
    }
    if (header.api_version < api->min_version || header.api_version > max_version) {
      if (api->key == protocol::ApiKey::api_versions) {
        send(id, refuse_api_versions(release, connection, header, frame));
        return serve_next_soon(id);
      }
      return reject(id, fmt::format("it sent {} v{}, and versions {} to {} are served", api_name,
                                    header.api_version, api->min_version, max_version));
    }
    connection.current = api->decode(broker_, *api, origin, std::move(header), frame);
  } catch (const protocol::DecodeError& error) {
    return reject(id, fmt::format("it sent a malformed {}: {}", api_name, error.what()));
  }
  if (connection.login && !admit_before_login(broker_, connection)) return;
  broker_.traffic.add([call = connection.current] { begin_call(call); });
}

void Connections::close(ConnectionId id) {
  const Connection* connection = find(id);
  if (connection == nullptr) return;
  if (connection->current) connection->current->interference.cut = true;
  outputs_.push_back({.kind = Output::Kind::close, .connection = id});
  closed(id);
}

int Connections::close_client(const std::string& client, int node) {
  std::vector<ConnectionId> ids;
  for (const auto& [id, connection] : open_) {
    if (connection.origin.client == client && (node == 0 || connection.origin.node == node)) {
      ids.push_back(id);
    }
  }
  for (const ConnectionId id : ids) close(id);
  return static_cast<int>(ids.size());
}

void Connections::withdraw_replies() {
  for (Output& output : std::exchange(outputs_, {})) {
    if (output.kind == Output::Kind::send) {
      close(output.connection);
    } else {
      outputs_.push_back(std::move(output));
    }
  }
}

void Connections::reject(ConnectionId id, std::string cause) {
  const Connection* connection = find(id);
  if (connection == nullptr) return;
  record_rejection(connection->origin, std::move(cause));
  close(id);
}

void Connections::record_rejection(const Origin& origin, std::string cause) {
  broker_.journal.add_or_count({.kind = EventKind::bad_request,
                                .node = origin.node,
                                .client = origin.client,
                                .detail = std::move(cause),
                                .connection = origin.connection});
}

void Connections::set_listening(int node, bool listening) {
  outputs_.push_back(
      {.kind = listening ? Output::Kind::listen : Output::Kind::stop_listening, .node = node});
  if (listening) return;
  std::vector<ConnectionId> ids;
  for (const auto& [id, connection] : open_) {
    if (connection.origin.node == node) ids.push_back(id);
  }
  for (const ConnectionId id : ids) close(id);
}

}  // namespace mini_broker
