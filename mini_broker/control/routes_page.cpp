#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <mini_broker/page.hpp>

#include "mini_broker/analysis/page/page_data.hpp"
#include "mini_broker/analysis/page/page_html.hpp"
#include "mini_broker/control/handlers.hpp"

// The timeline page, live and as a file.
namespace mini_broker::control {
namespace {

Response unframable_page(std::string html, std::string policy) {
  return {.body = std::move(html),
          .content_type = "text/html; charset=utf-8",
          .headers = {{"Content-Security-Policy", std::move(policy)}, {"X-Frame-Options", "DENY"}}};
}

PageText text_with_failures(const Cluster& cluster) {
  PageText text;
  for (const Failure& failure : cluster.failures()) text.failures.push_back(failure.message);
  return text;
}

}  // namespace

void get_live_page(const Call& call) {
  LivePage page = live_page();
  call.reply(unframable_page(std::move(page.html), std::move(page.policy)));
}

void get_or_post_page(const Call& call) {
  PageText text = text_with_failures(call.cluster);
  call.body.allow_only({"title", "failures"});
  if (const auto title = call.body.find("title")) text.title = title->text();
  if (const auto failures = call.body.find("failures"))
    text.failures = failures->list([](const json::Input& failure) { return failure.text(); });
  call.reply(
      unframable_page(timeline_page(call.cluster.decoded_history(), call.cluster.snapshot(), text),
                      "frame-ancestors 'none'"));
}

void get_page_data(const Call& call) {
  const auto after = call.query.has("after") ? call.query.number("after") : 0;
  const Snapshot snapshot = call.cluster.snapshot();
  History history = call.cluster.history(after);
  // Without a new event, the report changes only if a rebalance lasts too long.
  const bool rebalancing = std::ranges::any_of(snapshot.groups, [](const auto& group) {
    return group.second.state != "Stable" && group.second.state != "Empty";
  });
  std::optional<Report> report;
  if (after == 0) {
    report = check(history);
  } else if (rebalancing || !history.events.empty()) {
    // Taken again, so that the report cites no event that the page lacks.
    history = call.cluster.history();
    report = check(history);
    std::erase_if(history.events, [after](const Event& event) { return event.sequence <= after; });
  }
  PageText text = text_with_failures(call.cluster);
  text.title += " at " + call.cluster.bootstrap();
  call.reply({.body = page_data(history, snapshot, report, text)});
}

}  // namespace mini_broker::control
