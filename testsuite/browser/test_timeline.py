"""The timeline of a profile's page."""

from random import Random
from urllib.parse import parse_qs, urlparse

from selenium.webdriver.common.keys import Keys

from composed import SwitchRecording
from page import Page, PageTest

MAIN, WORKER = 7, 8
INPUT = ["--root=.", "perf.data"]


def one_second() -> dict[str, str | bytes]:
    """The main thread parses, waits for a worker that is slow to get a CPU, and prints."""
    run = SwitchRecording()
    run.work(0, 300, MAIN, "main;parse;hash")
    run.fork(300, WORKER, "worker")
    run.switch_out(300, MAIN)
    run.switch_in(400, WORKER)
    run.work(400, 500, WORKER, "serve;index;hash")
    run.work(500, 800, WORKER, "serve;sort")
    run.exit(800, WORKER)
    run.switch_in(801, MAIN)
    run.work(801, 1000, MAIN, "main;print")
    run.exit(1000, MAIN)
    return run.files()


class TimelineTest(PageTest):
    def open_run(self, fragment: str = "") -> Page:
        return self.open(one_second(), INPUT, fragment)

    def linked_range(self) -> str:
        return parse_qs(urlparse(self.page.driver.current_url).fragment).get("time", [""])[0]

    def assert_figures_are_those_of(self, *options: str) -> None:
        rows = self.csv_rows(*INPUT, "--inclusive", *options)
        total = sum(int(row["period"]) for row in rows)
        expected = {row["symbol"]: [100 * int(row[column]) / total for column in ("period", "inclusive_period")]
                    for row in rows}
        shown = [row.split("|") for row in self.page.rows("#symbols tbody tr")]
        self.assertCountEqual([name for _, _, _, name, _ in shown], expected)
        for own, _, inclusive, name, _ in shown:
            for text, percent in zip((own, inclusive), expected[name]):
                self.assertAlmostEqual(float(text.rstrip("%")), percent, delta=0.0051, msg=name)

    def state_at(self, strip: int, share: float) -> str:
        height = self.page.each("#strip-names button", "e.offsetHeight")[0]
        red, green, blue, alpha = self.page.pixel("#strips canvas", share, strip * height + height // 2)
        return "gone" if alpha == 0 else "running" if green > red + 60 else "runnable" if red > blue + 60 else "blocked"

    def test_each_thread_has_a_strip_in_the_colours_of_its_states(self) -> None:
        page = self.open_run()
        for _ in self.at_each_width():
            self.assertEqual(page.texts("#strip-names button"), ["app 7", "worker 8"])
            self.assertEqual([[self.state_at(strip, share) for share in (0.15, 0.35, 0.65, 0.95)] for strip in (0, 1)],
                             [["running", "blocked", "blocked", "running"], ["gone", "runnable", "running", "gone"]])
            self.assertEqual(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), True)

    def test_a_drag_narrows_everything_as_time_does_and_is_one_step_of_the_history(self) -> None:
        page = self.open_run()
        for _ in self.at_each_width():
            page.drag("#strips", 0.598, 0.252, releases=False)
            self.assertEqual(page.text("#cursor"), "all 100.00% (250 samples)")
            page.mouse("mouseReleased", "#strips", 0.252)
            self.assertEqual((self.linked_range(), page.each("#range", "e.value")), ("0.25-0.6", ["0.25-0.6"]))
            self.assert_figures_are_those_of("--time=0.25-0.6")
            self.assertEqual(page.rows(".callers .call"), ["40.00%|index", "20.00%|parse"])
            page.back()
            self.assert_figures_are_those_of()

    def test_the_events_of_time_are_offered_and_their_waits_are_cut_at_the_range(self) -> None:
        page = self.open_run("#time=0.35-0.9")
        self.assertEqual(page.texts("#event option"), ["cpu-clock", "critical-path", "off-cpu", "wall"])
        for event in "critical-path", "off-cpu", "wall":
            page.click(f"#event option[value={event}]")
            self.assert_figures_are_those_of("--time=0.35-0.9", f"event:{event}")
            self.assertEqual(page.find("#on-path").is_displayed(), event == "critical-path")

    def test_the_keyboard_chooses_a_range_and_a_strip(self) -> None:
        page = self.open_run()
        page.press("t", Keys.RIGHT)
        self.assertEqual(self.linked_range(), "0-0.1")
        page.press(Keys.PAGE_DOWN, Keys.PAGE_DOWN, Keys.RIGHT)
        page.press(*[Keys.SHIFT + Keys.PAGE_DOWN] * 2, Keys.SHIFT + Keys.LEFT)
        self.assertEqual(self.linked_range(), "0.205-0.6")
        self.assert_figures_are_those_of("--time=0.205-0.6")
        page.press(Keys.DOWN, Keys.DOWN)
        self.assert_figures_are_those_of("--time=0.205-0.6", f"tid:{WORKER}")
        page.press(Keys.ESCAPE)
        self.assert_figures_are_those_of()

    def test_a_typed_range_grows_to_whole_buckets(self) -> None:
        page = self.open_run()
        for typed, chosen in ("0.101-0.4999", "0.1-0.5"), ("5-3", "0.1-0.5"), (".9-", "0.9-1"):
            page.click("#range")
            page.press(Keys.CONTROL + "a", typed, Keys.ENTER)
            self.assertEqual(self.linked_range(), chosen)

    def test_a_strip_stays_when_the_event_changes(self) -> None:
        page = self.open_run()
        for _ in self.at_each_width():
            page.click("#strip-names button:nth-child(2)")
            page.click("#event option[value=wall]")
            self.assertIn("worker 8 · 500 ms of 1.5 s", page.text("#summary"))
            self.assert_figures_are_those_of("event:wall", f"tid:{WORKER}")

    def test_a_zoom_stays_while_the_range_changes(self) -> None:
        page = self.open_run()
        for direction, depth, cursor in (("#top-down", 3, "index 100.00%"), ("#inverted", 2, "index 100.00%")):
            page.load(self.file.as_uri() + "#time=0.4-0.5")
            page.click(direction)
            page.click_frame(depth, 0.5)
            self.assertIn(cursor, page.text("#cursor"))
            page.drag("#strips", 0.402, 0.798)
            self.assertEqual(page.text("#cursor"), "index 25.00% (100 samples)")

    def test_with_too_many_stacks_self_costs_stay_exact_and_others_say_when_they_are_not(self) -> None:
        random = Random(1)
        text = "".join(f"app 7 {1 + at / 10000:.4f}: 1 cycles:\n"
                       + "".join(f"\t1 f{int(20 * random.random()**2)} (/app)\n" for _ in range(60)) + "\n"
                       for at in range(10000))
        page = self.open({"perf.data": text}, INPUT)
        self.assertIn("have “(frames left out)”", page.text("#left-out"))
        self.assert_figures_are_those_of()
        page.drag("#strips", 0.002, 0.498)
        exact = {row["symbol"]: row for row in self.csv_rows(*INPUT, "--inclusive", "--time=0-0.5")}
        for _, own, inclusive, name, _ in (row.split("|") for row in page.rows("#symbols tbody tr")):
            self.assertEqual(own.replace(",", ""), exact[name]["samples"])
            self.assertEqual(inclusive[0], "≥")
            self.assertLessEqual(float(inclusive[1:-1]), int(exact[name]["inclusive_samples"]) / 50)

    def test_text_with_times_has_a_timeline_and_other_inputs_have_none(self) -> None:
        text = "".join(f"app 7 {1 + at / 100:.2f}: 1500000000 cycles: 10 {'early' if at < 50 else 'late'} (/app)\n"
                       for at in range(100))
        page = self.open({"p.txt": text}, ["p.txt"], "#time=0.5-")
        self.assertEqual(page.rows("#symbols tbody tr"), ["100.00%|50|late|app"])
        self.assertFalse(self.open({"p.folded": "main 1\n"}, ["p.folded"]).find("#time").is_displayed())
