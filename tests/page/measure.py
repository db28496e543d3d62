"""Prints the CPU time of the page's main thread for what a reader does at 100,000 events."""

from contextlib import closing

from chromium import Chromium
from harness import Served
from stories import busy_cluster, headline_duplicate, lengthened, saved_page


def measure(tab):
    def cpu_ms():
        metrics = tab.call("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ThreadTime") * 1000

    def report(what, action, times=1):
        before = cpu_ms()
        for _ in range(times):
            action()
        print(f"{what}: {(cpu_ms() - before) / times:.0f} ms")

    tab.call("Performance.enable", timeDomain="threadTicks")
    report("open", tab.reload)
    tab.tab_to(".events")
    report("step, close up", lambda: tab.press("ArrowDown"), times=20)
    tab.press("0")
    report("step, all in view", lambda: tab.press("ArrowDown"), times=20)
    tab.click(".filter")
    report("first key of a filter", lambda: tab.press("r"))
    report("each further key", lambda: tab.press("e"), times=3)


def main():
    served = Served("--brokers", "3")
    try:
        with headline_duplicate(served):
            busy_cluster(served)
            html = lengthened(saved_page(served), 100_000)
    finally:
        served.stop()
    print(f"size: {len(html) / 1e6:.0f} MB")
    with closing(Chromium()) as browser:
        measure(browser.open(browser.saved(html)))


if __name__ == "__main__":
    main()
