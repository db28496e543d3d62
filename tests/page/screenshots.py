"""Draws the README's picture, and others to look at after a change to the page."""

import subprocess
from contextlib import closing
from pathlib import Path

from chromium import Chromium
from harness import Served
from stories import busy_cluster, headline_duplicate, lengthened, saved_page

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build/conformance/page/screenshots"


def draw(browser, served):
    def keep(name, tab):
        (FOLDER / f"{name}.png").write_bytes(tab.screenshot())

    with headline_duplicate(served):
        headline = saved_page(served, title="KafkaTest.ChargesEachOrderOnce")
    tab = browser.open(browser.saved(headline), size=(1560, 490))
    shrink = ["pngquant", "--nofs", "--force", "--output", ROOT / "docs/timeline.png", "128", "-"]
    subprocess.run(shrink, input=tab.screenshot(), check=True)
    keep("narrow", browser.open(browser.saved(headline), size=(600, 1200)))

    busy_cluster(served)
    tab = browser.open(browser.saved(lengthened(saved_page(served), 100_000)), size=(1440, 900))
    tab.click(".fit")
    keep("long", tab)

    tab = browser.open(served.control, size=(1440, 900), scheme="dark")
    tab.until_text(".findings", "billing")
    keep("live", tab)
    tab.prefer("light")
    for view in ("cluster", "records"):
        tab.click(f"[data-view={view}]")
        tab.until(f"document.querySelector('#{view} td')")
        keep(view, tab)


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    served = Served("--brokers", "3")
    try:
        with closing(Chromium()) as browser:
            draw(browser, served)
    finally:
        served.stop()


if __name__ == "__main__":
    main()
