"""Records real programs with perf record and valgrind. The results differ from run to run."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = """
#include <map>
#include <regex>
#include <sstream>
std::map<std::string, int> count_words(std::istream& in) {
    std::map<std::string, int> counts;
    const std::regex word("[a-z]+");
    for (std::string text; in >> text;)
        counts[text] += std::regex_match(text, word);
    return counts;
}
"""
COMPILE_FOR_SECONDS = 'while ((SECONDS < $0)); do g++ -O2 -S -o words.s words.cpp || exit; done'
REPORT_UNTIL_SIZE = """
while (($(stat -c %s "$2") < $3)); do
    for options in -c '-l -d -g' '-X -l' '-l -D smart -s symbol'; do
        "$0" --jobs=1 --session-dir="$1" $options >/dev/null || exit
    done
done
"""
ENCODE_JSON = """
import json
numbers = list(range(1000))
for _ in range(10_000):
    json.dumps(numbers)
"""
COMPILE = "-O2 -c words.cpp -o /dev/null"
BUILD = f"for round in 1 2 3 4; do g++ {COMPILE} & clang++ {COMPILE} || exit; wait; done"


class CannotRecord(Exception):
    pass


def record_compiler(path: Path, seconds: int) -> list[str]:
    """Writes `path`, and returns the images that got samples."""
    with tempfile.TemporaryDirectory() as scratch:
        with open(os.path.join(scratch, "words.cpp"), "w") as source:
            source.write(SOURCE)
        _perf("record", "--no-buildid-cache", "-e", "cpu-clock", "-F", "10000", "-o", path,
              "--", "bash", "-c", COMPILE_FOR_SECONDS, str(seconds), cwd=scratch)
    return _sampled_images(path)


def record_as_users_do(folder: Path, options: str, command: str) -> tuple[int, list[str]]:
    """Writes perf.data, with `folder` as the home of perf's cache. Returns its samples and its images."""
    (folder / "words.cpp").write_text(SOURCE)
    (folder / "encode.py").write_text(ENCODE_JSON)
    _perf("--buildid-dir", folder / ".debug", "record", "-e", "cpu-clock", *options.split(), "-o", "perf.data",
          *([] if os.geteuid() == 0 else ["--user-callchains"]), "--", "sh", "-c", command, cwd=str(folder))
    counted = re.search(r"SAMPLE events: *(\d+)", _perf("report", "--stats", "-i", folder / "perf.data"))
    if not counted:
        raise CannotRecord("it got no samples")
    return int(counted[1]), _sampled_images(folder / "perf.data")


def record_reports(path: Path, opreport: Path, session: Path, size: int) -> list[str]:
    """Records `opreport`, with copies of its stack, until `path` has `size` bytes. Returns the images as above."""
    _perf("record", "--no-buildid-cache", "-e", "cpu-clock", "-F", "4000", "--call-graph", "dwarf", "-o", path,
          *([] if os.geteuid() == 0 else ["--user-callchains"]),
          "--", "bash", "-c", REPORT_UNTIL_SIZE, opreport, session, path, str(size))
    return _sampled_images(path)


def record_switches(path: Path, relay: Path, switches: int) -> dict[str, int]:
    """Records the stack and the waker of each switch. Returns each event's total, as `relay` measured it."""
    lives = _perf("record", "--no-buildid-cache", "--no-buildid", "--mmap-pages=128M", "-e", "cpu-clock/freq=999/",
                  "-e", "sched:sched_switch", "-e", "sched:sched_waking", "-g", "--switch-events", "-o", path,
                  "--", relay, str(switches))
    return dict(zip(("event:wall", "event:critical-path"), map(int, lives.split())))


def count_compiler(path: Path) -> int:
    """Runs g++'s compiler proper under callgrind, with a cost for each instruction. Returns their total."""
    try:
        source = subprocess.run(["g++", "-E", "-xc++", "-"], input=SOURCE, text=True, capture_output=True, check=True)
        compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
        subprocess.run(["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes", f"--callgrind-out-file={path}",
                        compiler, "-quiet", "-fpreprocessed", "-o", os.devnull],
                       input=source.stdout, text=True, check=True)
    except FileNotFoundError as missing:
        raise CannotRecord(f"{missing.filename} is not installed") from None
    return int(path.read_bytes().rpartition(b"totals:")[2])


def _sampled_images(path: Path) -> list[str]:
    listing = _perf("buildid-list", "--with-hits", "-i", path).replace("[kernel.kallsyms]", "/proc/kallsyms")
    return list(filter(os.path.exists, re.findall(r" (/.*)", listing)))


def print_samples(recording: Path, text: Path) -> None:
    """Writes what perf script prints."""
    try:
        with open(text, "wb") as file:
            subprocess.run(["perf", "script", "--no-inline", "-i", recording], stdout=file, check=True)
    except FileNotFoundError:
        raise CannotRecord("perf is not installed") from None


def _perf(*arguments: str | Path, cwd: str | None = None) -> str:
    try:
        return subprocess.run(["perf", *arguments], cwd=cwd, capture_output=True, text=True, check=True).stdout
    except FileNotFoundError:
        raise CannotRecord("perf is not installed") from None
    except subprocess.CalledProcessError as error:
        raise CannotRecord(error.stderr.strip()) from None
