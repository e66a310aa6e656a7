"""The recordings that the manual reports on, kept as their counts and written out as text from perf script."""

from pathlib import Path

RUNS = [f"{side}-{run}.data" for side in ("old", "new") for run in range(1, 6)]
RUN_SAMPLES = {
    "mix_primes (/libmix.so)": [76, 80, 83, 81, 79, 205, 206, 213, 212, 213],
    "fib (/tally)": [75, 65, 71, 114, 67, 71, 75, 78, 111, 101],
    "churn (/tally)": [76, 80, 78, 76, 79, 81, 72, 100, 86, 76],
    "mix_hash (/libmix.so)": [122, 122, 126, 130, 134, 0, 0, 0, 0, 0],
    "churn (/libmix.so)": [44, 38, 45, 50, 42, 37, 49, 26, 42, 46],
    "parity (/tally)": [0, 0, 0, 0, 0, 76, 79, 83, 81, 82],
    "mix_each (/libmix.so)": [1, 0, 0, 0, 0, 1, 0, 0, 0, 2],
    "__memset_avx512_unaligned_erms (/libc.so.6)": [2, 1, 0, 0, 0, 0, 0, 0, 0, 0],
    "handle_amd (/ld-linux-x86-64.so.2)": [0, 0, 0, 0, 0, 0, 0, 0, 1, 1],
    "get_common_indices.constprop.0 (/ld-linux-x86-64.so.2)": [0, 0, 1, 0, 0, 0, 0, 0, 0, 0],
    "check_match (/ld-linux-x86-64.so.2)": [0, 0, 0, 0, 0, 1, 0, 0, 0, 0],
    "init_cpu_features.constprop.0 (/ld-linux-x86-64.so.2)": [0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
    "do_lookup_x (/ld-linux-x86-64.so.2)": [0, 0, 0, 0, 0, 0, 0, 0, 1, 0],
    "_init (/libmix.so)": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1],
}

# One symbol stands for all of its kind.
NODE_SAMPLES = {
    "main (/node)": 256,
    "malloc (/libc.so.6)": 11,
    "schedule ([kernel.kallsyms])": 49,
    "JS:*optimized (/tmp/perf-7.map)": 177,
    "JS:^baseline (/tmp/perf-7.map)": 21,
    "unmarked (/tmp/perf-7.map)": 52,
}


def write_recording(path: Path, event: str, samples: dict[str, int]) -> None:
    path.write_text("".join(f"demo 7 1.000000: 500000 {event}: 1000 {place}\n" * count
                            for place, count in samples.items()))


def write_recordings(folder: Path) -> None:
    for at, name in enumerate(RUNS):
        write_recording(folder / name, "cpu-clock:u", {place: counts[at] for place, counts in RUN_SAMPLES.items()})
    write_recording(folder / "node.data", "cpu-clock", NODE_SAMPLES)
