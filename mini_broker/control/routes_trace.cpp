#include <chrono>
#include <exception>
#include <future>
#include <utility>

#include <nlohmann/json.hpp>

#include <mini_broker/trace.hpp>

#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"

// OpenTelemetry spans.
namespace mini_broker::control {

void get_trace(const Call& call) {
  const TracedTest test{.name = call.query.has("test") ? call.query.text("test") : ""};
  call.reply({.body = to_otlp_json(call.cluster.history(), test)});
}

// The destination is the program's own, so that no caller can aim it at a file or a host.
void post_trace(const Call& call) {
  call.body.allow_only({"test", "passed"});
  TracedTest test;
  if (const auto name = call.body.find("test")) test.name = name->text();
  if (const auto passed = call.body.find("passed")) test.passed = passed->flag();
  TraceDestination destination = TraceDestination::from_environment();
  if (!destination) return call.reply(response_with("exported", false));

  call.service.trace_exported = true;
  auto& exports = call.service.trace_exports;
  std::erase_if(exports, [](const std::future<void>& earlier) {
    return earlier.wait_for(std::chrono::seconds{}) == std::future_status::ready;
  });
  exports.push_back(std::async(
      std::launch::async, [history = call.cluster.history(), test = std::move(test),
                           destination = std::move(destination), reply = call.reply]() mutable {
        try {
          export_trace(std::exchange(history, {}), test, destination);
          reply(response_with("exported", true));
        } catch (const std::exception& error) {
          reply(error_response(502, error.what()));
        }
      }));
}

void post_span(const Call& call) {
  call.body.allow_only({"name", "duration_us", "attributes", "failure"});
  NotedSpan span{.name = call.body.at("name").text()};
  if (const auto duration = call.body.find("duration_us"))
    span.started -= std::chrono::microseconds{duration->small_number(0)};
  if (const auto attributes = call.body.find("attributes"))
    span.attributes = json::read_settings(*attributes);
  if (const auto failure = call.body.find("failure")) span.failure = failure->text();
  note_span(call.cluster, std::move(span));
  call.reply({});
}

}  // namespace mini_broker::control
