#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/actions.hpp>
#include <mini_broker/blocker.hpp>
#include <mini_broker/conditions.hpp>
#include <mini_broker/history.hpp>
#include <mini_broker/options.hpp>
#include <mini_broker/points.hpp>
#include <mini_broker/scopes.hpp>
#include <mini_broker/snapshot.hpp>

namespace mini_broker {

class Cluster;
class Runtime;

// What `records` reads. Control records are never included.
struct ReadOptions {
  Offset from;
  // Stop after this many records.
  std::optional<std::size_t> limit;
  // Leave out aborted records, and stop at the last stable offset.
  bool read_committed = false;
};

// A topic of a cluster. The cluster must outlive it.
class Topic {
 public:
  Topic(Cluster& cluster, std::string name) : cluster_(&cluster), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  Topic append(std::vector<Message> records) const;  // NOLINT(modernize-use-nodiscard)
  // Appends those records that name no partition to this one.
  Topic append(int partition,
               std::vector<Message> records) const;  // NOLINT(modernize-use-nodiscard)
  // Those of partition 0, then those of partition 1, and so on. `from` applies to each.
  [[nodiscard]] std::vector<Message> records(ReadOptions options = {}) const;

 private:
  Cluster* cluster_;
  std::string name_;
};

// A rule that is being declared. It takes effect at `then`.
class [[nodiscard]] When {
 public:
  When(Cluster& cluster, Point point, SourceLine where);

  // A rule fires once unless told otherwise.
  // Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
  // clang-format off
  // The rule starts to match, and its ceiling to bind, once that rule has fired and done its
  // actions.
  When after(Rule rule) const;
  // It lets this many matches pass first.
  When skip(int count) const;
  // It fires this often, and not just once.
  When times(int count) const;
  // It fires at every match.
  When always() const;
  // It is no failure if the rule never fires.
  When optional() const;
  // Raises the ceiling, which otherwise stands at the point's record.
  When deliver_through(Record record) const;
  // Drops the ceiling.
  When no_ceiling() const;
  // At `about_to_commit`: until the rule fires, commits that stop short of its record fail with
  // this error.
  When fail_earlier_commits(std::string error = "UNKNOWN_SERVER_ERROR") const;
  // clang-format on
  // End of generated code.

  template <class... Actions>
  Rule then(const Actions&... actions) const {  // NOLINT(modernize-use-nodiscard)
    return declare({actions...});
  }

 private:
  [[nodiscard]] Rule declare(std::vector<Action> actions) const;

  Cluster* cluster_;
  Point point_;
  SourceLine where_;
};

// How a batch is stored.
struct BatchInfo {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::string compression;  // none, gzip, snappy, lz4 or zstd
  std::size_t bytes = 0;
};

// A Kafka-compatible cluster on loopback ports, served by one thread of its own. Every method is
// thread-safe. A refused argument throws UsageError and changes nothing.
class Cluster {
 public:
  explicit Cluster(ClusterOptions options = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster();

  [[nodiscard]] const ClusterOptions& options() const;

  [[nodiscard]] std::string bootstrap() const;
  // An address list for one client alone. Whatever connects to it goes by this name.
  [[nodiscard]] std::string bootstrap(const std::string& client);
  // The address list of one of the listeners in the broker settings, by its name in capitals.
  [[nodiscard]] std::string listener(const std::string& name) const;
  // The address, the client id and shorter waits; nothing that changes what a client means.
  [[nodiscard]] Settings client_config(const std::string& id,
                                       const std::string& library = "librdkafka") const;
  // The address of the SchemaRegistry that was made with this cluster, or "".
  [[nodiscard]] std::string registry_url() const;
  // Throws UsageError if TLS is off.
  [[nodiscard]] const Certificates& certificates() const;

  Topic create_topic(const std::string& name, const TopicOptions& options = {});
  [[nodiscard]] Topic topic(const std::string& name) { return {*this, name}; }
  [[nodiscard]] std::vector<Message> records(const TopicPartition& partition,
                                             const ReadOptions& options = {}) const;
  [[nodiscard]] std::vector<BatchInfo> batches(const TopicPartition& partition) const;
  [[nodiscard]] std::optional<Offset> committed_offset(const std::string& group,
                                                       const TopicPartition& partition) const;

  // Returns once the action is applied.
  void perform(const Action& action);

  When when(Point point, SourceLine where = SourceLine::here());
  Rule add_rule(RuleSpec rule);
  // The rule fires no more, and no longer has to.
  void cancel(Rule rule);

  // Blocks until the condition holds. A timeout throws CheckFailed, which says what blocked it.
  void eventually(const Condition& condition, std::optional<std::chrono::milliseconds> timeout = {},
                  SourceLine where = SourceLine::here());
  // The same for state outside the cluster. `holds` is polled on the calling thread.
  void eventually(const std::string& what, const std::function<bool()>& holds,
                  std::optional<std::chrono::milliseconds> timeout = {},
                  SourceLine where = SourceLine::here());
  // Why the condition does not hold now, or nothing if it does.
  [[nodiscard]] std::optional<std::string> why_not(const Condition& condition) const;
  // Throws CheckFailed unless the condition holds now.
  void require(const Condition& condition, SourceLine where = SourceLine::here());
  // While the guard lives, a change of topology or assignment is a failure.
  [[nodiscard]] Guard guard(SourceLine where = SourceLine::here());

  // The application's word on what it processed. Both return once rules at these points are done.
  [[nodiscard]] Processing processing(const std::string& group, const TopicPartition& partition,
                                      Record record, const std::string& client = {});
  void processed(const std::string& group, const TopicPartition& partition, Record record,
                 const std::string& client = {});

  // With `after`, only the events that follow that sequence number.
  [[nodiscard]] History history(std::int64_t after = 0) const;
  // With the latest records that the cluster's registry decodes, for a timeline or a page.
  [[nodiscard]] History decoded_history() const;
  [[nodiscard]] Snapshot snapshot() const;
  // Each gate, ceiling, cluster timer or reset that may be keeping a client from going on.
  [[nodiscard]] Blockers diagnose() const;
  // The messages of those.
  [[nodiscard]] std::vector<std::string> blockers() const;

  // Rules that have not fired as often as they must, each with its nearest miss.
  [[nodiscard]] std::vector<Failure> unfired_rules() const;
  // Broken guards, actions that were impossible when their rule fired, and reported failures.
  // The first one ends every wait.
  [[nodiscard]] std::vector<Failure> failures() const;
  void report_failure(Failure failure);

  // Lets clients shut down for as long as the result lives. See Shutdown.
  [[nodiscard]] Shutdown let_clients_stop(Gates gates);

 protected:
  // A wait or requirement failed. A test framework overrides this to report it in its own way.
  [[noreturn]] virtual void check_failed(const Failure& failure);

 private:
  friend class Runtime;

  std::unique_ptr<Runtime> runtime_;
};

}  // namespace mini_broker
