import argparse
import sys
from pathlib import Path

from . import cpp, go, java, python, reference, tables
from .output import Region
from .vocabulary import SOURCE, TableError, read

EMITTERS = [tables, cpp, python, java, go, reference]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev generate")
    parser.add_argument("--check", action="store_true", help="only list the files that are stale")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[2])
    options = parser.parse_args()

    wanted: dict[Path, str] = {}
    try:
        vocabulary = read(options.root / SOURCE)
        for emitter in EMITTERS:
            for name, made in emitter.files(vocabulary).items():
                path = options.root / name
                wanted[path] = made.put_in(path) if isinstance(made, Region) else made
    except TableError as error:
        print(f"generate: {error}", file=sys.stderr)
        return 2

    stale = [p for p, text in wanted.items() if not p.exists() or p.read_text("utf-8") != text]
    for path in stale:
        name = path.relative_to(options.root)
        if options.check:
            print(f"{name} is stale: run ./dev generate", file=sys.stderr)
        else:
            path.write_text(wanted[path], "utf-8")
            print(f"wrote {name}")
    return 1 if stale and options.check else 0


sys.exit(main())
