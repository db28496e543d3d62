#include <mini_broker/scopes.hpp>

#include <exception>
#include <new>
#include <utility>

namespace mini_broker {
namespace {

// A destructor that threw would end the host.
template <class End>
void unless_out_of_memory(const End& end) {
  try {
    end();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a report would need memory.
  }
}

}  // namespace

Scope::Scope(std::function<void()> at_end) : at_end_(std::move(at_end)) {}

Scope::Scope(Scope&& other) noexcept : at_end_(std::exchange(other.at_end_, nullptr)) {}

Scope::~Scope() {
  unless_out_of_memory([this] { end(); });
}

void Scope::end() {
  if (const auto at_end = std::exchange(at_end_, nullptr)) at_end();
}

Processing::Processing(std::function<void(bool finished)> at_end)
    : at_end_(std::move(at_end)), exceptions_(std::uncaught_exceptions()) {}

Processing::Processing(Processing&& other) noexcept
    : at_end_(std::exchange(other.at_end_, nullptr)), exceptions_(other.exceptions_) {}

Processing::~Processing() {
  unless_out_of_memory([this] { end(std::uncaught_exceptions() <= exceptions_); });
}

void Processing::abandon() { end(false); }

void Processing::end(bool finished) {
  if (const auto at_end = std::exchange(at_end_, nullptr)) at_end(finished);
}

}  // namespace mini_broker
