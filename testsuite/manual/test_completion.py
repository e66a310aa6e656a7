"""Presses Tab in real shells."""

import os
import pty
import re
import select
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import BUILD, PROGRAMS, choices_of, options_of, specification_tags

# Each loads the completion, for the names in the build folder, which have no prefix.
# Ctrl-T then prints the line as it stands, and clears it.
SHELLS = {
    "bash": ("--norc", f"source '{BUILD}/pp/completion/opsift'; complete -F _opsift {' '.join(PROGRAMS)}; "
             r"""bind -x '"\C-t": printf "<%s>" "<$READLINE_LINE>"; READLINE_LINE='"""),
    "zsh": ("-f", f"fpath+=('{BUILD}/pp/completion'); autoload compinit; compinit -D -u; bindkey -e; "
            f"compdef _opsift {' '.join(PROGRAMS)}; "
            """show() { print -rn "<""<$BUFFER>"">"; BUFFER= }; zle -N show; bindkey '^T' show"""),
}

COMPLETED = {
    "opreport --call": "opreport --callgraph",
    "opreport --form": "opreport --format=",
    "opreport --format=fo": "opreport --format=folded",
    "opreport --format fo": "opreport --format folded",
    "opreport --tree=caller": "opreport --tree=callers",
    "opreport --tree perf": "opreport --tree perf.data",
    "opreport --weight=p": "opreport --weight=period",
    "opreport -m cpu,tg": "opreport -m cpu,tgid",
    "opreport -t perf": "opreport -t perf",
    "opreport --input=perf": "opreport --input=perf.data",
    "opreport --session-dir ol": "opreport --session-dir old",
    "opreport -l two": r"opreport -l two\ words",
    "opreport lib-": "opreport lib-image:",
    "opreport archive:ol": "opreport archive:old",
    "opannotate -o ol": "opannotate -o old",
    "opannotate -s perf": "opannotate -s perf.data",
}


class Bash(unittest.TestCase):
    shell = "bash"
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        Path(folder, "old").mkdir()
        Path(folder, "perf.data").touch()
        Path(folder, "two words").touch()
        self.terminal, far_end = pty.openpty()
        flag, setup = SHELLS[self.shell]
        shell = subprocess.Popen(["setsid", "--ctty", self.shell, flag, "-i"], cwd=folder,
                                 env={"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": folder, "TERM": "xterm"},
                                 stdin=far_end, stdout=far_end, stderr=far_end)
        os.close(far_end)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        # The prompt shows once, when the line editor is ready for keys.
        self.press(f"{setup}; PS1='<''<ready>''>'\n")
        self.press("PS1=; echo '<''<set>''>'\n")

    def press(self, keys: str) -> str:
        os.write(self.terminal, keys.encode())
        seen = ""
        while not (line := re.search("<<(.*)>>", seen)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], seen)
            seen += os.read(self.terminal, 4096).decode(errors="replace")
        return line[1]

    def complete(self, typed: str) -> str:
        return self.press(typed + "\t\x14").rstrip(" ,/")

    def test_completes(self) -> None:
        self.assertEqual({typed: self.complete(typed) for typed in COMPLETED}, COMPLETED)

    def test_knows_every_option_choice_and_tag(self) -> None:
        lines = [f"{program} --{option.name}" for program in PROGRAMS for option in options_of(program)]
        lines += [f"opreport --{name}={choice}" for name in ("demangle", "format", "merge", "separate", "sort")
                  for choice in choices_of(name)]
        lines += [f"opreport {tag}:" for tag in specification_tags()]
        for line in lines:
            # Where several words start alike, Tab cannot choose.
            if sum(other.startswith(line[:-1]) for other in lines) == 1:
                self.assertEqual(self.complete(line[:-1]).removesuffix("="), line)


@unittest.skipUnless(shutil.which("zsh"), "needs zsh")
class Zsh(Bash):
    shell = "zsh"
