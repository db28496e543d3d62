#pragma once

#include <string>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"

namespace mini_broker {

// A request that takes a member towards its target: a ConsumerGroupHeartbeat, the JoinGroup of a
// classic member, or a ShareGroupHeartbeat. If a new target is due, the request makes it.
template <class Request, class Protocol = ConsumerProtocol>
class ReconcilingExchange : public Exchange<Request> {
 public:
  using Exchange<Request>::Exchange;
  using Exchange<Request>::broker;

 protected:
  // Calls `answer` or `refuse_with`, once the rules that the request has set off are done.
  void answer_after_rules(std::string member_id) {
    member_id_ = std::move(member_id);
    broker.traffic.add(
        [this, alive = this->share()] { take(&ReconcilingExchange::assign_if_due); });
  }
  virtual void answer(Group& group, Protocol& consumer, Member& member) = 0;
  virtual void refuse_with(const Refusal& refusal) = 0;

 private:
  using Stage = void (ReconcilingExchange::*)(Group&, Protocol&, Member&);

  // Since the last stage, a rule may have moved the coordinator or removed the member.
  void take(Stage stage) {
    const std::string& group_id = this->request.group_id;
    const ErrorCode error = broker.groups.check_coordinator(group_id, this->origin.node);
    if (error != ErrorCode::none) return refuse_with({error});
    Group* group = broker.groups.find(group_id);
    Member* member = group == nullptr ? nullptr : group->find_member(member_id_);
    if (member == nullptr) {
      return refuse_with({ErrorCode::unknown_member_id, "the member has been removed"});
    }
    Protocol* consumer = Protocol::of(group);
    if (consumer == nullptr) return refuse_with({ErrorCode::rebalance_in_progress});
    (this->*stage)(*group, *consumer, *member);
  }

  void assign_if_due(Group& group, Protocol& consumer, Member& member) {
    if (!consumer.would_assign() || !group.is_live(member)) return answer(group, consumer, member);
    Moment moment = member_moment(*this, PointKind::about_to_assign, group.id, member.id);
    moment.call = this->shared_from_this();
    Tasks::Task next = [this, alive = this->share(), turn = consumer.begin_assigning()] {
      if (this->interference.error || this->interference.cut) return this->send_reply();
      take(&ReconcilingExchange::assign);
    };
    broker.rules.pass(std::move(moment), std::move(next));
  }

  void assign(Group& group, Protocol& consumer, Member& member) {
    consumer.assign();
    answer(group, consumer, member);
  }

  std::string member_id_;
};

}  // namespace mini_broker
