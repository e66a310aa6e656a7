"""Compares folded stacks with the call chains that perf script --inline prints.

A chain agrees with a stack if they are equally deep and have the same names. Some of perf's names cannot be held
against ours: where a function has aliases, either may be chosen, and addr2line calls an innermost inlined function
that has no linkage name after the function that holds it. And in some processes, perf cannot unwind past the C
library.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path

Stack = tuple[bytes, ...]  # innermost first
Chain = tuple[bytes | None, ...]  # None matches any name

FRAME = re.compile(rb"\s*([0-9a-f]+) (.*) \((.*)\)$")
# What a compiler adds to the name of a copy or a part, and what tells the kinds of constructors apart.
VARIANT = re.compile(rb"\..*|(?<=[CD])[0-5](?=[EI])")


def compare_callers(folded: Path, script: Path) -> tuple[int, int, int]:
    """Numbers of samples: perf's that agree with one of our stacks, those that only start one, and all."""
    stacks = _stacks(folded)
    chains = Counter(_chains(script))
    having: dict[tuple[int, bytes | None], list[Stack]] = defaultdict(list)
    for stack in stacks:
        for depth, name in enumerate(stack):
            having[depth, name].append(stack)
            having[depth, None].append(stack)

    found = shorter = 0
    for chain, count in chains.items():
        candidates = min((having[place] for place in enumerate(chain)), key=len)
        agreeing = [stack for stack in candidates if _starts_with(stack, chain)]
        found += count if agreeing else 0
        shorter += count if agreeing and len(chain) not in map(len, agreeing) else 0
    return found, shorter, max(chains.total(), stacks.total())


def _starts_with(stack: Stack, chain: Chain) -> bool:
    return len(chain) <= len(stack) and all(one in (None, other) for one, other in zip(chain, stack))


def _stacks(folded: Path) -> Counter[Stack]:
    stacks: Counter[Stack] = Counter()
    with open(folded, "rb") as lines:
        for line in lines:
            names, count = line.rsplit(b" ", 1)
            stacks[tuple(VARIANT.sub(b"", name) for name in names.split(b";")[:0:-1])] += int(count)
    return stacks


def _chains(script: Path) -> Iterator[Chain]:
    with open(script, "rb") as lines:
        for is_frames, group in groupby(lines, lambda line: line.startswith(b"\t")):
            if is_frames:
                yield tuple(_names([found for found in map(FRAME.match, group) if found]))


def _names(frames: list[re.Match[bytes]]) -> Iterator[bytes | None]:
    # Where the copy of the stack runs out, perf adds a frame at an address that is none.
    if len(frames) > 1 and frames[-1][3] == b"[unknown]":
        frames.pop()
    for frame, outer in zip_longest(frames, frames[1:]):
        may_be_misnamed = outer and outer[1] == frame[1] and frame[3] != b"inlined"
        yield VARIANT.sub(b"", frame[2]) if frame[2].startswith(b"_Z") and not may_be_misnamed else None
