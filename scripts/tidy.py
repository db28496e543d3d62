"""Runs clang-tidy on the compile units that hold the sources of some folders.

A folder is one unity unit, so its heavy headers are parsed once rather than once a file.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def sources_of(unit: Path) -> list[Path]:
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'#include "(.+)"', unit.read_text())]


def units_under(build: Path, folders: list[Path]) -> list[Path]:
    """Largest first, so that no core idles at the end."""
    commands = json.loads((build / "compile_commands.json").read_text())
    sizes = {}
    for unit in {Path(command["file"]) for command in commands}:
        sources = [source.resolve() for source in sources_of(unit)]
        if any(source.is_relative_to(folder) for source in sources for folder in folders):
            sizes[unit] = sum(source.stat().st_size for source in sources)
    return sorted(sizes, key=lambda unit: -sizes[unit])


def is_clean(unit: Path, build: Path, folders: list[Path]) -> bool:
    # To clang-tidy, the .cpp files that a unity unit includes are headers.
    shown = "|".join(re.escape(f"{folder}/") for folder in folders)
    command = ["clang-tidy-22", "--quiet", f"-p={build}", f"--header-filter={shown}"]
    result = subprocess.run([*command, unit], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folders", type=lambda name: Path(name).resolve(), nargs="+")
    arguments = parser.parse_args()
    build, folders = arguments.build, arguments.folders
    units = units_under(build, folders)
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        clean = sum(pool.map(lambda unit: is_clean(unit, build, folders), units))
    print(f"clang-tidy: {clean} of {len(units)} compile units are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
