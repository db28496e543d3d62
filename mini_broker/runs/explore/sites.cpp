#include "mini_broker/runs/explore/sites.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "mini_broker/analysis/ranges.hpp"
#include "mini_broker/analysis/share_checks.hpp"

namespace mini_broker::exploring {
namespace {

// No budget reaches the schedules of more than these.
constexpr std::size_t most_sites = 2000;

Point skipping(Point point, int count) {
  if (count > 0) point.fields.emplace("skip", count);
  return point;
}

// Walks the history and keeps every `stride`th site of each step.
class SiteFinder {
 public:
  SiteFinder(const Observation& run, std::size_t stride) : run_(run), stride_(stride) {
    for (const Event& event : run.history.events) {
      if (is_of_share_group(event)) share_groups_.insert(event.group);
    }
    for (const Event& event : run.history.events) read(event);
    for (const auto& [api, count] : run.requests) {
      for (int earlier = 0; earlier < count; ++earlier) {
        if (!takes(Step::request)) continue;
        sites.kept.push_back({Step::request, skipping(request(api), earlier),
                              skipping(reply(api), earlier), sole_instance()});
      }
    }
  }

  Sites sites;

 private:
  void read(const Event& event) {
    switch (event.kind) {
      case EventKind::delivered:
        return read_delivery(event);
      case EventKind::processing:
        groups_that_begin_work_.insert(event.group);
        return;
      case EventKind::processed:
        return read_work(event);
      case EventKind::committed:
        return read_commit(event);
      case EventKind::acknowledged:
        return read_acknowledgement(event);
      case EventKind::appended:
        return read_append(event);
      case EventKind::member_joined:
        return read_join(event);
      case EventKind::member_left:
        memberships_.erase(event.client);
        return;
      case EventKind::rebalance_started:
        return read_rebalance(event);
      case EventKind::group_stable:
        return read_assignment(event);
      case EventKind::transaction_committed:
      case EventKind::transaction_aborted:
        return read_transaction_end(event);
      case EventKind::registry_call:
        return read_registry_call(event);
      default:
        return;
    }
  }

  void read_delivery(const Event& event) {
    const std::string group = event.ambiguous ? "" : event.group;
    const TopicPartition partition{event.topic, event.partition};
    const std::int64_t first = std::max(event.first, reached(Step::delivery, event));
    for (std::int64_t offset = first; offset <= event.last; ++offset) {
      if (!takes(Step::delivery)) continue;
      Site& site = add(Step::delivery, event, about_to_deliver(group, partition, Record{offset}),
                       delivered(group, partition, Record{offset}));
      site.group = group;
      site.record = offset;
      site.starts_fetch = offset == first;
    }
    reached(Step::delivery, event) = std::max(first, event.last + 1);
  }

  void read_work(const Event& event) {
    if (!is_new(Step::work, event, event.first) || !takes(Step::work)) return;
    const TopicPartition partition{event.topic, event.partition};
    const Point done = processed(event.group, partition, Record{event.first});
    const Point begun = groups_that_begin_work_.contains(event.group)
                            ? processing(event.group, partition, Record{event.first})
                            : done;
    Site& site = add(Step::work, event, begun, done);
    site.record = event.first;
    if (run_.service_of(site.client) == nullptr)
      site.client = last_reader_[{event.group, partition}];
  }

  void read_commit(const Event& event) {
    Record record{last_covered_by(event.offset)};
    const std::int64_t first_covered = reached(Step::commit, event);
    // The test's own commit only says where the group starts.
    if (!is_new(Step::commit, event, record.offset) || event.client.empty()) return;
    if (!takes(Step::commit)) return;
    const TopicPartition partition{event.topic, event.partition};
    // Each transaction's marker takes an offset, so another run may not have the later ones.
    if (with_markers_.contains(partition)) record.offset = first_covered;
    Site& site = add(Step::commit, event, about_to_commit(event.group, partition, record),
                     committed(event.group, partition, record));
    site.record = record.offset;
    site.is_transactional = !event.transactional_id.empty();
  }

  void read_acknowledgement(const Event& event) {
    const Record record{event.last};
    if (!is_new(Step::commit, event, record.offset) || !takes(Step::commit)) return;
    const TopicPartition partition{event.topic, event.partition};
    add(Step::commit, event, about_to_acknowledge(event.group, partition, record),
        acknowledged(event.group, partition, record))
        .record = record.offset;
  }

  void read_append(const Event& event) {
    if (event.client.empty()) return;
    sites.repeated += static_cast<std::size_t>(event.last - event.first);
    const TopicPartition partition{event.topic, event.partition};
    if (!event.transactional_id.empty()) with_markers_.insert(partition);
    if (!takes(Step::append)) return;
    Site& site = add(Step::append, event, about_to_append(partition, Record{event.first}),
                     appended(partition, Record{event.first}));
    site.record = event.first;
    tie_to_own_group(site);
  }

  void read_join(const Event& event) {
    if (event.reason == Reason::played) return;
    memberships_[event.client] = event.group;
    const std::string name = has_version(event.client) ? "" : lasting(event.client);
    if (count(Step::join, event.group + '\0' + name) > 0 || !takes(Step::join)) return;
    const Point joining = member_joining(event.group);
    add(Step::join, event, name.empty() ? joining : joining.client(name), {});
  }

