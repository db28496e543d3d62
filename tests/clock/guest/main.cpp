// Waits in each way that there is. It knows nothing of mini-broker.
#include <iostream>

#include "tests/clock/waits.hpp"

int main() {
  bool failed = false;
  for (const auto& [name, wait] : clock_tests::waits()) {
    const std::string fault = clock_tests::check_wait(name, 100);
    if (!fault.empty()) std::cerr << fault << '\n';
    failed = failed || !fault.empty();
  }
  return failed ? 1 : 0;
}
