#include <ostream>
#include <set>

#include <mini_broker/pact/delivery.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"
#include "mini_broker/contracts/topics/claims.hpp"

namespace mini_broker::pact {
namespace {

// The tolerance counts as tested once the first of these has struck.
std::vector<Fault> faults_behind(Tolerance tolerance) {
  if (tolerance == Tolerance::replay) return {Fault::lost_commit, Fault::expired_offsets};
  if (tolerance == Tolerance::leader_change) return {Fault::leader_move, Fault::coordinator_move};
  return {Fault::eviction, Fault::rebalance, Fault::handover, Fault::lost_request,
          Fault::lost_reply};
}

std::string_view proof_of(Tolerance tolerance) {
  return mini_broker::name_of(faults_behind(tolerance).front());
}

struct SeededTopic {
  std::string name;
  TopicOptions options;
  std::vector<Message> records;
};

SeededTopic seeded_from(const Pact& pact, const std::string& topic) {
  SeededTopic seeded{topic};
  for (const Interaction& interaction : interactions_on(topic, pact)) {
    seeded.records.push_back(interaction.example());
    for (const State& state : interaction.states()) {
      const auto snapshot = state.snapshot();
      if (!snapshot || !snapshot->topics.contains(topic)) continue;
      const auto& partitions = snapshot->topics.at(topic);
      seeded.options.partitions = static_cast<int>(partitions.size());
      if (!partitions.empty())
        seeded.options.replicas = static_cast<int>(partitions.front().replicas.size());
    }
  }
  if (seeded.records.empty())
    refuse("{} has no interaction for topic {}", consumer_of(pact), json::quote(topic));
  return seeded;
}

// Fills the topic before the consumer's body runs.
class SeededTrial final : public Trial {
 public:
  SeededTrial(Trial& trial, const SeededTopic& topic) : trial_(trial), topic_(topic) {}

  void run(Cluster& cluster, const std::function<void()>& body) override {
    trial_.run(cluster, [&] {
      cluster.create_topic(topic_.name, topic_.options).append(0, topic_.records);
      body();
      const Record last{std::ssize(topic_.records) - 1};
      if (const auto unmet = cluster.why_not(delivered({topic_.name, 0}, last)))
        trial_.fail({"The consumer was not given all of its pact's examples: " + *unmet});
    });
  }

  [[nodiscard]] const Schedule& schedule() const override { return trial_.schedule(); }
  void fail(Failure failure) override { trial_.fail(std::move(failure)); }
  [[nodiscard]] std::stop_token abandoned() const override { return trial_.abandoned(); }
  [[nodiscard]] Scope restart_after_crash(std::string client, std::function<void()> stop,
                                          std::function<void()> start) override {
    return trial_.restart_after_crash(std::move(client), std::move(stop), std::move(start));
  }

 private:
  Trial& trial_;
  const SeededTopic& topic_;
};

}  // namespace

Runner with_examples(const Pact& pact, const std::string& topic, Runner consumer) {
  return [seeded = seeded_from(pact, topic), consumer = std::move(consumer)](Trial& trial) {
    SeededTrial filled(trial, seeded);
    consumer(filled);
  };
}

DeliveryVerification verify_delivery(const Pact& pact, const std::string& topic,
                                     const Runner& consumer, ExploreOptions options) {
  std::set<Tolerance> untested = pact.tolerances();
  if (untested.empty())
    refuse("{} does not say what it tolerates, so there is nothing to verify", consumer_of(pact));
  if (options.shards != 1) refuse("one shard cannot verify a pact's delivery");
  options.faults.clear();
  for (const Tolerance tolerance : untested) {
    for (const Fault fault : faults_behind(tolerance)) options.faults.insert(fault);
  }
  options.on_result = [&untested, tell = options.on_result](const RunResult& run,
                                                            const Progress& progress) {
    std::erase_if(untested, [&](Tolerance tolerance) {
      return run.outcome != Outcome::diverged && run.schedule.name.starts_with(proof_of(tolerance));
    });
    if (tell) tell(run, progress);
  };
  Exploration found = explore_schedules(with_examples(pact, topic, consumer), options);
  if (found.passed() && !untested.empty()) {
    found.inconclusive = fmt::format("The pact's {} was not tested, since no {} struck.",
                                     name_of(*untested.begin()), proof_of(*untested.begin()));
  }
  return {pact, std::move(found), interactions_on(topic, pact)};
}

std::string drift_text(const Pact& pact, const RunResult& run) {
  std::set<std::string> shown;
  std::string text;
  for (const Interaction& interaction : pact.interactions()) {
    for (const State& state : interaction.states()) {
      if (!shown.insert(state.name + state.params_json).second) continue;
      for (const std::string& line : drift_from(state, run.snapshot)) text += line + '\n';
    }
  }
  return text;
}

std::string to_string(const DeliveryVerification& verification) {
  const auto& [pact, exploration, interactions] = verification;
  std::vector<std::string_view> names;
  for (const Tolerance tolerance : pact.tolerances()) names.push_back(name_of(tolerance));
  std::string text =
      fmt::format("{} says that it tolerates {}: {}\n", consumer_of(pact), fmt::join(names, ", "),
                  verification.passed() ? "passed" : "FAILED");
  if (exploration.baseline.outcome != Outcome::passed)
    return text + describe(exploration.baseline) + drift_text(pact, exploration.baseline);
  for (const Problem& problem : exploration.problems)
    text += describe(problem) + drift_text(pact, problem.smallest);
  return text + summary(exploration);
}

std::ostream& operator<<(std::ostream& out, const DeliveryVerification& verification) {
  return out << '\n' << to_string(verification);
}

}  // namespace mini_broker::pact
