#pragma once

#include <functional>
#include <string_view>

#include <CLI/App.hpp>

namespace mini_broker::cli {

enum class ExitStatus { passed = 0, check_failed = 1, bad_input = 2 };

// Runs once the command line is parsed. An exception is shown, and the status is bad_input.
using Command = std::function<ExitStatus()>;

// Each declares its options on the subcommand that it is given.
Command serve_command(CLI::App& app);

// Writes a line for people to standard error.
void tell(std::string_view message);

}  // namespace mini_broker::cli
