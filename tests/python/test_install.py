"""The built wheel and a git URL each run the feature, from a clean environment elsewhere."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from runners import ROOT, RUNNERS, run_feature

PINS = ROOT / "tests/python/requirements.txt"
NOT_THE_CHECKOUT = dict.fromkeys(["PYTHONPATH", "PYTEST_PLUGINS", "MINI_BROKER_PROGRAM"])


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def repository(scratch):
    """The working tree, committed."""
    folder = scratch / "repository"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-C", folder]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]:
        subprocess.run([*git, *command], check=True, stdout=subprocess.DEVNULL)
    return folder


def pip(python, scratch, *arguments):
    # With the flags and relative paths of build/debug, ccache has the objects from that build, or
    # at worst from the first of these two.
    variables = {
        "SKBUILD_CMAKE_ARGS": "--preset=debug",
        "SKBUILD_CMAKE_BUILD_TYPE": "Debug",
        "SKBUILD_BUILD_DIR": "build/debug",
        "CXX": os.environ.get("CXX", "c++"),
        "CMAKE_CXX_COMPILER_LAUNCHER": os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", "ccache"),
        "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
        "CCACHE_BASEDIR": str(scratch),
        "CCACHE_NOHASHDIR": "1",
        "TMPDIR": str(scratch),
        "PIP_CONSTRAINT": str(PINS),
    }
    inherited = {k: v for k, v in os.environ.items() if k not in NOT_THE_CHECKOUT}
    subprocess.run(
        [python, "-m", "pip", *arguments], cwd=scratch, env=inherited | variables, check=True
    )


@pytest.fixture(scope="module")
def wheel(scratch, repository):
    pip(sys.executable, scratch, "wheel", "--no-deps", "--wheel-dir=wheels", repository)
    [file] = scratch.glob("wheels/*.whl")
    return file


def test_the_wheel_has_the_package_the_program_and_no_more(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    modules = {f"mini_broker/{f.name}" for f in ROOT.glob("fixtures/python/mini_broker/*.py")}
    program = {
        f"mini_broker/bin/{n}" for n in ("mini-broker", "LICENSE", "LICENSES-THIRD-PARTY.txt")
    }
    assert names == modules | program | {"mini_broker/py.typed"}
    assert "-py3-none-" in wheel.name


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_feature(request, scratch, repository, source):
    venv = scratch / source
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    python = venv / "bin/python"
    install = ["--python", python, "install", "--no-compile"]
    if source == "wheel":
        url = request.getfixturevalue("wheel").as_uri()
        wanted = [f"mini-broker[behave,pytest-bdd,real] @ {url}"]
    else:
        wanted = [f"git+{repository.as_uri()}", "behave", "pytest-bdd", "confluent-kafka"]
    pip(sys.executable, scratch, *install, *wanted)

    for runner in RUNNERS:
        outcome = run_feature(
            runner, scratch / f"{source}-{runner}", python=python, **NOT_THE_CHECKOUT
        )
        assert (outcome.status, [*outcome.tests.values()]) == (0, [None] * 3), outcome.output
        assert (outcome.artifacts / "partition_snapshot.json").exists()
    variables = {k: v for k, v in os.environ.items() if k not in NOT_THE_CHECKOUT}
    variables["PATH"] = f"{venv / 'bin'}:{os.environ['PATH']}"
    tutorial = [ROOT / "tests/tutorials/tutorial.py", "python", scratch / f"{source}-tutorial"]
    subprocess.run([sys.executable, *tutorial], env=variables, check=True)
    assert b"serve" in subprocess.check_output([venv / "bin/mini-broker", "--help"], env={})