  void read_rebalance(const Event& event) {
    const int earlier = count(Step::rebalance_start, event.group);
    if (takes(Step::rebalance_start))
      add(Step::rebalance_start, event, skipping(rebalance_started(event.group), earlier), {});
  }

  void read_assignment(const Event& event) {
    assignments_[event.group] = event.assignment;
    const int earlier = count(Step::assignment, event.group);
    if (!event.assignment || event.assignment->empty() || !takes(Step::assignment)) return;
    Site& site = add(Step::assignment, event, skipping(about_to_assign(event.group), earlier),
                     skipping(group_stable(event.group), earlier));
    site.client = event.assignment->begin()->first;
  }

  void read_transaction_end(const Event& event) {
    const std::string id = lasting(event.transactional_id);
    const bool commits = event.kind == EventKind::transaction_committed;
    const int earlier = count(Step::transaction_end, (commits ? "commit " : "abort ") + id);
    if (!takes(Step::transaction_end)) return;
    Site& site =
        add(Step::transaction_end, event,
            skipping(commits ? about_to_commit_transaction(id) : about_to_abort_transaction(id),
                     earlier),
            skipping(commits ? transaction_committed(id) : transaction_aborted(id), earlier));
    site.is_transactional = true;
    tie_to_own_group(site);
  }

  // A call does not say whose it is. It is surely an instance's if the test was waiting, and every
  // consumer is one.
  void read_registry_call(const Event& event) {
    const EventExtra& call = *event.extra;
    const int earlier = count(Step::registry_call, call.method + call.path, 1 + event.repeats);
    const auto is_instance = [this](const auto& membership) {
      const ServiceTraits* service = run_.service_of(membership.first);
      return service != nullptr && !service->only_crashes;
    };
    if (!call.during_wait || memberships_.empty() ||
        !std::ranges::all_of(memberships_, is_instance) || call.path.ends_with('/') ||
        !is_the_same_in_every_run(call.path) || !takes(Step::registry_call)) {
      return;
    }
    add(Step::registry_call, event, skipping(registry_call(call.path).method(call.method), earlier),
        {});
  }

  Site& add(Step step, const Event& event, Point before, std::optional<Point> after) {
    Site& site =
        sites.kept.emplace_back(Site{step, std::move(before), std::move(after), event.client,
                                     event.group, assignments_[event.group]});
    site.partition = {event.topic, event.partition};
    site.event = event.sequence;
    site.is_at_shutdown = run_.shutdown_after && event.sequence > *run_.shutdown_after;
    site.is_shared = share_groups_.contains(site.group);
    if (step == Step::delivery) last_reader_[{event.group, site.partition}] = event.client;
    return site;
  }

  // A service that reads and writes can lose its partitions in the middle of a write.
  void tie_to_own_group(Site& site) {
    auto found = memberships_.find(site.client);
    if (const ServiceTraits* service = run_.service_of(site.client);
        found == memberships_.end() && service != nullptr && !service->only_crashes) {
      found = std::ranges::find_if(
          memberships_, [&](const auto& entry) { return run_.service_of(entry.first) == service; });
    }
    if (found == memberships_.end()) return;
    site.group = found->second;
    site.assignment = assignments_[site.group];
    site.is_shared = share_groups_.contains(site.group);
  }

  // A schedule must find its point in another run, so it leaves out a name that will be new there.
  static std::string lasting(const std::string& name) {
    return is_the_same_in_every_run(name) ? name : "";
  }

  // Whose request it is, if there can be no doubt.
  [[nodiscard]] std::string sole_instance() const {
    const bool has_all = run_.services.size() == 1 &&
                         run_.services[0].other_clients == ServiceTraits::Clients::common_address;
    return has_all ? run_.services[0].instances.front() : "";
  }

  bool takes(Step step) {
    ++sites.found;
    return found_by_step_[step]++ % stride_ == 0;
  }

  // How many came before this one.
  int count(Step step, const std::string& subject, int more = 1) {
    return (counts_[{step, subject}] += more) - more;
  }

  std::int64_t& reached(Step step, const Event& event) {
    return reached_[{step, event.group, {event.topic, event.partition}}];
  }

  bool is_new(Step step, const Event& event, std::int64_t record) {
    std::int64_t& next = reached(step, event);
    if (record >= next) {
      next = record + 1;
      return true;
    }
    if (!event.client.empty()) ++sites.repeated;
    return false;
  }

  const Observation& run_;
  std::size_t stride_;
  std::map<Step, std::size_t> found_by_step_;
  std::map<std::pair<Step, std::string>, int> counts_;
  std::map<std::tuple<Step, std::string, TopicPartition>, std::int64_t> reached_;
  std::map<std::string, std::shared_ptr<const Assignment>> assignments_;
  // The group of each client.
  std::map<std::string, std::string> memberships_;
  std::set<std::string> groups_that_begin_work_;
  std::set<std::string> share_groups_;
  std::set<TopicPartition> with_markers_;
  std::map<std::pair<std::string, TopicPartition>, std::string> last_reader_;
};

}  // namespace

Sites find_sites(const Observation& run) {
  const std::size_t found = SiteFinder(run, SIZE_MAX).sites.found;
  return SiteFinder(run, 1 + found / most_sites).sites;
}

}  // namespace mini_broker::exploring
