#include "mini_broker/cli/runs/fixture_calls.hpp"

#include <thread>
#include <utility>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runs/artifacts.hpp"
#include "mini_broker/runs/virtual_clock.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::cli {
namespace {

Settings variables_in(const json::Input& call, const char* field) {
  Settings variables;
  if (const auto given = call.find(field)) {
    for (const auto& [name, value] : given->entries()) variables[name] = value.name();
  }
  return variables;
}

bool flag_in(const json::Input& call, const char* field) {
  const auto flag = call.find(field);
  return flag && flag->flag();
}

std::filesystem::path folder_in(const json::Input& call) {
  const auto root = call.find("root");
  return (root ? std::filesystem::path(root->name()) : runs::artifacts_root()) /
         runs::folder_name(call.at("test").text());
}

// One pause of a fixture's loop that polls. The reply's `began` is for its later pauses to send.
json::Json rest(Cluster& cluster, const json::Input& call) {
  call.allow_only({"call", "ref", "id", "timeout_ms", "began"});
  const auto timeout = call.find("timeout_ms");
  const auto began = call.find("began");
  const auto now = [&] {
    return Polling::Start{
        virtual_time::progress_of(cluster).now,
        std::chrono::duration_cast<Micros>(std::chrono::steady_clock::now().time_since_epoch())};
  };
  const Polling::Start called = now();
  const Polling::Start start = began ? Polling::Start{Micros{began->at("virtual").number(0)},
                                                      Micros{began->at("real").number(0)}}
                                     : called;
  Polling polling(Runtime::of(cluster), Polling::Role::awaits_anything,
                  timeout ? TimeLimit::of(Millis{timeout->number(0)}) : TimeLimit{}, start);
  // A new loop is roused once before time moves.
  polling.rest(Millis{1});
  if (now().virtual_time == called.virtual_time) polling.rest(Millis{1});
  const bool is_late = polling.is_late();
  // For the fixture's other threads to take in a job's output and its end, before the last look.
  if (is_late) std::this_thread::sleep_for(Millis{100});
  return {{"late", is_late},
          {"began", {{"virtual", start.virtual_time.count()}, {"real", start.real_time.count()}}}};
}

}  // namespace

FixtureCalls::FixtureCalls(Cluster& cluster, std::string control_url, JsonLines& lines)
    : context_(cluster, std::move(control_url)), lines_(lines), threads_(cluster, lines) {
  runs::adopt_orphans();
}

FixtureCalls::~FixtureCalls() {
  closing_.request_stop();
  under_way_.clear();
}

void FixtureCalls::take(const json::Json& call) {
  const int ref = json::Input(call).at("ref").small_number(1);
  under_way_.remove_if([](const std::future<void>& reply) {
    return reply.wait_for(Millis{}) == std::future_status::ready;
  });
  under_way_.push_back(std::async(std::launch::async, [this, call, ref] {
    json::Json reply;
    try {
      reply = perform(json::Input(call));
    } catch (const std::exception& error) {
      reply["error"] = json::encode_prose(error.what());
    }
    reply["ref"] = ref;
    lines_.send("reply", std::move(reply));
  }));
}

json::Json FixtureCalls::perform(const json::Input& call) {
  const std::string& name = call.at("call").choice(
      {"spawn", "wait", "join", "request_stop", "stop", "kill", "new_failures", "last_checks",
       "explain", "folder", "rest", "deploy", "instance_ended"});
  if (name == "spawn") return spawn(call);
  if (name == "deploy") return deploy(call);
  if (name == "instance_ended") {
    call.allow_only({"call", "ref", "id", "start", "failure"});
    const auto failure = call.find("failure");
    threads_.note_end(call.at("start").small_number(1),
                      failure ? std::optional(json::read_failure(*failure)) : std::nullopt);
    return json::Json::object();
  }
  if (name == "rest") return rest(context_.cluster(), call);
  if (name == "explain") return explain(call);
  if (name == "folder") {
    call.allow_only({"call", "ref", "id", "test", "root"});
    return {{"folder", json::encode_name(folder_in(call).string())}};
  }
  if (name != "new_failures" && name != "last_checks") return act_on_job(name, call);
  call.allow_only({"call", "ref", "id"});
  const Cluster& cluster = context_.cluster();
  const std::lock_guard lock(mutex_);
  return {
      {"failures", json::write_failures(name == "last_checks" ? ending_.last_checks(cluster)
                                                              : ending_.new_failures(cluster))}};
}

runs::JobSpec FixtureCalls::program_in(const json::Input& call) {
  const int number = call.at("ref").small_number(1);
  runs::JobSpec spec{.command = json::read_names(call.at("command")),
                     .name = call.at("name").name(),
                     .process = {.environment = variables_in(call, "environment"),
                                 .inherits_environment = !call.find("inherited")},
                     .uses_cluster = !flag_in(call, "other_cluster"),
                     .captures_output = true,
                     .reports_failure = !flag_in(call, "may_fail"),
                     .where = json::read_source_line(call)};
  if (spec.name.empty()) call.at("name").refuse_all_but("a name that is not empty");
  if (const auto directory = call.find("directory")) spec.process.directory = directory->name();
  spec.inherited = variables_in(call, "inherited");
  spec.on_output = [this, number](std::string_view bytes) {
    lines_.send("output", {{"job", number}, {"base64", json::to_base64(bytes)}});
  };
  return spec;
}

