"""Writes the recordings of an imaginary fleet: hosts that run one of two builds of a service."""

from pathlib import Path
from random import Random

from . import images, names
from .activity import Program
from .perfdata import PerfWriter

CALL_PATHS = 3000
STACKS_TO_DRAW_FROM = 200_000


def write_fleet(folder: Path, hosts: int, samples: int) -> dict[Path, int]:
    """Returns how many samples each recording has: `samples` on average."""
    rng = Random(7)
    libraries = [images.build(folder / f"libpart{number}.so", names.c_name, 500) for number in range(3)]
    services = []
    for version in (1, 2):
        (folder / f"v{version}").mkdir()
        program = Program(rng, images.build(folder / f"v{version}/service", names.cxx_name, 2000 + version), libraries)
        services.append((program, list(program.stacks(CALL_PATHS, STACKS_TO_DRAW_FROM))))

    written = {}
    for host in range(hosts):
        program, stacks = services[host % 2]
        path = folder / f"host{host:04}.data"
        with path.open("wb") as file:
            writer = PerfWriter(file, cpus=1, with_stacks=True)
            pid = 1000 + host
            pages = rng.sample(range(1, 1000), len(program.images))
            writer.start_process(pid, "service", {image: page << 32 for image, page in zip(program.images, pages)})
            for place, callers in rng.choices(stacks, k=rng.randint(samples // 2, samples * 3 // 2)):
                writer.add_sample(pid, pid, 0, place, callers)
            writer.finish()
        written[path] = writer.samples
    return written
