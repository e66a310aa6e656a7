"""Follows the README's recipe as a user other than root, and checks that the manual's other lines allow that too."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from programs import BUILD, TOP, settings_for

NOBODY = 65534
SOURCE = """
volatile long sink;
__attribute__((noinline)) void leaf(void) { for (long i = 0; i < 50000000; i++) sink += i; }
__attribute__((noinline)) void middle(void) { leaf(); sink++; }
#include <time.h>
int main(void) { while (clock() < CLOCKS_PER_SEC / 5) middle(); }
"""


def recipe() -> list[str]:
    section = (TOP / "README.md").read_text("utf-8").partition("## On your own program\n\n")[2]
    return section.partition("\n\n")[0].splitlines()


def run_unprivileged(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    user = NOBODY if os.geteuid() == 0 else None
    return subprocess.run(["sh", "-c", command], cwd=folder, env=settings_for(folder, programs=folder),
                          user=user, group=user, extra_groups=[] if user else None, stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", errors="replace", timeout=120, check=False)


class Recipe(unittest.TestCase):
    def output_of(self, command: str, folder: Path) -> str:
        result = run_unprivileged(command, folder)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stderr}")
        return result.stdout

    def test_gives_whole_stacks_without_root_or_frame_pointers(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if os.geteuid() == 0:
                os.chown(folder, NOBODY, NOBODY)
            plain = run_unprivileged("perf record -o probe.data true", folder)
            if plain.returncode != 0:
                self.skipTest(f"perf cannot record here: {plain.stderr[:200]}")
            # That user may not be able to reach the build folder.
            for program in ("opreport", "opannotate"):
                shutil.copyfile(BUILD / program, folder / program)
                (folder / program).chmod(0o755)
            (folder / "program.c").write_text(SOURCE)
            (folder / "program.c").chmod(0o644)
            self.output_of("gcc -O2 -g -fomit-frame-pointer program.c -o program", folder)

            printed = "".join(self.output_of(line, folder) for line in recipe())
            self.assertIn("sink += i", printed)
            self.assertIn("leaf", (folder / "profile.html").read_text("utf-8"))
            stacks: Counter[str] = Counter()
            for line in self.output_of("opreport --format=folded", folder).splitlines():
                stack, _, weight = line.rpartition(" ")
                stacks[stack] += int(weight)
            in_leaf = {stack: weight for stack, weight in stacks.items() if stack.endswith(";leaf")}
            self.assertGreater(sum(in_leaf.values()), stacks.total() / 2, stacks)
            for stack in in_leaf:
                self.assertRegex(stack, r"^program;_start;.*;main;middle;leaf$")

    def test_is_the_one_that_quickstart_follows(self) -> None:
        command = recipe()[0].strip().removesuffix(" -o perf.data ./program")
        self.assertTrue(command.startswith("perf record "), command)
        self.assertIn(f"({command})", (TOP / "quickstart").read_text())

    def test_no_other_line_records_stacks_as_only_root_may(self) -> None:
        pages = [TOP / "README.md", *TOP.glob("doc/*.md"), *TOP.glob("doc/man/*.man")]
        lines = [line for page in pages for line in page.read_text("utf-8").replace("\\-", "-").splitlines()]
        with_stacks = [line for line in lines if re.search(r"perf record\b[^`|]* (-g|--call-graph)\b", line)]
        self.assertTrue(with_stacks)
        self.assertEqual([line for line in with_stacks if "--user-callchains" not in line and "root" not in line], [])
