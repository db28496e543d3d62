import re

from runners import EXAMPLES, ROOT, copy_examples, run_pytest


def test_the_examples_without_a_feature_pass(tmp_path):
    outcome = run_pytest(copy_examples(tmp_path), "test_orders.py", "test_kafka_python.py")
    assert (outcome.status, len(outcome.tests)) == (0, 3), outcome.output


def squeezed(text):
    return " ".join(text.split())


def test_the_manual_shows_only_code_that_runs():
    files = [*EXAMPLES.rglob("*.py"), *EXAMPLES.rglob("*.feature"), *ROOT.glob("tests/python/*.py")]
    sources = [squeezed(file.read_text()) for file in files]
    page = (ROOT / "docs/python.md").read_text()
    blocks = re.findall(r"(?s)```(?:python|gherkin)\n(.*?)```", page)
    assert blocks
    for block in blocks:
        assert any(squeezed(block) in source for source in sources), block
