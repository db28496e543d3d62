#pragma once

#include <vector>

#include <mini_broker/term.hpp>

// Rules with every point, filter, option and action of the vocabulary, and with awkward values. A
// cluster of three nodes accepts them in this order.
std::vector<mini_broker::RuleSpec> sample_rules();
