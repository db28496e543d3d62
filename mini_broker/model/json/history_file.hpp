#pragma once

#include <functional>
#include <string>

#include <mini_broker/event.hpp>

namespace mini_broker {

// A function that writes each event to the file as a line of JSON, at once, so that the lines
// survive a crash. Throws UsageError if the file cannot be created. If a write fails, `failed`
// hears why, and no more is written.
std::function<void(const Event&)> open_history_file(const std::string& path,
                                                    std::function<void(std::string)> failed);

}  // namespace mini_broker
