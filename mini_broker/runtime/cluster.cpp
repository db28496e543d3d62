#include <mini_broker/cluster.hpp>

#include <algorithm>
#include <future>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_table.hpp"
#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/core/topology/inspection.hpp"
#include "mini_broker/runtime/client_config.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "mini_broker/runtime/polling.hpp"
#include "mini_broker/runtime/security_settings.hpp"

namespace mini_broker {
namespace {

void report_and_wait(Runtime& runtime, EventKind kind, const std::string& group,
                     const TopicPartition& partition, Record record, const std::string& client) {
  const auto done = std::make_shared<std::promise<void>>();
  const auto result = done->get_future();
  runtime.report_work(kind, group, partition, record, client, [done] { done->set_value(); });
  result.wait();
}

Failure placed(Failure failure, SourceLine where) {
  failure.where = where;
  return failure;
}

}  // namespace

Runtime& Runtime::of(const Cluster& cluster) { return *cluster.runtime_; }

Topic Topic::append(std::vector<Message> records) const {
  cluster_->perform(mini_broker::append(name_, std::move(records)));
  return *this;
}

Topic Topic::append(int partition, std::vector<Message> records) const {
  Action action = mini_broker::append(name_, std::move(records));
  action.fields.emplace("partition", partition);
  cluster_->perform(action);
  return *this;
}

Cluster::Cluster(ClusterOptions options)
    : runtime_(std::make_unique<Runtime>(std::move(options))) {}

Cluster::~Cluster() = default;

const ClusterOptions& Cluster::options() const { return runtime_->options(); }

std::string Cluster::bootstrap() const {
  return runtime_->run([](Broker& broker) { return broker.nodes.bootstrap(); });
}

std::string Cluster::bootstrap(const std::string& client) {
  if (client.empty()) refuse("the client's name is empty");
  runtime_->listen_for(client);
  return runtime_->run([&](Broker& broker) { return broker.nodes.bootstrap({client}); });
}

std::string Cluster::listener(const std::string& name) const {
  std::vector<std::string> names;
  for (const ListenerPlan& listener : runtime_->listeners()) {
    const Entrance entrance{.listener = names.size()};
    if (listener.name == name)
      return runtime_->run([&](Broker& broker) { return broker.nodes.bootstrap(entrance); });
    names.push_back(listener.name);
  }
  refuse("there is no listener \"{}\"; the listeners are {}", name, list_of(names));
}

Settings Cluster::client_config(const std::string& id, const std::string& library) const {
  Settings settings = client_settings(library, bootstrap(), id, *options().debug);
  settings.merge(security_settings(*this, library, id));
  return settings;
}

const Certificates& Cluster::certificates() const { return runtime_->certificates(); }

Topic Cluster::create_topic(const std::string& name, const TopicOptions& options) {
  runtime_->run([&](Broker& broker) {
    const int usual = std::clamp(static_cast<int>(broker.nodes.running().size()), 1, 3);
    refuse_if(broker.topics.try_create(name, options.partitions,
                                       options.replicas == 0 ? usual : options.replicas,
                                       options.config));
  });
  return topic(name);
}

std::vector<BatchInfo> Cluster::batches(const TopicPartition& partition) const {
  std::vector<BatchInfo> infos;
  runtime_->run([&](Broker& broker) {
    for (const StoredBatch& batch : broker.topics.require(partition).log.from(0)) {
      infos.push_back({batch.first, batch.last,
                       std::string(name_of(protocol::read_batch_header(batch.bytes).compression)),
                       batch.bytes.size()});
    }
  });
  return infos;
}

std::optional<Offset> Cluster::committed_offset(const std::string& group,
                                                const TopicPartition& partition) const {
  return runtime_->run([&](Broker& broker) -> std::optional<Offset> {
    broker.topics.require(partition);
    const Group* found = broker.groups.find(group);
    const CommittedOffset* committed = found == nullptr ? nullptr : found->offsets.find(partition);
    if (committed == nullptr) return std::nullopt;
    return Offset{committed->offset};
  });
}

void Cluster::perform(const Action& action) {
  const bool opens_ports = runtime_->run([&](Broker& broker) {
    perform_action(broker, action);
    broker.nodes.start_error.clear();
    return std::ranges::any_of(broker.nodes.all(),
                               [&](int node) { return broker.nodes.awaits_ports(node); });
  });
  if (!opens_ports) return;
  const std::string error = runtime_->run([](Broker& broker) { return broker.nodes.start_error; });
  if (!error.empty()) refuse("{}", error);
}

When Cluster::when(Point point, SourceLine where) { return {*this, std::move(point), where}; }

Rule Cluster::add_rule(RuleSpec rule) {
  return runtime_->run([&](Broker& broker) { return broker.rules.declare(std::move(rule)); });
}

void Cluster::cancel(Rule rule) {
  runtime_->run([&](Broker& broker) { broker.rules.cancel(rule); });
}

void Cluster::eventually(const Condition& condition,
                         std::optional<std::chrono::milliseconds> timeout, SourceLine where) {
  const auto done = std::make_shared<std::promise<std::optional<Failure>>>();
  auto result = done->get_future();
  runtime_->wait(condition, timeout,
                 [done](std::optional<Failure> failure) { done->set_value(std::move(failure)); });
  if (auto failure = result.get()) check_failed(placed(std::move(*failure), where));
}

void Cluster::eventually(const std::string& what, const std::function<bool()>& holds,
                         std::optional<std::chrono::milliseconds> timeout, SourceLine where) {
  const auto limit = runtime_->limit_for(timeout);
  Polling polling(*runtime_, Polling::Role::awaits_anything, TimeLimit::of(limit));
  while (true) {
    const bool late = polling.is_late();
    bool met = holds();
    auto failure = runtime_->run([&](Broker& broker) -> std::optional<Failure> {
      if (!broker.failures().empty()) return explain_interruption(broker, what);
      if (late && !met) return explain_timeout(broker, what, *limit, "");
      met = met && (late || !broker.waits.is_postponed());
      return std::nullopt;
    });
    if (failure) check_failed(placed(std::move(*failure), where));
    if (met) return;
    polling.rest(Micros{500});
  }
}

std::optional<std::string> Cluster::why_not(const Condition& condition) const {
  Watch watch(condition);
  return runtime_->run([&](Broker& broker) { return watch.check(broker); });
}

void Cluster::require(const Condition& condition, SourceLine where) {
  if (const Unmet unmet = why_not(condition)) {
    check_failed({fmt::format("{} does not hold: {}.", to_string(condition), printable(*unmet)),
                  where, FailureKind::unmet, to_string(condition)});
  }
}

Guard Cluster::guard(SourceLine where) {
  const int id = runtime_->run([&](Broker& broker) { return broker.guards.add(where); });
  return Guard([this, id] { runtime_->run([id](Broker& broker) { broker.guards.remove(id); }); });
}

Processing Cluster::processing(const std::string& group, const TopicPartition& partition,
                               Record record, const std::string& client) {
  report_and_wait(*runtime_, EventKind::processing, group, partition, record, client);
  return Processing([=, this](bool finished) {
    try {
      report_and_wait(*runtime_, finished ? EventKind::processed : EventKind::processing_abandoned,
                      group, partition, record, client);
    } catch (const UsageError& error) {
      report_failure({error.what()});  // This runs in a destructor.
    }
  });
}

void Cluster::processed(const std::string& group, const TopicPartition& partition, Record record,
                        const std::string& client) {
  report_and_wait(*runtime_, EventKind::processed, group, partition, record, client);
}

History Cluster::history(std::int64_t after) const {
  History history = runtime_->run([&](Broker& broker) { return broker.journal.history(after); });
  history.is_virtual = runtime_->driver() != nullptr &&
                       (runtime_->has_heard_members() || !runtime_->has_heard_strangers());
  return history;
}

Snapshot Cluster::snapshot() const {
  return runtime_->run([](Broker& broker) { return broker.snapshot(); });
}

Blockers Cluster::diagnose() const { return runtime_->run(find_blockers); }

std::vector<std::string> Cluster::blockers() const { return messages_of(diagnose()); }

std::vector<Failure> Cluster::unfired_rules() const {
  return runtime_->run([](Broker& broker) { return broker.rules.unfired(); });
}

std::vector<Failure> Cluster::failures() const {
  return runtime_->run([](Broker& broker) { return broker.failures(); });
}

void Cluster::report_failure(Failure failure) {
  runtime_->run([&](Broker& broker) { broker.fail(std::move(failure)); });
}

Shutdown Cluster::let_clients_stop(Gates gates) {
  const bool open = gates == Gates::open;
  runtime_->run([open](Broker& broker) {
    if (open) broker.gates.open_all();
    broker.clients.begin_shutdown(open);
  });
  return Shutdown([this, open] {
    runtime_->run([open](Broker& broker) {
      if (open) broker.gates.end_open_all();
      broker.clients.end_shutdown(open);
    });
  });
}

void Cluster::check_failed(const Failure& failure) { throw CheckFailed(failure); }

}  // namespace mini_broker
