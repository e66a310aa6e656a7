"""Records javac at work with Java Flight Recorder. The results differ from run to run."""

import re
import subprocess
import tempfile
from pathlib import Path

from .recording import CannotRecord

COMPILE_FOR_SECONDS = """
public class Compile {
    public static void main(String[] arguments) {
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000;
        while (System.nanoTime() < end)
            javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, "Compile.java");
    }
}
"""
SETTINGS = "settings=profile,jdk.ExecutionSample#period=1ms"


def record_javac(path: Path, seconds: int) -> int:
    """Writes `path`, and returns how many execution samples the JDK finds in it."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "Compile.java").write_text(COMPILE_FOR_SECONDS)
        _run("java", "-XX:FlightRecorderOptions:stackdepth=2048",
             f"-XX:StartFlightRecording=filename={path},{SETTINGS}", "Compile.java", str(seconds), cwd=scratch)
    return sum(map(int, re.findall(r"jdk\.ExecutionSample +(\d+)", _run("jfr", "summary", str(path)))))


def _run(*command: str, cwd: str | None = None) -> str:
    try:
        return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stdout
    except FileNotFoundError:
        raise CannotRecord("it needs JDK 17 or later") from None
    except subprocess.CalledProcessError as error:
        raise CannotRecord((error.stdout + error.stderr).strip()) from None
