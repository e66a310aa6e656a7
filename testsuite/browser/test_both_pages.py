"""What the page of a profile and that of a comparison do alike, wide and on a phone."""

from typing import Iterator

from selenium.webdriver.common.keys import Keys

from composed import CACHE
from page import ROW_HEIGHT, Page, PageTest

DEEP = f"{CACHE}::probe(unsigned long) const"
STEPS = "".join(f"step{at};" for at in range(26))
# DEEP is 28 frames down on two paths, of which one is thinner than a pixel.
STACKS = f"main;wide 6000000000\nmain;{STEPS}{DEEP} 4000000000\nmain;other;{STEPS}{DEEP} 1000000\n"


class BothPagesTest(PageTest):
    def each_page(self, stacks: str = STACKS, *options: str) -> Iterator[Page]:
        for inputs in "p.folded", "--baseline=p.folded p.folded":
            self.open({"p.folded": stacks}, [*inputs.split(), *options])
            for _ in self.at_each_width():
                yield self.page

    def scroll(self) -> int:
        return int(self.page.each("#flame", "e.scrollTop")[0])

    def assert_in_view(self, depth: int, share: float, cursor: str) -> None:
        self.assertRegex(self.page.text("#cursor"), cursor)
        self.page.settle()
        self.assertLessEqual((depth + 1) * ROW_HEIGHT, self.scroll() + self.page.each("#flame", "e.clientHeight")[0])
        y = depth * ROW_HEIGHT - self.scroll() + 4
        self.assertEqual(self.page.pixel("#flame canvas", share, y)[3], 255, "it is drawn, and not faded")

    def test_a_search_brings_a_deep_frame_into_view_and_steps_among_the_matches(self) -> None:
        for page in self.each_page():
            page.press("/", "probe")
            self.assertEqual(page.text("#step"), "1 of 2")
            self.assert_in_view(28, 0.8, "probe.*4G")
            page.press(Keys.ENTER)
            self.assertEqual(page.text("#step"), "2 of 2")
            self.assert_in_view(29, 0.5, "probe.*1M")
            page.click("#next")
            self.assert_in_view(28, 0.8, "probe.*4G")
            self.assertFalse(page.find("#reset").is_enabled())
            page.load(page.driver.current_url, width=page.evaluate("innerWidth"))
            self.assert_in_view(28, 0.8, "probe.*4G")

    def test_choosing_a_row_brings_its_frame_into_view_and_back_undoes_it(self) -> None:
        for page in self.each_page():
            page.click("#symbols tbody tr:has([title*=probe])")
            self.assert_in_view(28, 0.8, "probe.*4G")
            page.press("n")
            self.assert_in_view(29, 0.5, "probe.*1M")
            page.back()
            page.back()
            self.assertEqual((self.scroll(), page.texts("[aria-current=true] [title*=probe]")), (0, []))

    def test_back_returns_to_the_place_that_was_left(self) -> None:
        for page in self.each_page():
            page.each("#flame", f"e.scrollTop = {5 * ROW_HEIGHT}")
            page.settle()
            page.click_frame(15, 0.8)
            self.assertIn("step18", page.text("#cursor"))
            self.assertNotEqual(self.scroll(), 5 * ROW_HEIGHT)
            page.back()
            self.assertEqual(self.scroll(), 5 * ROW_HEIGHT)

    def test_escape_leaves_the_search_and_keeps_it(self) -> None:
        for page in self.each_page():
            page.press("/", "wide", Keys.ESCAPE)
            self.assertEqual((page.focus(), page.each("#search", "e.value")), ("flame", ["wide"]))

    def test_doubts_and_filters_are_at_the_top(self) -> None:
        for page in self.each_page("main;work 6\nmain;idle 2\n", "--ignore=idle"):
            self.assertRegex(page.find(".doubt").text, r"^Too few samples \(\d+\)")
            self.assertIn("record for longer", page.text(".doubt p"))
            self.assertEqual(page.find("#selection").text, "Selected by --ignore=idle: 75.00% of the samples")
            self.assertEqual(page.cut_texts("#title, #selection, .doubt summary"), [])
