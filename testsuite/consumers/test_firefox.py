"""Firefox Profiler's own loader reads --format=firefox, and finds opreport's figures in it."""

import contextlib
import json
import os
import shutil
import struct
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

BUILD = Path(__file__).parents[2] / "build"
OPREPORT = Path(os.environ.get("OPREPORT", BUILD / "opreport")).resolve()
VIEWER = shutil.which("profiler-cli", path=f"{BUILD}/npm/node_modules/.bin:{os.environ['PATH']}")

SCRIPT = (
    "app 7/7 1.{0:03}000: 1000 cycles:\n\t1125 mix (inlined)\n\t1125 hash+0x5 (/app)\n\t1300 main+0x9 (/app)\n\n"
    "app 7/8 1.{0:03}100: 3000 cycles:\n\t1200 fib+0x1 (/app)\n\t1210 fib+0x11 (/app)\n\t1310 main+0x19 (/app)\n\n"
    "app 7/8 1.{0:03}200: 500 cycles:\n\t1140 hash+0x20 (/app)\n\t1220 fib+0x21 (/app)\n\t1310 main+0x19 (/app)\n\n")


def recording_of_a_wait() -> bytes:
    """In perf's pipe format: `work` runs for 5 ms, then `flush` is blocked for 20."""
    main, work, flush = 0x1010, 0x1110, 0x1210

    def record(kind: int, misc: int, body: bytes) -> bytes:
        return struct.pack("<IHH", kind, misc, 8 + len(body)) + body

    def attribute(config: int, period: int) -> bytes:
        ip_tid_time_chain_and_id, trailers_and_switches = 0x10027, 1 << 18 | 1 << 26
        fields = struct.pack("<IIQQQQQ", 1, 128, config, period, ip_tid_time_chain_and_id, 0, trailers_and_switches)
        return record(64, 0, fields.ljust(128, b"\0") + struct.pack("<Q", 100 + config))

    def task(ms: int) -> bytes:
        return struct.pack("<iiQ", 7, 7, (1000 + ms) * 10**6)

    def sample(config: int, ms: int, ip: int) -> bytes:
        return record(9, 2, struct.pack("<QQ", 100 + config, ip) + task(ms) + struct.pack("<QqQQ", 3, -512, ip, main))

    def other(kind: int, misc: int, ms: int, body: bytes = b"") -> bytes:
        return record(kind, misc, body + task(ms) + struct.pack("<Q", 100))

    return b"".join([b"PERFILE2", struct.pack("<Q", 16), attribute(0, 10**6), attribute(3, 1),
                     other(1, 2, 0, struct.pack("<iiQQQ8s", 7, 7, 0x1000, 0x1000, 0, b"//anon")),
                     *(sample(0, ms, work) for ms in range(1, 5)),
                     sample(3, 5, flush), other(14, 1 << 13, 5), other(14, 0, 25)])


@unittest.skipUnless(VIEWER, "profiler-cli is not installed; .ci/run consumers does that")
class FirefoxTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output_of(self, *command: Any) -> str:
        return subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.PIPE, text=True, timeout=60,
                              env=os.environ | {"PROFILER_CLI_SESSION_DIR": str(self.folder)}).stdout

    def ask(self, question: str) -> Any:
        return json.loads(self.output_of(VIEWER, *question.split(), "--session", "s", "--json"))

    def load(self, name: str) -> None:
        self.addCleanup(self.output_of, VIEWER, "stop", "--all")
        # It waits only half a second for its daemon, which on a busy machine comes up later.
        for command in [["load", name]] + [["status"]] * 20:
            with contextlib.suppress(subprocess.CalledProcessError):
                self.output_of(VIEWER, *command, "--session", "s")
                return
            time.sleep(1)
        self.fail(f"{name} did not load")

    def load_and_compare(self, options: str) -> Counter[tuple[int, str, str]]:
        """Returns the self and the total figure of each thread's functions. The session lasts until cleanup."""
        opreport = [OPREPORT, "--no-config", *options.split()]
        report = json.loads(self.output_of(*opreport, "--inline", "--inclusive", "--separate=tid", "--format=json"))
        event = report["events"][0]
        weight = event["weight"]
        ours: Counter[tuple[int, str, str]] = Counter()
        for row in report["rows"]:
            ours[row["tid"], row["symbol"], "self"] += row[weight]
            ours[row["tid"], row["symbol"], "total"] += row["inclusive_" + weight]

        self.output_of(*opreport, "--format=firefox", "-o", "out.json.gz")
        self.load("out.json.gz")
        scale = 10**6 if (weight, event["unit"]) == ("period", "nanoseconds") else 1
        theirs: Counter[tuple[int, str, str]] = Counter()
        for thread in self.ask("thread list")["threads"]:
            for function in self.ask(f"thread functions --limit 0 --thread {thread['threadHandle']}")["functions"]:
                for figure in ("self", "total"):
                    theirs[thread["tid"], function["name"], figure] += round(function[figure + "Samples"] * scale)
        self.assertEqual(+theirs, +ours)
        return theirs

    def test_script_text_with_recursion_and_inlined_frames(self) -> None:
        (self.folder / "p").write_text("".join(SCRIPT.format(ms) for ms in range(10)))
        figures = self.load_and_compare("--input p")
        self.assertEqual([figures[7, "mix", "self"], figures[7, "hash", "self"], figures[8, "fib", "total"]],
                         [10_000, 0, 35_000])

    def load_a_wait(self, event: str) -> Counter[tuple[int, str, str]]:
        (self.folder / "p").write_bytes(recording_of_a_wait())
        (self.folder / "tmp").mkdir()
        (self.folder / "tmp/perf-7.map").write_text("1000 100 main\n1100 100 work\n1200 100 flush\n")
        return self.load_and_compare(f"--root . --input p event:{event}")

    def test_wall_weighs_milliseconds(self) -> None:
        figures = self.load_a_wait("wall")
        self.assertEqual([figures[7, name, "total"] / 10**6 for name in ("main", "work", "flush")], [25, 5, 20])

    def test_a_wait_is_a_marker_with_its_stack(self) -> None:
        self.assertEqual(self.load_a_wait("cpu-clock")[7, "work", "self"], 4)
        (marker,) = self.ask("thread markers --list --thread t-0")["flatMarkers"]
        self.assertEqual((marker["name"], marker["duration"]), ("(blocked)", 20))
        frames = self.ask(f"marker stack {marker['handle']}")["stack"]["frames"]
        self.assertEqual([frame["name"] for frame in frames], ["flush", "main"])
