"""The tables by which the broker checks, performs and prints terms."""

from collections.abc import Iterable, Iterator

from .cpp import source
from .output import Files, lines, packed
from .vocabulary import Parameter, Vocabulary, Word


def quoted(names: Iterable[str]) -> list[str]:
    return [f'"{name}"' for name in names]


def flag(value: bool) -> str:
    return str(value).lower()


def signature(parameters: list[Parameter]) -> list[str]:
    return [
        f'{{"{p.name}", ParameterType::{p.type}' + (", true}" if p.may_omit else "}")
        for p in parameters
    ]


def word_row(word: Word, required: list[str], optional: list[str]) -> str:
    return "\n".join(
        [
            packed(f'      {{"{word.name}", {{', quoted(required), "},"),
            packed("       {", quoted(optional), "},"),
            packed("       {", signature(word.parameters), "},"),
            "       {",
            *(packed("        {", signature(overload), "},") for overload in word.overloads),
            "       }},",
        ]
    )


def table(kind: str, name: str, rows: Iterable[str]) -> str:
    start = f"const std::vector<{kind}>& {name}() {{\n  static const std::vector<{kind}> table{{"
    return lines(start, rows, "  };\n  return table;\n}")


def tables(vocabulary: Vocabulary) -> Iterator[str]:
    fields = []
    for field in vocabulary.fields.values():
        traits = [str(field.least), str(field.most)]
        traits += [flag(field.from_point), flag(field in vocabulary.options)]
        start = f'      {{"{field.name}", ParameterType::{field.type}, {", ".join(traits)}, {{'
        choices = vocabulary.stages if field.type == "stage" else field.choices.split()
        fields.append(packed(start, quoted(choices), "}},"))
    yield table("Field", "field_table", fields)

    def row(word: Word) -> str:
        return word_row(word, word.fields(required=True), word.fields(required=False))

    points = vocabulary.points
    rules = [word_row(p, [], p.filters.split() + vocabulary.options_of(p)) for p in points]
    recorded = [word_row(p, [], p.filters.split()) for p in points if p.recorded]
    yield table("Word", "point_words", rules)
    yield table("Word", "action_words", map(row, vocabulary.actions))
    yield table("Word", "condition_words", [*map(row, vocabulary.conditions), *recorded])
    yield table("std::string_view", "stage_names", [f'      "{s}",' for s in vocabulary.stages])
    yield table(
        "std::string_view", "fault_names", [f'      "{f.name}",' for f in vocabulary.faults]
    )
    sets = vocabulary.fault_sets
    yield table("FaultSet", "fault_sets", [f'      {{"{s}", {s}_faults()}},' for s in sets])
    for name in sets:
        members = [f"Fault::{fault.name}" for fault in vocabulary.faults_in(name)]
        yield lines(f"Faults {name}_faults() {{", packed("  return {", members, "};"), "}")


def point_kinds(points: list[Word]) -> Iterator[str]:
    yield lines("enum class PointKind : std::uint8_t {", (f"  {p.name}," for p in points), "};")
    yield "// In the order of PointKind.\ninline constexpr PointTraits point_traits[] = {"
    for p in points:
        traits = f"{flag('no_ceiling' in p.options)}, {flag(p.recorded)}"
        yield f'    {{"{p.name}", Available::{p.available}, {traits}}},'
    yield """};

constexpr const PointTraits& traits_of(PointKind kind) {
  return point_traits[static_cast<std::uint8_t>(kind)];
}

constexpr std::string_view name_of(PointKind kind) { return traits_of(kind).name; }

// Throws UsageError with the valid choices.
PointKind point_named(std::string_view name);"""


def action_functions(actions: list[Word]) -> Iterator[str]:
    yield lines(f"void do_{a.name}(Broker& broker, const ActionArguments& given);" for a in actions)
    yield "// In the order of action_words.\ninline constexpr ActionEntry action_table[] = {"
    for a in actions:
        yield f"    {{do_{a.name}, Available::{a.needs}, {flag(a.has_own_events)}}},"
    yield "};"


def condition_functions(conditions: list[Word]) -> Iterator[str]:
    functions = dict.fromkeys(c.function for c in conditions)
    yield lines(f"Unmet {name}(Broker& broker, const Arguments& given);" for name in functions)
    yield "// In the order of condition_words. The points that follow there have no function."
    yield "inline constexpr ConditionFunction condition_functions[] = {"
    yield from [*(f"    {c.function}," for c in conditions), "};"]


def files(vocabulary: Vocabulary) -> Files:
    faults = "mini_broker/core/faults"
    return {
        "mini_broker/model/tables.cpp": source(
            '"mini_broker/model/vocabulary.hpp"', tables(vocabulary)
        ),
        "mini_broker/model/point_kind.hpp": source(
            '<cstdint> <string_view> | "mini_broker/model/point_traits.hpp"',
            point_kinds(vocabulary.points),
            header=True,
        ),
        f"{faults}/actions/action_functions.hpp": source(
            f'"{faults}/actions/action_table.hpp"',
            action_functions(vocabulary.actions),
            header=True,
            doc="Each function throws UsageError only before it has changed anything.",
        ),
        f"{faults}/condition_functions.hpp": source(
            f'"{faults}/condition_table.hpp"',
            condition_functions(vocabulary.conditions),
            header=True,
        ),
    }
