#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/cli/cluster_options.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/final_trace.hpp"
#include "mini_broker/cli/numbers.hpp"
#include "mini_broker/cli/runs/fixture_calls.hpp"
#include "mini_broker/cli/serve_storage.hpp"
#include "mini_broker/cli/support/running_clusters.hpp"
#include "mini_broker/cli/support/stop_signals.hpp"
#include "mini_broker/cli/support/words.hpp"
#include "mini_broker/control/server.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/addresses.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::cli {
namespace {

struct ServeArguments {
  ClusterArguments cluster;
  StorageArguments storage;
  int port = 9092;
  int control_port = 0;
  int registry_port = 0;
  std::string history_file;
  std::string listen = ClusterOptions{}.listen_address;
  std::string advertise;
  bool stdio = false;
};

constexpr int max_port = 65535;

// HOST, HOST:PORT, or an IPv6 address with or without brackets.
void set_advertised(std::string host, ClusterOptions& options) {
  const std::size_t colon = host.rfind(':');
  if (colon != std::string::npos && !host.ends_with(']') && !is_ip_address(host)) {
    options.advertised_port = parse_number("--advertise PORT", host.substr(colon + 1), 1, max_port);
    host.erase(colon);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  options.advertised_host = bracketed ? host.substr(1, host.size() - 2) : host;
}

std::string control_token(const std::string& listen_address) {
  constexpr std::size_t shortest = 16;
  if (http::Access{listen_address}.is_local()) return {};
  std::string token = token_from_environment();
  if (token.empty()) {
    for (const char byte : crypto::random_bytes(shortest))
      token += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  constexpr std::string_view allowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/=";
  if (token.size() < shortest || token.find_first_not_of(allowed) != std::string::npos) {
    throw UsageError(fmt::format(
        "MINI_BROKER_TOKEN: expected at least {} letters, digits or any of -._~+/=", shortest));
  }
  return token;
}

// A read-only container has nowhere to keep the list, and serves all the same.
std::unique_ptr<Listing> try_listing(const RunningCluster& running) {
  try {
    return std::make_unique<Listing>(running);
  } catch (const std::exception& error) {
    tell(fmt::format("other subcommands will need --control: {}", error.what()));
    return nullptr;
  }
}

void announce(const RunningCluster& running, const std::string& registry) {
  // The user's own token is a secret that a log need not hold.
  const bool made_token = !running.token.empty() && token_from_environment().empty();
  print(fmt::format("{{\"bootstrap\": \"{}\", \"control\": \"{}\", \"registry\": \"{}\"{}}}\n",
                    running.bootstrap, running.control, registry,
                    made_token ? fmt::format(R"(, "token": "{}")", running.token) : ""));
}

// Nothing for the one listener that the options describe.
std::string describe_listeners(const Cluster& cluster) {
  const Settings& given = cluster.options().config;
  if (!given.contains("listeners") && !given.contains("advertised.listeners")) return {};
  std::string text;
  for (const ListenerPlan& listener : Runtime::of(cluster).listeners()) {
    text += fmt::format("Listener {} speaks {} on {}, and is advertised as {}.", listener.name,
                        listener.protocol(), bound_address(listener, cluster.options()),
                        cluster.listener(listener.name)) +
            '\n';
  }
  return printable_lines(text);
}

void advise(const RunningCluster& running, const ServeArguments& arguments,
            const Cluster& cluster) {
  std::string text = fmt::format(R"(
mini-broker is ready. Point any Kafka client at {0}.

  mini-broker status          shows topics, groups and lag
  mini-broker evict GROUP     throws a consumer out; --help lists more faults
  mini-broker report          tells what happened, and what went wrong
  {1:<27} shows it live in a browser

Ctrl-C stops it.
)",
                                 running.bootstrap, running.control);
  text += describe_listeners(cluster);
  if (!running.token.empty()) {
    text +=
        fmt::format("Whoever reaches {} can use the Kafka ports. The HTTP ports need the token.\n",
                    arguments.listen);
    if (arguments.advertise.empty())
      text += "If clients know this host by another address, give it with --advertise.\n";
  }
  std::cerr << text;
}

void show_failures_until(const std::stop_token& stop, const Cluster& cluster,
                         ServeStorage& storage) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  std::size_t shown = 0;
  for (bool stopping = false; !stopping;) {
    never.wait_for(lock, stop, std::chrono::milliseconds{500}, [] { return false; });
    stopping = stop.stop_requested();
    storage.tell_news(cluster);
    const auto [forgotten, failures] = Runtime::of(cluster).run(
        [](Broker& broker) { return std::pair(broker.forgotten_failures(), broker.failures()); });
    for (shown = std::max(shown, forgotten); shown < forgotten + failures.size(); ++shown)
      tell(printable_lines(failures[shown - forgotten].message));
  }
}

ExitStatus serve(const ServeArguments& arguments) {
  ClusterPlan plan = plan_cluster(arguments.cluster);
  plan.options.port = arguments.port;
  plan.options.history_file = arguments.history_file;
  plan.options.listen_address = arguments.listen;
  set_advertised(arguments.advertise, plan.options);
  const std::string token = control_token(arguments.listen);

  const StopSignals signals;
  ServeStorage storage(arguments.storage, arguments.cluster, plan);
  const std::unique_ptr<Cluster> cluster = start_cluster(plan);
  control::Server control(*cluster, arguments.control_port, token,
                          storage.end_set_up(*cluster, {.port = arguments.registry_port}));
  plan.schemas.apply(control.registry());
  const auto contracts = plan.contracts.bind(*cluster);
  tell_of_too_few_nodes(plan.options);
  plan = {};  // The cluster has its own copy of the records.
  const RunningCluster running{cluster->bootstrap(), control.url(), token};
  const std::unique_ptr<Listing> listing = try_listing(running);
  announce(running, control.registry_url());
  // Only a program asks for any ports and shows nobody the output.
  if (arguments.port != 0 || ::isatty(STDERR_FILENO) != 0) advise(running, arguments, *cluster);

  if (arguments.stdio) {
    JsonLines lines(signals.source());
    FixtureCalls calls(*cluster, control.url(), lines);
    const Scope listening = lines.listen([&](const json::Json& call) { calls.take(call); });
    show_failures_until(signals.token(), *cluster, storage);
    lines.throw_if_refused();
  } else {
    show_failures_until(signals.token(), *cluster, storage);
  }
  for (const Failure& unfired : cluster->unfired_rules()) tell(printable_lines(unfired.message));
  export_final_trace(*cluster, control, {});
  return ExitStatus::passed;
}

}  // namespace

