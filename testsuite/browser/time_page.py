"""Usage: time_page.py PAGE.html. Prints its size, and how long Chromium takes to draw it and to answer."""

import statistics
import sys
import time
from pathlib import Path
from typing import Callable

from page import Page, start_chromium

RUNS = 5
DRAG_STEPS = 20

# From each move of the pointer until the frame that shows it has been drawn.
TIME_MOVES = """window.delays = [];
addEventListener("pointermove", ({timeStamp}) =>
  requestAnimationFrame(() => setTimeout(() => delays.push((performance.now() - timeStamp) / 1000))), true);"""


def time_drag(page: Page) -> list[float]:
    page.drag("#strips", 0.02, 0.04, releases=False)
    page.driver.execute_script(TIME_MOVES)
    for step in range(1, DRAG_STEPS + 1):
        page.mouse("mouseMoved", "#strips", 0.04 + 0.95 * step / DRAG_STEPS)
        page.settle()
    page.mouse("mouseReleased", "#strips", 0.99)
    return list(page.evaluate("delays"))


def main() -> None:
    file = Path(sys.argv[1]).resolve()
    print(f"size           {file.stat().st_size / 1e6:.1f} MB")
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
        for name, fragment in ("drag", ""), ("drag, inverted", "#inverted=1"):
            page.load(file.as_uri() + fragment)
            if page.each("#strips", "e.offsetWidth > 0") == [True]:
                seconds[name] = time_drag(page)
    for name, times in seconds.items():
        print(f"{name:14} {statistics.median(times):.3f} s (at most {max(times):.3f})")


if __name__ == "__main__":
    main()
