"""Runs the commands whose output README.md and doc/*.md show. doc/packaging.md has the convention."""

import re
import shutil
import tempfile
import textwrap
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from programs import BUILD, TOP, run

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


class Examples(unittest.TestCase):
    def test_print_what_is_shown(self) -> None:
        pages = {page: list(examples_in(page.read_text("utf-8"))) for page in [*TOP.glob("*.md"), *TOP.glob("doc/*.md")]}
        self.assertTrue(any(pages.values()))
        for page, examples in pages.items():
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                Path(folder, "build").symlink_to(BUILD)
                for name in ("doc", "testsuite"):
                    Path(folder, name).symlink_to(TOP / name)
                self.check_page(examples, Path(folder))

    def check_page(self, examples: list[Example], folder: Path) -> None:
        status = 0
        for command, shown in examples:
            if (file := re.fullmatch(r"cat ([\w.-]+)", command)) and not (folder / file[1]).exists():
                (folder / file[1]).write_text(tidy(shown), "utf-8")
            if command.startswith("perf record") and not self.can_record(folder):
                self.skipTest("the rest of the page needs perf record")
            if command != "echo $?":
                self.assertEqual(status, 0, f"the command before `{command}` failed")
            result = run(["bash", "-c", f"(exit {status}); {command}"], folder)
            self.assertTrue(matches(shown, result.stdout), f"\n$ {command}\n{result.stdout}but the page has\n{shown}")
            status = result.returncode
        self.assertEqual(status, 0, "the last command failed")

    def can_record(self, folder: Path) -> bool:
        return bool(shutil.which("perf")) and run(["perf", "record", "-o", "/dev/null", "true"], folder).returncode == 0

    def test_notice_a_difference(self) -> None:
        self.assertEqual(list(examples_in("Text\n\n    $ a\n    1\n\n    $ b\n\n```sh\n$ c\n2\n```\n\n    d\n")),
                         [("a", "1\n\n"), ("b", ""), ("c", "2\n")])
        self.assertTrue(matches("...\nb ... d\n", "a\nb c d \n"))
        for output in ("a\nb c e\n", "b c d\ne\n", ""):
            self.assertFalse(matches("...\nb ... d\n", output))
