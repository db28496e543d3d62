"""Seeded Avro schemas, changes to them, and values that fit them."""

import decimal
import json

from generated import places

PRIMITIVES = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"]
DEFAULTS = dict(zip(PRIMITIVES, [None, True, 1, 2, 1.5, 2.5, "b", "s"], strict=True))
DEFAULTS |= {"array": [], "map": {}}
NAMED = ("record", "enum", "fixed")


def kind_of(schema):
    if isinstance(schema, list):
        return "union"
    return schema if isinstance(schema, str) else schema["type"]


def is_named(value):
    return isinstance(value, dict) and value.get("type") in NAMED


class Schemas:
    """Makes one schema and changes to it. Names repeat across namespaces, to confuse unions."""

    def __init__(self, rng):
        self.rng = rng
        self.defined = {}

    def named(self, kind, **fields):
        free = (f"n{space}.{self.rng.choice('ABC')}" for space in range(1000))
        schema = {"type": kind, "name": next(n for n in free if n not in self.defined), **fields}
        self.defined[schema["name"]] = schema
        return schema

    def any(self, depth):
        rng = self.rng
        kinds = ["primitive"] * 4 + ["enum", "fixed", "known", "decimal"]
        kind = rng.choice(
            kinds + ["record", "record", "union", "union", "array", "map"] * (depth > 0)
        )
        if kind == "record":
            return self.record(depth)
        if kind == "union":
            return self.union(depth)
        if kind in ("array", "map"):
            return {"type": kind, "items" if kind == "array" else "values": self.any(depth - 1)}
        if kind == "enum":
            return self.named(kind, symbols=rng.sample("WXYZ", rng.randint(1, 3)))
        if kind == "fixed":
            return self.named(kind, size=rng.randint(1, 2))
        if kind == "decimal":
            scale = rng.randint(0, 3)
            return {"type": "bytes", "logicalType": "decimal", "precision": 25, "scale": scale}
        if kind == "known" and self.defined:
            return ["null", rng.choice(list(self.defined))]
        return rng.choice(PRIMITIVES)

    def record(self, depth):
        schema = self.named("record")
        names = self.rng.sample("abcd", self.rng.randint(1, 3))
        schema["fields"] = [self.field(name, depth - 1) for name in names]
        return schema

    def field(self, name, depth):
        field = {"name": name, "type": self.any(depth)}
        first = field["type"][0] if kind_of(field["type"]) == "union" else field["type"]
        if kind_of(first) in DEFAULTS and self.rng.random() < 0.4:
            field["default"] = DEFAULTS[kind_of(first)]
        return field

    def union(self, depth):
        branches = self.rng.sample(PRIMITIVES, self.rng.randint(1, 2))
        return branches + [self.record(depth) for _ in range(self.rng.randint(0, 2))]

    def change(self, holder):
        """It may leave the schema invalid, on which the two sides must agree as well."""
        rng = self.rng
        spots = [(holder, 0)] + [
            (owner, key)
            for owner, key in places(holder)
            if key in ("items", "values") or (key == "type" and not self.is_type(owner))
        ]
        spots += [(o[k], i) for o, k in spots if isinstance(o[k], list) for i in range(len(o[k]))]
        owner, key = rng.choice(spots)
        old = owner[key]
        if is_named(old) and rng.random() < 0.85:
            self.change_named(old)
        elif isinstance(old, list) and old and rng.random() < 0.5:
            old.pop(rng.randrange(len(old)))
        elif rng.random() < 0.3:
            owner[key] = [*(old if isinstance(old, list) else [old]), self.any(0)]
        else:
            owner[key] = rng.choice(PRIMITIVES) if rng.random() < 0.7 else self.any(1)
        # Java takes any string for an enum field's default. We hold to the specification.
        if key == "type" and '"enum"' in json.dumps(owner[key]):
            owner.pop("default", None)

    @staticmethod
    def is_type(owner):
        return is_named(owner) or "name" not in owner

    def change_named(self, schema):
        rng = self.rng
        if rng.random() < 0.25:
            space, name = schema["name"].split(".")
            schema["aliases"] = rng.choice([[], [name], [schema["name"]]])
            schema["name"] = rng.choice([f"{space}.Other", f"other.{name}", "other.Other"])
        elif schema["type"] == "fixed":
            schema["size"] = rng.randint(1, 2)
        elif schema["type"] == "enum":
            schema["symbols"] = rng.sample("WXYZ", rng.randint(1, 4))
            if rng.random() < 0.3:
                schema["default"] = schema["symbols"][0]
        elif not schema["fields"] or rng.random() < 0.4:
            schema["fields"].append(self.field(rng.choice("defg"), 1))
        elif rng.random() < 0.5:
            schema["fields"].pop(rng.randrange(len(schema["fields"])))
        else:
            field = rng.choice(schema["fields"])
            field["aliases"] = rng.choice([[], [field["name"]], ["a", "b"]])
            field["name"] = rng.choice("xy")

    def value(self, schema, depth=5):
        """What fastavro writes, and the JSON that it must decode to."""
        rng = self.rng
        schema = self.defined.get(schema, schema) if isinstance(schema, str) else schema
        kind = kind_of(schema)
        if kind == "union":
            branch = rng.choice(schema) if depth > 0 else schema[0]
            written, shown = self.value(branch, depth - 1)
            return (branch["name"] if is_named(branch) else branch, written), shown
        if kind == "array":
            pairs = [self.value(schema["items"], depth - 1) for _ in range(rng.randint(0, 3))]
            return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if kind in ("record", "map"):
            if kind == "record":
                types = {field["name"]: field["type"] for field in schema["fields"]}
            else:
                types = {self.text(): schema["values"] for _ in range(rng.randint(0, 3))}
            pairs = {name: self.value(inner, depth - 1) for name, inner in types.items()}
            return tuple({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
        if "logicalType" in schema:
            digits = rng.randint(-(10 ** rng.randint(0, 24)), 10 ** rng.randint(0, 24))
            number = decimal.Decimal(digits).scaleb(-schema["scale"])
            return number, number
        if kind in ("bytes", "fixed"):
            data = rng.randbytes(schema["size"] if kind == "fixed" else rng.randint(0, 5))
            return data, data.decode("latin-1")
        if kind in ("float", "double"):
            # These few digits are the shortest that read back as the same float.
            text = f"{rng.randint(-99999, 99999)}e{rng.randint(-20, 20)}"
            return float(text), decimal.Decimal(text)
        plain = self.plain(schema, kind)
        return plain, plain

    def plain(self, schema, kind):
        if kind in ("int", "long"):
            bits = self.rng.randint(1, 31 if kind == "int" else 63)
            return self.rng.randrange(-(2**bits), 2**bits)
        if kind == "enum":
            return self.rng.choice(schema["symbols"])
        return {"null": None, "boolean": self.rng.random() < 0.5, "string": self.text()}[kind]

    def text(self):
        return "".join(
            self.rng.choices('ab "\\\n\0\x7f\xe9\u20ac\U0001f600', k=self.rng.randint(0, 5))
        )
