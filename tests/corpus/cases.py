"""Reads cases.toml, and turns a case into the arguments of `mini-broker run` or `explore`."""

import json
import shlex
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import tomllib

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
BUILT = BUILD / "conformance/corpus"
JVM_FLAGS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xmx128m",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
]


@dataclass(frozen=True)
class Service:
    name: str
    language: str
    verify: str
    topics: list[str] = field(default_factory=lambda: ["orders:3"])
    seeded: list[str] = field(default_factory=list)
    supervised: bool = False

    @property
    def class_archive(self) -> Path:
        return BUILT / f"java/{self.name}.jsa"

    def command(self, archive_flag: str = "SharedArchiveFile") -> list[str | Path]:
        return {
            "cpp": [BUILT / "cpp" / self.name],
            "go": [BUILT / "go/services", self.name],
            "python": [
                BUILD / "conformance/clients/python/bin/python",
                HERE / f"python/{self.name}.py",
            ],
            "java": [
                "java",
                *JVM_FLAGS,
                f"-XX:{archive_flag}={self.class_archive}",
                f"--class-path={BUILT}/java/jars/*",
                self.name.capitalize(),
            ],
        }[self.language]

    def happy_path(self) -> list[str | Path]:
        return [
            "--brokers=3",
            *(f"--topic={topic}" for topic in self.topics),
            f"--records=orders={HERE}/orders.jsonl",
            *([f"--scenario={self.write_offsets()}"] if self.seeded else []),
            f"--until=drained:{self.name}",
            f"--verify={shlex.quote(str(HERE / 'verify'))} {self.verify}",
        ]

    def write_offsets(self) -> Path:
        """A scenario in which the group has committed the start of each partition that it reads."""
        commits = [
            {"do": "commit", "group": self.name, "topic": name, "partition": index, "offset": 0}
            for name, count, *_ in (topic.split(":") for topic in self.topics)
            if name in self.seeded
            for index in range(int(count))
        ]
        file = BUILT / f"{self.name}-offsets.json"
        file.write_text(json.dumps({"actions": commits}))
        return file

    def install(self, program: Path) -> None:
        subprocess.run([HERE / "install", self.language], check=True)
        if self.language == "java" and not self.class_archive.exists():
            # One run saves the classes that it loaded, so that later runs start sooner.
            command = self.command("ArchiveClassesAtExit")
            run = [program, "run", f"--artifacts={BUILT}/java", "--stop-timeout=2m"]
            done = subprocess.run(
                [*run, *self.happy_path(), "--", *command], capture_output=True, check=False
            )
            if done.returncode != 0:
                raise SystemExit(done.stderr.decode(errors="replace"))


@dataclass(frozen=True)
class Case:
    service: Service
    bug: str
    sets: list[str]
    fault: str
    instances: int = 1

    @property
    def name(self) -> str:
        form = f"correct-{self.instances}" if self.bug == "none" else self.bug
        return f"{self.service.name}/{form}"

    def arguments(self) -> list[str | Path]:
        return [
            *self.service.happy_path(),
            *([f"--instances={self.instances}"] if self.instances > 1 else []),
            *(["--restart-on-exit"] if self.service.supervised else []),
            "--",
            *self.service.command(),
            self.bug,
        ]


def read_bugs() -> list[Case]:
    cases = []
    for name, fields in tomllib.loads((HERE / "cases.toml").read_text()).items():
        bugs = fields.pop("bugs")
        service = Service(name, **fields)
        cases += [Case(service, bug, **about) for bug, about in bugs.items()]
    return cases


def correct_forms(bugs: list[Case]) -> list[Case]:
    """One for each service and number of instances."""
    forms = [replace(case, bug="none", fault="") for case in bugs]
    return list({form.name: form for form in forms}.values())
