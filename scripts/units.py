"""The compile units of a configured build, for the scripts that check them."""

import argparse
import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Unit:
    file: Path
    sources: list[Path]
    # Those that decide what the sources see.
    flags: list[str]


def build_and_folders(description: str | None) -> tuple[Path, list[Path]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("build", type=Path)
    parser.add_argument("folders", type=lambda name: Path(name).resolve(), nargs="+")
    arguments = parser.parse_args()
    return arguments.build, arguments.folders


def is_under(file: Path, folders: list[Path]) -> bool:
    return any(file.is_relative_to(folder) for folder in folders)


def sources_of(file: Path) -> list[Path]:
    if file.parent.name != "Unity":
        return [file.resolve()]
    return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', file.read_text())]


def flags_of(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std="))]


def units_of(build: Path) -> list[Unit]:
    """Largest first, so that no core idles at the end."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    units = [Unit(file, sources_of(file), flags_of(command)) for file, command in commands.items()]
    # A generated source may include what only a build makes.
    units = [unit for unit in units if not is_under(unit.sources[0], [build.resolve()])]
    return sorted(units, key=lambda unit: -sum(source.stat().st_size for source in unit.sources))


def succeeds(command: Sequence[str | Path]) -> bool:
    # Large pages save clang a tenth of its time.
    variables = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def count_successes(commands: Sequence[Sequence[str | Path]]) -> int:
    """Shows the output of those that fail."""
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        return sum(pool.map(succeeds, commands))
