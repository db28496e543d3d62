#pragma once

#include <stop_token>

#include "examples/common/handler.hpp"

// Spreads the records of "events" over threads, so they finish in any order. It stores offsets by
// hand, and librdkafka commits what is stored.
struct WorkerPool {
  enum class Store {
    highest_finished,  // The bug: that offset also covers earlier records that are in flight.
    finished_prefix,
  };

  support::Settings settings;
  Handler work;
  Store store = Store::finished_prefix;
  int threads = 3;

  void operator()(const std::stop_token& stop) const;
};
