#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/leader_hints.hpp"
#include "mini_broker/core/handlers/share_requests.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {

inline bool is_share_member_id(const std::optional<std::string>& id) {
  return id && !id->empty() && id->size() <= 36;
}

// What ShareFetch and ShareAcknowledge have in common: a session, and acknowledgements.
template <class Request>
class ShareExchange : public Exchange<Request> {
 public:
  using Exchange<Request>::Exchange;
  using Exchange<Request>::broker;
  using Exchange<Request>::request;
  using Exchange<Request>::origin;

  // Acknowledgements that Kafka would refuse anyway are not about to be applied.
  std::optional<Moment> moment_before() final {
    if (!broker.rules.watching(PointKind::about_to_acknowledge) || !has_acknowledgements() ||
        check_caller() != ErrorCode::none) {
      return std::nullopt;
    }
    const ShareSession* session = broker.groups.share_sessions.find(key());
    const int epoch = request.share_session_epoch;
    if (session == nullptr || (epoch != session->epoch && epoch != closing_epoch))
      return std::nullopt;
    Moment before = moment_of_member(PointKind::about_to_acknowledge);
    for (const auto& [place, batches] : acknowledgements()) {
      if (batches.empty() || check_acknowledgements(place, batches)) continue;
      for (const auto& batch : batches)
        before.targets.push_back(
            {locate(place).partition->id, batch.first_offset, batch.last_offset});
    }
    if (before.targets.empty()) return std::nullopt;
    return before;
  }

 protected:
  using Place = ShareSession::Place;
  using Answer = typename Request::Response::Partition;

  [[nodiscard]] const std::string& group_id() const { return *request.group_id; }
  [[nodiscard]] ShareSession::Key key() const {
    return {origin.node, group_id(), *request.member_id};
  }
  [[nodiscard]] Located locate(const Place& place) const {
    return broker.topics.locate({}, place.topic_id, true, place.partition);
  }
  [[nodiscard]] SharePartition* shared(const Partition& partition) const {
    ShareProtocol* share = ShareProtocol::of(broker.groups.find(group_id()));
    return share == nullptr ? nullptr : share->find(partition.id);
  }

  [[nodiscard]] ErrorCode check_caller() const {
    if (!request.group_id) return ErrorCode::invalid_request;
    const ErrorCode barred = admit_to_share_group(*this, AclOperation::read, group_id());
    if (barred != ErrorCode::none) return barred;
    return is_share_member_id(request.member_id) ? ErrorCode::none : ErrorCode::invalid_request;
  }

  // Answers a request that is refused as a whole, by Kafka or by a rule, and says whether it did.
  bool turn_away() {
    ErrorCode error = check_caller();
    const auto consider = [&](ErrorCode injected) {
      const bool ends_session = injected == ErrorCode::share_session_not_found ||
                                injected == ErrorCode::invalid_share_session_epoch ||
                                injected == ErrorCode::share_session_limit_reached;
      if (error != ErrorCode::none) return;
      if (ends_session) broker.groups.share_sessions.close(key());
      if (ends_session || injected == ErrorCode::group_authorization_failed) error = injected;
    };
    consider(this->interference.error.value_or(ErrorCode::none));
    for (const auto& [partition, injected] : this->interference.partition_errors)
      consider(injected);
    if (error != ErrorCode::none) this->reply(error);
    return error != ErrorCode::none;
  }

  [[nodiscard]] ErrorCode check_topic(const Place& place) const {
    const TopicState* topic = broker.topics.find(place.topic_id);
    if (topic == nullptr) return ErrorCode::unknown_topic_id;
    const ErrorCode error = authorize(*this, AclOperation::read, on_topic(topic->name));
    return error != ErrorCode::none ? error : locate(place).error;
  }

  [[nodiscard]] bool has_acknowledgements() const {
    return std::ranges::any_of(request.topics, [](const auto& topic) {
      return std::ranges::any_of(topic.partitions, [](const auto& partition) {
        return !partition.acknowledgement_batches.empty();
      });
    });
  }

