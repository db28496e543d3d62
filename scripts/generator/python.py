"""The builders of Python, laid out as ruff would."""

from collections.abc import Iterator

from .output import NOTICE, WIDTH, Files, Region, comment, lines
from .vocabulary import Method, Parameter, Vocabulary, Word

TYPES = {
    "assignment": "Assignment",
    "duration": "int",
    "error": "str",
    "number": "int",
    "numbers": "Sequence[int]",
    "offset": "int",
    "partition": "TopicPartition",
    "record": "int",
    "records": "Records",
    "rule": "Rule",
    "settings": "Mapping[str, str]",
    "stage": "Stage",
    "text": "str",
    "texts": "Sequence[str]",
}
# From a parameter's name to the value of its field.
VALUES = {"records": "records_json({})", "rule": "{}.id"}
# Each name is imported if the module's code has the text beside it.
IMPORTS = {
    "collections.abc": {"Mapping": "Mapping[", "Sequence": "Sequence["},
    ".messages": {"Records": ": Records", "records_json": "records_json("},
    ".terms": {
        **{kind: f"-> {kind}" for kind in ("Action", "Condition", "Point")},
        **{kind: f": {kind}" for kind in ("Assignment", "Rule", "Stage", "TopicPartition")},
        "at": "**at(",
    },
}
INTRODUCTIONS = {
    "Point": "The moments at which rules fire. What is left out matches anything.",
    "Action": "What a test or a rule can do. In a rule, what is left out comes from the point.",
    "Condition": "What a test can wait for, beside the points that come after something.",
}
PACKAGE = "fixtures/python/mini_broker"


def call(indent: str, start: str, items: list[str], end: str = "") -> str:
    together = ", ".join(items)
    if len(whole := f"{indent}{start}({together}){end}") <= WIDTH:
        return whole
    inner = indent + "    "
    fits = len(inner + together) <= WIDTH
    body = [inner + together] if fits else [f"{inner}{item}," for item in items]
    return "\n".join([f"{indent}{start}(", *body, f"{indent}){end}"])


def docstring(indent: str, markdown: str) -> list[str]:
    text = comment(indent, markdown, WIDTH - 6)
    if len(text) < 2:
        return [f'{indent}"""{line.lstrip()}"""' for line in text]
    return [f'{indent}"""{text[0].lstrip()}', *text[1:], f'{indent}"""']


def declared(parameters: list[Parameter]) -> Iterator[str]:
    for parameter in parameters:
        if parameter.type == "duration":
            yield "*"  # Other times in Python are seconds, so the caller must write "ms=".
        text = f"{parameter.name}: {TYPES[parameter.type]}"
        if parameter.default:
            yield f"{text} = {parameter.literal}"
        else:
            yield f"{text} | None = None" if parameter.may_omit else text


def arguments(parameters: list[Parameter]) -> list[str]:
    plain = [p for p in parameters if p.type != "partition"]
    named = [f"{p.field}={VALUES.get(p.type, '{}').format(p.name)}" for p in plain]
    return named + [f"**at({p.name})" for p in parameters if p.type == "partition"]


def builder(kind: str, word: Word) -> str:
    return lines(
        call("", f"def {word.name}", [*declared(word.parameters)], f" -> {kind}:"),
        docstring("    ", word.doc),
        call("    ", f"return {kind}", [f'"{word.name}"', *arguments(word.parameters)]),
    )


def module(kind: str, words: list[Word]) -> str:
    code = "\n\n".join(builder(kind, word) for word in words)
    imports = []
    for origin, names in IMPORTS.items():
        if used := sorted(name for name, use in names.items() if use in code):
            imports.append(f"from {origin} import {', '.join(used)}")
            imports += [] if origin.startswith(".") else [""]
    return lines(f"# {NOTICE}", f'"""{INTRODUCTIONS[kind]}"""', "", imports, "\n") + code


def methods(kind: str, setter: str, all_methods: Iterator[Method]) -> Region:
    texts = [
        lines(
            call("    ", f"def {m.name}", ["self", *declared(m.parameters)], f' -> "{kind}":'),
            docstring(" " * 8, m.doc),
            call(" " * 8, f"return self.{setter}", arguments(m.parameters) or [f"{m.name}=True"]),
        )
        for m in all_methods
    ]
    return Region(lines(texts))


def files(vocabulary: Vocabulary) -> Files:
    stages = ", ".join(f'"{stage}"' for stage in vocabulary.stages)
    return {
        **{f"{PACKAGE}/{k.lower()}s.py": module(k, words) for k, words in vocabulary.kinds.items()},
        f"{PACKAGE}/stage.py": lines(
            f"# {NOTICE}", "from typing import Literal", "", f"Stage = Literal[{stages}]"
        ),
        f"{PACKAGE}/terms.py": methods("Point", "narrowed", vocabulary.filter_methods()),
        f"{PACKAGE}/cluster.py": methods("When", "_with", vocabulary.option_methods()),
    }
