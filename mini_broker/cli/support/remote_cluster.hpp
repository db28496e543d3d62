#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include <mini_broker/snapshot.hpp>
#include <mini_broker/term.hpp>

#include "mini_broker/base/json/document.hpp"

namespace mini_broker::cli {

// A cluster in another process. A refused call throws UsageError with the cluster's reason.
class RemoteCluster {
 public:
  // With an empty URL, the one cluster that this user is serving. It never picks among several.
  explicit RemoteCluster(std::string url);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::string bootstrap() const;
  [[nodiscard]] Snapshot snapshot() const;
  [[nodiscard]] std::string snapshot_json() const;
  void perform(const Action& action) const;
  // Hands on the JSON of each record as it arrives. `source` is a topic, or TOPIC/NUMBER.
  using TakeText = std::function<void(std::string_view text)>;
  void each_record(const std::string& source, bool read_committed, const TakeText& take) const;
  // Throws CheckFailed if the time runs out, or a failure ends the wait.
  void eventually(const Condition& condition, std::chrono::milliseconds timeout) const;

  struct CheckerReport {
    std::string json;
    std::string text;
    // No check failed, and at least one had evidence.
    bool passed = false;
  };
  [[nodiscard]] CheckerReport report(const std::string& group) const;

 private:
  [[nodiscard]] json::Json get(std::string_view path, std::string_view query = {}) const;
  [[nodiscard]] json::Json call(std::string_view method, std::string_view path,
                                std::string_view query, std::string_view body,
                                std::chrono::milliseconds wait = {},
                                const TakeText& take_body = {}) const;

  std::string url_;
  std::string token_;
};

}  // namespace mini_broker::cli
