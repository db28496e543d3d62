"""tutorial.py FOLDER [MAVEN OPTION...]: follows docs/tutorial-java.md in an empty folder.

A block after a line that ends in "`PATH`:" is that file. A block with `mvn` is run, and the text
block after it must be in the output, but for times and what "..." leaves out.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/tutorial-java.md"
BLOCK = re.compile(r"(?:`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def require_in_order(excerpt, output):
    rest = output
    for line in excerpt.splitlines():
        for piece in re.sub(r"^ *[\d.]+ ms ", "", line).split("..."):
            _, found, rest = rest.partition(piece.strip()) if piece.strip() else ("", True, rest)
            if not found:
                sys.exit(f"{output}\n{PAGE.name} shows a line that this output lacks: {line}")


def follow(folder, maven_options):
    output, checked = None, 0
    for name, language, text in BLOCK.findall(PAGE.read_text("utf-8")):
        if language == "text":
            if "BUILD " not in text:
                sys.exit(f"{PAGE.name} must show whether each build passes")
            require_in_order(text, output)
            checked += 1
        elif text.startswith("mvn "):
            command = [*shlex.split(text), "--batch-mode", *maven_options]
            output = subprocess.run(
                command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False
            ).stdout
        elif name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        elif language != "sh":
            sys.exit(f"{PAGE.name} has code that belongs to no file:\n{text}")
    if checked == 0:
        sys.exit(f"{PAGE.name} runs nothing")


if __name__ == "__main__":
    follow(Path(sys.argv[1]), sys.argv[2:])
