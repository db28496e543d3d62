"""docs/reference.md."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from . import cpp, python
from .output import NOTICE, Files, lines
from .vocabulary import Parameter, Vocabulary, Word

# What each type is in JSON.
JSON = {
    "assignment": '`{"member": {"topic": [0, 1]}}`',
    "duration": "milliseconds",
    "error": "the name of a Kafka error",
    "number": "a number",
    "numbers": "a list of numbers",
    "offset": "an offset, as Kafka commits it",
    "partition": '`"topic"` and `"partition"`',
    "record": "the record's offset",
    "records": "a list of [records](http.md#forms)",
    "rule": "the rule's id",
    "settings": "an object of strings",
    "stage": "the name of [a stage](rules.md#reassignment)",
    "text": "a string",
    "texts": "a list of strings",
}
ACTS_ON = {
    "nothing": "",
    "next_step": "the next step",
    "connection": "the connection",
    "reply": "the reply",
}

INTRODUCTION = """# Reference

Every point, action, condition and explorer fault. [Rules](rules.md) explains how they work
together.

C++, Python, JSON and the command line use the same names. A parameter in [brackets] may be left
out. C++ has no named arguments, so its forms are listed where they differ. In JSON each parameter
is a field of the same name, with [these types](#types).
"""
POINTS = """## Points

A filter narrows a point: `.client("c1")` in code, `"client": "c1"` in JSON. What is left out
matches anything.

"Acts on" says which of [the actions at the point](#actions-at-the-point) work there. `hold` and
`delay` need any entry, `disconnect` without a client needs the connection or the reply, and `fail`
and `throttle` need the reply.
"""
OPTIONS = """## Options of a rule

In code they follow `when(...)`. In JSON they are fields of `"when"`, and one without a parameter
is `true`.
"""


def table(heads: str, rows: Iterable[list[str]]) -> str:
    columns = heads.split(", ")
    first, *rest = [f"| {' | '.join(row)} |" for row in [columns, *rows]]
    return lines(first, "|---" * len(columns) + "|", rest)


def form(name: str, parameters: list[Parameter]) -> str:
    names = [f"[{p.name}]" if p.may_omit else p.name for p in parameters]
    return f"`{name}({', '.join(names)})`"


def forms(word: Word) -> str:
    text = form(word.name, word.parameters)
    if word.overloads == [word.parameters]:
        return text
    return f"{text}<br>C++: {' or '.join(form('', overload) for overload in word.overloads)}"


def sections(
    title: str, words: list[Word], heads: str, cells: Callable[[Word], list[str]]
) -> Iterator[str]:
    for section, part in groupby(words, lambda word: word.section):
        yield f"### {title}: {section.lower()}\n"
        yield table(heads, ([forms(word), word.doc, *cells(word)] for word in part))


def point_cells(point: Word) -> list[str]:
    return [", ".join(point.filters.split()), ACTS_ON[point.available]]


def page(vocabulary: Vocabulary) -> Iterator[str]:
    def names(words: Iterable[str]) -> str:
        return ", ".join(f"`{word}`" for word in words)

    yield f"<!-- {NOTICE} -->"
    yield from [INTRODUCTION, POINTS]
    yield from sections("Points", vocabulary.points, "point, moment, filters, acts on", point_cells)
    yield OPTIONS
    options = vocabulary.option_methods()
    yield table("option, effect", ([form(m.name, m.parameters), m.doc] for m in options))
    ceilings = names(point.name for point in vocabulary.points if "no_ceiling" in point.options)
    yield f"The points that have a ceiling are {ceilings}.\n"

    inherited = names(field.name for field in vocabulary.fields.values() if field.from_point)
    yield "## Actions\n\nIn a rule, these come from the point if the action needs them and does not"
    yield f"name them: {inherited}.\n"
    yield from sections("Actions", vocabulary.actions, "action, does", lambda _: [])

    yield "## Conditions\n"
    yield table("condition, holds when", ([forms(c), c.doc] for c in vocabulary.conditions))
    yield "These points are conditions too, which hold once that has happened:"
    yield f"{names(point.name for point in vocabulary.points if point.recorded)}.\n"

    yield "## Explorer faults\n"
    faults = ([f"`{f.name}`", f.doc, f.where, names(f.sets.split())] for f in vocabulary.faults)
    yield table("fault, what happens, where, in the sets", faults)
    sets = vocabulary.fault_sets.items()
    yield table("set, in C++, for", ([f"`{s}`", f"`{s}_faults()`", doc] for s, doc in sets))

    yield "## Types\n"
    rows = []
    for kind, json in JSON.items():
        fields = [f.name for f in vocabulary.fields.values() if f.type == kind]
        shown = ["partition"] if kind == "partition" else [f for f in fields if f != "partition"]
        rows.append([", ".join(shown), f"`{cpp.TYPES[kind]}`", f"`{python.TYPES[kind]}`", json])
    yield table("parameter, C++, Python, JSON", rows)
    yield "Beside a `topic` parameter, `partition` is a plain number. Python's `TopicPartition` is"
    yield 'a pair such as `("orders", 0)`, and its `ms` must be given by name.'


def files(vocabulary: Vocabulary) -> Files:
    return {"docs/reference.md": lines(page(vocabulary))}