  // Applies them, shows the rules what they have finished, and then calls `go_on`.
  void acknowledge() {
    Moment finished = moment_of_member(PointKind::acknowledged);
    bool any = false;
    for (const auto& [place, batches] : acknowledgements()) {
      const Refusal& refusal = outcomes[place] = check_acknowledgements(place, batches);
      any = any || !batches.empty();
      if (refusal || batches.empty()) continue;
      shared(*locate(place).partition)->acknowledge(*this, *request.member_id, batches, finished);
    }
    if (!any) std::erase_if(outcomes, [](const auto& entry) { return !entry.second; });
    if (finished.targets.empty() || !broker.rules.watching(finished.point)) return go_on();
    finished.call = this->shared_from_this();
    broker.rules.pass(std::move(finished), [this, alive = this->share()] {
      if (const auto error = this->interference.error) return this->reply(*error);
      go_on();
    });
  }

  virtual void go_on() = 0;

  [[nodiscard]] Moment moment_of_member(PointKind point) {
    return member_moment(*this, point, group_id(), *request.member_id);
  }

  void set_error(Answer& answer, const Place& place, const Refusal& refusal) {
    answer.error_code = refusal.code;
    answer.error_message = refusal.message();
    if (refusal.code == ErrorCode::not_leader_or_follower ||
        refusal.code == ErrorCode::fenced_leader_epoch) {
      answer.current_leader =
          hint_at_leader(*this, *locate(place).partition, this->response.node_endpoints);
    }
  }

  void reply_with(std::map<Place, Answer> answers) {
    auto& topics = this->response.responses;
    for (auto& [place, answer] : answers) {
      if (topics.empty() || topics.back().topic_id != place.topic_id)
        topics.push_back({place.topic_id});
      answer.partition_index = place.partition;
      topics.back().partitions.push_back(std::move(answer));
    }
    this->response.acquisition_lock_timeout_ms = static_cast<std::int32_t>(
        broker.config.group_number(group_id(), "share.record.lock.duration.ms"));
    if (request.share_session_epoch == closing_epoch) broker.groups.share_sessions.close(key());
    this->send_reply();
  }

  // What became of the acknowledgements for each partition.
  std::map<Place, Refusal> outcomes;

 private:
  // Of a partition that is named twice, the last entry counts.
  [[nodiscard]] std::map<Place, Acknowledgements> acknowledgements() const {
    std::map<Place, Acknowledgements> all;
    for (const auto& topic : request.topics) {
      for (const auto& partition : topic.partitions)
        all[{topic.topic_id, partition.partition_index}] = partition.acknowledgement_batches;
    }
    return all;
  }

  [[nodiscard]] bool is_well_formed(Acknowledgements batches) const {
    const auto last_type = request.is_renew_ack ? AcknowledgeType::renew : AcknowledgeType::reject;
    const auto is_known = [&](int type) {
      return type >= 0 && type <= static_cast<int>(last_type);
    };
    std::int64_t reached = -1;
    for (const auto& [first, last, types] : batches) {
      if (first < reached || last < first || types.empty() ||
          (types.size() > 1 && last - (std::ssize(types) - 1) != first) ||
          !std::ranges::all_of(types, is_known)) {
        return false;
      }
      reached = last;
    }
    return true;
  }

  [[nodiscard]] Refusal check_acknowledgements(const Place& place, Acknowledgements batches) const {
    ErrorCode error = check_topic(place);
    if (error != ErrorCode::unknown_topic_id && !is_well_formed(batches))
      return {ErrorCode::invalid_request};
    if (error != ErrorCode::none || batches.empty()) return {error};
    const Partition& partition = *locate(place).partition;
    if (error = this->injected_error(partition.id); error != ErrorCode::none) return {error};
    SharePartition* state = shared(partition);
    // A former leader has dropped the state, and so Kafka does not answer NOT_LEADER_OR_FOLLOWER.
    if (state == nullptr || !state->is_loaded_on(origin.node))
      return {ErrorCode::unknown_topic_or_partition, "this node holds no locks on the partition"};
    return state->check(*request.member_id, batches);
  }
};

}  // namespace mini_broker
