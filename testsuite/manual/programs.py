"""What the tests of the manual, the man pages and the completions share."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPSIFT_BUILD_DIR", TOP / "build"))
PROGRAMS = ("opreport", "opannotate", "oparchive", "opgprof", "opimport")


class Option(NamedTuple):
    letter: str
    name: str
    value: str


def settings_for(home: str | Path, programs: Path = BUILD) -> dict[str, str]:
    """An environment with this build's programs, and none of the user's settings."""
    settings = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    return settings | {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(home), "LC_ALL": "C"}


def run(command: list[str], folder: str | Path) -> subprocess.CompletedProcess[str]:
    """Both streams come as one."""
    return subprocess.run(command, cwd=folder, env=settings_for(folder), stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
                          timeout=120, check=False)


def options_of(program: str) -> list[Option]:
    listed = run([program, "--help"], BUILD).stdout
    found = [Option(*parts) for parts in re.findall(r"^  (?:-(.),|   ) --([^ =]+)=?(\S*)", listed, re.MULTILINE)]
    assert Option("v", "version", "") in found, listed
    return found


def choices_of(option: str) -> set[str]:
    """As opreport lists them when it refuses a value."""
    refusal = run(["opreport", f"--{option}=?", "--input", str(BUILD / "example/oprofile_data")], BUILD).stdout
    listed = re.search(r"The choices are: (.*)\.", refusal)
    assert listed, refusal
    choices = set(listed[1].split(", ")) - {"library"}  # OProfile's other spelling of lib
    return choices | {"markdown"} if option == "format" else choices  # needs --baseline


def specification_tags() -> set[str]:
    tags = set(re.findall(r'tag == "([a-z-]+)"', (TOP / "libpp/spec/profile_spec.cpp").read_text()))
    assert "event" in tags
    return tags
