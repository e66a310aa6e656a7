"""Writes OProfile session folders as operf leaves them on x86-64."""

import struct
from collections import Counter, defaultdict
from pathlib import Path

from .activity import Place
from .images import MTIME, Image

Context = tuple[int | str, int | str, int | str]  # tgid, tid, cpu

EVENT, EVENT_CODE, EVENT_COUNT, UNIT_MASK = "CPU_CLK_UNHALTED", 0x76, 100_000, 0
CPU_AMD64_GENERIC, CPU_MHZ = 69, 2600.0
MERGED = ("all", "all", "all")

HEADER = struct.pack("<4s6I4xdQ24x", b"DAE\n", 0x13, CPU_AMD64_GENERIC, EVENT_CODE, UNIT_MASK,
                     EVENT_COUNT, 0, CPU_MHZ, MTIME)
TABLE_SIZES = struct.Struct("<II24x")  # slots, and slots in use (slot 0 is reserved)
NODE = struct.Struct("<QII")  # key, count, next node of the same bucket
MIN_SLOTS = 128


class Session:
    """Collects samples, then writes them."""

    def __init__(self) -> None:
        self.samples = 0
        self._files: dict[tuple[Image, Image, Image | None, Context], Counter[int]] = defaultdict(Counter)

    def add_sample(self, app: Image, place: Place, context: Context = MERGED) -> None:
        image, address = place
        self._files[app, image, None, context][address] += 1
        self.samples += 1

    def add_arc(self, app: Image, caller: Place, callee: Place, count: int) -> None:
        self._files[app, caller[0], callee[0], MERGED][caller[1] << 32 | callee[1]] += count

    @property
    def files(self) -> int:
        return len(self._files)

    @property
    def keys(self) -> int:
        return sum(map(len, self._files.values()))

    def write(self, folder: Path) -> None:
        for identity, counts in self._files.items():
            path = folder / "samples/current" / _file_name(*identity)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(HEADER + _hash_table(counts))


def _file_name(app: Image, image: Image, callee_image: Image | None, context: Context) -> str:
    name = f"{{root}}{app.path}/{{dep}}/{{root}}{image.path}"
    if callee_image:
        name += f"/{{cg}}/{{root}}{callee_image.path}"
    return name + "/" + ".".join(map(str, (EVENT, EVENT_COUNT, UNIT_MASK, *context)))


def _hash_table(counts: Counter[int]) -> bytes:
    slots = max(MIN_SLOTS, 1 << len(counts).bit_length())
    nodes = bytearray(slots * NODE.size)
    buckets = [0] * slots
    for slot, (key, count) in enumerate(counts.items(), start=1):
        folded = (key ^ key >> 32) & 0xFFFFFFFF
        bucket = (folded ^ folded >> 8) % slots
        NODE.pack_into(nodes, slot * NODE.size, key, count, buckets[bucket])
        buckets[bucket] = slot
    return TABLE_SIZES.pack(slots, len(counts) + 1) + nodes + struct.pack(f"<{slots}I", *buckets)
