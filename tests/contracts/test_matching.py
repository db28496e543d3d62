import json
import os
import unittest

from cases import Generator, case_of, listed, rule
from engines import made_strict, official_verdict, our_verdicts

SEED = int(os.environ.get("MINI_BROKER_SEED", "1"))


def generated(kind, count):
    generator = Generator(SEED)
    return [getattr(generator, kind)() for _ in range(count)]


class Agreement(unittest.TestCase):
    def expect_agreement(self, cases, ours):
        differing = [
            f"we say {verdict}: {json.dumps(case, ensure_ascii=False)}"
            for case, verdict in zip(cases, ours, strict=True)
            if official_verdict(*case) != verdict
        ]
        if differing:
            self.fail(f"{len(differing)} differ:\n" + "\n".join(sorted(differing, key=len)[:5]))
        self.assertTrue(0.1 < sum(ours) / len(ours) < 0.9, "too few cases pass, or too few fail")

    def test_generated_cases(self):
        counts = {
            "structure": 1500,
            "numbered_items": 300,
            "scalar": 1000,
            "formatted": 1000,
            "sniffed": 200,
            "text": 300,
            "metadata": 300,
        }
        for kind, count in counts.items():
            with self.subTest(kind):
                cases = generated(kind, count)
                self.expect_agreement(cases, our_verdicts(cases))

    def test_the_official_library_enforces_strict_rules(self):
        cases = generated("structure", 1500) + generated("numbered_items", 500)
        strict = made_strict([expected for expected, _ in cases])
        ours = our_verdicts(cases, "--strict")
        self.expect_agreement(list(zip(strict, (actual for _, actual in cases), strict=True)), ours)

        changed = [
            json.dumps(actual["contents"])
            for (_, actual), standard, verdict in zip(cases, our_verdicts(cases), ours, strict=True)
            if standard != verdict
        ]
        self.assertGreater(len(changed), 10)
        for payload in changed:
            self.assertRegex(payload, r'"[xY]":|\{"a": 1\}', "only an added field may change it")

    def test_the_differences_that_the_manual_lists(self):
        differences = [
            (True, "a", rule("time", format="XXX"), "+13:00"),
            (True, "a", rule("date", format="D"), "365"),
            (True, "a", rule("date", format="MM-dd"), "02-29"),
            (True, "a", rule("time", format="HH[:mm]"), "10"),
            (True, "a", rule("time", format="VV"), "America/New_York"),
            (True, "a", rule("time", format="z"), "QQQ"),
            (False, [], rule("type", max=0), [1]),
        ]
        for ours, example, matcher, value in differences:
            with self.subTest(matcher):
                case = case_of({"v": example}, {"$.v": listed(matcher)}, {"v": value})
                self.assertEqual(
                    (our_verdicts([case]), official_verdict(*case)), ([ours], not ours)
                )