json::Json FixtureCalls::spawn(const json::Input& call) {
  call.allow_only({"call", "ref", "id", "name", "command", "environment", "inherited", "directory",
                   "may_fail", "other_cluster", "file", "line"});
  const int number = call.at("ref").small_number(1);
  runs::JobSpec spec = program_in(call);
  const std::lock_guard lock(mutex_);
  if (jobs_.contains(number)) call.at("ref").refuse_all_but("a number that no job has");
  const auto job = std::make_shared<runs::Job>(context_, std::move(spec));
  jobs_[number] = job;
  return {{"job", number}, {"pid", job->pid()}};
}

json::Json FixtureCalls::deploy(const json::Input& call) {
  call.allow_only({"call", "ref", "id", "name", "count", "restart_on_exit", "command",
                   "environment", "inherited", "directory", "file", "line"});
  const int number = call.at("ref").small_number(1);
  const std::string name = call.at("name").name();
  const auto count = call.find("count");
  runs::DeploymentSpec spec{
      .traits = runs::numbered_instances(name, count ? count->small_number(1) : 1),
      .launch = threads_.launch_for(number),
      .where = json::read_source_line(call)};
  spec.traits.restarts_on_exit = flag_in(call, "restart_on_exit");
  spec.traits.shares_waits = !call.find("command");
  if (!spec.traits.shares_waits) {
    runs::JobSpec program = program_in(call);
    program.label = "process " + name;
    spec.launch = runs::launch_program(context_, std::move(program));
  }
  const std::lock_guard lock(mutex_);
  if (deployments_.contains(number)) call.at("ref").refuse_all_but("a number that no job has");
  deployments_[number] = std::make_shared<runs::Deployment>(context_.cluster(), std::move(spec));
  return {{"job", number}};
}

json::Json FixtureCalls::act_on_instances(const std::string& name, const json::Input& call,
                                          runs::Deployment& instances) {
  if (name != "stop") refuse("instances can only be stopped");
  const auto limit = call.find("timeout_ms");
  const auto failure = instances.stop(Gates::keep, limit ? Millis{limit->number(0)} : Millis::max(),
                                      closing_.get_token());
  instances.end();
  return failure ? json::Json{{"failure", json::write_failure(*failure)}} : json::Json::object();
}

json::Json FixtureCalls::act_on_job(const std::string& name, const json::Input& call) {
  call.allow_only({"call", "ref", "id", "job", "timeout_ms"});
  std::shared_ptr<runs::Job> job;
  {
    const int number = call.at("job").small_number(1);
    std::unique_lock lock(mutex_);
    if (deployments_.contains(number)) {
      const auto instances = deployments_.at(number);
      lock.unlock();
      return act_on_instances(name, call, *instances);
    }
    const auto found = jobs_.find(number);
    if (found == jobs_.end()) call.at("job").refuse_all_but("the number of a job");
    job = found->second;
  }
  Cluster& cluster = context_.cluster();
  const std::stop_token closing = closing_.get_token();
  json::Json reply = json::Json::object();
  const auto limit = call.find("timeout_ms");
  if (name == "wait" || name == "join") {
    const auto has_ended = [&] { return job->status().has_value(); };
    const TimeLimit time_limit = limit ? TimeLimit::of(Millis{limit->number(0)}) : TimeLimit{};
    if (name == "join" && !runs::poll_until(cluster, time_limit, closing, has_ended)) return reply;
    if (const auto status = job->wait(closing))
      reply = {{"code", status->code}, {"signal", status->signal}};
    if (const auto failure = job->failure()) reply["failure"] = json::write_failure(*failure);
    return reply;
  }
  // A fault that has struck comes first, also if the fixture's own polling has not seen it.
  runs::let_faults_end(cluster, closing);
  if (name == "request_stop") job->request_stop();
  if (name == "stop") {
    if (const auto failure =
            job->stop(Gates::keep, limit ? Millis{limit->number(0)} : Millis::max(), closing))
      reply["failure"] = json::write_failure(*failure);
  }
  if (name != "request_stop") job->kill();
  return reply;
}

json::Json FixtureCalls::explain(const json::Input& call) {
  call.allow_only({"call", "ref", "id", "test", "root", "failures"});
  auto failures = call.at("failures").list([](const json::Input& one) { return one.text(); });
  const std::lock_guard lock(mutex_);
  return {
      {"text", json::encode_prose(ending_.explain(context_.cluster(), folder_in(call),
                                                  call.at("test").text(), std::move(failures)))}};
}

std::vector<std::shared_ptr<runs::Job>> FixtureCalls::jobs() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<runs::Job>> all;
  for (const auto& [number, job] : jobs_) all.push_back(job);
  return all;
}

void FixtureCalls::crash_programs() {
  for (const auto& job : jobs()) job->crash();
}

void FixtureCalls::restart_programs() {
  for (const auto& job : jobs()) job->restart();
}

}  // namespace mini_broker::cli
