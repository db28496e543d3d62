// print_samples FOLDER: writes the sample rules in each language, and as JSON.
#include <filesystem>
#include <fstream>

#include <mini_broker/explore.hpp>
#include <mini_broker/json.hpp>

#include "tests/vocabulary/samples.hpp"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  const mini_broker::Schedule schedule{"", sample_rules()};
  std::ofstream(folder / "printed.inc") << to_cpp(schedule);
  std::ofstream(folder / "printed.py") << to_python(schedule);
  std::ofstream(folder / "printed.java") << to_java(schedule);
  std::ofstream(folder / "printed.go") << to_go(schedule);
  std::ofstream(folder / "printed.json") << to_json(mini_broker::Scenario{.rules = schedule.rules});
}
