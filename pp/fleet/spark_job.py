"""Adds up the recordings of a fleet with Apache Spark, by running opreport on each in the executors.

    spark-submit spark_job.py MANIFEST OUTPUT [OPTION]... [-- OPTIONS OF OPREPORT]

MANIFEST is a CSV file with a row for each recording: its `path`, and in any other columns its labels.
The new folder OUTPUT gets totals.parquet, a folded file for each event, and problems.csv.
The driver and the executors must see the recordings and OUTPUT at the same paths.
"""

import argparse
import csv
import io
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pyspark.sql import SparkSession, functions  # type: ignore[import]

KEYS = {"symbol": ["event", "app", "image", "build_id", "symbol"], "stack": ["event", "build_id", "stack"]}
SUMS = {"symbol": ["samples", "period"], "stack": ["weight"]}
# The job's own columns. No label has = in its name.
PROBLEM = ["=path", "=outcome", "=message"]
FOLDED = "=folded"
TIMES = "=times"
RECORDINGS_A_TASK = 50
UNKNOWN = "[unknown]"

Row = tuple[str | int | None, ...]


class Recording(NamedTuple):
    path: str
    labels: tuple[str, ...]


class Refused(Exception):
    """opreport could not report on a recording."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--by", choices=list(KEYS), default="symbol", help="what to sum by (default: symbol)")
    parser.add_argument("--weight", choices=["period", "samples"], default="period",
                        help="what stacks count (default: period, which adds up over any sampling rates)")
    parser.add_argument("--opreport", default="opreport", help="the program, as the executors find it")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one run of opreport (default: 600)")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:end])
    options.passed_on = words[end + 1:]
    return options


def read_manifest(manifest: Path, by: str) -> tuple[list[str], list[Recording]]:
    """The names of the labels, and the recordings. Paths count from the manifest's folder."""
    with manifest.open(newline="", encoding="utf-8-sig") as file:
        reader = csv.reader(file, strict=True, skipinitialspace=True)
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
    if len(rows) < 2 or "path" not in rows[0][1]:
        raise ValueError("it must start with column names, separated by commas, of which one is `path`; "
                         "then comes a row for each recording")
    header = rows[0][1]
    place = header.index("path")
    labels = header[:place] + header[place + 1:]
    # To Spark, names that differ only in case are the same.
    taken = {"path", *KEYS[by], *SUMS[by]}
    for label in labels:
        if label.lower() in taken or not re.fullmatch(r"\w+", label):
            raise ValueError(f"line {rows[0][0]}: the label {label!r} needs a name of its own, of letters and digits")
        taken.add(label.lower())
    recordings = []
    for line, row in rows[1:]:
        if len(row) != len(header) or not row[place]:
            raise ValueError(f"line {line}: a row needs a path, and {len(header)} cells as the header has")
        path = manifest.absolute().parent / row.pop(place)
        recordings.append(Recording(str(path), tuple(row)))
    return labels, recordings


class Reporter:
    """Runs opreport on one recording, and keeps its warnings."""

    def __init__(self, options: argparse.Namespace, path: str):
        self.warnings: list[str] = []
        self._options = options
        self._path = path

    def symbols(self) -> list[Row]:
        return [(*(row[key] for key in KEYS["symbol"]), self._folded_name(row),
                 whole_number(row["samples"]), whole_number(row["period"]))
                for row in self._table("--symbols")]

    def stacks(self) -> list[Row]:
        """A stack starts with its program, whose build id it gets."""
        table = self._table("--inclusive")
        builds: dict[str, set[str]] = {}
        for row in table:
            if row["image"] == row["app"]:
                builds.setdefault(frame_text(base_name(row["app"])), set()).add(row["build_id"])
        build_ids = {program: found.pop() for program, found in builds.items() if len(found) == 1}
        rows: list[Row] = []
        for event in sorted({row["event"] for row in table}):
            chosen = "event:" + event.replace(",", r"\,")
            for line in self._run("--format=folded", f"--weight={self._options.weight}", chosen).split("\n")[:-1]:
                stack, _, weight = line.rpartition(" ")
                rows.append((event, build_ids.get(stack.partition(";")[0], ""), stack, stack, whole_number(weight)))
        return rows

    def _table(self, kind: str) -> list[dict[str, str]]:
        csv.field_size_limit(sys.maxsize)
        text = self._run("--format=csv", kind, "--merge=cpu,tgid,unitmask")
        # opreport puts an apostrophe before what a spreadsheet would take for a formula.
        return [{key: re.sub(r"^'(?=[-=+@\t\r])", "", cell) for key, cell in row.items()}
                for row in csv.DictReader(io.StringIO(text, newline=""))]

    def _run(self, *words: str) -> str:
        command = [self._options.opreport, "--no-config", "--jobs=1", "--input", self._path,
                   *self._options.passed_on, *words]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False,
                                  timeout=self._options.timeout)
        except subprocess.TimeoutExpired as late:
            raise Refused(f"opreport took more than {late.timeout:g} seconds") from late
        said = done.stderr.decode(errors="replace").splitlines()
        if done.returncode != 0:
            raise Refused(" ".join(said) or f"opreport ended with status {done.returncode}")
        self.warnings += [line for line in said if line not in self.warnings]
        return done.stdout.decode(errors="replace")

    @staticmethod
    def _folded_name(row: dict[str, str]) -> str:
        """As --format=folded writes a sample without callers."""
        name = row["symbol"]
        if name == "(no symbols)" and row["image"] != UNKNOWN:
            name = "[" + base_name(row["image"]).removeprefix("[").removesuffix("]") + "]"
        return ";".join(map(frame_text, [name] if row["app"] == UNKNOWN else [base_name(row["app"]), name]))


