"""What every benchmark needs: where the binary is, and how long a command or a call takes."""

import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parent.parent / "target")).resolve() / "release"
LAOCOON = RELEASE / "laocoon"
# Work is repeated until it has taken this many seconds, and the fastest run counts.
PATIENCE = 0.25


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float
    stdout: str = ""
    result: Any = None


def time_command(command: Sequence[object], repeats: int = 3, status: Sequence[int] = (0,), stdin: str = "") -> Timing:
    """The fastest of several runs. Needs GNU time, whose peak memory leaves out this process's."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            timed = ["time", "--quiet", "--format=%M", f"--output={usage.name}", *map(str, command)]
            result = subprocess.run(timed, input=stdin, capture_output=True, text=True, check=False)
            seconds = time.perf_counter() - start
            if result.returncode not in status:
                raise RuntimeError(f"{command} exited with {result.returncode}: {result.stderr}")
            runs.append(Timing(seconds, int(usage.read()) / 1024, result.stdout))
    return min(runs, key=lambda run: run.seconds)


def patiently(run: Callable[[], Timing]) -> Timing:
    """The fastest run. One that takes under a second is made twice at least, as the first may be loading code."""
    runs = [run()]
    while sum(each.seconds for each in runs) < PATIENCE and len(runs) < 20 or len(runs) == 1 and runs[0].seconds < 1:
        runs.append(run())
    return min(runs, key=lambda each: each.seconds)


def resident_mib(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def time_call(work: Callable[[], Any], digest: Callable[[Any], Any] = lambda _: None) -> Timing:
    """Times `work` in a fork of this process, so that imports do not count and thread pools do not meet.

    The peak is what the first run adds to the process. `digest` makes the result of what `work` returns, untimed.
    """

    def child() -> None:
        Path("/proc/self/clear_refs").write_text("5")
        before = resident_mib("VmRSS")
        firsts: list[tuple[float, Any]] = []

        def run() -> Timing:
            start = time.perf_counter()
            found = work()
            seconds = time.perf_counter() - start
            if not firsts:
                firsts.append((resident_mib("VmHWM") - before, digest(found)))
            return Timing(seconds, firsts[0][0], result=firsts[0][1])

        sender.send(patiently(run))

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=child)
    process.start()
    sender.close()
    try:
        timing: Timing = receiver.recv()
    except EOFError:
        raise RuntimeError("the timed call failed") from None
    finally:
        process.join()
    return timing
