"""Usage: time_page.py PAGE.html. Prints its size, and how long Chromium takes to draw it and to answer."""

import statistics
import sys
import time
from pathlib import Path
from typing import Callable

from page import Page, start_chromium

RUNS = 5


def main() -> None:
    file = Path(sys.argv[1]).resolve()
    print(f"size   {file.stat().st_size / 1e6:.1f} MB")
    with start_chromium() as driver:
        page = Page(driver)
        steps: dict[str, Callable[[], None]] = {
            "load": lambda: page.load(file.as_uri()),
            "zoom": lambda: page.click_frame(3, 0.1),
            "invert": lambda: page.click("#inverted"),
            "search": lambda: page.fill("#search", "e"),
            "sort": lambda: page.click("th.name button"),
        }
        seconds: dict[str, list[float]] = {name: [] for name in steps}
        for _ in range(RUNS):
            for name, step in steps.items():
                start = time.perf_counter()
                step()
                page.settle()
                seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name:6} {statistics.median(times):.2f} s (at most {max(times):.2f})")


if __name__ == "__main__":
    main()
