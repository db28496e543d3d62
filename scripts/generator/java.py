"""The builders of Java. Its formatter leaves generated files alone."""

import html
import re
from collections.abc import Iterable, Iterator

from .output import NOTICE, WIDTH, Files, comment, lines, packed
from .vocabulary import Method, Parameter, TableError, Vocabulary, Word

TYPES = {
    "assignment": "Map<String, Map<String, List<Integer>>>",
    "duration": "Duration",
    "error": "String",
    "number": "int",
    "numbers": "List<Integer>",
    "offset": "long",
    "partition": "Partition",
    "record": "long",
    "records": "List<Message>",
    "rule": "Rule",
    "settings": "Map<String, String>",
    "stage": "Stage",
    "text": "String",
    "texts": "List<String>",
}
# For a parameter that can be left out before another, as null.
NULLABLE = {"int": "Integer", "long": "Long"}
IMPORTS = {"Duration": "java.time", "List": "java.util", "Map": "java.util"}
INTRODUCTIONS = {
    "Point": "The moments at which rules fire. What is left out or null matches anything.",
    "Action": "What a test or a rule can do. In a rule, what is left out or null comes from the "
    "point.",
    "Condition": "What a test can wait for, beside the points that come after something.",
}
PACKAGE = "fixtures/java/src/main/java/minibroker"


def camel(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def javadoc(indent: str, markdown: str) -> list[str]:
    text = re.sub(r"`(.*?)`", r"{@code \1}", html.escape(markdown, quote=False))
    body = comment(f"{indent} * ", text, WIDTH - 4)
    if len(body) < 2:
        return [f"{indent}/** {line.lstrip(' *')} */" for line in body]
    return [f"{indent}/**", *body, f"{indent} */"]


def source(doc: str, head: str, members: Iterable[str]) -> str:
    body = "\n".join(members)
    used = [name for name in IMPORTS if re.search(rf"\b{name}[ <.]", body)]
    imports = [f"import {IMPORTS[name]}.{name};" for name in used]
    start = lines(f"// {NOTICE}", "package minibroker;", "", imports, [""] if imports else [])
    return start + lines(javadoc("", doc), head + " {") + body + "}\n"


def name_of(parameter: Parameter) -> str:
    return "time" if parameter.type == "duration" else camel(parameter.name)


def method(doc: str, start: str, parameters: list[Parameter], body: str) -> str:
    declared = []
    for parameter in parameters:
        kind = TYPES[parameter.type]
        if parameter.may_omit and parameter is not parameters[-1]:
            kind = NULLABLE.get(kind, kind)
        declared.append(f"{kind} {name_of(parameter)}")
    return lines(javadoc("  ", doc), packed(f"  public {start}(", declared, ") {"), body, "  }")


def lengths(parameters: list[Parameter]) -> Iterator[tuple[list[Parameter], list[str]]]:
    """Java has no default arguments: each length of the list, with its fields and values."""
    for length in range(sum(not p.may_omit for p in parameters), len(parameters) + 1):
        given = [f'"{p.field}", {name_of(p)}' for p in parameters[:length]]
        filled = [f'"{p.field}", {p.literal}' for p in parameters[length:] if p.default]
        yield parameters[:length], given + filled


def builders(kind: str, words: list[Word]) -> Iterator[str]:
    yield f"  private {kind}s() {{}}\n"
    for word in words:
        seen = set()
        for parameters, fields in (each for o in word.overloads for each in lengths(o)):
            if (types := tuple(TYPES[p.type] for p in parameters)) in seen:
                raise TableError(f"{word.name}: two overloads have the same types in Java")
            seen.add(types)
            body = packed(f"    return new {kind}(", [f'"{word.name}"', *fields], ");")
            yield method(word.doc, f"static {kind} {camel(word.name)}", parameters, body)


def setters(kind: str, call: str, methods: Iterable[Method]) -> Iterator[str]:
    for each in methods:
        doc = each.doc or f"Matches only this {each.name.replace('_', ' ')}."
        for parameters, fields in lengths(each.parameters):
            field = fields[0] if fields else f'"{each.name}", true'
            yield method(
                doc, f"{kind} {camel(each.name)}", parameters, f"    return {call % field};"
            )


def enum(doc: str, name: str, constants: dict[str, str]) -> str:
    members = [lines(javadoc("  ", text), f"  {word.upper()},") for word, text in constants.items()]
    return source(doc, f"public enum {name}", ["".join(members)])


POINT = """\
  /** A point by its name in the reference, followed by the names and values of its fields. */
  public Point(String name, Object... fields) {
    super("point", name, Map.of(), fields);
  }

  Point(Point wider, String field, Object value) {
    super("point", wider.name(), wider.fields(), new Object[] {field, value});
  }
"""
WHEN = """\
  private final Cluster cluster;
  private final Point point;

  When(Cluster cluster, Point point) {
    this.cluster = cluster;
    this.point = point;
  }

  /** Declares the rule. Its actions run in this order. */
  public Rule then(Action... actions) {
    return cluster.addRule(point, List.of(actions));
  }
"""


def files(vocabulary: Vocabulary) -> Files:
    filters = setters("Point", "new Point(this, %s)", vocabulary.filter_methods())
    options = setters(
        "When", "new When(cluster, new Point(point, %s))", vocabulary.option_methods()
    )
    faults = {fault.name: fault.doc for fault in vocabulary.faults}
    sets = {name: f"A set of faults. {doc}" for name, doc in vocabulary.fault_sets.items()}
    made = {
        f"{kind}s": source(
            INTRODUCTIONS[kind], f"public final class {kind}s", builders(kind, words)
        )
        for kind, words in vocabulary.kinds.items()
    } | {
        "Point": source(
            "A moment, from {@link Points}. One that comes after something is a condition too.",
            "public final class Point extends Condition",
            [POINT, *filters],
        ),
        "When": source(
            "A rule that is being declared. It takes effect at {@link #then}.",
            "public final class When",
            [WHEN, *options],
        ),
        "Stage": enum(
            "The stages of a reassignment.", "Stage", dict.fromkeys(vocabulary.stages, "")
        ),
        "Fault": enum("What the explorer can try.", "Fault", sets | faults),
    }
    return {f"{PACKAGE}/{name}.java": text for name, text in made.items()}
