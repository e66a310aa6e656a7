"""Times commands."""

import os
import signal
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).resolve().parent.parent
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "DEBUGINFOD_URLS"} | {"LC_ALL": "C"}


def compile_tool(name: str, folder: Path, flags: Sequence[str] = ("-O3",)) -> Path:
    program = folder / name
    subprocess.run([os.environ.get("CC", "cc"), *flags, "-o", program, SOURCES / f"{name}.c"], check=True)
    return program


def _first_complaint(errors: Path) -> str:
    lines = errors.read_text(errors="replace").splitlines()
    return next((line[:100] for line in lines if line and not line.startswith("Using ")), "no message")


class Contestant:
    """One command, and the figures of its runs so far. It runs no more after a failure, or a run of over 5 s."""

    def __init__(self, command: Sequence[str | Path], report: Path, home: Path):
        """`home` has perf's cache, if any, and none of the user's settings."""
        self.command = [str(word) for word in command]
        self.report = report
        self._environment = ENVIRONMENT | {"HOME": str(home)}
        self.error: str | None = None
        self._runs: list[tuple[float, float, float]] = []

    def run(self, stopwatch: Path, timeout: float) -> None:
        if self.error or (self._runs and self._runs[-1][0] > 5):
            return
        errors, figures = self.report.with_suffix(".err"), self.report.with_suffix(".time")
        with open(self.report, "wb") as stdout, open(errors, "wb") as stderr:
            process = subprocess.Popen([stopwatch, figures, *self.command], stdin=subprocess.DEVNULL,
                                       stdout=stdout, stderr=stderr, cwd=self.report.parent, env=self._environment,
                                       start_new_session=True)
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            self.error = f"stopped after {timeout:g} s"
            return
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        wall, cpu, rss_kib, status = map(float, figures.read_text().split())
        figures.unlink()
        if status:
            self.error = f"status {status:.0f}: {_first_complaint(errors)}"
        else:
            self._runs.append((wall, cpu, rss_kib / 1024))

    def result(self) -> dict[str, Any]:
        if self.error:
            return {"command": self.command, "error": self.error}
        walls, cpus, sizes = zip(*self._runs)
        return {"command": self.command, "wall_s": statistics.median(walls), "cpu_s": statistics.median(cpus),
                "rss_mib": max(sizes), "runs": len(walls)}
