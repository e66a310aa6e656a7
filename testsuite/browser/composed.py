"""Inputs that several tests share."""

import struct

CACHE = "company::product::storage::detail::LruCacheWithExpiry<std::basic_string<char>, company::product::Record>"


def cycles_runs() -> tuple[dict[str, str], list[str]]:
    """Five runs a side as perf script prints them, with a symbol of each verdict; and the options that compare them."""
    millions = {
        f"{CACHE}::lookup(std::basic_string<char> const&) const (/lib/libstore.so)": (1190, 1898),
        f"{CACHE}::insert(company::product::Record&&) (/lib/libstore.so)": (1100, 500),
        f"{CACHE}::evict() (/lib/libstore.so)": (300, 0),
        f"{CACHE}::rehash(unsigned long) (/lib/libstore.so)": (0, 700),
        "[unknown] (/lib/libz.so)": (1000, 1000),
    }
    sample = "app 7 1.0: 2000000 cycles:\n\t10 {}\n\t20 main (/app)\n\n"
    files = {f"{side}-{run}": "".join(sample.format(frame) * (costs[at] // 2) for frame, costs in millions.items())
             for at, side in enumerate(("old", "new")) for run in range(5)}
    return files, [f"--baseline={name}" if name.startswith("old") else name for name in files]


class SwitchRecording:
    """A perf.data, as from a pipe, of one process's samples and switches. Times are in milliseconds."""

    PID = 7
    CODE = 0x7E00_0000_0000
    FIELDS = 1 | 2 | 4 | 32 | 256  # ip, tid, time, call chain, period
    FLAGS = 1 << 18 | 1 << 26  # sample_id_all, context_switch

    def __init__(self) -> None:
        self._symbols: list[str] = []
        attribute = struct.pack("<IIQQQQQ", 1, 128, 0, 1_000_000, self.FIELDS, 0, self.FLAGS).ljust(128, b"\0")
        self._data = b"PERFILE2" + struct.pack("<Q", 16)
        self._add(64, 0, attribute + struct.pack("<Q", 1))
        self.name(0, self.PID, "app")
        mapping = struct.pack("<IIQQQ", self.PID, self.PID, self.CODE, 0x10000, 0) + b"//anon\0\0"
        self._note(1, 2, mapping, 0, self.PID)

    def files(self) -> dict[str, str | bytes]:
        """The names need --root=."""
        names = "".join(f"{self.CODE + 0x100 * at:x} 100 {name}\n" for at, name in enumerate(self._symbols))
        return {"perf.data": self._data, f"tmp/perf-{self.PID}.map": names}

    def name(self, time: float, tid: int, name: str) -> None:
        self._note(3, 0, struct.pack("<II16s", self.PID, tid, name.encode()), time, tid)

    def fork(self, time: float, tid: int, name: str) -> None:
        self._note(7, 0, struct.pack("<IIIIQ", self.PID, self.PID, tid, self.PID, self._clock(time)), time, self.PID)
        self.name(time, tid, name)

    def exit(self, time: float, tid: int) -> None:
        self._note(4, 0, struct.pack("<IIIIQ", self.PID, self.PID, tid, self.PID, self._clock(time)), time, tid)

    def switch_in(self, time: float, tid: int) -> None:
        self._note(14, 0, b"", time, tid)

    def switch_out(self, time: float, tid: int) -> None:
        self._note(14, 1 << 13, b"", time, tid)

    def work(self, start: int, end: int, tid: int, stack: str) -> None:
        """A sample for each millisecond, with a stack like "main;parse"."""
        self._symbols += [name for name in stack.split(";") if name not in self._symbols]
        chain = [self.CODE + 0x100 * self._symbols.index(name) + 0x10 for name in reversed(stack.split(";"))]
        for time in range(start, end):
            self._add(9, 2, struct.pack(f"<QIIQQQQ{len(chain)}Q", chain[0], self.PID, tid, self._clock(time), 1_000_000,
                                        len(chain) + 1, 2**64 - 512, *chain))

    @staticmethod
    def _clock(time: float) -> int:
        return round(5e9 + time * 1e6)

    def _note(self, kind: int, misc: int, body: bytes, time: float, tid: int) -> None:
        self._add(kind, misc, body + struct.pack("<IIQ", self.PID, tid, self._clock(time)))

    def _add(self, kind: int, misc: int, body: bytes) -> None:
        self._data += struct.pack("<IHH", kind, misc, 8 + len(body)) + body
