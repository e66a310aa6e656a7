"""Runs the commands whose output README.md and doc/*.md show. doc/testing.md has the convention."""

import re
import tempfile
import textwrap
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from programs import BUILD, TOP, run
from recordings import write_recordings

BLOCK = re.compile(r"^ *```.*\n((?:.*\n)*?) *```$|(?<=\n\n)((?: {4}.*\n|\n)+)", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


class Example(NamedTuple):
    command: str
    shown: str


def examples_in(page: str) -> Iterator[Example]:
    for fenced, indented in BLOCK.findall(page):
        block = textwrap.dedent(fenced or indented).strip("\n") + "\n"
        if block.startswith("$ "):
            yield from (Example(*parts) for parts in COMMAND.findall(block))


def tidy(text: str) -> str:
    return "".join(line.rstrip() + "\n" for line in text.strip("\n").splitlines())


def matches(shown: str, output: str) -> bool:
    pattern = "".join("(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
                      for line in tidy(shown).splitlines())
    return re.fullmatch(pattern, tidy(output)) is not None


def anchors_in(page: Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Links(unittest.TestCase):
    def test_lead_somewhere(self) -> None:
        for page in [TOP / "README.md", TOP / "NEWS", *TOP.glob("doc/*.md")]:
            for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
                with self.subTest(f"{page.name}: {name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors_in(target)))


class Examples(unittest.TestCase):
    def test_print_what_is_shown(self) -> None:
        pages = {page: examples for page in [TOP / "README.md", *TOP.glob("doc/*.md")]
                 if (examples := list(examples_in(page.read_text("utf-8"))))}
        self.assertIn(TOP / "doc/reports.md", pages)
        for page, examples in pages.items():
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                Path(folder, "build").symlink_to(BUILD)
                for name in ("doc", "testsuite"):
                    Path(folder, name).symlink_to(TOP / name)
                write_recordings(Path(folder))
                self.check_page(examples, Path(folder))

    def check_page(self, examples: list[Example], folder: Path) -> None:
        for command, shown in examples:
            if file := re.fullmatch(r"cat ([\w.-]+)", command):
                if not (folder / file[1]).exists():
                    (folder / file[1]).write_text(tidy(shown), "utf-8")
            result = run(["bash", "-o", "pipefail", "-c", command], folder)
            self.assertTrue(matches(shown, result.stdout), f"\n$ {command}\n{result.stdout}but the page has\n{shown}")
            status = 3 if "Gate failed" in shown else 1 if "opreport error: " in shown else 0
            self.assertEqual(result.returncode, status, command)

    def test_notice_a_difference(self) -> None:
        self.assertEqual(list(examples_in("Text\n\n    $ a\n    1\n\n    $ b\n\n```sh\n$ c\n2\n```\n\n    d\n")),
                         [("a", "1\n\n"), ("b", ""), ("c", "2\n")])
        self.assertTrue(matches("...\nb ... d\n", "a\nb c d \n"))
        for output in ("a\nb c e\n", "b c d\ne\n", ""):
            self.assertFalse(matches("...\nb ... d\n", output))
