"""Our verdicts beside pact-jvm's, and the pacts that it writes."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from cases import Generator, case_of, listed, rule
from engines import SEED, contract, official_verdict, our_verdicts, payload_of, verify

HERE = Path(__file__).parent
BUILT = HERE.parents[1] / "build/conformance"


def field_case(example, matcher, value):
    return case_of({"v": example}, {"$.v": listed(matcher)}, {"v": value})


class PactJvm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.language=en"]
        command = ["java", *options, "-cp", f"{BUILT}/pact-jvm/*", HERE / "Jvm.java", cls.folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        cls.jvm = cls.enterClassContext(subprocess.Popen(command, text=True, **pipes))

    def jvm_verdict(self, expected, actual):
        """None if pact-jvm throws."""
        message = {**expected, "description": "m", "metaData": expected["metadata"]}
        print(json.dumps(message), payload_of(actual), sep="\n", file=self.jvm.stdin, flush=True)
        return json.loads(self.jvm.stdout.readline())

    def expect_none(self, differing):
        if differing:
            self.fail(f"{len(differing)} differ:\n" + "\n".join(sorted(differing, key=len)[:12]))

    def test_what_only_pact_jvm_writes(self):
        generator = Generator(SEED)
        for kind, count in {"java_regex": 1500, "unordered": 1000, "java_time": 300}.items():
            cases = [getattr(generator, kind)() for _ in range(count)]
            ours = our_verdicts(cases, by_jvm=True)
            with self.subTest(kind):
                self.expect_none(
                    [
                        f"we say {verdict}: {json.dumps(case, ensure_ascii=False)}"
                        for case, verdict in zip(cases, ours, strict=True)
                        if self.jvm_verdict(*case) != verdict
                    ]
                )
                self.assertTrue(0.1 < sum(ours) / count < 0.9, sum(ours))

    def test_we_never_differ_from_both_libraries(self):
        generator = Generator(SEED)
        cases = [make() for make in (generator.scalar, generator.formatted) for _ in range(1000)]
        self.expect_none(
            [
                f"we say {verdict}: {json.dumps(case, ensure_ascii=False)}"
                for case, verdict in zip(cases, our_verdicts(cases), strict=True)
                if verdict not in (official_verdict(*case), self.jvm_verdict(*case))
                and len(case[0]["matchingRules"]["body"]["$.v"]["matchers"]) == 1
            ]
        )

    def test_the_differences_that_the_manual_lists(self):
        def spelled(example, matcher, number):
            expected, actual = field_case(example, matcher, None)
            return expected, actual | {"contents": f'{{"v": {number}}}'}

        def time(form, value):
            return field_case("a", rule("timestamp", format=form), value)

        like_jvm = [
            (False, field_case("a", rule("regex", regex="[a-z]+"), None)),
            (True, field_case(1.5, rule("decimal"), 0)),
            (True, field_case(1, rule("integer"), 10**22)),
            (True, spelled(1.25, rule("regex", regex=r"\d\.\d\d"), "4.50")),
            (True, time("HH:mmZ", "10:00Z")),
            (True, time("ss.SSS", "10.123456")),
            (True, time("HH:mmXXX", "10:00+13:00")),
            (True, time("MM-dd", "02-29")),
            (True, time("D", "365")),
            (True, time("HH[:mm]", "10")),
            (True, time("VV", "America/New_York")),
            (False, field_case([], rule("type", max=0), [1])),
        ]
        like_rust = [
            (False, time("yyyy-MM-dd", "2024-13-45")),
            (True, spelled(1.5, rule("decimal"), "1e3")),
            (True, field_case("a", rule("notEmpty"), 1)),
            (False, field_case({"a": 1}, rule("type", max=1), {"a": 1, "b": 2})),
            (False, field_case({"a": 1}, rule("equality"), {"a": 1, "b": 2})),
            (True, field_case("a", rule("regex", regex=r"\w"), "É")),
        ]
        for follows_jvm, rows in ((True, like_jvm), (False, like_rust)):
            for ours, case in rows:
                with self.subTest(case):
                    found = (
                        *our_verdicts([case]),
                        self.jvm_verdict(*case),
                        official_verdict(*case),
                    )
                    self.assertEqual(found, (ours, ours == follows_jvm, ours != follows_jvm))

    def test_an_array_does_not_stand_for_a_scalar_in_any_order(self):
        case = field_case([1], rule("ignore-order", min=1), [[2]])
        self.assertEqual((our_verdicts([case]), self.jvm_verdict(*case)), ([False], True))

    def test_we_read_and_enforce_its_pacts(self):
        self.assertTrue(self.jvm_verdict(*field_case(1, rule("type"), 2)), "it has written them")
        changes = {
            "id": "7",
            "serial": "7",
            "hash": "xyz",
            "from": "1.x",
            "amount": 3,
            "day": "today",
            "zoned": "2024-01-31T10:00:00.000",
            "e-mail": "é@shop",
            "first name": None,
            "lines": [],
            "fees": {"bank": {"cents": "1"}},
        }
        for name in ("V3-till.json", "V4-till.json"):
            file = self.folder / name
            [pact] = contract("interactions", "--pact", file, "--json")["pacts"]
            example = json.loads(pact["interactions"][0]["message"]["value"])

            def faults(change, file=file, example=example):
                result = verify(file, {"a sale": (json.dumps(example | change), {})})["a sale"]
                return [one["path"] for one in result["mismatches"]]

            with self.subTest(name):
                fine = {"tags": ["sale", "new"], "amount": 0, "zoned": "2024-01-31T10:00:00.1234Z"}
                self.assertEqual(faults(fine), [])
                for field, value in changes.items():
                    self.assertIn(field, "".join(faults({field: value})))
        [pact] = contract("interactions", "--pact", self.folder / "framed/V3-till.json", "--json")[
            "pacts"
        ]
        self.assertEqual(pact["interactions"][0]["message"]["value"][:6], "\0\0\0\0\1{")
