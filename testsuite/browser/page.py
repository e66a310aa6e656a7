"""Makes pages with the opreport of this build, and opens them as files in headless Chromium."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator, Mapping, Sequence

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By

OPREPORT = Path(os.environ.get("OPREPORT", Path(__file__).parents[2] / "build/opreport")).resolve()
ROW_HEIGHT = 19  # in flame.js
WIDTHS = (1280, 390)


def start_chromium() -> Any:
    options: Any = Options()
    options.binary_location = shutil.which("chromium")
    # Otherwise the browser calls home.
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it will not start as root without this
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return WebDriver(options=options, service=Service("chromedriver"))


class Page:
    """What a reader can see and do. Elements are found by CSS selectors."""

    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def load(self, url: str, width: int = 1280, height: int = 800, theme: str = "light") -> None:
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600})
        self.set_theme(theme)
        self.driver.get(url)

    def set_theme(self, theme: str) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": theme}]})

    def evaluate(self, expression: str) -> Any:
        return self.driver.execute_script(f"return {expression}")

    def settle(self) -> None:
        """Waits until pending events have been handled and drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector: str, expression: str) -> list[Any]:
        """The expression's value for each element `e` that matches."""
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})"))

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "e.textContent")

    def text(self, selector: str) -> str:
        return self.texts(selector)[0]

    def rows(self, selector: str) -> list[str]:
        """For each element that matches, its children's texts, joined by bars."""
        return self.each(selector, "[...e.children].map((cell) => cell.textContent).join('|')")

    def click(self, selector: str) -> None:
        self.find(selector).click()

    def fill(self, selector: str, text: str) -> None:
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)

    def point_at_frame(self, depth: int, share: float, *actions: str) -> None:
        """Moves the mouse into the flame graph's visible row `depth`, at `share` (0 to 1) of the width."""
        box = self.each("#flame canvas", "(e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect())")[0]
        place = {"x": box["x"] + box["width"] * share, "y": box["y"] + depth * ROW_HEIGHT + 3}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", **place})
        for action in actions:
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                        {"type": action, "button": "left", "clickCount": 1, **place})

    def mouse(self, action: str, selector: str, share: float) -> None:
        """With the left button, at the top of an element and at `share` (0 to 1) of its width."""
        box = self.each(selector, "(e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect())")[0]
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": action, "button": "left", "clickCount": 1, "x": box["x"] + box["width"] * share, "y": box["y"] + 5})

    def drag(self, selector: str, start: float, end: float, releases: bool = True) -> None:
        self.mouse("mousePressed", selector, start)
        self.mouse("mouseMoved", selector, end)
        if releases:
            self.mouse("mouseReleased", selector, end)
        self.settle()

    def back(self) -> None:
        self.driver.back()
        self.settle()

    def focus(self) -> str:
        """The id of the element that has the focus, or else its tag."""
        return str(self.evaluate("document.activeElement.id || document.activeElement.localName"))

    def cut_texts(self, selector: str) -> list[str]:
        """Of the elements that match, those that are hidden, too small for their text, or off the side."""
        is_cut = """!e.offsetWidth || e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 1 ||
                    e.getBoundingClientRect().right > innerWidth"""
        return [text for text, cut in self.each(selector, f"[e.textContent, {is_cut}]") if cut]

    def click_frame(self, depth: int, share: float) -> None:
        self.point_at_frame(depth, share, "mousePressed", "mouseReleased")

    def frame_pixel(self, depth: int, share: float) -> list[int]:
        return self.pixel("#flame canvas", share, depth * ROW_HEIGHT + 3)

    def pixel(self, canvas: str, share: float, y: int) -> list[int]:
        """Red, green, blue and alpha. It reads a copy, since Chromium warns of a canvas that is often read."""
        return list(self.evaluate(f"""((shown, copy) => (
            copy.drawImage(shown, shown.width * {share} | 0, {y}, 1, 1, 0, 0, 1, 1),
            [...copy.getImageData(0, 0, 1, 1).data]
        ))(document.querySelector("{canvas}"), new OffscreenCanvas(1, 1).getContext("2d"))"""))

    def take_problems(self, own_url: str) -> list[str]:
        """Since the last call: whatever was logged, and each request for anything but the page itself."""
        problems = [entry["message"] for entry in self.driver.get_log("browser")]
        for entry in self.driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                url = event["params"]["request"]["url"]
                if event["params"]["documentURL"].startswith(own_url) and url not in (own_url, "data:,"):
                    problems.append(f"request: {url}")
        return problems


class PageTest(unittest.TestCase):
    """A test fails if its page logs anything, opens a dialog or asks for anything but itself."""

    page: Page

    @classmethod
    def setUpClass(cls) -> None:
        cls.page = Page(start_chromium())
        cls.addClassCleanup(cls.page.driver.quit)

    def open(self, files: Mapping[str, str | bytes], options: Sequence[str], fragment: str = "", **screen: Any) -> Page:
        """Runs `opreport --format=html OPTIONS` beside those files, and loads the result, `self.file`."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        self.file = folder / "page.html"
        self.opreport("--format=html", "-o", str(self.file), *options)
        url = self.file.as_uri()
        self.addCleanup(lambda: self.assertEqual(self.page.take_problems(url), []))
        self.page.load(url + fragment, **screen)
        return self.page

    def opreport(self, *options: str) -> str:
        """What it prints, beside the files of the page that is open."""
        made = subprocess.run([OPREPORT, "--no-config", *options], cwd=self.file.parent,
                              capture_output=True, check=False)
        self.assertEqual(made.returncode, 0, made.stderr)
        return made.stdout.decode()

    def csv_rows(self, *options: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.opreport("--format=csv", *options).splitlines()))

    def at_each_width(self) -> Iterator[int]:
        """Loads the open page anew, wide and then on a phone."""
        for width in WIDTHS:
            self.page.load(self.file.as_uri(), width=width)
            yield width
