"""What the emitters share. They lay out their own text, so that no formatter need be installed."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .vocabulary import SOURCE, TableError

WIDTH = 100
NOTICE = f"Generated from {SOURCE} by ./dev generate. Do not edit."
END = "End of generated code."


@dataclass(frozen=True)
class Region:
    """The generated lines of a hand-written file, between comments that say NOTICE and END."""

    text: str

    def put_in(self, path: Path) -> str:
        lines = path.read_text("utf-8").splitlines(keepends=True)
        marks = [i for i, line in enumerate(lines) if line.rstrip().endswith((NOTICE, END))]
        if len(marks) != 2:
            raise TableError(f'{path} needs one comment "{NOTICE}" and then one "{END}"')
        return "".join([*lines[: marks[0] + 1], self.text, *lines[marks[1] :]])


Files = dict[str, str | Region]


def lines(*parts: str | Iterable[str]) -> str:
    return "".join(f"{line}\n" for p in parts for line in ([p] if isinstance(p, str) else p))


def comment(prefix: str, markdown: str, width: int = WIDTH) -> list[str]:
    text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", markdown)
    return textwrap.wrap(
        text, width, initial_indent=prefix, subsequent_indent=prefix, break_on_hyphens=False
    )


def packed(start: str, items: list[str], end: str, between: str = ", ") -> str:
    """Puts as many items on each line as fit."""
    indent = " " * (len(start) - len(start.lstrip()) + 4)
    done, line = [], start
    for number, item in enumerate(items, 1):
        tail = end if number == len(items) else between
        if len((line + item + tail).rstrip()) > WIDTH:
            done.append(line.rstrip())
            line = indent
        line += item + tail
    return "\n".join([*done, line if items else start + end])
