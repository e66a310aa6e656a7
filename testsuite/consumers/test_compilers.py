"""Compilers, linkers and BOLT take the profile of a real recording, and are seen to apply it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

OPREPORT = Path(os.environ.get("OPREPORT", Path(__file__).parents[2] / "build/opreport")).resolve()
CLANG = "clang++-22 -O2 -gline-tables-only -fdebug-info-for-profiling"

SOURCE = """
#include <algorithm>
#include <cstdio>
#include <vector>
long touched[4096] = {1}, spare[4096] = {1};
static inline unsigned mix(unsigned x) { return (x ^ x >> 15) * 0x2c1b3c6d + 3; }
struct table {
    table(unsigned x) { for (unsigned& cell : cells) cell = x = mix(x); }
    unsigned cells[512];
};
__attribute__((noinline)) unsigned unused(unsigned x) { return printf("%ld", spare[x]); }
__attribute__((noinline)) unsigned warm(unsigned x) {
    table sorted(x);
    std::sort(sorted.cells, sorted.cells + 512);
    return sorted.cells[7];
}
__attribute__((noinline)) unsigned hot(unsigned x) {
    for (int i = 0; i < 99999; i++)
        x = x % 3 == 0 ? mix(x + i) : mix(x) + 1;
    return x;
}
int main(int argc, char**) {
    unsigned x = argc > 5 ? unused(argc) : touched[2048 + argc]++;
    for (int i = 0; i < 1500; i++)
        x = warm(hot(x));
    return x == 42;
}
"""
GO_SOURCE = """package main

var table [256]uint32

func step(x uint32) uint32 {
\tfor i := uint32(0); i < 4; i++ {
\t\tif x&1 == 0 { x = x*31 + table[x&255] } else { x = x>>1 ^ table[x>>24] + i }
\t\tif x%7 == 0 { table[x&255] = x*x + i; x += table[i] * 3 } else { x = x*x + 12345 }
\t\tif x%11 == 0 { table[i] ^= x; x -= table[x>>8&255] + table[x>>16&255] }
\t}
\treturn x
}

func twice(x uint32) uint32 {
\treturn step(x) + 1
}

