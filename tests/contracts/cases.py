"""Seeded interactions, each with a message that is near its example."""

import random

JSON = {"contentType": "application/json"}
KEYS = ["a", "b", "id", "two words", "é"]
SCALARS = [
    None,
    True,
    False,
    0,
    1,
    -7,
    2**63,
    1.0,
    12.5,
    "",
    "a",
    "true",
    "12",
    "ab c",
    "É",
    "a\nb",
]
DATES = {
    "yyyy-MM-dd": ["2024-02-29", "2023-02-28", "1999-11-30"],
    "yyyy-MM-dd'T'HH:mm:ss": ["2024-01-31T23:59:59", "2020-10-05T00:10:09"],
    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX": ["2024-01-31T10:00:00.123Z", "2024-06-01T10:00:00.5Z"],
    "dd/MM/yy h:mm a": ["31/12/24 9:05 PM", "01/04/05 12:30 am"],
    "EEE, d MMM yyyy": ["Mon, 1 Jan 2024", "sun, 30 JUN 1985"],
    "EEEE MMMM d G": ["Friday March 13 AD"],
    "kk:mm''K QQQ": ["24:00'11 Q3"],
    "yyyyMMddHHmm": ["202401312359"],
}
OFFSETS = ["Z", "+01", "+0130", "-03:30", "+01:30:15", "GMT+01:00", "+01:61", "1:00"]
VERSIONS = ["1.2.3", "0.1.0-rc.1+7", "1.2", "01.2.3", "1.2.3-01", "1.2.3-0a", "v1.2.3", "1.2.3+"]
PATTERNS = [r"\d+", r"^\w+$", r"[a-z ]*", r"-?\d+\.\d+", r"(?i)É|TRUE", r"a.b", r"(?!a).+", "null"]
CLASS_ITEMS = [
    *("a", "b-x", "A-Z", "0-4", "_", ".", ":", "é", r"\]", r"\[", r"\-", r"\0101", r"\x41"),
    *(r"\w", r"\w-.", r"\d", r"\W", r"\s", r"\u00C0-\u017F", r"\uD83D\uDE00", r"\pL", r"\p{Lu}"),
    *(r"\p{Alpha}", r"\P{Alnum}", r"\p{Punct}", r"\p{IsAlphabetic}", r"\p{IsLatin}", r"\p{IsL}"),
    *(r"\p{InGreek}", r"\p{javaLowerCase}", r"\p{XDigit}", r"\p{gc=Nd}"),
]
CHARACTERS = "abxzAQ07_.-:[]^& \téÉλ٣😀"
SIMPLE = ["equality", "type", "integer", "decimal", "number", "boolean", "null", "notEmpty"]


def rule(name, **fields):
    return {"match": name, **fields}


def listed(*matchers, combine="AND"):
    return {"matchers": list(matchers), "combine": combine}


