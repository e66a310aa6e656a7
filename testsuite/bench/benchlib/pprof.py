"""Writes stacks as a gzipped profile.proto that has the functions' names, as Go's runtime does."""

import gzip
import subprocess
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .activity import Place, Stack
from .images import Image

PERIOD = 10_000_000  # nanoseconds
MAPPING_SIZE = 1 << 32


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(encoded) + bytes([value])


def _field(number: int, body: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(body)) + body


def _numbers(*values: int) -> bytes:
    """A message whose fields 1, 2 and so on are these numbers."""
    return b"".join(_varint(number << 3) + _varint(value) for number, value in enumerate(values, start=1))


def _names(image: Image) -> list[str]:
    """Demangled, in the order of image.functions."""
    listing = subprocess.run(["nm", "--numeric-sort", "--print-size", "--demangle", image.path],
                             capture_output=True, text=True, check=True).stdout
    rows = (line.split(" ", 3) for line in listing.splitlines())
    return [row[3] for row in rows if len(row) == 4 and row[2] in ("T", "t")]


class _Tables:
    def __init__(self, images: list[Image]):
        self.fields: list[bytes] = []
        self._strings: dict[str, int] = {}
        self._functions: dict[Place, int] = {}
        self._locations: dict[Place, bytes] = {}
        self._mappings = {image: number for number, image in enumerate(images, start=1)}
        self._names = {image: _names(image) for image in images}
        self.string("")
        for image, number in self._mappings.items():
            self.fields.append(_field(3, _numbers(number, number * MAPPING_SIZE, (number + 1) * MAPPING_SIZE, 0,
                                                  self.string(image.path), self.string(image.build_id), 1)))

    def string(self, text: str) -> int:
        if text not in self._strings:
            self._strings[text] = len(self._strings)
            self.fields.append(_field(6, text.encode()))
        return self._strings[text]

    def location(self, place: Place) -> bytes:
        """Its id, encoded."""
        if place not in self._locations:
            image, address = place
            number, mapping = len(self._locations) + 1, self._mappings[image]
            self._locations[place] = _varint(number)
            line = _field(4, _numbers(self._function(image, address)))
            self.fields.append(_field(4, _numbers(number, mapping, mapping * MAPPING_SIZE + address) + line))
        return self._locations[place]

    def _function(self, image: Image, address: int) -> int:
        index = bisect_right(image.functions, address, key=lambda function: function[0]) - 1
        if (image, index) not in self._functions:
            number = self._functions[image, index] = len(self._functions) + 1
            self.fields.append(_field(5, _numbers(number, self.string(self._names[image][index]))))
        return self._functions[image, index]


def write_pprof(path: Path, images: list[Image], stacks: Iterable[Stack]) -> int:
    """Returns the number of samples."""
    tables = _Tables(images)
    counts = Counter(stacks)
    with gzip.open(path, "wb", compresslevel=6) as file:
        for kind, unit in ("samples", "count"), ("cpu", "nanoseconds"):
            file.write(_field(1, _numbers(tables.string(kind), tables.string(unit))))
        for (leaf, callers), count in counts.items():
            locations = b"".join(map(tables.location, (leaf, *callers)))
            file.write(_field(2, _field(1, locations) + _field(2, _varint(count) + _varint(count * PERIOD))))
        file.write(b"".join(tables.fields))
    return counts.total()
