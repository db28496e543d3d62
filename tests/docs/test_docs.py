import tempfile
import unittest
from pathlib import Path

from pages import broken_links, pages_of, stray_code

ROOT = Path(__file__).resolve().parents[2]


class ProjectPages(unittest.TestCase):
    def expect_none(self, problems):
        self.assertTrue(pages_of(ROOT), "there are no pages to check")
        if problems:
            self.fail("\n" + "\n".join(problems))

    def test_cpp_blocks_are_excerpts_of_source_files(self):
        self.expect_none(stray_code(ROOT))

    def test_relative_links_resolve(self):
        self.expect_none(broken_links(ROOT))


class Checks(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.write("examples/a.cpp", "void f() {\n  one();\n\n  two();\n  three();\n}\n")
        self.write("tests/b.hpp", "four();\n")
        self.write("docs/topic.md", "# The `fail` action\n## Limits\n## Limits\n")

    def write(self, name, text):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text(text)

    def code_problems(self, code):
        self.write("README.md", f"Text\n```cpp\n{code}\n```\n")
        return stray_code(self.root)

    def link_problems(self, text):
        self.write("README.md", text)
        return broken_links(self.root)

    def test_accepts_excerpts(self):
        for code in ("one();\n    two();", "// ...\none();\n  // ...\nthree();", "four();"):
            with self.subTest(code):
                self.assertEqual(self.code_problems(code), [])

    def test_refuses_gaps_reordering_parts_of_lines_and_mixed_files(self):
        for code in (
            "one();\nthree();",
            "two();\n// ...\none();",
            "ne();",
            "one();\n// ...\nfour();",
        ):
            with self.subTest(code):
                self.assertEqual(len(self.code_problems(code)), 1)

    def test_names_the_block_and_the_changed_line(self):
        [problem] = self.code_problems("one();\ntwo(2);")
        self.assertRegex(problem, r"README.md:2: .* two\(2\);$")

    def test_accepts_good_links_and_ignores_code(self):
        text = (
            "# Top\n[a](examples) [b](docs/topic.md#the-fail-action) [c](docs/topic.md#limits-1)\n"
            "[d](#top) [e](https://example.com/x) `[&](int)`\n```\n[&](int x) {}\n```\n"
        )
        self.assertEqual(self.link_problems(text), [])

    def test_refuses_missing_files_and_headings(self):
        for text in ("[a](no.md)", "![a](no.png)", "[a](docs/topic.md#no)", "[a]: no", "[a](..)"):
            with self.subTest(text):
                self.assertEqual(len(self.link_problems(text)), 1)
