"""tutorial.py LANGUAGE FOLDER: follows docs/tutorial-LANGUAGE.md in that folder, as a reader would.

The words after a code block's language say what to do with it:

    go wallet.go      Writes that file.
    diff wallet.go    Changes that file.
    sh                Runs the commands, which must pass.
    sh fails          Runs the commands, which must fail.
    sh install        Is left out, unless asked for. The caller has an install of its own.
    text              Has lines of the last output, in order. Numbers may differ, and "..." stands
                      for anything.
"""

import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
BLOCK = re.compile(r"^```(\w+) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)


def apply_diff(file, diff):
    old, new = (
        "".join(line[1:] + "\n" for line in diff.splitlines() if not line.startswith(other))
        for other in "+-"
    )
    text = file.read_text()
    assert text.count(old) == 1, f"{file.name} must have these lines once:\n{old}"
    file.write_text(text.replace(old, new))


def run(commands, folder, variables, fails):
    result = subprocess.run(
        ["bash", "-ec", commands],
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert (result.returncode != 0) == fails, f"{commands}gave {result.returncode}\n{result.stdout}"
    return result.stdout


def check_excerpt(excerpt, output):
    def plain(text):
        return re.sub(r"\d+(\.\d+)?", "0", " ".join(text.split()))

    rest = plain(output)
    for piece in filter(None, map(plain, re.split(r"\.\.\.|\n", excerpt))):
        _, found, rest = rest.partition(piece)
        assert found, f"{piece!r} is not in its place in:\n{output}"


def follow(language, folder, variables=None, install=False):
    folder.mkdir(exist_ok=True)
    output, outcomes = "", []
    for kind, word, text in BLOCK.findall((DOCS / f"tutorial-{language}.md").read_text()):
        if kind == "text":
            check_excerpt(text, output)
        elif kind == "diff":
            apply_diff(folder / word, text)
        elif kind != "sh":
            (folder / word).write_text(text)
        elif word != "install" or install:
            output = run(text, folder, variables, fails=word == "fails")
            outcomes.append(word)
    assert "fails" in outcomes and outcomes[-1] == "", "a tutorial finds a failure and fixes it"


if __name__ == "__main__":
    follow(sys.argv[1], Path(sys.argv[2]))
