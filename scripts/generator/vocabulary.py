"""The table, read and checked. Its own comments explain each key."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomllib

SOURCE = "mini_broker/model/vocabulary.toml"


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    least: int = 0
    most: int = 0
    from_point: bool = False
    choices: str = ""
    # These are for options.
    parameter: str = ""
    listed: bool = False
    doc: str = ""


@dataclass(frozen=True)
class Parameter:
    name: str
    field: str
    # The field's type, or "partition" for a topic and a partition.
    type: str
    required: bool = True
    may_omit: bool = False
    default: str = ""

    @property
    def fields(self) -> list[str]:
        return ["topic", "partition"] if self.type == "partition" else [self.field]

    @property
    def may_be_empty(self) -> bool:
        return (self.may_omit or not self.required) and not self.default

    @property
    def literal(self) -> str:
        """The default, as every language writes it."""
        return self.default if self.type == "number" else f'"{self.default}"'


@dataclass(frozen=True)
class Word:
    name: str
    section: str
    doc: str
    parameters: list[Parameter]
    overloads: list[list[Parameter]]
    filters: str = ""
    options: str = ""
    available: str = "nothing"
    recorded: bool = False
    needs: str = "nothing"
    has_own_events: bool = False
    function: str = ""

    def fields(self, *, required: bool) -> list[str]:
        return [name for p in self.parameters if p.required == required for name in p.fields]


@dataclass(frozen=True)
class Method:
    """Sets a filter of a point or an option of a rule. A flag has no parameter."""

    name: str
    parameters: list[Parameter]
    doc: str = ""


@dataclass(frozen=True)
class Fault:
    name: str
    doc: str
    sets: str = ""
    where: str = ""


class Vocabulary:
    def __init__(self, table: dict[str, Any]) -> None:
        self.stages: list[str] = table["stages"]
        self.options = [_row(Field, name, row) for name, row in table["options"].items()]
        fields = [_row(Field, name, row) for name, row in table["fields"].items()]
        self.fields: dict[str, Field] = {field.name: field for field in fields + self.options}
        self.points = list(self._words(table["points"]))
        self.actions = list(self._words(table["actions"]))
        self.conditions = list(self._words(table["conditions"]))
        self.kinds = {"Point": self.points, "Action": self.actions, "Condition": self.conditions}
        self.faults: list[Fault] = [_row(Fault, name, row) for name, row in table["faults"].items()]
        self.fault_sets: dict[str, str] = table["fault_sets"]
        for fault in self.faults:
            _check_known(fault.name, fault.sets.split(), self.fault_sets)

    def options_of(self, point: Word) -> list[str]:
        return [o.name for o in self.options if not o.listed or o.name in point.options.split()]

    def faults_in(self, name: str) -> list[Fault]:
        return [fault for fault in self.faults if name in fault.sets.split()]

    def filter_methods(self) -> Iterator[Method]:
        for field in dict.fromkeys(name for p in self.points for name in p.filters.split()):
            [parameter] = self._parameters(field, field)
            name = {"text": "name", "number": "number"}.get(parameter.type, field)
            yield Method(field, [replace(parameter, name=name)])

    def option_methods(self) -> Iterator[Method]:
        for option in self.options:
            name, _, default = option.parameter.partition("=")
            parameter = Parameter(name, option.name, option.type, True, bool(default), default)
            yield Method(option.name, [parameter] if name else [], option.doc)

    def _words(self, sections: dict[str, Any]) -> Iterator[Word]:
        for section, rows in sections.items():
            for name, row in rows.items():
                text = row.get("parameters", "")
                made = {
                    "section": section.replace("_", " ").capitalize(),
                    "parameters": self._parameters(name, text),
                    "overloads": [self._parameters(name, o) for o in row.get("overloads", [text])],
                }
                word: Word = _row(Word, name, row | made)
                _check_known(name, (word.filters + " " + word.options).split(), self.fields)
                yield word

    def _parameters(self, word: str, text: str) -> list[Parameter]:
        parts = [(re.split("[?*=!]", part)[0], part) for part in text.split()]
        names = [name for name, _ in parts]
        _check_known(word, names, self.fields)
        parameters: list[Parameter] = []
        for name, part in parts:
            mark = part.removeprefix(name)
            if not mark and parameters and parameters[-1].may_omit:
                raise TableError(f'{word}: "{name}" follows a parameter that may be left out')
            is_pair = name == "partition" and "topic" not in names
            kind = "partition" if is_pair else self.fields[name].type
            required, may_omit = mark in ("", "*"), mark not in ("", "!")
            parameters.append(Parameter(name, name, kind, required, may_omit, mark[1:]))
        return parameters


def _row(kind: type, name: str, row: dict[str, Any]) -> Any:
    try:
        return kind(name=name, **row)
    except TypeError as error:
        raise TableError(f"{name}: {error}") from None


def _check_known(row: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise TableError(f'{row}: unknown name "{name}"; the choices are {", ".join(known)}')


def read(path: Path) -> Vocabulary:
    try:
        return Vocabulary(tomllib.loads(path.read_text("utf-8-sig")))
    except tomllib.TOMLDecodeError as error:
        raise TableError(f"{path}: {error}") from None
