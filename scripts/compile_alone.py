"""Compiles each source file and each public header of some folders by itself.

In a unity unit a file can lean on what an earlier one included or defined, and break when that one
changes.
"""

import re
import subprocess
import sys
from pathlib import Path

from units import build_and_folders, count_successes, is_under, units_of

ROOT = Path(__file__).resolve().parents[1]
# clang checks syntax in half of g++'s time.
COMPILER = ["clang++-22", "-fsyntax-only", "-xc++", "-w"]
# The standard library's headers, and the others that are heavy and work as modules.
SHARED_HEADER = re.compile(r"#include <(\w+|fmt/format\.h|gtest/gtest\.h|gmock/gmock\.h)>")


def public_headers() -> dict[Path, list[str]]:
    """Each with the flags of a user's build, which has only our public folders."""
    roots = [*ROOT.glob("mini_broker/**/include"), *ROOT.glob("fixtures/*/include")]
    flags = ["-std=c++20", *(f"-I{root}" for root in roots)]
    return {header: flags for root in roots for header in root.rglob("*.hpp")}


def place_of(header: str) -> str:
    """With -H, the compiler's first line is a dot and the file that it opened."""
    command = [*COMPILER, "-std=c++20", "-E", "-H", "-"]
    traced = subprocess.run(
        command, input=f"#include <{header}>", capture_output=True, text=True, check=True
    )
    return traced.stderr.splitlines()[0].removeprefix(". ")


def module_flags(build: Path, files: dict[Path, list[str]]) -> list[str]:
    """Parsing the libraries' headers only once halves the time.

    Unlike a precompiled header, a module shows a file only what that file includes.
    """
    headers = sorted({name for file in files for name in SHARED_HEADER.findall(file.read_text())})
    parts = [f'  module "{name}" {{ header "{place_of(name)}" export * }}\n' for name in headers]
    listing = build / "libraries.modulemap"
    listing.write_text(f"module libraries [system] {{\n{''.join(parts)}}}\n")
    # Each target's own macros would otherwise get it a module of its own.
    macros = set(re.findall(r" -D(\w+)", " ".join(" ".join(flags) for flags in files.values())))
    return [
        *(f"-fmodules-ignore-macro={name}" for name in sorted(macros)),
        "-fmodules",
        "-fno-implicit-module-maps",
        f"-fmodule-map-file={listing}",
        f"-fmodules-cache-path={build / 'modules'}",
    ]


def main() -> int:
    build, folders = build_and_folders(__doc__)
    # The build itself compiles the others alone.
    shared = [unit for unit in units_of(build) if len(unit.sources) > 1]
    files = {source: unit.flags for unit in shared for source in unit.sources}
    files |= public_headers()
    compiler = [*COMPILER, *module_flags(build, files)]
    commands = [
        [*compiler, *flags, str(file)]
        for file, flags in files.items()
        if file.suffix in (".cpp", ".hpp") and is_under(file, folders)
    ]
    compiled = count_successes(commands)
    print(f"alone: {compiled} of {len(commands)} files compile by themselves")
    return 0 if commands and compiled == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
