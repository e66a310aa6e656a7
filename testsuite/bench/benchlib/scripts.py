"""Writes the profile of a large scripted program, as Node and as py-spy would."""

import json
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from .activity import MAX_STACK_DEPTH, Zipf

FUNCTIONS = 10_000
FUNCTIONS_A_FILE = 20
LINES_A_FUNCTION = 30
PERIOD = 0.01  # py-spy's, in seconds


def _call_tree(rng: Random, size: int) -> list[tuple[int, ...]]:
    """The stack of each node, outermost function first. The tree grows by short chains of calls."""
    stacks: list[tuple[int, ...]] = [()]
    known = set(stacks)
    for function in Zipf(rng, list(range(FUNCTIONS)), 0.7).draw(size):
        callers = rng.choice(stacks) if rng.random() < 0.4 else stacks[-1]
        stack = (*callers, function) if len(callers) < MAX_STACK_DEPTH else (function,)
        if stack not in known:
            known.add(stack)
            stacks.append(stack)
    return stacks


def _describe(function: int) -> tuple[str, str, int]:
    """Its name, its file without an extension, and its first line."""
    module, number = divmod(function, FUNCTIONS_A_FILE)
    return f"handleRequest{function}", f"/srv/shop/src/module{module}/index", 1 + number * LINES_A_FUNCTION


def _draw(rng: Random, nodes: int, count: int) -> list[int]:
    return Zipf(rng, rng.sample(range(1, nodes), nodes - 1), 0.9).draw(count)


def _write(path: Path, document: dict[str, Any]) -> None:
    path.write_text(json.dumps(document, separators=(",", ":")))


def write_cpuprofile(path: Path, rng: Random, size: int, count: int) -> None:
    stacks = _call_tree(rng, size)
    samples = [index + 1 for index in _draw(rng, len(stacks), count)]
    hits = Counter(samples)
    nodes: dict[tuple[int, ...], dict[str, Any]] = {}
    for number, stack in enumerate(stacks, start=1):
        name, file, line = _describe(stack[-1]) if stack else ("(root)", "", 0)
        nodes[stack] = {"id": number, "hitCount": hits[number],
                        "callFrame": {"functionName": name, "scriptId": "80", "url": file and f"file://{file}.js",
                                      "lineNumber": line - 1, "columnNumber": 17 if stack else -1}}
        if stack:
            nodes[stack[:-1]].setdefault("children", []).append(number)
        if hits[number]:
            ticks = hits[number] - hits[number] // 3, hits[number] // 3
            nodes[stack]["positionTicks"] = [{"line": line + at, "ticks": each}
                                             for at, each in enumerate(ticks) if each]
    deltas = rng.choices(range(1010, 1300), k=count)
    _write(path, {"nodes": list(nodes.values()), "startTime": 0, "endTime": sum(deltas), "samples": samples,
                  "timeDeltas": deltas})


def write_speedscope(path: Path, rng: Random, size: int, threads: int, count: int) -> None:
    """Each thread has `count` samples."""
    stacks = _call_tree(rng, size)
    drawn = _draw(rng, len(stacks), threads * count)
    profiles = [{"type": "sampled", "name": f'Thread {100 + number} "worker"', "unit": "seconds", "startValue": 0.0,
                 "endValue": count * PERIOD, "samples": [stacks[index] for index in drawn[number::threads]],
                 "weights": [PERIOD] * count} for number in range(threads)]
    frames = [{"name": name, "file": f"{file}.py", "line": line, "col": None}
              for name, file, line in map(_describe, range(FUNCTIONS))]
    _write(path, {"profiles": profiles, "shared": {"frames": frames}})