Command serve_command(CLI::App& app) {
  const auto arguments = std::make_shared<ServeArguments>();
  add_number_option(app, "--port", arguments->port,
                    "The port of node 1; the others follow it, and 0 means any (default 9092)", 0,
                    max_port);
  add_number_option(app, "--control-port", arguments->control_port,
                    "The port for HTTP calls (default 0, which means any)", 0, max_port);
  add_number_option(app, "--registry-port", arguments->registry_port,
                    "The port of the schema registry (default 0, which means any)", 0, max_port);
  app.add_option("--listen", arguments->listen,
                 "The IP address to listen on; beyond 127.0.0.1 the control port needs a token")
      ->type_name("ADDRESS")
      ->capture_default_str();
  app.add_option("--advertise", arguments->advertise,
                 "Where clients reach node 1, if that is not where it listens")
      ->type_name("HOST[:PORT]");
  add_cluster_options(app, arguments->cluster);
  add_storage_options(app, arguments->storage);
  app.add_option("--history", arguments->history_file, "Write each event as a line of JSON")
      ->type_name("FILE");
  app.add_flag("--stdio", arguments->stdio,
               "Take a test fixture's calls on standard input, and stop when it ends");
  app.footer(R"(
The token is that in MINI_BROKER_TOKEN, or else a random one in the ready line.

Examples:
  mini-broker serve
  mini-broker serve --brokers 3 --topic orders:12 --records orders=orders.jsonl
  mini-broker serve --data-dir kafka-data --topic orders:12
  mini-broker serve --listen 0.0.0.0 --advertise kafka --control-port 9090)");
  return [arguments] { return serve(*arguments); };
}

}  // namespace mini_broker::cli
