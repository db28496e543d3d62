#pragma once

// Pact message contracts, in the namespace mini_broker::pact. See docs/contracts.md.
#include <mini_broker/pact/builder.hpp>
#include <mini_broker/pact/delivery.hpp>
#include <mini_broker/pact/folder.hpp>
#include <mini_broker/pact/interaction.hpp>
#include <mini_broker/pact/pact.hpp>
#include <mini_broker/pact/pact_broker.hpp>
#include <mini_broker/pact/provider.hpp>
#include <mini_broker/pact/shape.hpp>
#include <mini_broker/pact/topic.hpp>
