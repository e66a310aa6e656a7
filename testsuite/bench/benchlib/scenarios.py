"""The scenarios: what is run on which workload, and how its samples are counted."""

from dataclasses import dataclass
from pathlib import Path

PERF_REPORT = "perf report --stdio --no-children --no-inline --show-nr-samples"
PERF_SCRIPT = "perf script --inline --no-demangle -F comm,ip,sym,dso -i"
PERF_SWITCHES = "perf script --no-inline --show-switch-events -i"
JFR_PRINT = "jfr print --events jdk.ExecutionSample --stack-depth"
SAMPLY = "samply import --save-only -o samply.json"
PERF_FLAT = "-g none --sort dso,sym"

# Patterns for a report line whose one group is a number of samples.
SYMBOL_ROW = rb"(\d+) "
ADDRESS_ROW = rb"  [0-9a-f]+ +(\d+) "
FOLDED_ROW = rb".* (\d+)$"
PERF_ROW = rb" *[\d.]+% +(\d+) "
PERF_FOLDED_ROW = rb"(\d+) "


@dataclass(frozen=True)
class Scenario:
    name: str
    workload: str
    options: str
    row: bytes | None = None
    perf_options: str | None = None  # without them the peer is OProfile's program
    perf_row: bytes = PERF_ROW
    other_peer: str | None = None  # takes the input last, or is empty for none; perf_row, if any, is for its report
    warm_up: str | None = None  # run once, untimed, before that peer
    program: str = "opreport"

    @property
    def is_of_session(self) -> bool:
        return not self.perf_options and self.other_peer is None

    @property
    def needs_lines(self) -> bool:
        return ("-s" if self.program == "opannotate" else "-g") in self.options.split()

    @property
    def is_call_graph(self) -> bool:
        return "-c" in self.options.split()

    @property
    def is_xml(self) -> bool:
        return "-X" in self.options.split()

    def command(self, folder: Path, source: Path) -> list[str | Path]:
        where = [f"--session-dir={source}"] if self.is_of_session else ["--input", str(source)]
        if self.program == "opannotate" and self.needs_lines and self.workload != "imported":
            where.append(f"--search-dirs={source.parents[1]}/images/sources")
        return [folder / self.program, *self.options.split(), *where]

    def perf_command(self, source: Path) -> list[str | Path]:
        return [*PERF_REPORT.split(), *(self.perf_options or "").split(), "-i", source]


RECORDED = ("script", "build", "dwarf")
SCENARIOS = [
    *(Scenario(f"{name}-flat", name, "-l", SYMBOL_ROW, PERF_FLAT) for name in RECORDED),
    # This peer unwinds, but names nothing.
    *(Scenario(f"{name}-stacks", name, "--format=folded --weight=samples", FOLDED_ROW, other_peer=SAMPLY, perf_row=b"")
      for name in RECORDED),
    Scenario("imported-summary", "imported", ""),
    Scenario("imported-symbols", "imported", "-l", SYMBOL_ROW),
    Scenario("imported-details", "imported", "-l -d -g", ADDRESS_ROW),
    Scenario("imported-calls", "imported", "-c"),
    Scenario("imported-xml", "imported", "-X -l"),
    Scenario("imported-source", "imported", "-s", program="opannotate"),
    Scenario("imported-assembly", "imported", "-a -t 1", program="opannotate"),
    Scenario("small", "small", "-l", SYMBOL_ROW),
    Scenario("wide-summary", "wide", "--merge tgid,cpu"),
    Scenario("wide-symbols", "wide", "--merge tgid,cpu -l", SYMBOL_ROW),
    Scenario("wide-cpus", "wide", "--merge tgid -l"),
    Scenario("wide-xml", "wide", "-X -l"),
    Scenario("deep-symbols", "deep", "-l", SYMBOL_ROW),
    Scenario("deep-details", "deep", "-l -d -g", ADDRESS_ROW),
    Scenario("arcs", "arcs", "-c"),
    Scenario("small-source", "small", "-s", program="opannotate"),
    Scenario("deep-source", "deep", "-s", program="opannotate"),
    Scenario("small-assembly", "small", "-a -t 1", program="opannotate"),
    Scenario("deep-assembly", "deep", "-a -t 1", program="opannotate"),
    Scenario("perf-flat", "perf-flat", "-l", SYMBOL_ROW, PERF_FLAT),
    Scenario("perf-stacks", "perf-stacks", "--format=folded --weight=samples", FOLDED_ROW,
             "-g folded,0,caller,count --sort comm", PERF_FOLDED_ROW),
    Scenario("perf-inclusive", "perf-stacks", "--inclusive", SYMBOL_ROW, "--children " + PERF_FLAT,
             rb" *[\d.]+% +[\d.]+% +(\d+) "),
    Scenario("perf-lines", "perf-lines", "-l -g", SYMBOL_ROW, "-g none --sort sym,srcline"),
    # perf finds a line for every address, -l -g only for every symbol: this one does as much as perf.
    Scenario("perf-details", "perf-lines", "-l -d -g", ADDRESS_ROW, "-g none --sort sym,srcline"),
    Scenario("perf-real", "perf-real", "-l", SYMBOL_ROW, PERF_FLAT),
    Scenario("perf-dwarf", "perf-dwarf", "--format=folded --weight=samples --inline --demangle=none", FOLDED_ROW,
             other_peer=PERF_SCRIPT),
    Scenario("switches-wall", "switches", "--format=folded event:wall", FOLDED_ROW, other_peer=PERF_SWITCHES),
    Scenario("switches-path", "switches", "--format=folded event:critical-path", FOLDED_ROW, other_peer=""),
    Scenario("jfr-flat", "jfr", "-l event:cpu", SYMBOL_ROW, other_peer=f"{JFR_PRINT} 1", perf_row=b""),
    Scenario("jfr-stacks", "jfr", "--format=folded --weight=samples event:cpu", FOLDED_ROW,
             other_peer=f"{JFR_PRINT} 2048", perf_row=b""),
    # This peer adds up periods, and has no flat report.
    Scenario("text-flat", "text", "-l", SYMBOL_ROW, other_peer="stackcollapse-perf.pl", perf_row=b""),
    Scenario("text-stacks", "text", "--format=folded --weight=period", FOLDED_ROW,
             other_peer="stackcollapse-perf.pl", perf_row=FOLDED_ROW),
    Scenario("callgrind-flat", "callgrind", "-l", SYMBOL_ROW,
             other_peer="callgrind_annotate --threshold=100 --auto=no", perf_row=b""),
    Scenario("pprof-top", "pprof", "-l", SYMBOL_ROW, other_peer="go tool pprof -top -sample_index=samples",
             perf_row=b"", warm_up="go tool pprof"),  # Go compiles the tool at its first use
    Scenario("cpuprofile-flat", "cpuprofile", "-l", SYMBOL_ROW, other_peer=""),
    Scenario("speedscope-flat", "speedscope", "-l", SYMBOL_ROW, other_peer=""),
    Scenario("speedscope-stacks", "speedscope", "--inclusive", SYMBOL_ROW, other_peer=""),
]
