// ShareFetch v1-2. v2 adds renewing locks, and a strict limit on the number of records.
#include "protocol/messages/share_fetch.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>

#include "mini_broker/core/handlers/fetching.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/share_exchange.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

class ShareFetchCall final : public ShareExchange<protocol::ShareFetchRequest> {
 public:
  using ShareExchange::ShareExchange;

  void handle() override {
    if (turn_away()) return;
    if (request.is_renew_ack && (request.max_bytes != 0 || request.min_bytes != 0 ||
                                 request.max_records != 0 || request.max_wait_ms != 0)) {
      return reply(ErrorCode::invalid_request);
    }
    const int epoch = request.share_session_epoch;
    if (epoch != opening_epoch) {
      const ErrorCode error = broker.groups.share_sessions.resume(key(), epoch);
      if (error != ErrorCode::none) return reply(error);
    } else if (has_acknowledgements()) {
      return reply(ErrorCode::invalid_request);
    } else if (!broker.connections.is_open(origin.connection)) {
      return reply(ErrorCode::share_session_not_found);
    } else if (broker.groups.share_sessions.open(key(), origin.connection) == nullptr) {
      // The wait keeps the client from asking in a loop.
      park(deadline(), [this](Wake) { reply(ErrorCode::share_session_limit_reached); });
      return;
    }
    most_bytes_ = std::min<std::int64_t>(request.max_bytes, most_fetched_bytes);
    if (broker.quotas.any()) most_bytes_ = std::min(most_bytes_, broker.quotas.fetch_limit(*this));
    if (epoch != closing_epoch) update_session(*broker.groups.share_sessions.find(key()));
    if (has_acknowledgements()) return acknowledge();
    go_on();
  }

 private:
  // A partition that the fetch may take records from.
  struct Source {
    Place place;
    Partition* partition = nullptr;
    SharePartition* state = nullptr;
    Offer offer;
  };

  [[nodiscard]] Micros deadline() const { return arrived_at + Millis{request.max_wait_ms}; }
  [[nodiscard]] std::int64_t setting(std::string_view name) const {
    return broker.config.group_number(group_id(), name);
  }

  void update_session(ShareSession& session) {
    if (request.topics.empty() && request.forgotten_topics_data.empty()) return;
    const bool opens = request.share_session_epoch == opening_epoch;
    std::set<Place> known(session.places.begin(), session.places.end());
    for (const auto& topic : request.topics) {
      for (const auto& partition : topic.partitions) {
        const Place place{topic.topic_id, partition.partition_index};
        if (!known.insert(place).second) continue;
        limit_count(known.size(), max_session_partitions, "partitions in a share session");
        session.places.push_back(place);
        if (!opens) session.unreported.insert(place);
      }
    }
    if (opens) return;
    for (const auto& topic : request.forgotten_topics_data) {
      for (const int number : topic.partitions) {
        known.erase({topic.topic_id, number});
        session.unreported.erase({topic.topic_id, number});
      }
    }
    std::erase_if(session.places, [&](const Place& place) { return !known.contains(place); });
  }

  void go_on() override {
    if (request.is_renew_ack || request.share_session_epoch == closing_epoch) return finish({});
    attempt(Wake::changed);
  }

  void attempt(Wake why) {
    ShareSession* session = broker.groups.share_sessions.find(key());
    // While it waited, its connection closed or the member went on without it.
    if (session == nullptr) return reply(ErrorCode::share_session_not_found);
    const int epoch = request.share_session_epoch;
    if (session->epoch != (epoch == INT32_MAX ? 1 : epoch + 1))
      return reply(ErrorCode::invalid_share_session_epoch);
    find_sources(*session);
    make_offers();
    const bool ready = why == Wake::hurry || urgent_ || bytes_ >= least_bytes() ||
                       watched_.empty() || deadline() <= broker.pacing.now() ||
                       broker.connections.has_waiting(origin.connection);
    if (!ready) {
      const auto& waker = park(deadline(), [this](Wake woken) { attempt(woken); });
      for (Partition* partition : watched_) partition->changed.add(waker);
      return;
    }
    apply_quota();
    if (announced_ || !announce()) finish(acquire(*session));
  }

