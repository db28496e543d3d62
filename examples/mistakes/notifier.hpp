#pragma once

#include <stop_token>

#include "examples/common/handler.hpp"

// The plainest consumer of "events": poll, handle, poll. Its settings decide everything else.
struct Notifier {
  enum class AfterEach { nothing, store, commit };

  support::Settings settings;
  Handler notify;
  AfterEach after_each = AfterEach::nothing;

  void operator()(const std::stop_token& stop) const {
    support::Consumer consumer(settings);
    consumer.subscribe({"events"});
    while (const auto record = consumer.poll(stop)) {
      notify(*record);
      if (after_each == AfterEach::store) consumer.store(*record);
      if (after_each == AfterEach::commit) consumer.commit(*record);
    }
  }
};
