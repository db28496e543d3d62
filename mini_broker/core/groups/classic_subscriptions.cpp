// What the broker reads from the bytes that classic members exchange, and when it may add its own.
#include <algorithm>
#include <string_view>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"
#include "protocol/consumer_protocol.hpp"

namespace mini_broker {
namespace {

// These take a member without user data for a new one, and their members need none in an
// assignment. Any other assignor may depend on the user data that its members send.
bool is_stock_assignor(std::string_view name) {
  constexpr std::string_view stock[] = {
      "range", "roundrobin", "sticky", "cooperative-sticky", "rack-affinity", "RoundRobinAssigner"};
  return std::ranges::count(stock, name) != 0;
}

template <class Embedded>
bool is_free_of_user_data(const std::optional<Embedded>& read) {
  return read && (!read->user_data || read->user_data->empty());
}

}  // namespace

protocol::Bytes ClassicProtocol::offered_metadata(const MemberData& data,
                                                  const std::string& name) const {
  const auto found = std::ranges::find(data.protocols, name, &Protocols::value_type::name);
  return found == data.protocols.end() ? protocol::Bytes{} : found->metadata;
}

protocol::Bytes ClassicProtocol::metadata_of(const Member& member) const {
  if (!member.played) return offered_metadata(member_data_.at(member.id), chosen_);
  // A played member gives up its partitions at once, so it never reports any as owned.
  protocol::Subscription subscription{.version = 1, .topics = member.topics};
  // It writes the fields that its leader writes. kafka-go refuses a list of owned partitions, and
  // librdkafka's cooperative assignor crashes without one.
  if (const auto leader = member_data_.find(leader_); leader != member_data_.end()) {
    const protocol::Bytes model = offered_metadata(leader->second, chosen_);
    const auto whole = protocol::read_subscription(model);
    if (!whole || whole->version == 0) subscription.version = 0;
    const auto basic = protocol::read_basic_subscription(model);
    if (is_free_of_user_data(basic)) subscription.user_data = basic->user_data;
  }
  return protocol::write_subscription(subscription);
}

void ClassicProtocol::read_topics(Member& member, const protocol::Bytes& metadata) {
  if (protocol_type_ != "consumer") return;
  if (auto subscription = protocol::read_basic_subscription(metadata)) {
    group_.set_topics(member, std::move(subscription->topics));
  }
}

void ClassicProtocol::read_generation_topics() {
  generation_topics_.reset();
  if (protocol_type_ != "consumer") return;
  bool all_read = true;
  for (const auto& [id, data] : member_data_) {
    Member& member = *group_.find_member(id);
    if (member.played) continue;
    auto subscription = protocol::read_basic_subscription(offered_metadata(data, chosen_));
    if (subscription) group_.set_topics(member, std::move(subscription->topics));
    all_read = all_read && subscription;
  }
  group_.subscribe_played_members();
  if (all_read) generation_topics_ = group_.subscribed_topics();
}

bool ClassicProtocol::is_subscribed_to(const std::string& topic) const {
  if (group_.state() == GroupState::empty) return false;
  return generation_topics_ ? generation_topics_->contains(topic) : protocol_type_ == "consumer";
}

Refusal ClassicProtocol::check_played_member() const {
  if (!group_.has_real_members()) return {};
  if (protocol_type_ != "consumer") {
    return {
        ErrorCode::inconsistent_group_protocol,
        fmt::format("it is a \"{}\" group, and the broker plays only consumers", protocol_type_)};
  }
  const std::string assignor = elect_protocol();
  const auto sends_nothing_more = [&](const auto& entry) {
    const MemberData& data = entry.second;
    return data.protocols.empty() || is_free_of_user_data(protocol::read_basic_subscription(
                                         offered_metadata(data, assignor)));
  };
  if (is_stock_assignor(assignor) || std::ranges::all_of(member_data_, sends_nothing_more))
    return {};
  return {ErrorCode::inconsistent_group_protocol,
          fmt::format("its assignor \"{}\" expects user data from each member, which the broker "
                      "cannot make up. Start a second real member instead",
                      assignor)};
}

Refusal ClassicProtocol::check_dictation() const {
  Assignments assignments;
  for (const auto& [id, data] : member_data_) assignments[id] = data.assignment;
  return check_dictation(assignments);
}

Refusal ClassicProtocol::check_dictation(const Assignments& assignments) const {
  const auto is_plain = [](const auto& entry) {
    return entry.second.empty() || is_free_of_user_data(protocol::read_assignment(entry.second));
  };
  if (is_stock_assignor(chosen_) || std::ranges::all_of(assignments, is_plain)) return {};
  return {ErrorCode::inconsistent_group_protocol,
          fmt::format("assign cannot dictate to group {}: its assignor \"{}\" puts user data in "
                      "each assignment, which would no longer match the partitions",
                      group_.id, chosen_)};
}

}  // namespace mini_broker