  // Counts the reply once. If it would pass the quota, it takes no records.
  void apply_quota() {
    if (!broker.quotas.any() || announced_) return;
    std::size_t size = 0;
    for (const Source& source : sources_) {
      for (const StoredBatch& batch : batches_of(*source.partition, source.offer.runs))
        size += batch.bytes.size();
    }
    broker.quotas.charge(*this, consumer_byte_rate, size);
    if (quota_throttle > Millis{}) sources_.clear();
  }

  // Batches go out whole, and the client passes over what it has not acquired.
  static std::span<const StoredBatch> batches_of(const Partition& partition,
                                                 const std::vector<RecordRun>& runs) {
    if (runs.empty()) return {};
    const std::span<const StoredBatch> batches = partition.log.from(runs.front().first);
    return {batches.begin(),
            std::ranges::upper_bound(batches, runs.back().last, {}, &StoredBatch::first)};
  }

  [[nodiscard]] std::int64_t least_bytes() const {
    return std::min<std::int64_t>(request.min_bytes, most_bytes_);
  }

  void find_sources(const ShareSession& session) {
    sources_.clear();
    watched_.clear();
    errors_.clear();
    urgent_ = false;
    std::vector<Place> places = session.places;
    // Each request starts at another partition, so that none starves.
    if (!places.empty()) {
      std::ranges::rotate(places,
                          places.begin() + request.share_session_epoch % std::ssize(places));
    }
    const std::int64_t max_in_flight = setting("share.partition.max.record.locks");
    for (const Place& place : places) {
      if (const ErrorCode error = check_topic(place); error != ErrorCode::none) {
        errors_[place] = {error};
        continue;
      }
      if (request.max_records == 0 || request.max_bytes == 0) continue;
      Partition& partition = *locate(place).partition;
      SharePartition* state = shared(partition);
      if (Refusal refusal = load(partition, state)) {
        urgent_ = urgent_ || refusal.code == ErrorCode::not_leader_or_follower;
        errors_[place] = std::move(refusal);
        // The group may yet be assigned it.
        if (state == nullptr) watched_.push_back(&partition);
        continue;
      }
      if (Reader* reader = find_reader(partition, origin.client)) reader->fetching = true;
      watched_.push_back(&partition);
      const InFlight& records = state->records();
      if (records.end() - records.start() < max_in_flight || records.next() < records.end())
        sources_.push_back({place, &partition, state});
    }
  }

  Refusal load(const Partition& partition, SharePartition* state) {
    const ErrorCode injected = injected_error(partition.id);
    // That error is only ever for acknowledgements.
    if (injected != ErrorCode::none && injected != ErrorCode::invalid_record_state)
      return {injected};
    if (partition.leader != origin.node)
      return {ErrorCode::not_leader_or_follower, "this node does not lead the partition"};
    if (state == nullptr)
      return {ErrorCode::unknown_server_error, "the share group was never assigned the partition"};
    return state->load(*this);
  }

  void make_offers() {
    bytes_ = 0;
    // A client that is not heard would have had its last reply long ago.
    if (sources_.empty() || broker.clients.is_unheard(origin.client)) return;
    read_committed_ =
        broker.config.group_text(group_id(), "share.isolation.level") == "read_committed";
    AcquireLimits limits{request.max_records, request.batch_size, request.share_acquire_mode == 1,
                         setting("share.partition.max.record.locks"),
                         static_cast<int>(setting("share.delivery.count.limit"))};
    const std::int64_t room = most_bytes_ / std::ssize(sources_);
    for (Source& source : sources_) {
      if (source.state->skip_missing(*this)) {
        urgent_ = true;
        continue;
      }
      source.offer = offer_from(source, room, limits);
      for (const RecordRun& run : source.offer.runs) limits.max_records -= run.last - run.first + 1;
    }
  }

  Offer offer_from(const Source& source, std::int64_t room, const AcquireLimits& limits) {
    Partition& partition = *source.partition;
    const InFlight& records = source.state->records();
    const std::int64_t next = records.next();
    const std::int64_t end = partition.visible_end(read_committed_);
    if (next >= end) return {};
    const std::int64_t last =
        broker.rules.ceiling(partition, origin.client, next, end - 1, read_committed_, &group_id());
    if (last < next) return {};
    const std::int64_t enough = records.end() + std::min(limits.max_records, limits.max_in_flight);
    const auto batches = partition.log.from(next);
    std::size_t count = 0;
    for (const StoredBatch& batch : batches) {
      const auto size = static_cast<std::int64_t>(batch.bytes.size());
      // The reply's first batch goes out whatever its size, so that a consumer always moves on.
      if (batch.first > last || (size > room && bytes_ > 0)) break;
      if (batch.first > enough && bytes_ >= least_bytes()) break;
      room -= size;
      bytes_ += size;
      ++count;
    }
    if (count == 0) return {};
    return records.offer(batches.first(count), std::min(last, batches[count - 1].last), limits);
  }

