"""Finds code that no source file holds, and links that lead nowhere, in Markdown pages."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

FENCE = re.compile(r"^ *(`{3,})([^\n`]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(<?([^\s)>]+)|^ *\[[^\]^]+\]: +(\S+)", re.MULTILINE)
ELISION = "// ..."
# Each Java block of this page is a whole file, which tests/java/tutorial.py writes and runs.
RUN_WHOLE = "tutorial-java.md"


def pages_of(root: Path) -> list[Path]:
    return [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]


def place(page: Path, text: str, match: re.Match[str]) -> str:
    line = text.count("\n", 0, match.start()) + 1
    return f"{page}:{line}"


def unindented(code: str) -> str:
    """The lines that are not blank, each between newlines of its own so that it matches whole."""
    return "".join(f"\n{line.strip()}\n" for line in code.splitlines() if line.strip())


def holds_in_order(source: str, pieces: list[str]) -> bool:
    for piece in pieces:
        _, found, source = source.partition(piece)
        if not found:
            return False
    return True


def stray_code(root: Path) -> list[str]:
    sources = [
        unindented(path.read_text(encoding="utf-8"))
        for folder in ("examples", "tests")
        for pattern in ("*.[ch]pp", "*.java")
        for path in (root / folder).rglob(pattern)
    ]
    problems = []
    for page in pages_of(root):
        text = page.read_text(encoding="utf-8")
        for block in FENCE.finditer(text):
            if block[2].strip().lower() not in ("cpp", "c++", "java") or page.name == RUN_WHOLE:
                continue
            pieces = [piece for piece in unindented(block[3]).split(unindented(ELISION)) if piece]
            if any(holds_in_order(source, pieces) for source in sources):
                continue
            lines = filter(None, "".join(pieces).splitlines())
            unknown = (line for line in lines if all(unindented(line) not in s for s in sources))
            why = next(
                (f"has the line: {line}" for line in unknown),
                f"has these lines in this order; mark each gap with a line '{ELISION}'",
            )
            problems.append(f"{place(page, text, block)}: no file in examples/ or tests/ {why}")
    return problems


def without_fences(text: str) -> str:
    return FENCE.sub(lambda block: "\n" * block[0].count("\n"), text)


def anchors_of(page: Path) -> set[str]:
    """The names that GitHub gives the page's headings."""
    anchors: set[str] = set()
    for heading in re.findall(r"(?m)^#+ +(.*)", without_fences(page.read_text(encoding="utf-8"))):
        anchor = name = re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{name}-{repeats}"
        anchors.add(anchor)
    return anchors


def broken_links(root: Path) -> list[str]:
    problems = []
    for page in pages_of(root):
        prose = re.sub(r"`[^`\n]*`", "", without_fences(page.read_text(encoding="utf-8")))
        for link in LINK.finditer(prose):
            url = urlsplit(link[1] or link[2])
            if url.scheme or url.netloc:
                continue
            target = (page.parent / unquote(url.path) if url.path else page).resolve()
            if not target.is_relative_to(root.resolve()) or not target.exists():
                problems.append(f"{place(page, prose, link)}: {url.path} is not in the project")
            elif url.fragment and target.suffix == ".md" and url.fragment not in anchors_of(target):
                problems.append(f"{place(page, prose, link)}: no heading for {url.geturl()}")
    return problems