func main() {
\tx := uint32(1)
\tfor i := 0; i < 20000000; i++ {
\t\tx = twice(x)
\t}
\tprintln(x)
}
"""


def counts_of(profile: str) -> list[str]:
    """Each line's count after the calls that hold it. Totals are left out: llvm-profgen's are of bytes."""
    path: list[str] = []
    counts = []
    for line in profile.splitlines():
        depth = len(line) - len(line.lstrip())
        if re.fullmatch(r" +[\d.]+: \d+( .*)?", line):
            counts.append(" > ".join([*path[:depth], line.strip()]))
        else:
            path[depth:] = [re.sub(r"(:\d+)+$", "", line.strip())]
    return sorted(counts)


class CompilersTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "a.cpp").write_text(SOURCE)

    def shell(self, command: str) -> str:
        """With standard error."""
        result = subprocess.run(command.replace("opreport", f"{OPREPORT} --no-config"), shell=True, cwd=self.folder,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def record(self, build: str, options: str = "-e cpu-clock:u -F 5000") -> None:
        if not shutil.which(build.split()[0]):
            self.skipTest(f"{build.split()[0]} is not installed")
        self.shell(build)
        record = f"perf record -q -N -o perf.data {options} ./a 2>/dev/null"
        if subprocess.run(record, shell=True, cwd=self.folder).returncode:
            self.skipTest("perf cannot record here")

    def test_clang_applies_the_counts(self) -> None:
        self.record(f"{CLANG} a.cpp -o a")
        remarks = self.shell(f"opreport --format=llvm-sample -o p && {CLANG} -c a.cpp -fprofile-sample-use=p "
                             "-Rpass-analysis=sample-profile")
        self.assertRegex(remarks, r"a.cpp:19:\d+: remark: Applied [1-9]\d+ samples from profile \(offset: 2")

    def test_the_counts_are_those_of_llvm_profgen(self) -> None:
        self.record(f"{CLANG} -no-pie a.cpp -o a")
        samples = re.findall(r"^S (\w+) (\d+)$", self.shell("opreport --format=bolt"), re.MULTILINE)
        ranges = "".join(f"{address}-{address}:{count}\n" for address, count in samples)
        (self.folder / "raw").write_text(f"{len(samples)}\n{ranges}0\n")
        self.shell("llvm-profgen-22 --binary=a --unsymbolized-profile=raw --use-offset=0 --format=text --output=theirs")
        ours = counts_of(self.shell("opreport --format=llvm-sample"))
        self.assertGreater(len(ours), 20)
        self.assertEqual(ours, counts_of((self.folder / "theirs").read_text()))

    def test_gcc_applies_the_counts(self) -> None:
        self.record("g++ -O2 -g a.cpp -o a")
        dump = self.shell("opreport --format=gcc-afdo -o p && g++ -O2 -c a.cpp -fauto-profile=p -fdump-ipa-afdo && "
                          "cat a.cpp.*.afdo")
        self.assertRegex(dump, r"(?s)\nunsigned int hot \([^}]*\[count: [1-9]\d\d")

    def test_lld_orders_the_functions(self) -> None:
        self.record(f"{CLANG} -ffunction-sections -c a.cpp && clang++-22 a.o -o a",
                    "-e cpu-clock:u -F 2000 --call-graph dwarf,4096 --user-callchains")
        for kind, expected in (("symbol", ["hot", "warm", "unused"]), ("call-graph", ["main", "hot", "unused"])):
            said = self.shell(f"opreport --format={kind}-order -o p && "
                              f"clang++-22 -fuse-ld=lld-22 a.o -Wl,--{kind}-ordering-file=p -o b")
            self.assertEqual(said, "")
            names = re.findall(r" T (\w+)", self.shell("nm -nC b"))
            self.assertEqual([name for name in names if name in expected], expected)

    def test_perf2bolt_finds_the_function(self) -> None:
        for flags in ("-pie", "-no-pie"):
            self.record(f"{CLANG} {flags} -Wl,--emit-relocs a.cpp -o a")
            converted = self.shell("opreport --format=bolt -o p && "
                                   "perf2bolt-22 a -p p --pa -ba -o fdata >log && cat fdata")
            in_hot = sum(map(int, re.findall(r"^1 _Z3hotj \w+ (\d+)$", converted, re.MULTILINE)))
            self.assertEqual(in_hot, int(self.shell("opreport -ln -i hot").split()[0]))

    def test_clang_moves_a_hot_variable(self) -> None:
        self.record(f"{CLANG} a.cpp -o a", "-e page-faults:u -c 1 -d")
        sections = self.shell("opreport --format=llvm-data -o p && "
                              "llvm-profdata-22 merge --memprof-version=4 p -o m && "
                              "clang++-22 -O2 -fdata-sections -fpartition-static-data-sections -fmemory-profile-use=m "
                              "-mllvm -memprof-annotate-static-data-prefix -c a.cpp && readelf -SW a.o")
        self.assertIn(".data.hot.touched", sections)
        self.assertIn(".data.unlikely.spare", sections)

    def test_go_inlines_a_hot_call_in_inlined_code(self) -> None:
        if not shutil.which("go") or "-pgo" not in self.shell("go help build"):
            self.skipTest("it needs Go 1.21 or later")
        (self.folder / "a.go").write_text(GO_SOURCE)
        self.record("go build -o a a.go", "-e cpu-clock:u -F 2000 --call-graph dwarf,1024 --user-callchains")
        self.assertNotIn("inlining call to step", self.shell("go build -gcflags=-m -o b a.go"))
        self.assertRegex(self.shell("opreport --format=pprof -o p && go build -pgo=p -gcflags=-m -o b a.go"),
                         r"a.go:15:\d+: inlining call to step")
        self.assertEqual(self.shell("opreport --format=csv -l p | cut -d, -f10,14 | sort"),
                         self.shell("opreport --format=csv -l | cut -d, -f10,14 | sort"))