def case_of(example, rules, value, metadata=JSON):
    expected = {"contents": example, "matchingRules": {"body": rules}, "metadata": metadata}
    return expected, {"contents": value, "metadata": metadata}


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def chance(self, probability):
        return self.random.random() < probability

    def scalar_rule(self):
        if self.chance(0.65):
            return rule(self.pick(SIMPLE))
        if self.chance(0.7):
            return rule("regex", regex=self.pick(PATTERNS))
        return rule("include", value=self.pick(["a", "1", "ru"]))

    def scalar_rules(self):
        matchers = [self.scalar_rule() for _ in range(self.pick([1, 1, 1, 2]))]
        return listed(*matchers, combine=self.pick(["AND", "OR", "OR"]))

    def bounds(self):
        return rule("type", **self.pick([{}, {"min": 1}, {"max": 2}, {"min": 2, "max": 3}]))

    def example(self, path, rules, depth):
        """Returns an example, and adds the rules for it."""
        if depth == 0 or self.chance(0.3):
            if self.chance(0.4):
                rules[path] = self.scalar_rules()
            return self.pick(SCALARS)
        return self.pick([self.array, self.object])(path, rules, depth - 1)

    def array(self, path, rules, depth):
        count, kind = self.pick([1, 2]), self.random.randrange(8)
        if kind == 0:
            variants = [{"index": index, "rules": {}} for index in range(count)]
            rules[path] = listed(rule("arrayContains", variants=variants))
            return [self.example("$", variant["rules"], depth) for variant in variants]
        if kind == 1:
            each = rule("eachValue", rules=[self.scalar_rule()])
            rules[path] = listed(each, *self.pick([[], [self.bounds()]]))
            return [self.pick(SCALARS) for _ in range(count)]
        if kind <= 4:
            more = self.pick([[], [], [rule("notEmpty")], [rule("equality")]])
            rules[path] = listed(self.bounds(), *more, combine=self.pick(["AND", "OR"]))
            return [self.example(f"{path}[*]", rules, depth)] * count
        if kind == 5:
            rules[path] = self.scalar_rules()
        return [self.example(f"{path}[{index}]", rules, depth) for index in range(count)]

    def object(self, path, rules, depth):
        keys, kind = self.random.sample(KEYS, self.pick([1, 2, 3])), self.random.randrange(10)
        each_key = rule("eachKey", rules=[rule("regex", regex="[a-z ]+")])
        if kind == 0:
            rules[path] = listed(rule("values"), *self.pick([[], [each_key]]))
            return {keys[0]: self.example(f"{path}.*", rules, depth)}
        if kind == 1:
            each = rule("eachValue", rules=[self.scalar_rule()])
            rules[path] = listed(*self.pick([[each], [each_key], [each_key, each]]))
            return {key: self.pick(SCALARS) for key in keys}
        if kind <= 4:
            rules[path] = listed(self.pick([self.bounds(), self.bounds(), self.scalar_rule()]))
        return {key: self.example(f"{path}['{key}']", rules, depth) for key in keys}

    def near(self, value):
        if self.chance(0.03):
            return self.pick([[], {}, [1], {"a": 1}, *SCALARS])
        if isinstance(value, list):
            items = value + value[:1] * self.pick([0, 0, 0, 1, 2])
            return [self.near(item) for item in items if self.chance(0.93)]
        if isinstance(value, dict):
            added = {self.pick(["x", "Y"]): next(iter(value.values()))} if self.chance(0.2) else {}
            fields = {**value, **added}
            return {key: self.near(item) for key, item in fields.items() if self.chance(0.96)}
        return self.pick(SCALARS) if self.chance(0.2) else value

    def misspelt(self, text):
        at = self.random.randrange(len(text))
        return text[:at] + self.pick(["", "0", "3", "9", "x", " ", text[at]]) + text[at + 1 :]

    def structure(self):
        rules = {}
        example = {"v": self.example("$.v", rules, 3)}
        return case_of(example, rules, {"v": self.near(example["v"])})

    def numbered_items(self):
        """An array of free length, whose items have rules of their own and are often maps."""
        rules = {"$.v": listed(rule("type"))}

        def item(path, depth):
            if depth == 0:
                return self.example(path, rules, 0)
            kind, key = self.random.randrange(4), self.pick(KEYS[:2])
            if kind == 0:
                return {key: item(f"{path}.{key}", depth - 1)}
            if kind == 1:
                rules[path] = listed(rule("values"))
                return {key: item(f"{path}.*", depth - 1)}
            rules[path] = listed(rule("type"))
            if kind == 2:
                return [item(f"{path}[*]", depth - 1)] * 2
            return [item(f"{path}[{index}]", depth - 1) for index in range(2)]

        example = {"v": [item(f"$.v[{index}]", 2) for index in range(2)]}
        return case_of(example, rules, {"v": self.near(example["v"])})

    def scalar(self):
        rules = {"$.v": self.scalar_rules()}
        return case_of({"v": self.pick(SCALARS)}, rules, {"v": self.pick([*SCALARS, [], {"a": 1}])})

    def formatted(self):
        kind = self.random.randrange(8)
        if kind == 0:
            matcher, value = rule("semver"), self.pick(VERSIONS)
        elif kind == 1:
            letters = self.pick(["X", "XX", "XXX", "XXXXX", "xxx", "Z", "OOOO"])
            matcher, value = rule("time", format=f"H {letters}"), f"9 {self.pick(OFFSETS)}"
        else:
            form = self.pick(list(DATES))
            matcher = rule(self.pick(["date", "time", "datetime", "timestamp"]), format=form)
            value = self.misspelt(self.pick(DATES[form]))
        return case_of({"v": "x"}, {"$.v": listed(matcher)}, {"v": value})

    def sniffed(self):
        samples = {
            "application/pdf": "JVBERi0xLjQK",
            "image/png": "iVBORw0KGgoAAAANSUhEUg==",
            "image/gif": "R0lGODlhAQABAA==",
            "application/gzip": "H4sIAAAAAAAAAw==",
        }
        rules = {"$.v": listed(rule("contentType", value=self.pick(list(samples))))}
        return case_of({"v": "x"}, rules, {"v": self.pick([*samples.values(), "plain words"])})

    def text(self):
        texts = ["a", "12", "1.5", "true", "ab c", "É"]
        rules = {"$": self.scalar_rules()} if self.chance(0.9) else {}
        return case_of(self.pick(texts), rules, self.pick(texts), {"contentType": "text/plain"})

    def metadata(self):
        texts = ["a", "12", "true", "", "ab c"]
        expected, actual = case_of({"v": 1}, {}, {"v": 1}, {**JSON, "h": self.pick(texts)})
        if self.chance(0.8):
            expected["matchingRules"]["metadata"] = {self.pick(["h", "$.h"]): self.scalar_rules()}
        actual["metadata"] = {**JSON, self.pick(["h", "h", "h", "other"]): self.pick(texts)}
        return expected, actual

    def java_class(self, depth):
        def union():
            return "".join(
                self.java_class(depth - 1)
                if depth and self.chance(0.25)
                else self.pick(CLASS_ITEMS)
                for _ in range(self.pick([1, 2, 3]))
            )

        # Java misreads some right sides that are not one class in brackets.
        right = "&&" + self.java_class(depth - 1) if depth and self.chance(0.3) else ""
        return f"[{self.pick(['', '', '^'])}{union()}{right}]"

    def java_regex(self):
        escapes = [item for item in CLASS_ITEMS if item.startswith("\\") and "-" not in item]
        pattern = self.java_class(2) if self.chance(0.8) else self.pick(escapes)
        matcher = rule("regex", regex=pattern + self.pick(["", "+", "{1,2}"]))
        text = "".join(self.random.choices(CHARACTERS, k=self.pick([1, 1, 2])))
        return case_of({"v": "x"}, {"$.v": listed(matcher)}, {"v": text})

    def unordered(self):
        items = [1, 2, 2, 3.5, "a", "12", [1, 2], [2, 1], {"a": 1}, {"a": 1, "b": 2}]
        bounds = self.pick([{}, {}, {"min": 1}, {"max": 3}, {"min": 2, "max": 4}])
        if bounds:  # There pact-jvm lets an array stand for any scalar.
            items = [item for item in items if not isinstance(item, list)]
        example = self.random.choices(items, k=self.pick([1, 2, 3]))
        rules = {"$.v": listed(rule("ignore-order", **bounds))}
        step = self.pick(["", "", "[*]", "[0]"]) if not bounds else self.pick(["", "[*]"])
        if step and not isinstance(example[0], list | dict):
            example = [one for one in example if not isinstance(one, list | dict)]
            matchers = [rule("type"), rule("integer"), rule("regex", regex=r"\d+")]
            rules["$.v" + step] = listed(self.pick(matchers))
        value = [self.pick(items) if self.chance(0.2) else item for item in example]
        value += self.random.choices(items, k=self.pick([0, 0, 1, 2]))
        self.random.shuffle(value)
        return case_of({"v": example}, rules, {"v": value})

    def java_time(self):
        letters = self.pick(["Z", "ZZ", "ZZZ", "ZZZZZ", "XXX", "XX"])
        matcher = rule("timestamp", format=f"yyyy-MM-dd'T'HH:mm:ss.SSS{letters}")
        fraction = self.pick([".250", ".250", ".250125", ".2", ""])
        # With a fraction of another length, pact-jvm takes only the usual form of the offset.
        usual = {"ZZ": "+01:00", "XXX": "Z"}.get(letters, "+0130")
        zone = self.pick(["Z", "+0130", "-03:30", ""]) if fraction == ".250" else usual
        value = f"2024-05-17T09:30:00{fraction}{zone}"
        return case_of({"v": "x"}, {"$.v": listed(matcher)}, {"v": value})
