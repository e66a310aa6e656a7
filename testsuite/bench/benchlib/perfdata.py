"""Writes perf.data files as `perf record -e cpu-clock:u --sample-cpu [-g]` leaves them on x86-64."""

import struct
from typing import BinaryIO

from .activity import Place
from .images import Image

RECORD_COMM, RECORD_FORK, RECORD_SAMPLE, RECORD_MMAP2, RECORD_FINISHED_ROUND = 3, 7, 9, 10, 68
MISC_USER, MISC_COMM_EXEC, MISC_BUILD_ID_SIZE = 2, 1 << 13, 1 << 15
SAMPLE_IP, SAMPLE_TID, SAMPLE_TIME, SAMPLE_CALLCHAIN, SAMPLE_CPU, SAMPLE_PERIOD = 1, 2, 4, 32, 128, 256
FEATURE_BUILD_ID, FEATURE_HOSTNAME, FEATURE_OSRELEASE, FEATURE_ARCH = 2, 3, 4, 6
FEATURE_NRCPUS, FEATURE_EVENT_DESC = 7, 12
ATTR_FLAG_BITS = {"disabled": 0, "inherit": 1, "exclude_kernel": 5, "exclude_hv": 6, "mmap": 8, "comm": 9,
                  "freq": 10, "task": 13, "sample_id_all": 18, "mmap2": 23, "comm_exec": 24}
CONTEXT_USER = 2**64 - 512
TYPE_SOFTWARE, CPU_CLOCK = 1, 0
PROT_READ_EXEC, MAP_PRIVATE = 5, 2

FILE_HEADER = struct.Struct("<8s8Q32s")
SECTION = struct.Struct("<QQ")
ATTR_SIZE = 128
FREQUENCY = 4000
PERIOD = 10**9 // FREQUENCY
SAMPLES_PER_CPU_AND_ROUND = 1000


class PerfWriter:
    """Records wait in a buffer for each CPU, so the file is in time order only from round to round."""

    def __init__(self, file: BinaryIO, cpus: int, with_stacks: bool):
        self.samples = 0
        self._file = file
        self._with_stacks = with_stacks
        self._buffers = [bytearray() for _ in range(cpus)]
        self._time = 10**12
        self._bases: dict[int, dict[Image, int]] = {}
        self._images: dict[Image, int] = {}
        self._ids = struct.pack(f"<{cpus}Q", *range(1, cpus + 1))
        self._attr_offset = FILE_HEADER.size + len(self._ids)
        file.write(bytes(FILE_HEADER.size) + self._ids + self._attr() + SECTION.pack(FILE_HEADER.size, len(self._ids)))
        self._data_offset = file.tell()

    def start_process(self, pid: int, name: str, bases: dict[Image, int]) -> None:
        """`bases` gives the address at which each image is loaded."""
        self._bases[pid] = bases
        self._note(RECORD_COMM, MISC_COMM_EXEC, pid, pid, struct.pack("<II", pid, pid) + _padded(name, 8))
        for image, base in bases.items():
            inode = self._images.setdefault(image, 1000 + len(self._images))
            start, end = image.text_range
            fields = struct.pack("<IIQQQIIQQII", pid, pid, base + start, end - start, start,
                                 8, 1, inode, 0, PROT_READ_EXEC, MAP_PRIVATE)
            self._note(RECORD_MMAP2, MISC_USER, pid, pid, fields + _padded(image.path, 8))

    def start_thread(self, pid: int, tid: int, name: str) -> None:
        self._note(RECORD_FORK, 0, pid, pid, struct.pack("<IIIIQ", pid, pid, tid, pid, self._time))
        self._note(RECORD_COMM, 0, pid, tid, struct.pack("<II", pid, tid) + _padded(name, 8))

    def add_sample(self, pid: int, tid: int, cpu: int, place: Place, callers: tuple[Place, ...] = ()) -> None:
        bases = self._bases[pid]
        addresses = [bases[image] + address for image, address in (place, *callers)]
        body = struct.pack("<QIIQI4xQ", addresses[0], pid, tid, self._time, cpu, PERIOD)
        if self._with_stacks:
            body += struct.pack(f"<{len(addresses) + 2}Q", len(addresses) + 1, CONTEXT_USER, *addresses)
        self._buffer(cpu, _record(RECORD_SAMPLE, MISC_USER, body))
        self.samples += 1
        if self.samples % (SAMPLES_PER_CPU_AND_ROUND * len(self._buffers)) == 0:
            self._finish_round()

    def finish(self) -> None:
        self._finish_round()
        data_size = self._file.tell() - self._data_offset
        features = self._features()
        offset = self._file.tell() + SECTION.size * len(features)
        for body in features.values():
            self._file.write(SECTION.pack(offset, len(body)))
            offset += len(body)
        self._file.writelines(features.values())
        attr_entry_size = ATTR_SIZE + SECTION.size
        feature_bits = sum(1 << feature for feature in features).to_bytes(32, "little")
        self._file.seek(0)
        self._file.write(FILE_HEADER.pack(b"PERFILE2", FILE_HEADER.size, attr_entry_size, self._attr_offset,
                                          attr_entry_size, self._data_offset, data_size, 0, 0, feature_bits))

    def _note(self, kind: int, misc: int, pid: int, tid: int, body: bytes) -> None:
        """Any record but a sample: it ends with its thread, time and CPU."""
        self._buffer(0, _record(kind, misc, body + struct.pack("<IIQI4x", pid, tid, self._time, 0)))

    def _buffer(self, cpu: int, record: bytes) -> None:
        self._buffers[cpu] += record
        self._time += PERIOD // len(self._buffers)

    def _finish_round(self) -> None:
        for buffer in self._buffers:
            self._file.write(buffer)
            buffer.clear()
        self._file.write(_record(RECORD_FINISHED_ROUND, 0, b""))

    def _attr(self) -> bytes:
        sample_type = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU | SAMPLE_PERIOD
        if self._with_stacks:
            sample_type |= SAMPLE_CALLCHAIN
        flags = sum(1 << bit for bit in ATTR_FLAG_BITS.values())
        fields = struct.pack("<IIQQQQQ", TYPE_SOFTWARE, ATTR_SIZE, CPU_CLOCK, FREQUENCY, sample_type, 0, flags)
        return fields.ljust(ATTR_SIZE, b"\0")

    def _features(self) -> dict[int, bytes]:
        """The sections after the data, in the order of their numbers."""
        cpus = len(self._buffers)
        event = self._attr() + struct.pack("<I", cpus) + _string("cpu-clock:u") + self._ids
        return {
            FEATURE_BUILD_ID: b"".join(map(_build_id_record, self._images)),
            FEATURE_HOSTNAME: _string("bench"),
            FEATURE_OSRELEASE: _string("6.1.0"),
            FEATURE_ARCH: _string("x86_64"),
            FEATURE_NRCPUS: struct.pack("<II", cpus, cpus),
            FEATURE_EVENT_DESC: struct.pack("<II", 1, ATTR_SIZE) + event,
        }


def _record(kind: int, misc: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def _build_id_record(image: Image) -> bytes:
    build_id = bytes.fromhex(image.build_id)
    fields = struct.pack("<i20sB3x", -1, build_id, len(build_id))
    return _record(0, MISC_USER | MISC_BUILD_ID_SIZE, fields + _padded(image.path, 64))


def _padded(text: str, multiple: int) -> bytes:
    data = text.encode()
    return data + bytes(multiple - len(data) % multiple)


def _string(text: str) -> bytes:
    data = _padded(text, 64)
    return struct.pack("<I", len(data)) + data
