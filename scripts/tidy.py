"""Runs clang-tidy on the compile units that hold the sources of some folders.

A folder is one unity unit, so its heavy headers are parsed once rather than once a file.
"""

import re
import sys

from units import build_and_folders, count_successes, is_under, units_of


def main() -> int:
    build, folders = build_and_folders(__doc__)
    # To clang-tidy, the .cpp files that a unity unit includes are headers.
    shown = "|".join(re.escape(f"{folder}/") for folder in folders)
    commands = [
        ["clang-tidy-22", "--quiet", f"-p={build}", f"--header-filter={shown}", str(unit.file)]
        for unit in units_of(build)
        if any(is_under(source, folders) for source in unit.sources)
    ]
    clean = count_successes(commands)
    print(f"clang-tidy: {clean} of {len(commands)} compile units are clean")
    return 0 if clean == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
