#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "examples/common/handler.hpp"

// Indexes the records of "events", and commits a partition after every so many of its records.
struct Indexer {
  support::Settings settings;
  Handler index;
  int commit_every = 1;
  bool commit_on_revoke = true;
  // Gets lines such as "assigned 0 1", "revoked 1" and "lost 0".
  std::function<void(const std::string&)> log = [](const std::string&) {};

  void operator()(const std::stop_token& stop) const;
};