def whole_number(text: str) -> int:
    if "." in text:
        raise Refused("a weight has a fraction: add such profiles up with opreport itself")
    return int(text)


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def frame_text(name: str) -> str:
    return name.replace(";", ":").replace("\n", " ")


def rows_of(recording: Recording, options: argparse.Namespace) -> Iterator[Row]:
    """Its costs, and its problem if it has one. Problems are rows too, so a retried task counts none twice."""
    reporter = Reporter(options, recording.path)
    no_cost = [None] * (len(recording.labels) + len(KEYS[options.by]) + 1 + len(SUMS[options.by]))
    try:
        rows = reporter.symbols() if options.by == "symbol" else reporter.stacks()
    except Refused as reason:
        yield (recording.path, "damaged", str(reason), *no_cost)
        return
    if reporter.warnings:
        yield (recording.path, "warning", " ".join(reporter.warnings), *no_cost)
    for row in rows:
        yield (None, None, None, *recording.labels, *row)


def add_up(spark: Any, labels: list[str], recordings: list[Recording], options: argparse.Namespace) -> Any:
    keys = [*PROBLEM, *labels, *KEYS[options.by], FOLDED]
    sums = SUMS[options.by]
    schema = ", ".join([*(f"`{key}` string" for key in keys), *(f"{name} long" for name in sums)])
    tasks = max(4 * spark.sparkContext.defaultParallelism, len(recordings) // RECORDINGS_A_TASK)
    rows = spark.sparkContext.parallelize(recordings, min(tasks, len(recordings)))
    table = spark.createDataFrame(rows.flatMap(lambda each: rows_of(each, options)), schema, verifySchema=False)
    return table.groupBy(*keys).agg(functions.count("*").alias(TIMES),
                                    *(functions.sum(name).alias(name) for name in sums))


def write_folded(totals: Any, weight: str, folder: Path) -> None:
    lines = totals.groupBy("event", FOLDED).agg(functions.sum(weight).alias("weight"))
    taken: Counter[str] = Counter()
    for (event,) in sorted(totals.select("event").distinct().collect()):
        stem = re.sub(r"[^\w.-]", "_", event)
        taken[stem] += 1  # cycles:u and cycles/u
        name = stem + (f"+{taken[stem]}" if taken[stem] > 1 else "") + ".folded"
        with (folder / name).open("x", encoding="utf-8", newline="") as file:
            for _, stack, count in lines.where(lines.event == event).orderBy(FOLDED).toLocalIterator():
                file.write(f"{stack} {count}\n")


def write_results(summed: Any, count: int, options: argparse.Namespace, folder: Path) -> str:
    """Returns a summary. Exits if no recording could be read, as when an option for opreport is wrong."""
    found = summed.where(summed[PROBLEM[0]].isNotNull()).select(*PROBLEM, TIMES).collect()
    problems = sorted(tuple(problem) for *problem, times in found for _ in range(times))
    for path, outcome, message in problems:
        if outcome == "damaged":
            print(f"left out: {path}: {message}", file=sys.stderr)
    outcomes = Counter(outcome for _, outcome, _ in problems)
    if outcomes["damaged"] == count:
        sys.exit("none of the recordings could be read")
    with (folder / "problems.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([[name.lstrip("=") for name in PROBLEM], *problems])

    totals = summed.where(summed[PROBLEM[0]].isNull()).drop(*PROBLEM, TIMES)
    totals.drop(FOLDED).write.parquet(f"file:{folder / 'totals.parquet'}")
    write_folded(totals, options.weight if options.by == "symbol" else "weight", folder)
    return (f"{count} recordings: {count - outcomes['damaged']} added up, {outcomes['warning']} of them with "
            f"warnings; {outcomes['damaged']} damaged and left out")


def main() -> None:
    options = parse_arguments()
    try:
        labels, recordings = read_manifest(options.manifest, options.by)
    except (OSError, ValueError, csv.Error) as problem:
        sys.exit(f"{options.manifest}: {problem}")
    output = options.output.absolute()
    if output.exists() or not output.parent.is_dir():
        sys.exit(f"{options.output}: the output must be a new folder, inside one that exists")

    # The output gets its name only once it is whole.
    with SparkSession.builder.appName("opsift fleet").getOrCreate() as spark, \
            tempfile.TemporaryDirectory(prefix=output.name + ".", dir=output.parent) as scratch:
        partial = Path(scratch, "partial")
        partial.mkdir()
        shutil.copymode(output.parent, scratch)  # the executors may be other users
        shutil.copymode(output.parent, partial)
        summed = add_up(spark, labels, recordings, options).persist()
        summary = write_results(summed, len(recordings), options, partial)
        partial.rename(output)
    print(summary)


if __name__ == "__main__":
    main()
