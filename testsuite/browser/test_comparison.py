"""The page of a comparison, used as a reader would use it."""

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
        red, _, blue, _ = self.page.frame_pixel(depth, share)
        return "red" if red > blue + 60 else "blue" if blue > red + 60 else "grey"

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
        self.assertEqual([self.tint(2, share) for share in (STEADY, SLOW, DROPPED)], ["grey", "red", "blue"])
        self.assertEqual(self.tint(1, 0.5), "grey")
        self.open_runs("--inclusive")
        self.assertEqual(self.tint(1, 0.5), "red")

    def test_widths_can_be_those_of_one_side(self) -> None:
        page = self.open_runs("--fail-above=50")
        self.assertIn("Gate passed", page.text("#gate"))
        page.click("#candidate")
        self.assertEqual(self.tint(2, DROPPED), "red")
        page.click("#baseline")
        page.click_frame(2, DROPPED)
        self.assertEqual(page.text("#cursor"), "<b>dropped</b> 2,000 → 0 (−2,000, −100.0%)")
        page.click("#candidate")
        self.assertEqual(page.text("#cursor"), "all 7,000 → 7,550 (+550, +7.9%)")
