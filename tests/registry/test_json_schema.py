"""After a "compatible", no value may be valid for the writer and invalid for the reader."""

import collections
import json

import jsonschema
from generated import CASES, GeneratedTest, mutated, places

TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
SCALARS = [None, True, -1, 0, 1, 1.5, 2, 3, 6, "", "a", "b", "ab", "abc"]
NAMES = ["a", "b", "ab"]
COMBINERS = ("allOf", "anyOf", "oneOf")
VALUES = [*SCALARS, [], {}, [1, 1], [1, "a"], ["a", 1, None], [[]], [{"a": 1}]]
VALUES += [[value] for value in SCALARS[::2]]
VALUES += [{name: value} for name in [*NAMES, "c"] for value in (None, 1, 1.5, "a", [], {"a": 1})]
VALUES += [{"a": one, "b": other} for one in (1, "a") for other in (1, "a", {})]
DRAFTS = [jsonschema.Draft7Validator, jsonschema.Draft202012Validator]


class Schemas:
    """No defaults: a required property with one is compatible by decree."""

    def __init__(self, rng, draft):
        self.rng = rng
        self.tuples = "items" if draft is jsonschema.Draft7Validator else "prefixItems"

    def any(self, depth):
        if self.rng.random() < 0.12:
            return self.rng.random() < 0.4
        return dict(self.keyword(depth) for _ in range(self.rng.randint(1, 3)))

    def keyword(self, depth):
        rng = self.rng
        if depth > 0 and rng.random() < 0.65:
            return self.applicator(depth - 1)
        counts = [
            end + noun for end in ("min", "max") for noun in ("Length", "Items", "Properties")
        ]
        bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
        return rng.choice(
            [("type", rng.choice(TYPES))] * 4
            + [
                ("type", rng.sample(TYPES, 3)),
                ("enum", rng.sample(SCALARS, 3)),
                ("const", rng.choice(SCALARS)),
                ("required", rng.sample(NAMES, 1)),
                (rng.choice(counts), rng.randint(0, 2)),
                (rng.choice(bounds), rng.randint(0, 2)),
                rng.choice([("multipleOf", rng.choice([2, 3, 6])), ("uniqueItems", True)]),
                ("pattern", rng.choice(["^a", "b$"])),
                ("$ref", rng.choice(["#/definitions/d", "#/definitions/d", "#"])),
            ]
        )

    def applicator(self, depth):
        rng = self.rng
        name = rng.choice(
            ["properties", "additionalProperties", "anyOf", "oneOf"] * 2
            + ["patternProperties", "allOf", "items", self.tuples, "additionalItems", "not"]
            + ["unevaluatedProperties"]
        )
        if name in ("properties", "patternProperties"):
            return name, {key: self.any(depth) for key in rng.sample(NAMES, rng.randint(1, 2))}
        if name in COMBINERS or (name == self.tuples and (name != "items" or rng.random() < 0.5)):
            return name, [self.any(depth) for _ in range(rng.randint(1, 2))]
        return name, self.any(depth)

    def change(self, holder):
        rng = self.rng
        maps = ("properties", "patternProperties", "definitions")
        owner, key = rng.choice(
            [(o, k) for o, k in places(holder) if isinstance(o[k], dict) or k in COMBINERS]
        )
        target = owner[key]
        if isinstance(target, list):
            target.append(self.any(1))
        elif target and rng.random() < 0.5:
            del target[rng.choice(list(target))]
        else:
            target.update([(rng.choice(NAMES), self.any(1)) if key in maps else self.keyword(1)])


def valid_values(draft, schema):
    """Nothing if the validator cannot tell."""
    if all(word in json.dumps(schema) for word in ('"not"', '"$ref"')):
        return None  # It may apply itself for ever.
    validator = draft(schema)
    try:
        return {json.dumps(value) for value in VALUES if validator.is_valid(value)}
    except TypeError:
        return None


class JsonSchema(GeneratedTest):
    def test_compatible_is_sound(self):
        counts = collections.Counter()
        while counts.total() < CASES / 2:
            draft = self.rng.choice(DRAFTS)
            schemas = Schemas(self.rng, draft)
            first = dict(schemas.keyword(2) for _ in range(2)) | {
                "definitions": {"d": schemas.any(1)}
            }
            second = mutated(self.rng, first, schemas.change)
            valid = {}
            for reader, writer in [(first, second), (second, first)]:
                named = [{"$schema": draft.META_SCHEMA["$id"], **side} for side in (reader, writer)]
                verdict = self.verdict(*named, "JSON")
                if verdict == "COMPATIBLE":
                    valid = valid or {
                        id(side): valid_values(draft, side) for side in (first, second)
                    }
                    if None in valid.values():
                        continue
                    pair = f"\nreader {json.dumps(named[0])}\nwriter {json.dumps(named[1])}"
                    self.assertFalse(valid[id(writer)] - valid[id(reader)], pair)
                counts[verdict] += 1
        print(f"JSON Schema pairs: {dict(counts)}")
        self.assertGreater(counts["COMPATIBLE"], CASES / 8)
