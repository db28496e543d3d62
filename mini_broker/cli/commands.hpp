#pragma once

#include <functional>
#include <string_view>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace mini_broker::cli {

// Stands before each word that came after "--". No argument can hold it.
constexpr char verbatim_mark = '\0';

enum class ExitStatus { passed = 0, check_failed = 1, bad_input = 2, interrupted = 130 };

// Runs once the command line is parsed. An exception is shown, and the status is bad_input.
using Command = std::function<ExitStatus()>;

// Each declares its options on the subcommand that it is given.
Command serve_command(CLI::App& app);
Command run_command(CLI::App& app);
Command explore_command(CLI::App& app);
Command status_command(CLI::App& app);
Command rebalance_command(CLI::App& app);
Command evict_command(CLI::App& app);
Command move_leader_command(CLI::App& app);
Command reassign_command(CLI::App& app);
Command do_command(CLI::App& app);
Command records_command(CLI::App& app);
Command wait_command(CLI::App& app);
Command snapshot_command(CLI::App& app);
Command diff_command(CLI::App& app);
Command report_command(CLI::App& app);

// Writes a result to standard output. Throws std::runtime_error if it cannot.
void print(std::string_view text);
// Writes a line for people to standard error.
void tell(std::string_view message);

}  // namespace mini_broker::cli
