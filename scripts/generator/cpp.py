"""The builders of C++."""

from collections.abc import Iterable, Iterator

from .output import NOTICE, Files, Region, comment, lines, packed
from .vocabulary import Method, Parameter, Vocabulary, Word

TYPES = {
    "assignment": "Assignment",
    "duration": "std::chrono::milliseconds",
    "error": "std::string",
    "number": "int",
    "numbers": "std::vector<int>",
    "offset": "Offset",
    "partition": "TopicPartition",
    "record": "Record",
    "records": "std::vector<Message>",
    "rule": "Rule",
    "settings": "Settings",
    "stage": "Stage",
    "text": "std::string",
    "texts": "std::vector<std::string>",
}
# These are copied, and need std::optional to be left out. The others are moved, and may be empty.
SMALL = {"duration", "number", "offset", "record", "rule", "stage"}
INTRODUCTIONS = {
    "Point": "The moments at which rules fire. An empty name or a missing record matches any.",
    "Action": "What a test or a rule can do to the cluster. In a rule, what an action needs and "
    "does not name is taken from the point.",
    "Condition": "What a test can wait for or require, beside points that come after something.",
}
PUBLIC = "mini_broker/include/mini_broker"


def source(includes: str, body: Iterable[str], *, header: bool = False, doc: str = "") -> str:
    """In `includes`, "|" separates blocks."""
    blocks = [lines(f"#include {name}" for name in part.split()) for part in includes.split("|")]
    return lines(
        [f"// {NOTICE}", "// clang-format off"],
        ["#pragma once", ""] if header else [],
        blocks,
        comment("// ", doc),
        ["namespace mini_broker {", "", lines(body).strip(), "", "}  // namespace mini_broker"],
    )


def region(indent: str, body: Iterable[str]) -> Region:
    return Region(lines(f"{indent}// clang-format off", body, f"{indent}// clang-format on"))


def declared(parameter: Parameter, *, defaults: bool) -> str:
    kind = TYPES[parameter.type]
    if parameter.may_be_empty and parameter.type in SMALL:
        kind = f"std::optional<{kind}>"
    default = parameter.literal if parameter.default else "{}"
    return f"{kind} {parameter.name}" + (f" = {default}" if defaults and parameter.may_omit else "")


def declaration(start: str, parameters: list[Parameter], end: str = ");") -> str:
    return packed(f"{start}(", [declared(p, defaults=True) for p in parameters], end)


def argument(parameter: Parameter) -> str:
    value = parameter.name if parameter.type in SMALL else f"std::move({parameter.name})"
    return f'"{parameter.field}", {value}'


def definition(start: str, parameters: list[Parameter], end: str, body: str) -> str:
    head = packed(f"{start}(", [declared(p, defaults=False) for p in parameters], end + " {")
    return lines(head, body, "}")


def declarations(kind: str, words: list[Word]) -> Iterator[str]:
    section = ""
    for word in words:
        if section != word.section:
            section = word.section
            yield f"\n// {section}\n"
        yield from comment("// ", word.doc)
        yield from (declaration(f"{kind} {word.name}", overload) for overload in word.overloads)


def builders(vocabulary: Vocabulary) -> Iterator[str]:
    for kind, words in vocabulary.kinds.items():
        for word in words:
            for overload in word.overloads:
                calls = [f".with({argument(parameter)})" for parameter in overload]
                body = packed(f'  return Make("{word.name}")', calls, ";", between="")
                yield definition(f"{kind} {word.name}", overload, ")", body)
    for method in vocabulary.filter_methods():
        body = f"  return narrowed(*this, {argument(method.parameters[0])});"
        yield definition(f"Point Point::{method.name}", method.parameters, ") const", body)


def option_definition(method: Method) -> str:
    value = argument(method.parameters[0]) if method.parameters else f'"{method.name}", true'
    body = f"  return {{*cluster_, narrowed(point_, {value}), where_}};"
    return definition(f"When When::{method.name}", method.parameters, ") const", body)


def option_declarations(vocabulary: Vocabulary) -> Iterator[str]:
    for method in vocabulary.option_methods():
        yield from comment("  // ", method.doc)
        yield declaration(f"  When {method.name}", method.parameters, ") const;")


def faults(vocabulary: Vocabulary) -> Iterator[str]:
    yield "enum class Fault : std::uint8_t {"
    for fault in vocabulary.faults:
        yield from [*comment("  // ", fault.doc), f"  {fault.name},"]
    yield "};\n\nusing Faults = std::set<Fault>;\n"
    for name, doc in vocabulary.fault_sets.items():
        names = ", ".join(fault.name for fault in vocabulary.faults_in(name))
        yield from [*comment("// ", f"{doc} They are {names}."), f"Faults {name}_faults();"]
    yield "Faults operator+(Faults faults, Fault more);"
    yield "std::string_view name_of(Fault fault);"
    yield '// Reads names of faults and of sets, such as "default,crash". Throws UsageError.'
    yield "Faults faults_named(std::string_view list);"


def files(vocabulary: Vocabulary) -> Files:
    made: Files = {
        f"{PUBLIC}/{kind.lower()}s.hpp": source(
            "<chrono> <optional> <string> <vector> | <mini_broker/term.hpp>"
            + (" <mini_broker/points.hpp>" if kind == "Action" else ""),
            declarations(kind, words),
            header=True,
            doc=INTRODUCTIONS[kind],
        )
        for kind, words in vocabulary.kinds.items()
    }
    filters = [
        declaration(f"  [[nodiscard]] Point {method.name}", method.parameters, ") const;")
        for method in vocabulary.filter_methods()
    ]
    return made | {
        f"{PUBLIC}/term.hpp": region("  ", filters),
        f"{PUBLIC}/cluster.hpp": region("  ", option_declarations(vocabulary)),
        f"{PUBLIC}/stage.hpp": source(
            "<string>",
            [
                "// The stages of a partition reassignment, in order.",
                packed("enum class Stage { ", vocabulary.stages, " };"),
                "std::string to_string(Stage stage);",
            ],
            header=True,
        ),
        f"{PUBLIC}/faults.hpp": source(
            "<cstdint> <set> <string_view>",
            faults(vocabulary),
            header=True,
            doc="The faults that the explorer tries. See docs/explore.md.",
        ),
        "mini_broker/model/builders.cpp": source(
            "<mini_broker/actions.hpp> <mini_broker/conditions.hpp> <mini_broker/points.hpp>"
            '| "mini_broker/model/term_builder.hpp"',
            builders(vocabulary),
        ),
        "mini_broker/runtime/when.cpp": region(
            "", map(option_definition, vocabulary.option_methods())
        ),
    }
