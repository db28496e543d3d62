#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/cluster.hpp>
#include <mini_broker/spawned.hpp>
#include <mini_broker/test_framework.hpp>

namespace mini_broker {

class TestReporter;
namespace runs {
class JobContext;
struct DeploymentSpec;
}  // namespace runs

struct InstanceOptions {
  int count = 1;
  // Stands for a supervisor: an instance that ends by itself is started again, and fails nothing.
  bool restart_on_exit = false;
};

struct Instance {
  // The same at every start, such as "billing-2".
  std::string name;
  // Whatever connects here goes by that name.
  std::string bootstrap;
};

// A cluster that reports to the test framework. A failed wait ends the test body. When the cluster
// is destroyed, unfired rules and unreported failures fail the test. A failed test gets one
// timeline and a folder of artifacts.
class TestCluster : public Cluster {
 public:
  // Three nodes.
  TestCluster();
  explicit TestCluster(ClusterOptions options);
  ~TestCluster() override;

  // Runs the function on a thread of its own. An exception in it fails the test.
  [[nodiscard]] Spawned spawn(std::function<void(std::stop_token)> body,
                              SourceLine where = SourceLine::here());
  // Runs a program with KAFKA_BOOTSTRAP_SERVERS set to `bootstrap(name)`, MINI_BROKER_RUN_DIR, and
  // SCHEMA_REGISTRY_URL if the cluster has a registry.
  [[nodiscard]] SpawnedProcess spawn_process(const std::string& name,
                                             const std::vector<std::string>& command,
                                             const SpawnOptions& options = {},
                                             SourceLine where = SourceLine::here());

  // Each of these runs a service that actions and the explorer can stop and start again. Ending the
  // result stops it for good. See docs/explore.md.
  // One instance, whose client has this name.
  [[nodiscard]] Scope spawn_restartable(std::string client,
                                        std::function<void(std::stop_token)> service,
                                        SourceLine where = SourceLine::here());
  // NAME-1, NAME-2 and so on, each on a thread.
  [[nodiscard]] Scope spawn_instances(const std::string& name, const InstanceOptions& options,
                                      std::function<void(const Instance&, std::stop_token)> service,
                                      SourceLine where = SourceLine::here());
  // The same with a program, which also gets its name in MINI_BROKER_INSTANCE.
  [[nodiscard]] Scope spawn_process_instances(const std::string& name,
                                              const InstanceOptions& options,
                                              const std::vector<std::string>& command,
                                              const Settings& environment = {},
                                              SourceLine where = SourceLine::here());

 protected:
  [[noreturn]] void check_failed(const Failure& failure) override;

 private:
  friend class ExploredCluster;
  friend class Job;

  TestCluster(ClusterOptions options, std::unique_ptr<TestReporter> reporter);
  Scope deploy(runs::DeploymentSpec spec);

  std::unique_ptr<TestReporter> reporter_;
  std::unique_ptr<runs::JobContext> programs_;
};

// Gives each test of Catch2 or doctest a fresh cluster.
struct KafkaFixture {
  KafkaFixture() = default;
  explicit KafkaFixture(ClusterOptions options) : kafka(std::move(options)) {}

  TestCluster kafka;
};

}  // namespace mini_broker
