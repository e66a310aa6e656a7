"""The workloads. Each fills a folder and returns the facts that go into its manifest."""

import subprocess
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from os.path import basename
from pathlib import Path
from random import Random
from typing import Any

from .activity import Program, Stack
from .images import Image, Images
from .java import record_javac
from .measure import compile_tool
from .perfdata import PerfWriter
from .pprof import write_pprof
from .recording import (BUILD, COMPILE, CannotRecord, count_compiler, print_samples, record_as_users_do,
                        record_compiler, record_reports, record_switches)
from .scripts import write_cpuprofile, write_speedscope
from .session import Session

Facts = dict[str, Any]

CPUS = 16
FIRST_PID = 4000
RECORDED_PROGRAM = "images/opreport"


def script(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """A second of Python, really recorded, with call chains."""
    return _record(folder, "-F 4000 -g", "python3 encode.py")


def build(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """g++ and Clang side by side, really recorded. They keep no frame pointers, so most chains end in garbage."""
    return _record(folder, "-F 20000 -g", BUILD)


def dwarf(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """One run of Clang, really recorded, with copies of its stack."""
    return _record(folder, "-F 5000 --call-graph dwarf,16384 -m 4096", f"clang++ {COMPILE}")


def imported(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """The same Python in user mode, as a session that our opimport makes."""
    opreport = folder.parent / RECORDED_PROGRAM
    if not opreport.exists():
        raise CannotRecord("it needs --ours")
    facts = _record(folder, "-F 4000 -g --all-user", "python3 encode.py")
    opimport = opreport.with_name("opimport")
    opimport.unlink(missing_ok=True)
    opimport.symlink_to(opreport.name)
    subprocess.run([opimport, "--input", "perf.data", "--session-dir", "oprofile_data"], cwd=folder, check=True)
    return facts | {"input": "oprofile_data"}


def small(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """An everyday session: a few seconds of one mid-sized program."""
    program = Program(rng, images.tool, images.libraries[:24])
    session = Session()
    for place in program.places(round(50_000 * scale)):
        session.add_sample(program.executable, place)
    return _write_session(folder, session, program)


def wide(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """A threaded server under operf --separate-thread --separate-cpu. Scale adds threads."""
    program = Program(rng, images.server, images.libraries)
    session = Session()
    for pid, tid in _threads(processes=4, each=max(1, round(20 * scale))):
        for cpu in range(CPUS):
            for place in program.places(rng.randint(20, 300)):
                session.add_sample(program.executable, place, (pid, tid, cpu))
    return _write_session(folder, session, program)


def deep(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """A long run of the server: few files, a million different addresses."""
    program = Program(rng, images.server, images.libraries[:4], exponent=0.8)
    session = Session()
    for _ in range(max(1, round(293 * scale))):
        for place in program.places(10_000):
            session.add_sample(program.executable, place)
    return _write_session(folder, session, program)


def arcs(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """The server under operf --callgraph."""
    program = Program(rng, images.server, images.libraries[:8])
    session = Session()
    stacks = Counter(program.stacks(paths=round(80_000 * scale), count=round(300_000 * scale)))
    for (leaf, callers), count in stacks.items():
        for _ in range(count):
            session.add_sample(program.executable, leaf)
        for callee, caller in pairwise((leaf, *callers)):
            session.add_arc(program.executable, caller, callee, count)
    return _write_session(folder, session, program)


def perf_flat(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """The server under perf record: 8 processes of 32 threads."""
    program = Program(rng, images.server, images.libraries)
    samples = ((place, ()) for place in program.places(round(2_000_000 * scale)))
    return _write_perf(folder, rng, program, samples, with_stacks=False)


def perf_stacks(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """The same under perf record -g."""
    program = Program(rng, images.server, images.libraries)
    samples = program.stacks(paths=50_000, count=round(1_000_000 * scale))
    return _write_perf(folder, rng, program, samples, with_stacks=True)


def perf_lines(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """A program in C. With C++ symbols, perf 6.1 and addr2line 2.40 need up to 0.3 s for one line."""
    program = Program(rng, images.daemon, images.libraries[::3])
    samples = ((place, ()) for place in program.places(round(100_000 * scale)))
    return _write_perf(folder, rng, program, samples, with_stacks=False)


def perf_real(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """Ten seconds of g++, really recorded, kernel included where that is allowed."""
    return {"input": "perf.data", "images": record_compiler(folder / "perf.data", max(1, round(10 * scale)))}


def perf_dwarf(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """Our own opreport at work, really recorded, with --call-graph dwarf."""
    opreport = folder.parent / RECORDED_PROGRAM
    if not opreport.exists():
        raise CannotRecord("it needs --ours")
    arcs(folder, images, rng, 0.5)
    sampled = record_reports(folder / "perf.data", opreport, folder / "oprofile_data", size=round(320e6 * scale))
    return {"input": "perf.data", "images": sampled}


def switches(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """32 threads that wake each other through pipes, really recorded, with the scheduler's tracepoints."""
    relay = compile_tool("relay", folder, ["-O0", "-g", "-pthread", "-fno-omit-frame-pointer"])
    totals = record_switches(folder / "perf.data", relay, round(2_000_000 * scale))
    return {"input": "perf.data", "nanoseconds": totals, "images": [str(relay), "/proc/kallsyms"]}


def jfr(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """A minute of javac, really recorded by Java Flight Recorder, with a sample every millisecond."""
    samples = record_javac(folder / "javac.jfr", max(1, round(60 * scale)))
    return {"input": "javac.jfr", "samples": samples, "images": []}


def text(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """The server under perf record -g, as perf script prints it."""
    program = Program(rng, images.server, images.libraries)
    samples = program.stacks(paths=50_000, count=round(500_000 * scale))
    facts = _write_perf(folder, rng, program, samples, with_stacks=True)
    print_samples(folder / "perf.data", folder / "script.txt")
    (folder / "perf.data").unlink()
    return facts | {"input": "script.txt", "images": []}


def pprof(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """The server's stacks as a pprof profile."""
    program = Program(rng, images.server, images.libraries)
    samples = program.stacks(paths=50_000, count=round(1_000_000 * scale))
    return {"input": "cpu.pb.gz", "samples": write_pprof(folder / "cpu.pb.gz", program.images, samples), "images": []}


def cpuprofile(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """An hour and a half of a large Node program."""
    count = round(5_000_000 * scale)
    write_cpuprofile(folder / "app.cpuprofile", rng, size=100_000, count=count)
    return {"input": "app.cpuprofile", "samples": count, "images": []}


def speedscope(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """Eight threads of a large Python program."""
    count = round(125_000 * scale)
    write_speedscope(folder / "app.json", rng, size=50_000, threads=8, count=count)
    return {"input": "app.json", "samples": 8 * count, "images": []}


def callgrind(folder: Path, images: Images, rng: Random, scale: float) -> Facts:
    """One run of g++, really counted by valgrind."""
    return {"input": "callgrind.out", "samples": count_compiler(folder / "callgrind.out"), "images": []}


WORKLOADS = {make.__name__.replace("_", "-"): make
             for make in (script, build, dwarf, imported, small, wide, deep, arcs, perf_flat, perf_stacks, perf_lines,
                          perf_real, perf_dwarf, switches, jfr, text, pprof, cpuprofile, speedscope, callgrind)}


def _record(folder: Path, options: str, command: str) -> Facts:
    samples, sampled = record_as_users_do(folder, options, command)
    return {"input": "perf.data", "samples": samples, "images": sampled}


def _threads(processes: int, each: int) -> list[tuple[int, int]]:
    """(pid, tid) pairs; a process's first thread has its pid."""
    pids = range(FIRST_PID, FIRST_PID + processes * each, each)
    return [(pid, pid + number) for pid in pids for number in range(each)]


def _write_session(folder: Path, session: Session, program: Program) -> Facts:
    session.write(folder / "oprofile_data")
    return {"input": "oprofile_data", "samples": session.samples, "files": session.files, "keys": session.keys,
            "images": [image.path for image in program.images]}


def _load_addresses(rng: Random, program: Program) -> dict[Image, int]:
    base = 0x7F00_0000_0000 + (rng.getrandbits(26) << 12)
    bases = {image: base + (number << 22) for number, image in enumerate(program.images)}
    return bases | {program.executable: 0x5500_0000_0000 + (rng.getrandbits(26) << 12)}


def _write_perf(folder: Path, rng: Random, program: Program, samples: Iterable[Stack], with_stacks: bool) -> Facts:
    threads = _threads(processes=8, each=32)
    name = basename(program.executable.path)
    with open(folder / "perf.data", "wb") as file:
        writer = PerfWriter(file, CPUS, with_stacks)
        for pid, tid in threads:
            if tid == pid:
                writer.start_process(pid, name, _load_addresses(rng, program))
            else:
                writer.start_thread(pid, tid, name)
        running = rng.sample(threads, CPUS)
        for number, (place, callers) in enumerate(samples):
            cpu = number % CPUS
            if rng.random() < 0.1:  # a context switch
                running[cpu] = rng.choice(threads)
            writer.add_sample(*running[cpu], cpu, place, callers)
        writer.finish()
    return {"input": "perf.data", "samples": writer.samples, "images": [image.path for image in program.images]}
