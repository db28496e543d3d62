#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <mini_broker/gtest_explore.hpp>

#include "examples/explore/cases/services.hpp"

// A service with its happy-path test, which names no fault and no point.
struct Case {
  std::string name;
  std::function<void(mini_broker::ExploredCluster&, Version)> test;
  mini_broker::Faults faults = mini_broker::default_faults();

  [[nodiscard]] mini_broker::Runner runner(Version version) const {
    return mini_broker::runner_of([this, version](auto& kafka) { test(kafka, version); });
  }
};

const std::vector<Case>& cases();

inline void PrintTo(const Case& service, std::ostream* out) { *out << service.name; }
