#include "mini_broker/cli/support/remote_cluster.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/http/client.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/cli/support/running_clusters.hpp"
#include "mini_broker/cli/support/words.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::cli {
namespace {

// JSON itself escapes only some of the characters that a terminal obeys.
std::string ascii_json(const json::Json& value) {
  return value.dump(2, ' ', /*ensure_ascii=*/true) + '\n';
}

http::Url control_url(const std::string& text) {
  const auto url = http::parse_url(text.starts_with("http://") ? text : "http://" + text);
  if (!url || url->target != "/" || text.find(':' + url->port) == std::string::npos) {
    refuse("expected an address such as http://127.0.0.1:40123, found {}",
           json::quote(http::without_secrets(text)));
  }
  return *url;
}

RunningCluster only_running_cluster() {
  const std::vector<RunningCluster> running = running_clusters();
  if (running.empty()) {
    refuse(
        "no cluster of yours is running; start one with `mini-broker serve`, or give --control "
        "URL");
  }
  if (running.size() == 1) return running.front();
  std::string choices;
  for (const RunningCluster& cluster : running)
    choices += fmt::format("\n  --control {}  for {}", cluster.control, cluster.bootstrap);
  throw UsageError(printable_lines(
      fmt::format("{} clusters are running, so choose one:{}", running.size(), choices)));
}

std::string listed_token(const std::string& url) {
  try {
    for (const RunningCluster& cluster : running_clusters()) {
      if (cluster.control == url) return cluster.token;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a URL needs no list.
  }
  return {};
}

}  // namespace

RemoteCluster::RemoteCluster(std::string url)
    : url_(url.empty() ? only_running_cluster().control : std::move(url)),
      token_(listed_token(url_)) {
  if (token_.empty()) token_ = token_from_environment();
}

std::string RemoteCluster::bootstrap() const {
  const json::Json answer = get("/v1/bootstrap");
  return json::Input(answer).at("bootstrap").text();
}

Snapshot RemoteCluster::snapshot() const {
  const json::Json answer = get("/v1/snapshot");
  return json::read_snapshot(json::Input(answer));
}

std::string RemoteCluster::snapshot_json() const { return ascii_json(get("/v1/snapshot")); }

void RemoteCluster::perform(const Action& action) const {
  std::ignore = call("POST", "/v1/actions", {}, json::compact(json::write_action(action)));
}

void RemoteCluster::each_record(const std::string& source, bool read_committed,
                                const TakeText& take) const {
  const std::size_t slash = source.find('/');
  std::string query = fmt::format("topic={}&read_committed={}",
                                  http::percent_encoded(json::encode_name(source.substr(0, slash))),
                                  read_committed);
  if (slash != std::string::npos)
    query += fmt::format("&partition={}", parse_partition(source).partition);
  // The answer opens its list on the first line, and then has one record on each.
  constexpr std::string_view opening = R"({"records":[)";
  std::string line;
  bool has_opened = false;
  bool has_closed = false;
  const auto take_line = [&] {
    has_closed = line.ends_with("]}");
    const bool is_first = !std::exchange(has_opened, true);
    if (is_first ? !line.starts_with(opening) : !has_closed && !line.ends_with(','))
      refuse("{} is no control port: its answer is no list of records", url_);
    if (!is_first) take(std::string_view(line).substr(0, line.size() - (has_closed ? 2 : 1)));
    line.clear();
  };
  const auto take_piece = [&](std::string_view piece) {
    for (std::size_t end = piece.find('\n'); end != std::string_view::npos;
         end = piece.find('\n')) {
      line += piece.substr(0, end);
      piece.remove_prefix(end + 1);
      take_line();
    }
    line += piece;
  };
  // Whoever reads our output sets the pace.
  std::ignore = call("GET", "/v1/records", query, {}, std::chrono::hours{24}, take_piece);
  if (!has_closed) refuse("the list of records from {} was cut short", url_);
}

void RemoteCluster::eventually(const Condition& condition,
                               std::chrono::milliseconds timeout) const {
  const json::Json body{{"until", json::write_condition(condition)},
                        {"timeout_ms", timeout.count()}};
  std::ignore = call("POST", "/v1/wait", {}, json::compact(body), timeout);
}

RemoteCluster::CheckerReport RemoteCluster::report(const std::string& group) const {
  const json::Json answer =
      get("/v1/report",
          group.empty() ? "" : "group=" + http::percent_encoded(json::encode_name(group)));
  const json::Json timeline = get("/v1/timeline");
  const json::Input input(answer);
  std::string text = "Timeline:\n" + json::Input(timeline).at("timeline").text();
  const auto findings = input.at("findings").list([](const json::Input& finding) {
    return fmt::format("  {} [{}]\n", finding.at("message").text(), finding.at("check").text());
  });
  text += fmt::format("{}\n{}",
                      findings.empty() ? "No findings." : "Findings:", fmt::join(findings, ""));
  std::map<std::string, std::vector<std::string>> checks;
  for (const auto& [name, verdict] : input.at("verdicts").entries())
    checks[verdict.text()].push_back(name);
  for (const auto& [verdict, names] : checks)
    text += fmt::format("Checks {}: {}\n", verdict, fmt::join(names, ", "));
  if (input.at("partial").flag()) text += "The history is partial.\n";
  const auto objections =
      input.at("objections").at("all").list([](const json::Input& one) { return one.text(); });
  if (findings.empty() && !objections.empty()) text += "Cannot tell: " + objections.front() + '\n';
  return {ascii_json(answer), printable_lines(text), objections.empty()};
}

json::Json RemoteCluster::get(std::string_view path, std::string_view query) const {
  return call("GET", path, query, {});
}

json::Json RemoteCluster::call(std::string_view method, std::string_view path,
                               std::string_view query, std::string_view body,
                               std::chrono::milliseconds wait, const TakeText& take_body) const {
  http::ClientRequest request{method, control_url(url_), {}, body};
  request.url.target = fmt::format("{}{}{}", path, query.empty() ? "" : "?", query);
  if (!token_.empty()) request.headers.emplace_back("Authorization", "Bearer " + token_);
  if (std::ranges::any_of(token_, [](char c) { return c <= ' ' || c > '~'; }))
    refuse("the token holds a space or a character that is not ASCII");
  request.patience += wait;
  request.max_answer_bytes = std::numeric_limits<std::int32_t>::max();
  bool is_taking = false;
  if (take_body) {
    request.max_answer_bytes = std::numeric_limits<std::int64_t>::max();
    request.take_body = [&](std::string_view piece) {
      is_taking = true;
      take_body(piece);
      is_taking = false;
    };
  }
  http::Answer response;
  try {
    response = http::send(request);
  } catch (const std::runtime_error& error) {
    if (is_taking) throw;
    throw std::runtime_error(fmt::format("no answer from {}: {}", url_, error.what()));
  }
  if (take_body && response.succeeded()) return {};
  json::Json answer = json::Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (!answer.is_object() || (response.status != 200 && !answer["error"].is_string()))
    refuse("{} is no control port: it answered with status {}", url_, response.status);
  if (response.status == 200) return answer;
  const std::string error = printable_lines(answer["error"].get<std::string>());
  if (response.status == 409) throw CheckFailed(error);
  throw UsageError(error);
}

}  // namespace mini_broker::cli
