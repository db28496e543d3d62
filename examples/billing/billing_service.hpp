#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

// Charges a customer for each record of the topic "orders", and commits after each. It is an
// ordinary librdkafka consumer, and knows nothing of mini-broker.
class BillingService {
 public:
  enum class Mode { naive, idempotent };

  explicit BillingService(std::map<std::string, std::string> settings, Mode mode = Mode::naive);

  void run(const std::stop_token& stop);

  [[nodiscard]] int charges() const;
  [[nodiscard]] std::vector<std::int64_t> offsets_seen() const;

 private:
  void handle(const std::string& order_id, std::int64_t offset);

  std::map<std::string, std::string> settings_;
  Mode mode_;
  mutable std::mutex mutex_;
  int charges_ = 0;
  std::set<std::string> charged_orders_;
  std::vector<std::int64_t> offsets_seen_;
};
