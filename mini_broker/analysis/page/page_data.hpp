#pragma once

#include <optional>
#include <string>

#include <mini_broker/page.hpp>
#include <mini_broker/report.hpp>

namespace mini_broker {

// The JSON that the page's script reads. Without a report, the live view keeps the one it has.
std::string page_data(const History& history, const Snapshot& snapshot,
                      const std::optional<Report>& report, const PageText& text);

}  // namespace mini_broker
