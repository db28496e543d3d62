"""Compiles each source file and each public header of some folders by itself.

In a unity unit a file can lean on what an earlier one included or defined, and break when that one
changes.
"""

import os
import sys
from pathlib import Path

from units import build_and_folders, count_successes, is_under, units_of

ROOT = Path(__file__).resolve().parents[1]
# clang checks syntax in half of g++'s time.
COMPILER = ["clang++-22", "-fsyntax-only", "-c", "-xc++", "-w"]
LAUNCHER = os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", "").split()


def public_headers() -> dict[Path, list[str]]:
    """Each with the flags of a user's build, which has only our public folders."""
    roots = [*ROOT.glob("mini_broker/**/include"), *ROOT.glob("fixtures/*/include")]
    flags = ["-std=c++20", *(f"-I{root}" for root in roots)]
    return {header: flags for root in roots for header in root.rglob("*.hpp")}


def main() -> int:
    build, folders = build_and_folders(__doc__)
    files = {source: unit.flags for unit in units_of(build) for source in unit.sources}
    commands = [
        [*LAUNCHER, *COMPILER, *flags, str(file)]
        for file, flags in (files | public_headers()).items()
        if file.suffix in (".cpp", ".hpp") and is_under(file, folders)
    ]
    compiled = count_successes(commands)
    print(f"alone: {compiled} of {len(commands)} files compile by themselves")
    return 0 if commands and compiled == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
