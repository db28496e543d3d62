// The subcommands that act on a running cluster.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include <CLI/App.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <mini_broker/actions.hpp>
#include <mini_broker/json.hpp>

#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/cli/commands.hpp"
#include "mini_broker/cli/numbers.hpp"
#include "mini_broker/cli/support/remote_cluster.hpp"
#include "mini_broker/cli/support/status_text.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::cli {
namespace {

// A value that the parser fills in, and that a command then reads.
using Text = std::shared_ptr<std::string>;

Text text_option(CLI::App& app, const char* name, const char* type, const char* description) {
  Text text = std::make_shared<std::string>();
  app.add_option(name, *text, description)->type_name(type);
  return text;
}

Text required_argument(CLI::App& app, const char* name, const char* description) {
  Text text = text_option(app, name, "", description);
  app.get_option(name)->required();
  return text;
}

Text control_option(CLI::App& app, const char* examples) {
  app.footer(fmt::format("\nExamples:\n{}", examples));
  Text url = text_option(app, "--control", "URL",
                         "The cluster's control address (default: the one that you are serving)");
  app.get_option("--control")->envname("MINI_BROKER_CONTROL");
  return url;
}

Command action_command(CLI::App& app, const char* examples, std::function<Action()> make_action) {
  return [url = control_option(app, examples), make_action = std::move(make_action)] {
    const Action action = make_action();
    const RemoteCluster cluster(*url);
    const Snapshot before = cluster.snapshot();
    cluster.perform(action);
    std::string text = printable(fmt::format("Done: {}", to_string(action))) + '\n';
    for (const std::string& line : diff(before, cluster.snapshot(), Compare::layout))
      text += fmt::format("  {}\n", line);
    print(text);
    return ExitStatus::passed;
  };
}

Action action_on_partition(const char* name, const std::string& text) {
  const TopicPartition partition = parse_partition(text);
  Action action(name);
  action.fields = {{"topic", partition.topic}, {"partition", std::int64_t{partition.partition}}};
  return action;
}

Snapshot read_snapshot_file(const std::string& path) {
  return json::with_file(path, snapshot_from_json);
}

}  // namespace

Command status_command(CLI::App& app) {
  return [url = control_option(app, "  mini-broker status")] {
    const RemoteCluster cluster(*url);
    print(fmt::format("Bootstrap: {}\nControl: {}\n{}", printable(cluster.bootstrap()),
                      cluster.url(), status_text(cluster.snapshot())));
    return ExitStatus::passed;
  };
}

Command rebalance_command(CLI::App& app) {
  const Text group = required_argument(app, "GROUP", "The consumer group");
  return action_command(app, "  mini-broker rebalance billing", [=] { return rebalance(*group); });
}

Command evict_command(CLI::App& app) {
  const Text group = required_argument(app, "GROUP", "The consumer group");
  const Text member = text_option(app, "MEMBER", "", "As status shows it (default: the only one)");
  return action_command(app, "  mini-broker evict billing billing-1",
                        [=] { return evict_member(*group, *member); });
}

Command move_leader_command(CLI::App& app) {
  const Text partition = required_argument(app, "PARTITION", "As TOPIC/NUMBER");
  const Text node = text_option(app, "NODE", "", "An in-sync replica (default: the next one)");
  return action_command(app, "  mini-broker move-leader orders/0 2", [=] {
    Action action = action_on_partition("move_leader", *partition);
    if (!node->empty()) action.fields.emplace("to", std::int64_t{parse_number("NODE", *node, 1)});
    return action;
  });
}

Command reassign_command(CLI::App& app) {
  const Text partition = required_argument(app, "PARTITION", "As TOPIC/NUMBER");
  const Text replicas = required_argument(app, "REPLICAS", "Nodes, with commas between them");
  const Text stage = text_option(app, "--stop-at", "STAGE",
                                 "Stop at replicas_added, caught_up, in_sync or leader_moved");
  const char* const examples =
      "  mini-broker reassign orders/0 2,3\n"
      "  mini-broker reassign orders/0 2,3 --stop-at in_sync\n"
      "  mini-broker do resume_reassignment:orders,0";
  return action_command(app, examples, [=] {
    Action action = action_on_partition("reassign", *partition);
    std::vector<int> nodes;
    for (const std::string& node : split(*replicas, ','))
      nodes.push_back(parse_number("REPLICAS", node, 1));
    action.fields.emplace("replicas", std::move(nodes));
    if (!stage->empty()) action.fields.emplace("stop_at", *stage);
    return action;
  });
}

