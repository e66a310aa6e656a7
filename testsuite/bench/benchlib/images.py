"""Builds the ELF images that generated profiles refer to, with as and ld."""

import json
import os
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from . import names

MTIME = 1_700_000_000  # of every image; sample file headers repeat it
SERVER_FUNCTIONS = 200_000
TOOL_FUNCTIONS = 3_000
DAEMON_FUNCTIONS = 5_000
LIBRARIES = 36
FUNCTIONS_PER_UNIT = 400
HEADER_LINES = 900


@dataclass(eq=False)
class Image:
    path: str
    build_id: str
    functions: list[tuple[int, int]]  # (address, size); an address is also the file offset

    @property
    def text_range(self) -> tuple[int, int]:
        """First and last-plus-one address of the code, in whole pages."""
        end = sum(self.functions[-1])
        return self.functions[0][0] & ~0xFFF, (end + 0xFFF) & ~0xFFF


@dataclass
class Images:
    server: Image  # C++, large
    tool: Image  # C++
    daemon: Image  # C
    libraries: list[Image]  # the second and every third after it are C++, the rest C


def load_or_build(folder: Path) -> Images:
    """The images under `folder`, which are built on first use."""
    index = folder / "index.json"
    if not index.exists():
        folder.mkdir(parents=True, exist_ok=True)
        index.write_text(json.dumps([asdict(image) for image in _build_all(folder)]))
    server, tool, daemon, *libraries = (Image(**fields) for fields in json.loads(index.read_text()))
    return Images(server, tool, daemon, libraries)


def _build_all(folder: Path) -> Iterator[Image]:
    yield build(folder / "server", names.cxx_name, SERVER_FUNCTIONS)
    yield build(folder / "tool", names.cxx_name, TOOL_FUNCTIONS)
    yield build(folder / "daemon", names.c_name, DAEMON_FUNCTIONS)
    for number in range(LIBRARIES):
        invent = names.cxx_name if number % 3 == 1 else names.c_name
        yield build(folder / f"libpart{number:02}.so", invent, 200 + 4000 // (number + 1))


def build(path: Path, invent: Callable[[random.Random], str], count: int) -> Image:
    rng = random.Random(path.name)
    symbols = names.distinct(invent, rng, count)
    kind = ["-shared"] if path.suffix == ".so" else ["-pie", "--entry=0x1000"]
    with tempfile.TemporaryDirectory() as scratch:
        objects: list[str] = []
        for first in range(0, count, FUNCTIONS_PER_UNIT):
            unit = f"unit{len(objects):03}"
            unit_symbols = symbols[first:first + FUNCTIONS_PER_UNIT]
            source = _unit_source(rng, f"/src/{path.stem}", unit, unit_symbols)
            _write_source_files(path.parent / "sources", source)
            objects.append(unit + ".o")
            subprocess.run(["as", "--gdwarf-5", f"--debug-prefix-map={scratch}=/src", "-o", objects[-1]],
                           input=source, text=True, cwd=scratch, check=True)
        subprocess.run(["ld", *kind, "--build-id", "-z", "noexecstack", "-o", path, *objects],
                       cwd=scratch, check=True)
    os.utime(path, (MTIME, MTIME))
    return Image(str(path), _build_id(path), _functions(path))


def _unit_source(rng: random.Random, folder: str, unit: str, symbols: list[str]) -> str:
    """Assembly for one compilation unit. A fifth of its line rows lie in a header."""
    out = [f'.file "{unit}.cpp"', f'.file 0 "/src" "{folder}/{unit}.cpp"', f'.file 1 "{folder}/{unit}.cpp"',
           f'.file 2 "{folder}/{rng.choice(names.NOUNS).lower()}.h"', ".text"]
    line = 1
    for symbol in symbols:
        if rng.random() < 0.7:
            out.append(f".globl {symbol}")
        out.append(f".p2align 4\n.type {symbol}, @function\n{symbol}:")
        for row in range(1 + min(int(rng.lognormvariate(1.7, 0.9)), 200)):
            line += rng.randint(1, 3)
            place = f"2 {rng.randint(1, HEADER_LINES)}" if row and rng.random() < 0.2 else f"1 {line}"
            out.append(f".loc {place}\nnop\n.skip {4 * rng.randint(1, 8) - 1}, 0x90")
        out.append(f"ret\n.size {symbol}, .-{symbol}")
    return "\n".join(out) + "\n"


def _write_source_files(root: Path, assembly: str) -> None:
    """Filler for the files that a unit's line rows refer to, at their paths below `root`."""
    last_lines = {"1": max(map(int, re.findall(r"\.loc 1 (\d+)", assembly))), "2": HEADER_LINES}
    for number, name in re.findall(r'\.file ([12]) "/(.*)"', assembly):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"    {path.stem}({line});\n" for line in range(1, last_lines[number] + 1)))


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True,
                          env={**os.environ, "LC_ALL": "C"}).stdout


def _build_id(path: Path) -> str:
    return _output("readelf", "--notes", path).split("Build ID:")[1].split()[0]


def _functions(path: Path) -> list[tuple[int, int]]:
    listing = _output("nm", "--numeric-sort", "--print-size", path)
    return [(int(address, 16), int(size, 16))
            for address, size in re.findall(r"^(\w+) (\w+) [Tt] ", listing, re.MULTILINE)]
