#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include <mini_broker/scopes.hpp>
#include <mini_broker/values.hpp>

namespace mini_broker {

class Trial;

// What TestCluster and `explore` need of GoogleTest, Catch2 or doctest. The header of each chooses
// its own. Any thread may call these.
class TestFramework {
 public:
  // The argument that makes the test program run only the current test.
  struct Filter {
    std::string option;
    std::string pattern;
  };

  TestFramework() = default;
  TestFramework(const TestFramework&) = delete;
  TestFramework& operator=(const TestFramework&) = delete;
  virtual ~TestFramework() = default;

  // Throws UsageError if none has been chosen.
  static TestFramework& chosen();
  // Returns true, so that it can initialise a variable.
  bool choose() noexcept;

  [[nodiscard]] virtual std::string test_name() const = 0;
  [[nodiscard]] virtual Filter filter() const = 0;
  // How many runs to explore at once unless the test says, or 0 for as many as suit the machine.
  [[nodiscard]] virtual std::size_t usual_parallel() const { return 0; }

  // Returns what to pass to `failures`, for those that come from now on.
  virtual std::size_t begin() = 0;
  [[nodiscard]] virtual std::vector<Failure> failures(std::size_t since) const = 0;
  [[nodiscard]] virtual bool is_skipped() const = 0;

  // It does not throw. After a fatal one, the framework runs no further part of the test.
  virtual void add_failure(const Failure& failure, bool is_fatal) = 0;
  // Throws what ends a test's body, for a failure that has been added.
  [[noreturn]] virtual void end_body(const Failure& failure) = 0;
  // Whether the exception that is being handled is of that kind.
  [[nodiscard]] virtual bool has_ended_body() const = 0;
  // While the result lives, assertions that fail on this thread fail the trial and not the test.
  [[nodiscard]] virtual Scope capture(Trial& trial) = 0;

 protected:
  template <class Exception>
  static bool is_handling() {
    try {
      throw;
    } catch (const Exception&) {
      return true;
    } catch (...) {
      return false;
    }
  }
};

// For a framework that cannot be asked what has failed. Its assertion macros tell this class.
class InterceptedFramework : public TestFramework {
 public:
  std::size_t begin() override;
  [[nodiscard]] std::vector<Failure> failures(std::size_t since) const override;
  [[nodiscard]] bool is_skipped() const override;
  [[nodiscard]] Scope capture(Trial& trial) override;

  // Whether this thread belongs to an explored run, of which the framework must hear nothing.
  [[nodiscard]] static bool is_capturing();
  void note_failure(const Failure& failure);
  void note_skip(SourceLine where);

 private:
  mutable std::mutex mutex_;
  std::vector<Failure> failures_;
  bool is_skipped_ = false;
};

}  // namespace mini_broker
