#pragma once

#include <atomic>
#include <set>
#include <stop_token>
#include <string>

#include "tests/support/consumer.hpp"

// Sends a notification for each payment, and then commits.
struct NotificationService {
  support::Settings settings;
  // The fix: it remembers which payments it has announced.
  bool remembers = false;
  std::atomic<int> sent = 0;

  void run(const std::stop_token& stop) {
    support::Consumer consumer(support::with(settings, {{"group.id", "notifications"},
                                                        {"auto.offset.reset", "earliest"},
                                                        {"enable.auto.commit", "false"}}));
    consumer.subscribe({"payments"});
    std::set<std::string> announced;
    while (const auto record = consumer.poll(stop)) {
      if (announced.insert(record->value.value_or("")).second || !remembers) ++sent;
      consumer.commit(*record);
    }
  }
};
