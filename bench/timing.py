"""What every benchmark needs: where the binary is, and how long a command takes."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parent.parent / "target")) / "release"
LAOCOON = RELEASE / "laocoon"


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float
    stdout: str


def time_command(command: Sequence[object], repeats: int = 3, status: Sequence[int] = (0,)) -> Timing:
    """The fastest of several runs. Needs GNU time, whose peak memory leaves out this process's."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            timed = ["time", "--quiet", "--format=%M", f"--output={usage.name}", *map(str, command)]
            result = subprocess.run(timed, capture_output=True, text=True, check=False)
            seconds = time.perf_counter() - start
            if result.returncode not in status:
                raise RuntimeError(f"{command} exited with {result.returncode}: {result.stderr}")
            runs.append(Timing(seconds, int(usage.read()) / 1024, result.stdout))
    return min(runs, key=lambda run: run.seconds)
