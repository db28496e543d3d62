#pragma once

#include <functional>

#include "tests/support/consumer.hpp"

// A service's work on one record. Tests pass one that tells the cluster, so no service has to know
// of mini-broker.
using Handler = std::function<void(const support::Received&)>;
