#pragma once

#include <functional>
#include <map>
#include <string>

namespace clock_tests {

// Each way of waiting that the virtual clock knows. A function waits for that many seconds, and
// returns whether the call ended as it should.
const std::map<std::string, std::function<bool(int seconds)>>& waits();

// Empty if the wait took as long as it should on every clock, and left errno alone.
std::string check_wait(const std::string& name, int span);

}  // namespace clock_tests