  // Shows the rules what is about to go out, and says whether there was any.
  bool announce() {
    if (!broker.rules.watching(PointKind::about_to_deliver)) return false;
    Moment before = moment_of_member(PointKind::about_to_deliver);
    for (const Source& source : sources_) {
      for (const RecordRun& run : source.offer.runs)
        before.targets.push_back({source.partition->id, run.first, run.last});
    }
    if (before.targets.empty()) return false;
    announced_ = true;
    before.call = shared_from_this();
    phase = Phase::arriving;
    broker.rules.pass(std::move(before), [call = shared_from_this(), this] {
      phase = Phase::handling;
      if (broker.connections.is_open(origin.connection) && !turn_away()) attempt(Wake::hurry);
    });
    return true;
  }

  std::map<Place, Answer> acquire(ShareSession& session) {
    std::map<Place, Answer> answers;
    const bool opens = request.share_session_epoch == opening_epoch;
    std::vector<Place> served;
    for (const Source& source : sources_) {
      const auto runs =
          source.state->acquire(*this, *request.member_id, source.offer, read_committed_);
      const bool is_due = session.unreported.erase(source.place) != 0 || opens;
      if (runs.empty() && !is_due) continue;
      fill(answers[source.place], *source.partition, runs);
      if (!runs.empty() && !opens) served.push_back(source.place);
    }
    std::erase_if(session.places, [&](const Place& place) {
      const auto found = answers.find(place);
      return !opens && found != answers.end() && !found->second.records.empty();
    });
    session.places.insert(session.places.end(), served.begin(), served.end());
    for (const auto& [place, refusal] : errors_) {
      set_error(answers[place], place, refusal);
      if (!opens) session.unreported.insert(place);
    }
    return answers;
  }

  void fill(Answer& answer, const Partition& partition, const std::vector<RecordRun>& runs) {
    if (runs.empty()) return;
    for (const StoredBatch& batch : batches_of(partition, runs))
      corrupt_if_asked(*this, partition.id, batch, answer.records.emplace_back(batch.bytes));
    Event delivery = partition.about(moment_of_member(PointKind::delivered));
    delivery.kind = EventKind::delivered;
    delivery.group = group_id();
    delivery.generation = -1;
    for (const RecordRun& run : runs) {
      answer.acquired_records.push_back(
          {run.first, run.last, static_cast<std::int16_t>(run.deliveries)});
      delivery.first = run.first;
      delivery.last = run.last;
      delivery.delivery_count = run.deliveries;
      deliveries_.push_back(delivery);
    }
  }

  void finish(std::map<Place, Answer> answers) {
    for (const auto& [place, refusal] : outcomes) {
      answers[place].acknowledge_error_code = refusal.code;
      answers[place].acknowledge_error_message = refusal.message();
    }
    if (!deliveries_.empty()) {
      on_outcome = [this](ErrorCode outcome) {
        return outcome == ErrorCode::none ? record_deliveries() : std::nullopt;
      };
    }
    reply_with(std::move(answers));
  }

  std::optional<Moment> record_deliveries() {
    Moment written = moment_of_member(PointKind::delivered);
    for (Event& delivery : deliveries_) {
      // A reply that was held may carry records of a topic that has since been deleted.
      if (broker.topics.find(protocol::Uuid{delivery.topic_id}) == nullptr) continue;
      written.cover(delivery);
      broker.journal.add(std::move(delivery));
    }
    if (written.targets.empty()) return std::nullopt;
    return written;
  }

  // What the latest attempt found.
  std::vector<Source> sources_;
  std::vector<Partition*> watched_;
  std::map<Place, Refusal> errors_;
  std::int64_t bytes_ = 0;
  bool urgent_ = false;
  bool read_committed_ = false;

  std::int64_t most_bytes_ = 0;
  bool announced_ = false;
  std::vector<Event> deliveries_;
};

}  // namespace

Api share_fetch_api() { return api_of<ShareFetchCall>(true); }

}  // namespace mini_broker
