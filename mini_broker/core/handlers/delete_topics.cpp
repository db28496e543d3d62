#include "protocol/messages/delete_topics.hpp"

#include <map>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::DeleteTopicsRequest;
using protocol::DeleteTopicsResponse;

using DoomedTopic = DeleteTopicsRequest::Topic;
using DoomedKey = std::pair<std::optional<std::string>, protocol::Uuid>;

Refusal check_deletion(const Call& call, const DoomedTopic& wanted, const TopicState* topic) {
  const bool by_id = !wanted.topic_id.is_zero();
  if (wanted.name.has_value() == by_id) {
    return {ErrorCode::invalid_request, "give either the topic's name or its id"};
  }
  const std::string name = topic != nullptr ? topic->name : wanted.name.value_or("");
  if (Refusal denied{call.injected_topic_error(name)}) return denied;
  if (!has_permission(call, AclOperation::remove, on_cluster())) {
    // Only a caller that may describe a name learns that no topic has it.
    const bool hidden = !by_id && !has_permission(call, AclOperation::describe, on_topic(name));
    // Without a message, which would give away the name of an id.
    if ((topic != nullptr || hidden) && !may(call, AclOperation::remove, on_topic(name)))
      return {ErrorCode::topic_authorization_failed};
    if (hidden) return check_permission(call, AclOperation::describe, on_topic(name));
  }
  if (topic != nullptr) return {};
  return {by_id ? ErrorCode::unknown_topic_id : ErrorCode::unknown_topic_or_partition,
          "there is no such topic"};
}

DeleteTopicsResponse delete_topics(Broker& broker, const Call& call,
                                   const DeleteTopicsRequest& request) {
  if (!broker.config.flag("delete.topic.enable")) {
    return error_response(request, call.version() < 3 ? ErrorCode::invalid_request
                                                      : ErrorCode::topic_deletion_disabled);
  }
  std::vector<DoomedTopic> topics = request.topics;
  for (const std::string& name : request.topic_names) topics.push_back({name});
  std::map<DoomedKey, int> mentions;
  for (const DoomedTopic& wanted : topics) ++mentions[{wanted.name, wanted.topic_id}];

  DeleteTopicsResponse reply;
  for (const DoomedTopic& wanted : topics) {
    const int count = std::exchange(mentions[{wanted.name, wanted.topic_id}], 0);
    if (count == 0) continue;
    TopicState* topic =
        wanted.name ? broker.topics.find(*wanted.name) : broker.topics.find(wanted.topic_id);
    const Refusal refusal = count > 1
                                ? Refusal{ErrorCode::invalid_request, "the topic is named twice"}
                                : check_deletion(call, wanted, topic);
    if (refusal) {
      const bool tells_name = refusal.code == ErrorCode::topic_authorization_failed &&
                              topic != nullptr &&
                              has_permission(call, AclOperation::describe, on_topic(topic->name));
      reply.responses.push_back({tells_name ? std::optional(topic->name) : wanted.name,
                                 wanted.topic_id, refusal.code, refusal.message()});
    } else {
      reply.responses.push_back({topic->name, topic->id});
      broker.topics.remove(*topic);
    }
  }
  return reply;
}

}  // namespace

Api delete_topics_api() { return api_of<DeleteTopicsRequest, delete_topics>().failing_by_topic(); }

}  // namespace mini_broker
