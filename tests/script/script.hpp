#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/actions.hpp>
#include <mini_broker/conditions.hpp>

#include "mini_broker/core/broker.hpp"
#include "protocol/client/client_codec.hpp"
#include "protocol/messages/fetch.hpp"
#include "protocol/messages/join_group.hpp"
#include "protocol/messages/produce.hpp"
#include "protocol/messages/sync_group.hpp"

namespace mini_broker {

// Who sends a request, and to which node. Each has one connection, opened when first used.
struct From {
  std::string client;
  int node = 1;
  // Tells apart the connections of clients that share a name.
  std::string socket;

  friend auto operator<=>(const From&, const From&) = default;
};

// The reply to a request, which may not have come yet.
template <class Request>
class Reply {
 public:
  Reply(std::shared_ptr<std::optional<protocol::Bytes>> frame, int version)
      : frame_(std::move(frame)), version_(version) {}

  [[nodiscard]] bool arrived() const { return frame_->has_value(); }
  // Throws if it has not arrived.
  [[nodiscard]] typename Request::Response get() const {
    if (!arrived())
      throw std::runtime_error(std::string(name_of(Request::key)) + " has not been answered");
    return protocol::read_response<Request>(**frame_, static_cast<std::int16_t>(version_));
  }
  [[nodiscard]] ErrorCode error() const { return protocol::first_error(get()); }

 private:
  std::shared_ptr<std::optional<protocol::Bytes>> frame_;
  int version_;
};

// Drives a Broker with encoded frames, and with no socket, thread or real time.
class Script {
 public:
  explicit Script(ClusterOptions options = {});

  template <class Request>
  Reply<Request> send(const From& from, const Request& request,
                      int version = Request::max_version) {
    const std::int32_t id = ++requests_;
    const auto slot = replies_[id] = std::make_shared<std::optional<protocol::Bytes>>();
    const protocol::Bytes frame =
        protocol::write_request(request, static_cast<std::int16_t>(version), id, from.client);
    send_frame(from, frame.slice(4, frame.size() - 4));
    return {slot, version};
  }
  // For a request that is answered at once.
  template <class Request>
  typename Request::Response call(const From& from, const Request& request,
                                  int version = Request::max_version) {
    return send(from, request, version).get();
  }
  void send_frame(const From& from, protocol::Bytes frame);
  void hang_up(const From& from);
  [[nodiscard]] bool is_connected(const From& from) const;

  void create_topic(const std::string& name, int partitions = 1, int replicas = 1,
                    Settings settings = {});
  void perform(const Action& action);
  Rule when(Point point, std::vector<Action> then);
  [[nodiscard]] bool holds(const Condition& condition);
  // Real time, which ends parked requests.
  void wait(Millis time);

  // The descriptions of the events since the last call, a line each.
  std::string transcript();

  // Shorthands for the commonest requests

  struct Joined {
    std::string id;
    Reply<protocol::JoinGroupRequest> reply;
  };
  static protocol::JoinGroupRequest join_request(const std::string& group,
                                                 const std::vector<std::string>& topics,
                                                 const std::string& assignor = "range",
                                                 const Partitions& owned = {});
  // Asks for an id first if the request has none.
  Joined join(const From& from, protocol::JoinGroupRequest request);
  // `assignment` is by member id.
  Reply<protocol::SyncGroupRequest> sync(const From& from, const std::string& group,
                                         const Joined& member, const Assignment& assignment = {});
  // Brings a new group to Stable, and returns the member ids by client.
  std::map<std::string, std::string> stable_group(const std::string& group,
                                                  const Assignment& by_client);
  [[nodiscard]] From coordinator(const std::string& client, const std::string& group) const;

  static protocol::Bytes batch(const std::vector<std::string>& values,
                               protocol::BatchHeader header = {});
  Reply<protocol::ProduceRequest> produce(const From& from, const TopicPartition& partition,
                                          protocol::Bytes batch, int acks = -1);
  // In v12, the last that names topics, and waiting up to 500 ms.
  static protocol::FetchRequest fetch_request(const TopicPartition& partition, std::int64_t offset);
  Reply<protocol::FetchRequest> fetch(const From& from, const TopicPartition& partition,
                                      std::int64_t offset);
  // Of the first partition, from every batch in it.
  static std::vector<std::int64_t> offsets_in(const protocol::FetchResponse& reply);

  // After changing it directly, call `settle`.
  Broker broker;
  void settle();

 private:
  std::map<From, ConnectionId> connections_;
  std::map<std::int32_t, std::shared_ptr<std::optional<protocol::Bytes>>> replies_;
  ConnectionId connections_opened_ = 0;
  std::int32_t requests_ = 0;
  std::int64_t transcribed_ = 0;
};

}  // namespace mini_broker
