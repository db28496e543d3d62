#include "mini_broker/runs/explore/fitting.hpp"

#include <algorithm>

namespace mini_broker::exploring {

Durations durations_for(const Observation& run) {
  using namespace std::chrono_literals;
  // A test that runs to its own end has timeouts that the explorer cannot see.
  if (!run.is_waited_for) return {100ms, 20ms, 200ms, 200ms, 200ms, 100ms};
  if (!run.is_virtual) return {700ms, 20ms, 800ms, 3s, 6s, 200ms};
  // Past a health check's or Kafka Streams' 30 s, and librdkafka's 300 s of retries.
  return {35s, 1s, 30s, 310s, 35s, 3s, true};
}

RuleSpec set_up_rule(std::vector<Action> actions) {
  return {Point("request", {{"optional", true}}), std::move(actions), {}};
}

bool is_set_up(const RuleSpec& rule) { return rule.when == set_up_rule({}).when; }

Fitted fit_faults(const Observation& run, const Faults& faults, const std::vector<Site>& sites) {
  Fitted fitted;
  for (std::size_t place = 0; place < sites.size(); ++place) {
    Fitting at(run, faults, sites[place], place, fitted);
    if (at.site.step == Step::registry_call) {
      // A consumer that cannot read a record may well exit.
      at.add(Fault::registry_outage, at.site.before,
             {restart_on_exit(), refuse_registry_calls(at.durations.node_down)}, {.is_long = true});
      continue;
    }
    fit_brief_faults(at);
    if (!at.site.is_at_shutdown) fit_operations(at);
  }
  return fitted;
}

Fitting::Fitting(const Observation& run, const Faults& faults, const Site& site, std::size_t place,
                 Fitted& fitted)
    : run(run),
      faults(faults),
      site(site),
      durations(durations_for(run)),
      fitted(fitted),
      place_(place) {}

Point Fitting::delivery_through_record() const {
  Point point = site.before;
  point.fields.emplace("deliver_through", site.record);
  return point;
}

int Fitting::members_that_start_together() const {
  const ServiceTraits* service = run.service_of(site.client);
  const auto has_joined = [this](const std::string& name) {
    return run.joins.contains({site.group, name});
  };
  return service != nullptr && std::ranges::all_of(service->instances, has_joined)
             ? static_cast<int>(service->instances.size())
             : 0;
}

const PartitionSnapshot* Fitting::partition() const {
  const auto topic = run.snapshot.topics.find(site.partition.topic);
  const auto number = static_cast<std::size_t>(site.partition.partition);
  return topic == run.snapshot.topics.end() || number >= topic->second.size()
             ? nullptr
             : &topic->second[number];
}

std::int64_t Fitting::records_left() const {
  return partition() == nullptr ? 0
                                : std::max<std::int64_t>(partition()->log_end - 1 - site.record, 0);
}

void Fitting::add(Fault fault, const Point& point, std::vector<Action> actions, Form form) {
  if (!faults.contains(fault)) return;
  Injection injection{
      .fault = fault,
      .name = std::string(name_of(fault)) + (form.words.empty() ? "" : " ") + form.words,
      .step = site.step,
      .site = place_,
      .rules = {{point, std::move(actions), {}}},
      .set_up = std::move(form.set_up),
      .is_long = form.is_long,
      .is_mid_stream = site.record > 0 && records_left() > 1,
      .event = site.event};
  // A late starter's rebalance would make the client drop the records that are held for the fault.
  if (const int count = members_that_start_together();
      count > 1 && point.fields.contains("deliver_through"))
    injection.set_up.push_back(expect_members(site.group, count));
  injection.rules.insert(injection.rules.end(), form.healing.begin(), form.healing.end());
  fitted.injections.push_back(injection);
  const bool is_read =
      site.step == Step::delivery || site.step == Step::work || site.step == Step::commit;
  if (!is_read || form.is_long) return;
  // A ceiling at the last record holds nothing back. Without one, a fetch's records are one moment.
  if (records_left() == 0 || (site.step == Step::delivery && !site.starts_fetch)) {
    ++fitted.equivalent;
    return;
  }
  auto& fields = injection.rules.front().when.fields;
  fields.erase("deliver_through");
  fields.emplace("no_ceiling", true);
  fitted.injections.push_back(std::move(injection));
}

}  // namespace mini_broker::exploring
