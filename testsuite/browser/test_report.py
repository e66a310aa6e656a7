"""The page of one profile, used as a reader would use it."""

from typing import Any

from selenium.webdriver.common.keys import Keys

from page import ROW_HEIGHT, Page, PageTest

SMALL = """main;work;hash 40
main;work;fib;fib;fib 20
main;work 10
main;load;hash 20
main;load;read_[k] 10
"""


def script(thread: int, event: str, count: int, symbol: str, line: int) -> str:
    return f"app 7/{thread} 1.000001: 1 {event}:  40{line}00 {symbol} (/bin/app)\n  main.c:{line}\n" * count


# Two threads and two events, with lines but without call chains.
THREADS = {
    "main.c": "\r\n".join(f"line {number} <b>&amp;</b>" for number in range(1, 31)),
    "p.txt": script(7, "cycles", 6, "spin", 10) + script(7, "cycles", 2, "spin", 20)
    + script(8, "cycles", 2, "wait", 25) + script(8, "faults", 5, "touch", 28),
}


class ReportTest(PageTest):
    def open_folded(self, stacks: str | bytes = SMALL, *options: str, **how: Any) -> Page:
        return self.open({"p.folded": stacks}, ["--input", "p.folded", *options], **how)

    def open_threads(self, *options: str) -> Page:
        return self.open(THREADS, ["--input", "p.txt", "--separate=tid", "--label", "host=web1", *options])

    def assert_symbols(self, *names: str) -> None:
        self.assertEqual(self.page.texts("#symbols td.name"), list(names))

    def assert_cursor(self, text: str) -> None:
        self.assertEqual(self.page.text("#cursor"), text)

    def test_errors_and_requests_would_be_noticed(self) -> None:
        page = self.open_folded()
        other = self.file.with_name("other.html")
        other.write_text('<script>nothing()</script><img src="absent.png">')
        page.load(other.as_uri())
        self.assertRegex("\n".join(page.take_problems(other.as_uri())), r"(?s)nothing is not.*request: \S+absent.png")

    def test_the_table_and_the_chosen_symbol_have_the_figures(self) -> None:
        page = self.open_folded()
        self.assertEqual(page.rows("#symbols tbody tr"), [
            "60.00%|60|60.00%|hash|[unknown]",
            "20.00%|20|20.00%|fib|[unknown]",
            "10.00%|10|70.00%|work|[unknown]",
            "10.00%|10|10.00%|read|kallsyms",
            "0.00%|0|100.00%|main|[unknown]",
            "0.00%|0|30.00%|load|[unknown]",
        ])
        self.assertEqual(page.rows(".callers .call"), ["40.00%|work", "20.00%|load"])
        page.click(".callers .call")
        self.assertEqual(page.text("#symbol h2"), "work")
        self.assertEqual(page.rows(".callees .call"), ["40.00%|hash", "20.00%|fib"])
        page.click("#symbols tbody tr:nth-child(2)")
        self.assertEqual(page.rows(".callees .call"), ["20.00%|fib"])
        self.assertEqual(page.texts("#legend li"), ["kernel 10.00%", "other 90.00%"])
        self.assertFalse(page.find("#left-out").is_displayed())

    def test_a_click_zooms_and_back_undoes_it(self) -> None:
        page = self.open_folded()
        page.point_at_frame(2, 0.5)
        self.assertRegex(page.text(".tip"), r"^work70.00% \(70 samples\), self 10.00%")
        page.click_frame(2, 0.9)
        self.assert_cursor("load 30.00% (30 samples)")
        self.assertEqual(page.text("#symbol h2"), "load")
        page.click_frame(3, 0.7)
        self.assert_cursor("read 10.00% (10 samples)")
        page.back()
        self.assert_cursor("load 30.00% (30 samples)")
        page.click("#reset")
        self.assert_cursor("all 100.00% (100 samples)")

    def test_the_inverted_graph_goes_from_the_sampled_code_to_its_callers(self) -> None:
        page = self.open_folded()
        page.click("#inverted")
        page.click_frame(2, 0.5)
        self.assert_cursor("load 20.00% (20 samples)")
        page.click_frame(1, 0.5)
        self.assert_cursor("hash 60.00% (60 samples)")

    def test_a_search_fades_other_frames_and_counts_nested_matches_once(self) -> None:
        page = self.open_folded()
        for query, result in ("FIB", "20.00% matched"), ("^(work|hash)$", "90.00% matched"), ("(", "no match"):
            page.fill("#search", query)
            self.assertEqual(page.text("#matched"), result)
        page.fill("#search", "load")
        self.assertEqual(page.frame_pixel(2, 0.9)[3], 255)
        self.assertLess(page.frame_pixel(2, 0.5)[3], 100)

    def test_the_table_sorts_and_filters(self) -> None:
        page = self.open_folded()
        page.click("th.inclusive button")
        self.assert_symbols("main", "work", "hash", "load", "fib", "read")
        page.click("th.name button")
        self.assert_symbols("fib", "hash", "load", "main", "read", "work")
        page.click("th.name button")
        page.fill("#filter", "ad")
        self.assert_symbols("read", "load")
        page.fill("#filter", "kallsyms")
        self.assert_symbols("read")

    def test_the_keyboard_alone_is_enough(self) -> None:
        page = self.open_folded()
        page.press("g", Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER, Keys.DOWN)
        self.assert_cursor("hash 20.00% (20 samples)")
        self.assertTrue(page.find("#reset").is_enabled())
        page.press(Keys.ESCAPE, "i", Keys.DOWN)
        self.assert_cursor("hash 60.00% (60 samples)")
        page.press("/", "f", "i")
        self.assertEqual(page.text("#matched"), "20.00% matched")
        page.press(Keys.ESCAPE, "f", "a", Keys.ENTER)
        self.assertEqual((page.focus(), page.text("#symbol h2")), ("tr", "hash"))
        page.press(Keys.DOWN)
        self.assertEqual(page.text("#symbol h2"), "read")
        page.press("f", Keys.ESCAPE)
        self.assertEqual((page.focus(), page.each("#filter", "e.value")), ("tr", ["a"]))

    def test_the_fragment_holds_the_view(self) -> None:
        page = self.open_folded()
        page.click("#inverted")
        page.click_frame(1, 0.7)
        page.fill("#search", "a&b=#%")
        page.fill("#filter", "a")
        page.click("th.name button")
        page.load(page.driver.current_url)
        self.assert_cursor("fib 20.00% (20 samples)")
        self.assertEqual(page.each("#search", "e.value"), ["a&b=#%"])
        self.assertEqual(page.find("#inverted").get_attribute("aria-pressed"), "true")
        self.assert_symbols("hash", "load", "main", "read")

    def test_a_fragment_that_makes_no_sense_gives_the_first_view(self) -> None:
        self.open_folded(fragment="#event=9&class=4&strip=0&time=1-2&zoom=999&symbol=x&sort=%&inverted=-1")
        self.assert_cursor("all 100.00% (100 samples)")
        self.assert_symbols("hash", "fib", "work", "read", "main", "load")

    def test_hostile_names_stay_text(self) -> None:
        names = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "\"'\\u003c&lt${alert(2)}", "__proto__"]
        page = self.open_folded(";".join(names).encode() + b";bad\xff\x01 5\n", "--label", f"<img>={names[0]}")
        self.assert_symbols("bad\ufffd\ufffd", *names)
        page.click_frame(1, 0.5)
        page.point_at_frame(1, 0.4)
        for selector in "#symbol h2", "#cursor .name", ".tip .name", "#facts dd:nth-last-of-type(2)":
            self.assertEqual(page.text(selector), names[0])
        self.assertEqual(page.texts("img"), [])

    def test_the_own_name_of_a_function_stands_out(self) -> None:
        own_names = {
            "std::vector<int> ns::(anonymous namespace)::box<a::b>::take<int>(int (*)(char)) const &": "take",
            "ns::outer(int)::{lambda(int)#1}::operator()(int) const": "outer",
            "ns::box::operator()(int) [clone .isra.0]": "operator()",
            "bool ns::operator< <long>(long)": "operator<",
            "ns::box::operator new[](unsigned long)": "operator new",
            "<alloc::Vec<fn() -> u8> as core::Drop>::drop": "drop",
            "JS:*fib /app/fib.js:1:2": "JS:*fib /app/fib.js:1:2",
            "net/http.(*conn).serve": "net/http.(*conn).serve",
        }
        page = self.open_folded(";".join(own_names) + " 1\n")
        self.assertEqual(dict(zip(page.texts("td.name"), page.texts("td.name .own"))), own_names)

    def test_a_long_trunk_is_scrolled_past(self) -> None:
        page = self.open_folded("".join(f"{'trunk;' * 60}{side};{'leaf;' * 30}end 1\n" for side in "ab"))
        first_row = page.each("#flame", "e.scrollTop")[0] // ROW_HEIGHT
        page.click_frame(61 - first_row, 0.75)
        self.assert_cursor("b 50.00% (1 sample)")

    def test_without_stacks_the_picture_is_application_image_symbol(self) -> None:
        page = self.open_threads()
        for depth, text in (1, "app 100.00%"), (2, "app 100.00%"), (3, "spin 80.00%"):
            page.click_frame(depth, 0.5)
            self.assertIn(text, page.text("#cursor"))
        self.assertEqual(page.texts("th.inclusive"), [])
        self.assertEqual(page.texts("#title, #summary"), ["app", "p.txt · cycles · 10 samples"])
        self.assertRegex(page.text("#facts"), r"(?s)p\.txt.*hostweb1")

    def test_event_and_class_can_be_chosen(self) -> None:
        page = self.open_threads()
        self.assert_symbols("spin", "wait")
        page.click("#class option:nth-child(3)")
        self.assertEqual(page.rows("#symbols tbody tr"), ["100.00%|2|wait|app"])
        page.click("#event option:nth-child(2)")
        self.assert_symbols("touch")

    def test_a_class_stays_when_the_event_changes(self) -> None:
        page = self.open_threads()
        for _ in self.at_each_width():
            page.click("#class option:nth-child(3)")
            page.click("#event option:nth-child(2)")
            self.assertEqual(page.texts("#class option:checked"), ["tid 8 (app) (100.00%)"])
            page.click("#class option:nth-child(2)")
            self.assertEqual(page.text("#left-out"), "There is no faults in what is chosen.")
            page.click("#event option:nth-child(1)")
            self.assert_symbols("spin")

    def test_each_of_many_threads_has_all_its_symbols(self) -> None:
        threads, symbols = 250, 300
        text = "".join(f"app 7/{7 + thread} 1.0: {2_000_000_000 + at} cycles:\n\t1 leaf{at} (/app)\n"
                       f"\t2 {'common' if at % 30 == 0 else f'rare{at}'} (/app)\n\t3 main (/app)\n\n"
                       for thread in range(threads) for at in range(thread, thread + symbols))
        page = self.open({"p.txt": text}, ["p.txt", "--separate=tid"])
        for _ in self.at_each_width():
            page.click("#class option:nth-child(100)")
            self.assertEqual(page.text("#symbol-count"), "592")
            page.fill("#search", "common")
            self.assertEqual(page.text("#matched"), "3.33% matched")
            self.assertEqual(page.texts("#symbols td.weight")[0], "2G")

    def test_symbol_filters_give_the_figures_of_inclusive(self) -> None:
        for options in ["-e", "hash"], ["-i", "work,read"]:
            page = self.open_folded(SMALL, *options)
            expected = [f"{row['samples']}.00%|{row['samples']}|{row['inclusive_samples']}.00%|{row['symbol']}"
                        for row in self.csv_rows("p.folded", "--inclusive", *options)]
            for _ in self.at_each_width():
                self.assertCountEqual([row.rpartition("|")[0] for row in page.rows("#symbols tbody tr")], expected)
                self.assertIn(f"symbols={options[1]}", page.find("#selection").text)

    def test_a_caller_is_brought_into_view(self) -> None:
        page = self.open_folded("main;wide 10000\n" + "main;" + "step;" * 26 + "caller;deep 3\n")
        for _ in self.at_each_width():
            page.fill("#filter", "deep")
            page.press(Keys.ENTER)
            page.click(".callers .call")
            self.assert_cursor("caller 0.03% (3 samples)")
            self.assertGreater(page.each("#flame", "e.scrollTop")[0], 0)

    def test_the_threshold_says_what_it_leaves_out_only_if_it_does(self) -> None:
        self.assertFalse(self.open_folded(SMALL, "-t", "10").find("#left-out").is_displayed())
        page = self.open_folded(SMALL, "-t", "25")
        self.assertIn("below 25% are left out", page.find("#left-out").text)
        self.assert_symbols("hash", "work", "main", "load")
        self.assertEqual(page.rows(".callers .call"), ["40.00%|work"])

    def test_lines_have_what_they_call(self) -> None:
        def sample(count: int, *frames: tuple[str, int]) -> str:
            chain = "".join(f"\t{line} {name} (/app)\n  main.c:{line}\n" for name, line in frames)
            return f"app 7 1.0: 1 cycles:\n{chain}\n" * count

        text = (sample(1, ("walk", 10)) + sample(6, ("hash", 30), ("walk", 11))
                + sample(3, ("hash", 30), ("walk", 11), ("walk", 11)))
        page = self.open({"p.txt": text}, ["p.txt"])
        page.click(".callers .call")
        self.assertEqual(page.rows(".listing tbody tr"),
                         ["10.00%|10.00%|10|", "90.00%||11|", "90.00%||↳ hash", "30.00%||↳ walk"])
        page.click(".listing button")
        self.assertEqual(page.text("#symbol h2"), "hash")

    def test_lines_that_are_left_out_are_counted(self) -> None:
        page = self.open({"p.txt": "".join(script(7, "cycles", 1, "spin", line) for line in range(1, 44))}, ["p.txt"])
        self.assertEqual(len(page.rows(".listing tr")), 40)
        self.assertEqual(page.texts(".source .none"), ["The page has no room for this symbol's 3 lightest lines."])
        self.assertEqual(self.open_threads().texts(".source .none"), [])

    def test_hot_lines_come_with_their_text_unless_it_is_withheld(self) -> None:
        shares = {10: "60.00%", 20: "20.00%"}
        self.assertEqual(self.open_threads().rows(".listing tr"), ["60.00%|10|", "20.00%|20|"])
        self.assertEqual(self.open_threads("--source-dirs=.").rows(".listing tr"), [
            f"{shares.get(line, '')}|{line}|line {line} <b>&amp;</b>" for line in (*range(8, 13), *range(18, 23))])
        self.assertIn("This page holds lines of:", self.page.find("#facts").get_attribute("textContent"))
        withheld = self.open_threads("--source-dirs=.", "--no-source")
        self.assertEqual(withheld.rows(".listing tr"), ["60.00%|10|", "20.00%|20|"])

    def test_warnings_travel_with_the_page(self) -> None:
        page = self.open({**THREADS, "list": "pmc: cycles nope\n"}, ["--input", "p.txt", "--events-from", "list"])
        self.assertIn("no samples for event nope", page.find("#warnings").text)

    def test_colours_follow_the_kind_of_code_and_the_theme(self) -> None:
        page = self.open_folded()
        red, green, blue, _ = page.frame_pixel(3, 0.99)
        self.assertTrue(min(red, blue) > green > 128, "the kernel is light purple")
        page.set_theme("dark")
        page.settle()
        self.assertLess(page.frame_pixel(3, 0.99)[1], 100)
        self.assertEqual(page.each("body", "getComputedStyle(e).backgroundColor"), ["rgb(17, 20, 25)"])

    def test_nothing_sticks_out_of_a_phone(self) -> None:
        long = "x" * 400
        page = self.open_folded(f"{long}1;{long}2 5\n", "--label", f"{long}={long}", width=360, height=700)
        page.click_frame(2, 0.5)
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 360)

    def test_a_very_deep_stack_scrolls(self) -> None:
        page = self.open_folded("f;" * 20000 + "end 1\n")
        height = page.each("#flame", "(e.scrollTop = e.scrollHeight, e.clientHeight)")[0]
        page.settle()
        page.click_frame((height - 4) // ROW_HEIGHT, 0.5)
        self.assert_cursor("end 100.00% (1 sample)")

    def test_a_large_profile_leaves_out_light_frames_says_so_and_keeps_its_figures(self) -> None:
        page = self.open_folded("".join(f"main;{'long_' * 50}{at};leaf {1 + at % 4}\n" for at in range(40000)))
        self.assertLessEqual(self.file.stat().st_size, 8e6)
        self.assertRegex(page.find("#left-out").text, r"stands for the [\d,]+ lightest functions")
        self.assertEqual(page.rows("#symbols tbody tr")[0], "100.00%|100k|100.00%|leaf|[unknown]")
        page.each("#symbols", "e.scrollTop = e.scrollHeight")
        page.settle()
        self.assertEqual(len(page.texts("#symbols td.name")), 232)
