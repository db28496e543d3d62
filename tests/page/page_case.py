"""The base of the page's tests. PAGE_BROWSER is "chromium" or "firefox"."""

import atexit
import os
import unittest
from pathlib import Path

from chromium import Chromium
from firefox import Firefox
from harness import ProgramTest

IS_FIREFOX = os.environ.get("PAGE_BROWSER") == "firefox"
only_in_chromium = unittest.skipIf(IS_FIREFOX, "Firefox's protocol has no call for it")

SELECTED = ".events [aria-selected=true] span"
LANES = """Object.fromEntries(timeline.lanes.inOrder().map(lane =>
    [lane.label, lane.bands.map(band => band.label)]))"""
VIOLATIONS = """axe.run({rules: {'target-size': {enabled: true}}}).then(({violations}) =>
    violations.map(({id, nodes: [node]}) => `${id}: ${node.target} ${node.failureSummary}`))"""


class PageTest(ProgramTest):
    browser = None

    def open(self, url, expect_errors=False, **options):
        if PageTest.browser is None:
            PageTest.browser = Firefox() if IS_FIREFOX else Chromium()
            atexit.register(PageTest.browser.close)
        is_address = url.startswith(("http:", "file:"))
        tab = self.browser.open(url if is_address else self.browser.saved(url), **options)
        self.addCleanup(tab.close)
        if not expect_errors:
            self.addCleanup(lambda: self.assertEqual(tab.errors(), []))
        return tab

    def assert_accessible(self, tab):
        if not tab.value("'axe' in window"):
            tab.value(f"void (() => {{{Path(os.environ['AXE_CORE']).read_text()}\n}})()")
        self.assertEqual(tab.value(VIOLATIONS), [])
