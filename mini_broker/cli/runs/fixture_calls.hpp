#pragma once

#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/cli/runs/callers_threads.hpp"
#include "mini_broker/cli/runs/json_lines.hpp"
#include "mini_broker/runs/deployment.hpp"
#include "mini_broker/runs/test_ending.hpp"

namespace mini_broker::cli {

// What a fixture in another language asks of one cluster: to run programs, make the last checks and
// write artifacts. These calls start processes and write files, so they come only from standard
// input and never from a socket. See docs/fixtures.md.
class FixtureCalls {
 public:
  FixtureCalls(Cluster& cluster, std::string control_url, JsonLines& lines);
  // Kills the programs, and waits for the calls under way.
  ~FixtureCalls();

  // Replies from another thread, since a call may block. Throws UsageError if it has no "ref".
  void take(const json::Json& call);

  // For Trial::restart_after_crash.
  void crash_programs();
  void restart_programs();

 private:
  json::Json perform(const json::Input& call);
  runs::JobSpec program_in(const json::Input& call);
  json::Json spawn(const json::Input& call);
  json::Json deploy(const json::Input& call);
  json::Json act_on_instances(const std::string& name, const json::Input& call,
                              runs::Deployment& instances);
  json::Json act_on_job(const std::string& name, const json::Input& call);
  json::Json explain(const json::Input& call);
  std::vector<std::shared_ptr<runs::Job>> jobs();

  runs::JobContext context_;
  JsonLines& lines_;
  CallersThreads threads_;
  std::stop_source closing_;

  std::mutex mutex_;
  runs::TestEnding ending_;
  std::map<int, std::shared_ptr<runs::Job>> jobs_;
  std::map<int, std::shared_ptr<runs::Deployment>> deployments_;
  // Only the thread that calls `take` uses it.
  std::list<std::future<void>> under_way_;
};

}  // namespace mini_broker::cli
