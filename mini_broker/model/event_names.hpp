#pragma once

#include <string>
#include <string_view>

#include <mini_broker/event.hpp>

namespace mini_broker {

// Throws UsageError with the valid choices.
EventKind event_kind_named(std::string_view name);

// For people: "session timed out".
std::string_view words_for(Reason reason);

// Event::detail, as it follows from the other fields. Empty if they have nothing to add.
std::string detail_of(const Event& event);

}  // namespace mini_broker
