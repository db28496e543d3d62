import json
import re
import unittest

from cases import Generator, case_of, listed, rule
from engines import SEED, made_strict, official_verdict, our_verdicts


def may_follow_pact_jvm(case):
    """Whether it may meet a rule on which the libraries differ, and we take pact-jvm's side."""
    rules, value = json.dumps(case[0]["matchingRules"]), json.dumps(case[1]["contents"])
    return (
        ('"regex"' in rules and "null" in value)
        or ('"decimal"' in rules and re.search(r"[ \[]0[,\]}]", value))
        or re.search(r'H Z"|SSS', rules)
    )


def generated(kind, count):
    generator = Generator(SEED)
    cases = (getattr(generator, kind)() for _ in range(count))
    return [case for case in cases if not may_follow_pact_jvm(case)]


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

    def test_time_zone_names_are_known_by_their_form(self):
        case = case_of({"v": "a"}, {"$.v": listed(rule("time", format="z"))}, {"v": "QQQ"})
        self.assertEqual((our_verdicts([case]), official_verdict(*case)), ([True], False))
