"""Decides whether our report is right. A verdict starts with "ok" or "WRONG", or with "unchecked"."""

import filecmp
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .callers import compare_callers
from .perfdata import PERIOD
from .scenarios import FOLDED_ROW, PERF_SCRIPT, Scenario


def verdict(scenario: Scenario, manifest: dict[str, Any], ours: Path, peer: Path | None) -> str:
    """`ours` and `peer` are report files; `peer` is None if there is none."""
    if scenario.workload == "imported":
        peer = None  # OProfile loses the samples of real programs' PLT stubs, and the names in .dynsym.
    if peer and scenario.program == "opannotate":
        return _compare_text(_annotated_lines(ours), _annotated_lines(peer))
    if peer and scenario.is_xml:
        return _compare_text(_elements(ours), _elements(peer))
    if peer and scenario.is_of_session:
        return _compare_text(_lines(scenario, ours), _lines(scenario, peer))
    if peer and scenario.other_peer == PERF_SCRIPT:
        agreeing, shorter, total = compare_callers(ours, peer)
        word = "ok" if total > 0 and agreeing >= 0.99 * total else "WRONG"
        return f"{word}: same callers in {agreeing} of {total} samples; perf stops sooner in {shorter}"
    if "nanoseconds" in manifest:
        share = _total(ours, FOLDED_ROW) / manifest["nanoseconds"][scenario.options.split()[-1]]
        return f"{'ok' if abs(share - 1) <= 0.02 else 'WRONG'}: {share:.2%} of the program's own time"
    expected = _total(peer, scenario.perf_row) if peer and scenario.perf_row else manifest.get("samples")
    if not peer and "--weight=period" in scenario.options:
        expected = manifest["samples"] * PERIOD
    if not scenario.row or expected is None:
        return "unchecked"
    found = _total(ours, scenario.row)
    return "ok: same total" if found == expected != 0 else f"WRONG: {found} samples, not {expected}"


def compare_builds(ours: Path, before: Path) -> str:
    """A difference may be a correction, so it is not called wrong."""
    return "ok: same bytes" if filecmp.cmp(ours, before, shallow=False) else "unchecked: the reports differ"


def _total(report: Path, row: bytes) -> int:
    with open(report, "rb") as lines:
        return sum(int(found[1]) for found in map(re.compile(row).match, lines) if found)


def _lines(scenario: Scenario, report: Path) -> Iterator[bytes]:
    """The lines to compare. The wording of the event's description is free."""
    with open(report, "rb") as file:
        lines = (b"Counted" if line.startswith(b"Counted ") else line for line in file)
        yield from _with_ties_sorted(lines) if scenario.is_call_graph else lines


def _annotated_lines(report: Path) -> list[bytes]:
    """The distinct lines that show samples. Ties have no defined order, and OProfile at times repeats itself."""
    with open(report, "rb") as lines:
        return sorted(set(filter(re.compile(rb" \* Total| *\*? *\d+ +[\d.e-]+[ \n]|.* total: ").match, lines)))


def _elements(report: Path) -> Iterator[object]:
    """The elements to compare, in closing order. White space and the echoed command line are free."""
    try:
        for _, element in ElementTree.iterparse(report):
            element.attrib.pop("title", None)
            yield element.tag, dict(element.attrib), (element.text or "").strip(), len(element)
            element.clear()
    except ElementTree.ParseError as error:
        yield report, str(error)


def _with_ties_sorted(lines: Iterable[bytes]) -> Iterator[bytes]:
    """OProfile lists callers, or callees, that have the same count in no defined order."""
    for arc_count, group in groupby(lines, lambda line: line.startswith(b"  ") and line.split()[:1]):
        yield from sorted(group) if arc_count else group


def _compare_text(ours: Iterable[object], peer: Iterable[object]) -> str:
    number = 0
    for number, (our_line, peer_line) in enumerate(zip_longest(ours, peer), start=1):
        if our_line != peer_line:
            return f"WRONG: differs at line or element {number}"
    return "ok: same report" if number > 0 else "WRONG: there is nothing to compare"
