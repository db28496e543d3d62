#include "mini_broker/analysis/trace/otlp.hpp"

#include <unistd.h>

#include <limits>
#include <random>

#include <fmt/format.h>

#include "mini_broker/analysis/trace/spans.hpp"
#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker {
namespace {

struct OtlpValue {
  std::string operator()(const std::string& text) const {
    return R"("stringValue":)" + json::prose_literal(text);
  }
  std::string operator()(std::int64_t number) const {
    return fmt::format(R"("intValue":"{}")", number);
  }
  std::string operator()(double number) const { return fmt::format(R"("doubleValue":{})", number); }
  std::string operator()(bool flag) const { return fmt::format(R"("boolValue":{})", flag); }
};

std::string otlp_attributes(const std::map<std::string, SpanValue>& attributes) {
  std::string text;
  for (const auto& [key, value] : attributes) {
    text += fmt::format(R"({}{{"key":{},"value":{{{}}}}})", text.empty() ? "" : ",",
                        json::prose_literal(key), std::visit(OtlpValue{}, value));
  }
  return text;
}

// Unlike the cluster's ids, these do not come from the seed: a backend would merge the runs.
struct TraceIds {
  std::string trace;
  std::vector<std::uint64_t> spans;
};

TraceIds ids_for(const History& history, const TracedTest& test, std::size_t count) {
  const std::string origin =
      fmt::format("{} {} {} {}", getpid(), history.started_at.count(),
                  history.events.empty() ? 1 : history.events.front().sequence, test.name);
  std::seed_seq seed(origin.begin(), origin.end());
  std::mt19937_64 random(seed);
  const auto next = [&] { return random() | 1U; };  // Zero is no id.
  TraceIds ids{fmt::format("{:016x}", next())};
  ids.trace += fmt::format("{:016x}", next());
  while (ids.spans.size() < count) ids.spans.push_back(next());
  return ids;
}

std::string otlp_span(const Span& span, std::size_t index, const TraceIds& ids,
                      std::chrono::microseconds origin) {
  using std::chrono::nanoseconds;
  std::string text =
      fmt::format(R"({{"traceId":"{}","spanId":"{:016x}","name":{},"kind":{},)"
                  R"("startTimeUnixNano":"{}","endTimeUnixNano":"{}","attributes":[{}])",
                  ids.trace, ids.spans[index], json::prose_literal(span.name),
                  static_cast<int>(span.kind), nanoseconds(origin + span.start).count(),
                  nanoseconds(origin + span.end).count(), otlp_attributes(span.attributes));
  if (index != 0) text += fmt::format(R"(,"parentSpanId":"{:016x}")", ids.spans[span.parent]);
  if (!span.failure.empty()) {
    text +=
        fmt::format(R"(,"status":{{"code":2,"message":{}}})", json::prose_literal(span.failure));
  }
  return text + '}';
}

}  // namespace

std::vector<std::string> otlp_requests(const History& history, const TracedTest& test,
                                       std::size_t spans_per_request) {
  std::vector<Span> spans = spans_of(history, test);
  const TraceIds ids = ids_for(history, test, spans.size());
  std::vector<std::string> requests;
  for (std::size_t index = 0; index < spans.size(); ++index) {
    if (index % spans_per_request == 0) {
      requests.push_back(
          fmt::format(R"({{"resourceSpans":[{{"resource":{{"attributes":[{}]}},)"
                      R"("scopeSpans":[{{"scope":{{"name":"mini-broker"}},"spans":[)",
                      otlp_attributes({{"service.name", std::string("mini-broker")}})));
    } else {
      requests.back() += ',';
    }
    if (!test.name.empty()) spans[index].attributes["test.case.name"] = test.name;
    requests.back() += otlp_span(spans[index], index, ids, history.started_at);
  }
  for (std::string& request : requests) request += "]}]}]}";
  return requests;
}

std::string to_otlp_json(const History& history, const TracedTest& test) {
  return std::move(otlp_requests(history, test, std::numeric_limits<std::size_t>::max()).front());
}

}  // namespace mini_broker
