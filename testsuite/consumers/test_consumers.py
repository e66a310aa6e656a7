"""Other people's programs accept what opreport writes, and find the same numbers in it."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

OPREPORT = Path(os.environ.get("OPREPORT", Path(__file__).parents[2] / "build/opreport")).resolve()

# Innermost first, as (symbol, line). fib has 50 samples of its own and 70 with its callee; main has 10 and 100.
STACKS = [
    (7, 50, [("fib", 2), ("fib", 3), ("main", 6)]),
    (8, 20, [("hash", 1), ("fib", 4), ("main", 6)]),
    (8, 20, [("hash", 1), ("main", 7)]),
    (7, 10, [("main", 5)]),
]


class ConsumersTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source = self.folder / "app.c"
        source.write_text("".join(f"text{line}\n" for line in range(1, 8)))
        script = "# cmdline : /usr/bin/perf record -g app\n"
        for thread, count, frames in STACKS:
            chain = "".join(f"\t40{line}000 {name} (/bin/app)\n  {source}:{line}\n" for name, line in frames)
            script += f"app 7/{thread} 1.1: 1000 cycles:\n{chain}\n" * count
        (self.folder / "p").write_text(script)

    def assert_prints(self, options: str, consumer: str, *lines: str) -> None:
        """Writes the report to `out`, runs the consumer, and looks for each regular expression at a line's start."""
        subprocess.run([OPREPORT, "--no-config", "--input", "p", "-o", "out", *options.split()],
                       cwd=self.folder, check=True)
        result = subprocess.run(consumer, shell=True, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        for line in lines:
            self.assertRegex(result.stdout, "(?m)^ *" + line)

    def test_pprof(self) -> None:
        options = "--format=pprof --separate=tid --label host=web1"
        self.assert_prints(options, "go tool pprof -top out",
                           r"50 .* 70 +\S+ +fib$", r"40 .* 40 +\S+ +hash$", r"10 .* 100 +\S+ +main$")
        self.assert_prints(options, "go tool pprof -top -sample_index=cycles_event out", r"50000 .* 70000 +\S+ +fib$")
        self.assert_prints(options, "go tool pprof -list fib out", "50 +50 +2:text2", r"\. +20 +4:text4")
        self.assert_prints(options, "go tool pprof -tags out", "100.*: web1", "60.*: 7", "40.*: 8")

    def test_callgrind_annotate(self) -> None:
        self.assert_prints("--format=callgrind", "callgrind_annotate --threshold=100 out",
                           "100 .*PROGRAM TOTALS", "50 .*:fib ", "40 .*:hash ", "10 .*:main ", "50 .* text2$")
        self.assert_prints("--format=callgrind", "callgrind_annotate --inclusive=yes --auto=no out",
                           "70 .*:fib ", "40 .*:hash ", "100 .*:main ")

    def test_op2calltree(self) -> None:
        self.assert_prints("-gdf", "op2calltree <out && callgrind_annotate --auto=no oprof.out.*",
                           "100 .*PROGRAM TOTALS", "50 .*:fib$", "40 .*:hash$", "10 .*:main$")

    @unittest.skipUnless(shutil.which("gprof2dot"), "gprof2dot is not installed, and Debian does not package it")
    def test_gprof2dot(self) -> None:
        self.assert_prints("-cgf", "gprof2dot -f oprofile out",
                           r'.*fib\\n70.00%\\n\(50.00%\)', r'.*main\\n100.00%\\n\(10.00%\)')
