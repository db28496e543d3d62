"""go_module.py PROGRAM_FOLDER PROXY: writes fixtures/go and that program as a module for GOPROXY.

It prints the module's version.
"""

import hashlib
import json
import re
import sys
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "fixtures/go"
MODULE = "mini-broker.test/minibroker"
# The only one for which there is a program that needs just glibc.
PLATFORM = "linux-amd64"


def contents(program: Path) -> dict[str, bytes]:
    sources = [path for path in SOURCE.glob("*.go") if not path.name.endswith("_test.go")]
    files = {path.name: path.read_bytes() for path in [*sources, SOURCE / "go.mod"]}
    files["LICENSE"] = (program / "LICENSE").read_bytes()
    for name in "mini-broker", "LICENSES-THIRD-PARTY.txt":
        files[f"program/{PLATFORM}/{name}"] = (program / name).read_bytes()
    digest = hashlib.sha256(files[f"program/{PLATFORM}/mini-broker"]).hexdigest()
    return dict(sorted(files.items())) | {f"program/{PLATFORM}/sha256": digest.encode()}


def version_of(files: dict[str, bytes]) -> str:
    """Go keeps a version for ever, so other contents must have another."""
    [release] = re.findall(r'const Version = "(.*)"', files["locate.go"].decode())
    return f"v{release}-h{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"


def main(program: str, proxy: str) -> None:
    files = contents(Path(program))
    version = version_of(files)
    folder = Path(proxy, MODULE, "@v")
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{version}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"{MODULE}@{version}/{name}", content, compresslevel=1)
    (folder / f"{version}.mod").write_bytes(files["go.mod"])
    (folder / f"{version}.info").write_text(json.dumps({"Version": version}))
    (folder / "list").write_text(version + "\n")
    print(version)


if __name__ == "__main__":
    main(*sys.argv[1:])
