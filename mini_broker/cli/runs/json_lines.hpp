#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include <mini_broker/scopes.hpp>

#include "mini_broker/base/json/document.hpp"

namespace mini_broker::cli {

// The connection to the process that launched this one: JSON Lines on standard input and output. No
// child can read that input. It is thread-safe.
class JsonLines {
 public:
  // Gets each line in turn, on a thread of this object. It refuses one by throwing UsageError.
  using Handler = std::function<void(const json::Json&)>;

  // Requests `stop` when the input ends or a line is refused. Reading begins with `listen`.
  explicit JsonLines(std::stop_source stop);
  JsonLines(const JsonLines&) = delete;
  JsonLines& operator=(const JsonLines&) = delete;

  // The handler is called until the result ends. Call this once.
  [[nodiscard]] Scope listen(Handler handler);
  void send(const char* event, json::Json fields);

  void refuse(const std::string& reason);
  // Throws UsageError with the first reason, if there is one.
  void throw_if_refused();
  [[nodiscard]] std::stop_token closed() const;

 private:
  // A read cannot be interrupted portably, so the reading thread is never joined and shares this.
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

// From now on this process and its children read nothing there.
void close_standard_input();

}  // namespace mini_broker::cli
