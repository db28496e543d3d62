"""Times what a user compiles: a test file with our header, and a fetched copy from cold.

usage: build_times.py [BUILD TYPE...]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILER = os.environ.get("CXX", "c++")
ROUNDS = 5

WITHOUT_US = """
#include <gmock/gmock.h>
#include <gtest/gtest.h>
struct Fixture : testing::Test { std::vector<std::string> records{"0", "1"}; };
TEST_F(Fixture, Holds) {
  EXPECT_THAT(records, testing::SizeIs(2));
  EXPECT_EQ(records.size(), 2U);
}
"""
WITH_HEADER = "#include <mini_broker/gtest.hpp>" + WITHOUT_US
WITH_CLUSTER = """
#include <mini_broker/gtest.hpp>
using namespace mini_broker;
TEST_F(KafkaTest, Holds) {
  kafka.create_topic("orders", {.partitions = 1}).append(numbered(10));
  kafka.when(about_to_commit("billing", {"orders", 0}, Record{4})).then(evict_member());
  auto running = spawn([&](std::stop_token) {});
  kafka.eventually(committed("billing", {"orders", 0}, Record{9}));
  EXPECT_THAT(kafka.history(), Redelivered("billing", {"orders", 0}, Record{4}));
  EXPECT_EQ(kafka.client_config("billing-1").size(), 2U);
}
"""
# Stands before the compiler, and logs its user and system seconds and its last argument.
TIMER = """TIMEFORMAT="%U %S ${!#}"; { time "$@" 2>&3; } 3>&2 2>>"$0.log" """


def cpu_seconds(source: str, level: str) -> float:
    includes = [f"-I{ROOT / folder}/include" for folder in ("mini_broker", "fixtures/gtest")]
    command = [COMPILER, "-std=c++20", level, *includes, "-xc++", "-c", "-", "-o", os.devnull]
    before = os.times()
    subprocess.run(command, input=source, text=True, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def time_test_file(level: str) -> None:
    sources = {
        "GoogleTest and gMock alone": WITHOUT_US,
        "the same with our header": WITH_HEADER,
        "the README's test": WITH_CLUSTER,
    }
    rounds = [[cpu_seconds(source, level) for source in sources.values()] for _ in range(ROUNDS)]
    print(f"A test file at {level}, in CPU seconds (median of {ROUNDS}, and the range)")
    alone = statistics.median(times[0] for times in rounds)
    for name, times in zip(sources, zip(*rounds, strict=True), strict=True):
        median = statistics.median(times)
        print(f"  {name:<28}{median:5.2f} ({min(times):.2f}-{max(times):.2f})", end="")
        print(f"  {median / alone:.2f}x", flush=True)


def time_fetched_copy(build_type: str, folder: Path) -> None:
    log = folder / "timer.log"
    timer = folder / "timer"
    timer.write_text(TIMER)
    settings = {
        "FETCHCONTENT_SOURCE_DIR_MINI_BROKER": ROOT,
        "MINI_BROKER_URL": ROOT,
        "PLAIN_ONLY": "ON",
        "CMAKE_BUILD_TYPE": "" if build_type == "none" else build_type,
        "CMAKE_CXX_COMPILER_LAUNCHER": f"bash;{timer}",
    }
    started = time.monotonic()
    for arguments in (
        ["-S", ROOT / "tests/packaging/fetched", "-B", folder, "-GNinja"]
        + [f"-D{name}={value}" for name, value in settings.items()],
        ["--build", folder, "-j2", "--target", "mini_broker_gtest"],
    ):
        subprocess.run(["cmake", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    elapsed = time.monotonic() - started
    lines = (line.split(maxsplit=2) for line in log.read_text().splitlines())
    units = sorted(((float(user) + float(system), unit) for user, system, unit in lines))[::-1]
    total = sum(seconds for seconds, _ in units)
    print(f"mini_broker::gtest from cold, build type {build_type}, two jobs")
    print(f"  {elapsed:.0f} s on the clock, {total:.0f} CPU s in {len(units)} units")
    seconds, unit = units[0]
    print(f"  the longest is {Path(unit).name}, with {seconds:.0f} CPU s", flush=True)


if __name__ == "__main__":
    os.environ.update(CCACHE_DISABLE="1", LC_ALL="C")
    for chosen in sys.argv[1:] or ["none", "Debug", "Release"]:
        with tempfile.TemporaryDirectory() as scratch:
            time_fetched_copy(chosen, Path(scratch))
    for optimisation in ("-O0", "-O2"):
        time_test_file(optimisation)
