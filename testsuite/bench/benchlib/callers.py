"""Compares folded stacks with the call chains that perf script --inline prints.

A chain agrees with a stack if they are equally deep and have the same names. Some of perf's names cannot be held
against ours: where a function has aliases, either may be chosen, and addr2line calls an innermost inlined function
that has no linkage name after the function that holds it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

Chain = tuple[bytes | None, ...]  # innermost first; None matches any name

FRAME = re.compile(rb"\s*([0-9a-f]+) (.*) \((.*)\)$")
# What a compiler adds to the name of a copy or a part, and what tells the kinds of constructors apart.
VARIANT = re.compile(rb"\..*|(?<=[CD])[0-5](?=[EI])")


def compare_callers(folded: Path, script: Path) -> tuple[int, int]:
    """The number of samples whose stacks agree, and the greater of the two totals."""
    ours: dict[int, Counter[tuple[bytes, ...]]] = defaultdict(Counter)
    with open(folded, "rb") as lines:
        for line in lines:
            stack, count = line.rsplit(b" ", 1)
            names = tuple(VARIANT.sub(b"", name) for name in stack.split(b";")[:0:-1])
            ours[len(names)][names] += int(count)
    chains = Counter(_chains(script))
    total = max(chains.total(), sum(stacks.total() for stacks in ours.values()))

    agreeing = 0
    for chain in sorted(chains, key=lambda chain: chain.count(None)):
        left, stacks = chains[chain], ours[len(chain)]
        for names in stacks:
            if left and stacks[names] and all(one in (None, other) for one, other in zip(chain, names)):
                taken = min(left, stacks[names])
                stacks[names] -= taken
                left -= taken
        agreeing += chains[chain] - left
    return agreeing, total


def _chains(script: Path) -> Iterator[Chain]:
    with open(script, "rb") as lines:
        for is_frames, group in groupby(lines, lambda line: line.startswith(b"\t")):
            if is_frames:
                yield tuple(_names([found for found in map(FRAME.match, group) if found]))


def _names(frames: list[re.Match[bytes]]) -> Iterator[bytes | None]:
    # Where the copy of the stack runs out, perf adds a frame at an address that is none.
    if len(frames) > 1 and frames[-1][3] == b"[unknown]":
        frames.pop()
    for _, group in groupby(frames, lambda frame: frame[1]):
        at_address = list(group)
        for frame in at_address:
            is_misnamed = frame is at_address[0] and len(at_address) > 1 and frame[3] != b"inlined"
            yield VARIANT.sub(b"", frame[2]) if frame[2].startswith(b"_Z") and not is_misnamed else None
