"""Usage: time_page.py PAGE.html. Prints its size, and how long Chromium takes to draw it and to answer.

Elapsed times include the driver's round trips. On a busy machine, go by the CPU time of the page's own thread.
"""

import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Callable

from page import Page, start_chromium

RUNS = 3
DRAG_STEPS = 10


class Stopwatch:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def time(self, name: str, step: Callable[[], None]) -> None:
        """Until the result has been drawn."""
        self.page.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        cpu = self._cpu_seconds()
        start = time.perf_counter()
        step()
        self.page.settle()
        self.times[name].append((time.perf_counter() - start, self._cpu_seconds() - cpu))
        self.page.driver.execute_cdp_cmd("Performance.disable", {})

    def _cpu_seconds(self) -> float:
        """Since the page was loaded, while the clock was enabled."""
        metrics = self.page.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    def time_drag(self, name: str) -> None:
        """Each step makes the range longer, up to nearly the whole run."""
        page = self.page
        page.drag("#strips", 0.02, 0.04, releases=False)
        for step in range(1, DRAG_STEPS + 1):
            self.time(name, lambda: page.mouse("mouseMoved", "#strips", 0.04 + 0.95 * step / DRAG_STEPS))
        page.mouse("mouseReleased", "#strips", 0.99)


def main() -> None:
    file = Path(sys.argv[1]).resolve()
    with start_chromium() as driver:
        page = Page(driver)
        watch = Stopwatch(page)
        for _ in range(RUNS):
            page.load(file.as_uri())
            watch.time("load", driver.refresh)
            watch.time("zoom", lambda: page.click_frame(3, 0.1))
            watch.time("invert", lambda: page.click("#inverted"))
            watch.time("search", lambda: page.fill("#search", "e"))
            watch.time("sort", lambda: page.click("th.name button"))
        for name, fragment in ("drag", ""), ("drag inverted", "#inverted=1"):
            page.load(file.as_uri() + fragment)
            if page.find("#time").is_displayed():
                watch.time_drag(name)
    print(f"{file.stat().st_size / 1e6:.1f} MB. In ms, the median and the most of:\n{'':14}{'elapsed':>12}{'CPU':>12}")
    for name, times in watch.times.items():
        print(f"{name:14}", *(f"{1000 * statistics.median(each):5.0f} {1000 * max(each):5.0f}" for each in zip(*times)))


if __name__ == "__main__":
    main()
