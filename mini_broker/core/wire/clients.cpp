#include <algorithm>

#include <mini_broker/actions.hpp>

#include "mini_broker/core/wire/clients.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/wire/api.hpp"

namespace mini_broker {
namespace {

// If its coordinator's connection is the first to be up again before librdkafka 2.0.2 has handled
// the loss, it sends FindCoordinator there, drops that address, and hangs for a minute.
constexpr Millis time_to_notice_crash{20};

// What a dead client is told while it closes. `none` marks requests that change nothing.
ErrorCode dismissal(protocol::ApiKey key) {
  using enum protocol::ApiKey;
  switch (key) {
    case api_versions:
    case sasl_handshake:
    case sasl_authenticate:
    case metadata:
    case find_coordinator:
    case list_offsets:
    case offset_fetch:
    case offset_for_leader_epoch:
      return ErrorCode::none;
    case join_group:
    case sync_group:
    case heartbeat:
    case leave_group:
    case offset_commit:
    case consumer_group_heartbeat:
    case share_group_heartbeat:
      return ErrorCode::unknown_member_id;
    case fetch:
      return ErrorCode::not_leader_or_follower;
    case share_fetch:
    case share_acknowledge:
      return ErrorCode::share_session_not_found;
    default:
      return ErrorCode::unknown_server_error;
  }
}

}  // namespace

void Clients::silence(const std::string& client) { unheard_.try_emplace(client); }

void Clients::crash(const std::string& client) {
  Unheard& state = unheard_[client];
  state.crashed = true;
  state.just_crashed = broker_.pacing.after(time_to_notice_crash, [this, &state] { retry(state); });
  broker_.connections.close_client(client);
  retry(state);
}

void Clients::cut_off(const std::string& client, int node) {
  cut_off_.emplace(client, node);
  broker_.connections.close_client(client, node);
}

void Clients::restore(const std::string& client) {
  const auto was_cut =
      std::erase_if(cut_off_, [&](const auto& cut) { return cut.first == client; });
  auto state = unheard_.extract(client);
  if (!state) {
    if (was_cut == 0) refuse("client \"{}\" is not silenced, crashed or cut off", client);
    return;
  }
  if (state.mapped().crashed) {
    broker_.connections.close_client(client);
    for (const auto& [call, step] : state.mapped().waiting) call->interference.cut = true;
  }
  retry(state.mapped());
}

bool Clients::has_crashed(const std::string& client) const {
  const auto found = unheard_.find(client);
  return found != unheard_.end() && found->second.crashed;
}

void Clients::delay_heartbeats(const std::string& client, Millis time) {
  heartbeats_delayed_until_[client] = broker_.pacing.now() + time;
}

bool Clients::delays_heartbeat(const std::shared_ptr<Call>& call, Step step) {
  const auto until = heartbeats_delayed_until_.find(call->origin.client);
  if (until == heartbeats_delayed_until_.end() || !is_heartbeat(call->api.key)) return false;
  const auto must_go_on = [this, connection = call->origin.connection] {
    return !broker_.connections.is_open(connection) || broker_.connections.has_waiting(connection);
  };
  const auto left = std::chrono::ceil<Millis>(until->second - broker_.pacing.now());
  if (left <= Millis{} || must_go_on()) return false;
  broker_.sequences.await(
      must_go_on, left, [this, call, step] { broker_.traffic.add([call, step] { step(call); }); });
  return true;
}

bool Clients::keeps_back(const std::shared_ptr<Call>& call, Step step) {
  const auto found = unheard_.find(call->origin.client);
  if (found == unheard_.end()) return delays_heartbeat(call, step);
  Unheard& state = found->second;
  const bool arriving = call->phase == Call::Phase::arriving;
  if (state.crashed && !broker_.connections.is_open(call->origin.connection)) return arriving;

  const bool closing = (state.crashed ? crashed_shutdowns_ : silenced_shutdowns_) > 0;
  if (!closing || state.just_crashed.remaining()) {
    // A client that times out sends again on a new connection, and has given up on the old one.
    std::erase_if(state.waiting, [&](const auto& entry) {
      return entry.first->api.key == call->api.key &&
             entry.first->origin.node == call->origin.node &&
             entry.first->phase == Call::Phase::arriving &&
             !broker_.connections.is_open(entry.first->origin.connection);
    });
    state.waiting.emplace_back(call, step);
    return true;
  }
  const ErrorCode error = dismissal(call->api.key);
  // A waiting Fetch would block the requests behind it, and its reply must bring no records.
  const bool fetch =
      call->api.key == protocol::ApiKey::fetch || call->api.key == protocol::ApiKey::share_fetch;
  if (!fetch && (!arriving || error == ErrorCode::none)) return false;
  // Straight to the socket: neither rules nor the history hear of a dead client.
  call->set_reply_to_error(error);
  broker_.connections.send(call->origin.connection, call->encode_reply());
  broker_.connections.serve_next(call->origin.connection);
  return true;
}

void Clients::retry(Unheard& client) {
  for (auto& [call, step] : std::exchange(client.waiting, {})) {
    broker_.traffic.add([call = std::move(call), step = step] { step(call); });
  }
}

void Clients::begin_shutdown(bool of_silenced_too) {
  if (crashed_shutdowns_++ == 0) last_shutdown_ = broker_.journal.last_sequence();
  if (of_silenced_too) ++silenced_shutdowns_;
  for (auto& [name, client] : unheard_) retry(client);
}

void Clients::end_shutdown(bool of_silenced_too) {
  --crashed_shutdowns_;
  if (of_silenced_too) --silenced_shutdowns_;
}

Blockers Clients::blockers() const {
  Blockers found;
  for (const auto& [name, client] : unheard_) {
    found.push_back({fmt::format("client {} {}, and is not heard until restore(\"{}\")", name,
                                 client.crashed ? "crashed" : "is silenced", name),
                     mini_broker::restore(name)});
  }
  for (const auto& [name, node] : cut_off_) {
    found.push_back(
        {fmt::format("client {} is cut off from node {}", name, node), mini_broker::restore(name)});
  }
  return found;
}

}  // namespace mini_broker
