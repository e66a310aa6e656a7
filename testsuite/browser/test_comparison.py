"""The page of a comparison, used as a reader would use it."""

from composed import CACHE, cycles_runs
from page import Page, PageTest

RUNS = {
    "old": "main;steady 4000\nmain;slow 1000\nmain;<b>dropped</b> 2000\n",
    "new": "main;steady 4050\nmain;slow 3500\n",
}
# Where the leaves are while widths show both sides.
STEADY, SLOW, DROPPED = 0.3, 0.7, 0.95


class ComparisonTest(PageTest):
    def open_runs(self, *options: str) -> Page:
        files = {f"{side}-{run}": text for side, text in RUNS.items() for run in (1, 2)}
        return self.open(files, ["--baseline=old-1", "--baseline=old-2", "new-1", "new-2", *options])

    def tint(self, depth: int, share: float) -> str:
        red, green, blue, _ = self.page.frame_pixel(depth, share)
        if red > blue + 60:
            return "yellow" if green > blue + 60 else "red"
        return "grey" if blue <= red + 60 else "green" if green > blue else "blue"

    def open_cycles(self, *options: str) -> Page:
        files, runs = cycles_runs()
        return self.open(files, [*runs, *options])

    def test_the_table_has_the_changes(self) -> None:
        page = self.open_runs()
        self.assertEqual(page.text("#title"), "Total slower: 7,000 → 7,550 (+550, +7.9%)")
        self.assertIn("Two runs tell little", page.text("#caveats"))
        self.assertEqual([row.rpartition("|")[0] for row in page.rows("#symbols tbody tr")], [
            "slower|slow|[unknown]|1,000|3,500|+2,500|+250.0%",
            "gone|<b>dropped</b>|[unknown]|2,000|0|−2,000|−100.0%",
            "slower|(total)||7,000|7,550|+550|+7.9%",
            "same|steady|[unknown]|4,000|4,050|+50|+1.3%",
        ])
        page.fill("#search", "s[lt]")
        self.assertEqual(page.texts("#symbols td.name"), ["slow", "steady"])

    def test_only_real_changes_have_a_colour(self) -> None:
        self.open_runs()
        self.assertEqual([self.tint(2, share) for share in (STEADY, SLOW, DROPPED)], ["grey", "red", "green"])
        self.assertEqual(self.tint(1, 0.5), "grey")
        self.open_runs("--inclusive")
        self.assertEqual(self.tint(1, 0.5), "red")

    def test_counts_in_the_billions_read_as_in_the_text_report_and_all_of_a_row_is_in_reach(self) -> None:
        page = self.open_cycles()
        self.assertRegex(self.opreport(*cycles_runs()[1]), r"1\.19G +1\.9G +\+708M")
        for _ in self.at_each_width():
            self.assertRegex(page.rows("#symbols tbody tr")[0],
                             r"^slower\|.*::lookup.*\|libstore.so\|1.19G\|1.9G\|\+708M\|\+59.5%\|\+\d+M to \+\d+M$")
            self.assertEqual(page.text("#title"), "Total slower: 3.59G → 4.1G (+508M, +14.2%)")
            self.assertEqual(page.cut_texts("#title, #summary, #symbols tr:first-child td:not(.name)"), [])

    def test_methods_of_a_long_class_show_their_own_names(self) -> None:
        page = self.open_cycles()
        for _ in self.at_each_width():
            page.fill("#search", CACHE)
            self.assertEqual(page.texts("td.name .own"), ["lookup", "rehash", "insert", "evict"])
            self.assertEqual(page.cut_texts("td.name .own, #cursor .own"), [])

    def test_each_verdict_has_its_own_colour_even_below_the_threshold(self) -> None:
        for threshold in 0, 25:
            page = self.open_cycles(f"--threshold={threshold}")
            for _ in self.at_each_width():
                self.assertEqual([self.tint(3, share) for share in (0.2, 0.55, 0.8, 0.925, 0.98)],
                                 ["red", "grey", "blue", "yellow", "green"])
                self.assertEqual("rehash" in page.texts("td.name .own"), threshold == 0)
        self.assertEqual(len(set(page.each(".legend .dot", "getComputedStyle(e).backgroundColor"))), 5)

    def test_the_search_finds_images_and_code_without_a_name(self) -> None:
        page = self.open_cycles()
        for query in "libz.so", "(no symbols)":
            page.fill("#search", query)
            self.assertEqual(page.texts("#symbols td.name"), ["(no symbols)"])
            self.assertEqual(page.text("#matched"), "1G → 1G matched")

    def test_widths_can_be_those_of_one_side(self) -> None:
        page = self.open_runs("--fail-above=50")
        self.assertIn("Gate passed", page.text("#gate"))
        page.click("#candidate")
        self.assertEqual(self.tint(2, DROPPED), "red")
        page.click("#baseline")
        page.click_frame(2, DROPPED)
        self.assertEqual(page.text("#cursor"), "<b>dropped</b> 2,000 → 0 (−2,000, −100.0%)")
        page.click("#candidate")
        self.assertEqual(page.text("#cursor"), "main 7,000 → 7,550 (+550, +7.9%)")
