"""Releases of client libraries: how to install one, and how to start its driver."""

import functools
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import clients

DRIVERS = Path(__file__).resolve().parent / "drivers"
INSTALLED = clients.ROOT / "build/conformance/client_bugs"
AIOKAFKA_NEEDS = ["async-timeout==5.0.1", "packaging==25.0", "typing_extensions==4.16.0"]

_install_with_matrix = functools.cache(clients.install)


def _folder(name, fill):
    """The folder of that name. If it is missing, `fill` makes it, wholly or not at all."""
    folder = INSTALLED / name
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=INSTALLED) as scratch:
            fill(Path(scratch) / name)
            (Path(scratch) / name).rename(folder)
    return folder


def _wheel(requirement):
    def fill(folder):
        _install_with_matrix("python")
        options = ["--quiet", "--only-binary", ":all:", "--no-deps", "--no-compile"]
        pip = clients.INSTALLED / "python/bin/pip"
        subprocess.run([pip, "install", *options, "--target", folder, requirement], check=True)

    return _folder(requirement.replace("==", "-"), fill)


def _python(driver, *requirements):
    path = ":".join(map(str, [*map(_wheel, requirements), clients.HERE / "python"]))
    return ["env", f"PYTHONPATH={path}", "/usr/bin/python3", DRIVERS / driver]


def _librdkafka(version):
    # Debian's binding uses Debian's library. Each wheel has the library of its own version.
    wheels = [] if version == "2.0.2" else [f"confluent-kafka=={version}"]
    return _python("librdkafka_steps.py", *wheels)


def _kafka_python(version):
    return _python("kafka_python_steps.py", f"kafka-python=={version}")


def _aiokafka(version):
    return _python("aiokafka_steps.py", f"aiokafka=={version}", *AIOKAFKA_NEEDS)


def _kafkajs(_version):
    _install_with_matrix("kafkajs")
    modules = clients.INSTALLED / "kafkajs/node_modules"
    return ["env", f"NODE_PATH={modules}", "node", DRIVERS / "kafkajs_steps.js"]


@functools.cache
def _java_driver():
    """The JVM's options, and a class path with the driver and all that it needs but the client."""
    *java, _, class_path = clients.java()
    jars = class_path.rpartition(":")[2]
    options = ["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars, "-d", INSTALLED]
    subprocess.run(["javac", *options, DRIVERS / "Steps.java"], check=True)
    libraries = "jackson-", "slf4j-", "lz4-", "snappy-", "zstd-"
    needed = [jar for jar in Path(jars).parent.iterdir() if jar.name.startswith(libraries)]
    return java, ":".join(map(str, [INSTALLED, *needed]))


def _java(version):
    def fill(folder):
        command = [
            *["mvn", "--batch-mode", "--quiet", f"-DoutputDirectory={folder}"],
            f"-Dartifact=org.apache.kafka:kafka-clients:{version}",
            "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
        ]
        quick = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"} | dict(os.environ)
        subprocess.run(command, cwd=folder.parent, env=quick, check=True)

    java, class_path = _java_driver()
    return [*java, "-cp", f"{_folder(f'kafka-clients-{version}', fill)}/*:{class_path}", "Steps"]


_INSTALLERS = {
    "librdkafka": _librdkafka,
    "kafka-python": _kafka_python,
    "aiokafka": _aiokafka,
    "kafkajs": _kafkajs,
    "java": _java,
}


@dataclass(frozen=True)
class Release:
    library: str
    version: str
    # What the application does about the bug, where no release has a fix.
    workaround: str = ""

    def __str__(self):
        return f"{self.library} {self.version}" + (self.workaround and f" with {self.workaround}")

    def install(self):
        """Gives the command line of its driver."""
        INSTALLED.mkdir(parents=True, exist_ok=True)
        return _INSTALLERS[self.library](self.version)