Command do_command(CLI::App& app) {
  const Text action = required_argument(app, "ACTION", "NAME:VALUE,FIELD=VALUE, or its JSON");
  const char* const examples =
      "  mini-broker do stop_node:2\n"
      "  mini-broker do trim:orders,0,before=7\n"
      R"(  mini-broker do '{"do": "append", "topic": "orders", "records": [{"value": "v"}]}')";
  return action_command(app, examples, [=] { return parse_action(*action); });
}

// JSON itself escapes only some of the characters that a terminal obeys.
std::string in_ascii(std::string_view record) {
  if (std::ranges::all_of(record, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(record);
  return json::Json::parse(record).dump(-1, ' ', /*ensure_ascii=*/true);
}

std::string value_line(std::string_view record, bool is_for_terminal) {
  const json::Json form = json::Json::parse(record);
  const std::string value = json::read_message(json::Input(form)).value.value_or("");
  return is_for_terminal ? printable(value) : boost::replace_all_copy(value, "\n", "\\n");
}

Command records_command(CLI::App& app) {
  const Text source = required_argument(app, "TOPIC", "A topic, or TOPIC/NUMBER for one partition");
  const CLI::Option* committed =
      app.add_flag("--read-committed")->description("Leave out open and aborted transactions");
  const CLI::Option* values =
      app.add_flag("--values")->description("Print only each value, in place of JSON");
  const Text url = control_option(
      app, "  mini-broker records invoices --read-committed --values | sort | diff - expected");
  return [=] {
    constexpr std::size_t piece_bytes = 1 << 16;
    const bool only_values = values->count() > 0;
    const bool is_terminal = ::isatty(STDOUT_FILENO) == 1;
    std::string text;
    RemoteCluster(*url).each_record(*source, committed->count() > 0, [&](std::string_view record) {
      text += only_values ? value_line(record, is_terminal) : in_ascii(record);
      text += '\n';
      if (text.size() >= piece_bytes) print(std::exchange(text, {}));
    });
    print(text);
    return ExitStatus::passed;
  };
}

Command wait_command(CLI::App& app) {
  const Text condition = required_argument(app, "CONDITION", "NAME:VALUE,FIELD=VALUE, or its JSON");
  const auto timeout = std::make_shared<std::chrono::milliseconds>(std::chrono::seconds{30});
  add_time_option(app, "--timeout", *timeout, "How long to wait (default 30s)");
  const Text url = control_option(app,
                                  "  mini-broker wait has_records:invoices,3\n  mini-broker wait "
                                  "has_record:invoices,containing=PAID --timeout 5s");
  return [=] {
    const Condition wanted = parse_condition(*condition);
    try {
      RemoteCluster(*url).eventually(wanted, *timeout);
    } catch (const CheckFailed& failure) {
      tell(failure.what());
      return ExitStatus::check_failed;
    }
    return ExitStatus::passed;
  };
}

Command snapshot_command(CLI::App& app) {
  return [url = control_option(app, "  mini-broker snapshot > before.json")] {
    print(RemoteCluster(*url).snapshot_json());
    return ExitStatus::passed;
  };
}

Command diff_command(CLI::App& app) {
  const Text before = required_argument(app, "BEFORE", "A snapshot file");
  const Text after = text_option(app, "AFTER", "", "Another (default: the running cluster)");
  const CLI::Option* layout = app.add_flag("--layout")->description("Leave out offsets");
  const Text url = control_option(
      app, "  mini-broker diff before.json\n  mini-broker diff before.json after.json --layout");
  return [=] {
    const Snapshot first = read_snapshot_file(*before);
    const Snapshot second =
        after->empty() ? RemoteCluster(*url).snapshot() : read_snapshot_file(*after);
    std::string text;
    for (const std::string& line :
         diff(first, second, *layout ? Compare::layout : Compare::everything))
      text += line + '\n';
    print(text);
    return text.empty() ? ExitStatus::passed : ExitStatus::check_failed;
  };
}

Command report_command(CLI::App& app) {
  const Text group = text_option(app, "GROUP", "", "Judge only this group and the logs");
  const CLI::Option* as_json = app.add_flag("--json")->description("Print the report as JSON");
  const Text url = control_option(app, "  mini-broker report\n  mini-broker report billing --json");
  return [=] {
    const RemoteCluster::CheckerReport report = RemoteCluster(*url).report(*group);
    print(*as_json ? report.json : report.text);
    return report.passed ? ExitStatus::passed : ExitStatus::check_failed;
  };
}

}  // namespace mini_broker::cli
