"""The builders of Go, laid out as gofmt would.

Go has neither default arguments nor overloads. A builder takes what its word always needs, and
methods add the rest.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .output import NOTICE, Files, comment, lines
from .vocabulary import Method, Parameter, Vocabulary, Word

TYPES = {
    "assignment": "Assignment",
    "duration": "time.Duration",
    "error": "string",
    "number": "int",
    "numbers": "[]int",
    "offset": "int64",
    "record": "int64",
    "records": "[]Message",
    "rule": "Rule",
    "settings": "map[string]string",
    "stage": "Stage",
    "text": "string",
    "texts": "[]string",
}
# For fields whose names mean something else in Go.
NAMES = {"error": "code", "ms": "duration"}
RESULTS = {"Point": "Point", "Action": "Action", "Condition": "State"}


def exported(name: str) -> str:
    return "".join(
        part.upper() if part in ("id", "api") else part.title() for part in name.split("_")
    )


def variable(parameter: Parameter) -> str:
    first, _, rest = NAMES.get(parameter.name, parameter.name).partition("_")
    return first + exported(rest)


def declared(parameters: list[Parameter]) -> str:
    return ", ".join(
        "topic string, partition int" if p.type == "partition" else f"{variable(p)} {TYPES[p.type]}"
        for p in parameters
    )


def fields(parameters: list[Parameter]) -> str:
    pair = '.With("topic", topic).With("partition", partition)'
    return "".join(
        pair if p.type == "partition" else f'.With("{p.field}", {variable(p)})' for p in parameters
    )


def function(name: str, doc: str, head: str, result: str) -> str:
    return lines(comment("// ", f"{name}: {doc}"), f"func {head} {{", f"\treturn {result}", "}")


def builder(kind: str, word: Word) -> str:
    name = exported(word.name)
    needed = [p for p in word.parameters if not p.may_omit]
    rest = word.filters.split() or [p.field for p in word.parameters]
    more = [exported(f) for f in rest if all(f not in p.fields for p in needed)]
    doc = word.doc + (f" It can be followed by {', '.join(more)}." if more else "")
    head = f"{name}({declared(needed)}) {kind}"
    return function(name, doc, head, f'New{kind}("{word.name}"){fields(needed)}')


def methods(kind: str, all_methods: Iterable[Method]) -> Iterator[str]:
    for each in all_methods:
        name, receiver = exported(each.name), kind[0].lower()
        doc = each.doc or f"Matches only this {each.name.replace('_', ' ')}."
        head = f"({receiver} {kind}) {name}({declared(each.parameters)}) {kind}"
        result = fields(each.parameters) or f'.With("{each.name}", true)'
        yield function(name, doc, head, receiver + result)


def optional_methods(words: list[Word]) -> Iterator[Method]:
    optional = {p.field: p for word in words for p in word.parameters if p.may_omit}
    for name, parameter in sorted(optional.items()):
        kind = "partition" if name == "partition" else parameter.type
        yield Method(name, [replace(parameter, type=kind)], f"Sets the field `{name}`.")


def constants(kind: str, docs: dict[str, str]) -> Iterator[str]:
    for word, doc in docs.items():
        name = kind + exported(word)
        yield lines(comment("// ", f"{name}: {doc}"), f'const {name} {kind} = "{word}"')


def source(*parts: Iterable[str]) -> str:
    body = "\n".join(text for part in parts for text in part)
    imports = ['import "time"', ""] if "time.Duration" in body else []
    return lines(f"// {NOTICE}", "", "package minibroker", "", imports) + body


def files(vocabulary: Vocabulary) -> Files:
    made = {k: [builder(RESULTS[k], w) for w in words] for k, words in vocabulary.kinds.items()}
    faults = {fault.name: fault.doc for fault in vocabulary.faults}
    sets = {name: f"A set of faults. {doc}" for name, doc in vocabulary.fault_sets.items()}
    texts = {
        "points": source(
            made["Point"],
            methods("Point", vocabulary.filter_methods()),
            methods("When", vocabulary.option_methods()),
        ),
        "actions": source(made["Action"], methods("Action", optional_methods(vocabulary.actions))),
        "conditions": source(
            made["Condition"], methods("State", optional_methods(vocabulary.conditions))
        ),
        "constants": source(
            constants("Stage", dict.fromkeys(vocabulary.stages, "A stage of a reassignment.")),
            constants("Fault", sets | faults),
        ),
    }
    return {f"fixtures/go/{name}.go": text for name, text in texts.items()}
