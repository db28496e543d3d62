#include "mini_broker/cli/runs/json_lines.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <iostream>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <mini_broker/values.hpp>
#include <nlohmann/json.hpp>

#include "mini_broker/base/descriptor.hpp"

namespace mini_broker::cli {

struct JsonLines::Shared {
  void read_lines() {
    std::string line;
    std::size_t number = 1;
    std::array<char, std::size_t{1} << 16> chunk{};
    try {
      for (ssize_t size = 0; (size = ::read(input.get(), chunk.data(), chunk.size())) > 0;) {
        for (const char letter : std::string_view(chunk.data(), size)) {
          line += letter;
          if (letter != '\n' && line.size() <= json::max_document_bytes) continue;
          if (line.find_first_not_of(" \t\r\n") != std::string::npos) take(line);
          line.clear();
          ++number;
        }
      }
    } catch (const std::exception& error) {
      refuse(fmt::format("standard input, line {}: {}", number, error.what()));
    }
    stop.request_stop();
  }

  void take(const std::string& line) {
    const json::Json document = json::parse(line);
    const std::lock_guard lock(handler_mutex);
    if (handler) handler(document);
  }

  void refuse(const std::string& reason) {
    if (const std::lock_guard lock(refusal_mutex); refusal.empty()) refusal = reason;
    stop.request_stop();
  }

  std::stop_source stop;
  Descriptor input;
  std::mutex handler_mutex;
  Handler handler;
  std::mutex output_mutex;
  std::mutex refusal_mutex;
  std::string refusal;
};

JsonLines::JsonLines(std::stop_source stop) : shared_(std::make_shared<Shared>()) {
  shared_->stop = std::move(stop);
  shared_->input.reset(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  close_standard_input();
}

Scope JsonLines::listen(Handler handler) {
  shared_->handler = std::move(handler);
  std::thread([shared = shared_] { shared->read_lines(); }).detach();
  return Scope([shared = shared_] {
    const std::lock_guard lock(shared->handler_mutex);
    shared->handler = nullptr;
  });
}

void JsonLines::send(const char* event, json::Json fields) {
  fields["event"] = event;
  const std::lock_guard lock(shared_->output_mutex);
  if (!(std::cout << json::compact(fields) << '\n' << std::flush)) shared_->stop.request_stop();
}

void JsonLines::refuse(const std::string& reason) { shared_->refuse(reason); }

void JsonLines::throw_if_refused() {
  const std::lock_guard lock(shared_->refusal_mutex);
  if (!shared_->refusal.empty()) throw UsageError(shared_->refusal);
}

std::stop_token JsonLines::closed() const { return shared_->stop.get_token(); }

void close_standard_input() {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
}

}  // namespace mini_broker::cli
