"""The bytes sent and each worker's memory on a cluster of two processes, and a projection to 1 TB on 64 workers.

The traces are simulated, and stored as 16-bit samples in a file for each chip. Bytes are what the loopback interface
carried in every direction, protocol included, so nothing else should use it meanwhile. Needs Linux and `laocoon[dask]`.
"""

import resource
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from distributed import get_task_stream

import laocoon
from laocoon.dask import local_cluster

SAMPLES = 2000
TERABYTE_CHIPS, WORKERS = 1000, 64
# The core cuts statistics into at most this many shards for each worker.
SHARDS_EACH = 8
JOBS: dict[str, Callable[..., laocoon.Result]] = {"statistics": laocoon.statistics, "screen": laocoon.screen}


@dataclass
class Run:
    parts: int
    sent: int
    worker_mib: list[float]
    worker_seconds: float


def write_lot(folder: Path, chips: int, copies: int) -> int:
    """Returns its size. Each chip's 1,024 traces are repeated, which changes neither traffic nor memory."""
    lot = laocoon.simulate_traces(chips=chips, golden=0, traces=1024, samples=SAMPLES, seed=9).lot
    traces, labels = (100 * lot.values).astype(np.int16).reshape(chips, -1, SAMPLES), np.asarray(lot.label)[::1024]
    for chip, own in enumerate(traces):
        np.save(folder / f"{chip}.npy", np.tile(own, (copies, 1)))
    rows = "".join(f"{chip}.npy,{label}\n" for chip, label in enumerate(labels))
    (folder / "lot.csv").write_text(f"file,label\n{rows}")
    return int(traces.nbytes) * copies


def usage() -> tuple[float, float]:
    """This process's peak memory in MiB, and its processor time."""
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(peak.split()[1]) / 1024, sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def carried() -> int:
    return int(psutil.net_io_counters(pernic=True)["lo"].bytes_sent)


def measure(client: Any, job: Callable[..., laocoon.Result], lot: Path) -> Run:
    before = client.run(usage)
    with get_task_stream(client) as stream:
        start = carried()
        result = job(lot, cluster=client)
        sent = carried() - start
    after = client.run(usage)
    assert result.to_dict() == job(lot).to_dict(), "the cluster and one process disagree"
    parts = sum("part" in str(task["key"]) for task in stream.data)
    spent = sum(after[worker][1] - before[worker][1] for worker in after)
    return Run(parts, sent, [peak for peak, _ in after.values()], spent)


def main() -> None:
    last: dict[str, tuple[int, Run]] = {}
    with local_cluster(2) as client:
        print("Idle workers:", ", ".join(f"{peak:.0f} MiB" for peak, _ in client.run(usage).values()))
        print("\n| Job | Traces | Chips | Parts | Bytes sent | Each worker's peak | Processor time |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        for chips, copies in ((16, 4), (16, 32)):
            with tempfile.TemporaryDirectory() as folder:
                size = write_lot(Path(folder), chips, copies)
                for name, job in JOBS.items():
                    run = measure(client, job, Path(folder, "lot.csv"))
                    last[name] = size, run
                    peaks = ", ".join(f"{peak:.0f}" for peak in run.worker_mib)
                    cells = f"{run.parts} | {run.sent / 1e6:.1f} MB | {peaks} MiB | {run.worker_seconds:.1f} s"
                    print(f"| {name} | {size / 1e6:.0f} MB | {chips} | {cells} |", flush=True)
    print(f"\nProjection, not a measurement: 1 TB of such traces from {TERABYTE_CHIPS} chips, on {WORKERS} workers.\n")
    print("| Job | Parts | Bytes sent | Each worker's peak | Computing | Reading, each worker |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, (size, run) in last.items():
        parts = TERABYTE_CHIPS if name == "screen" else SHARDS_EACH * WORKERS
        sent, computing = run.sent / run.parts * parts, run.worker_seconds * 1e12 / size / WORKERS
        # Each shard above lies within one chip. A longer one may hold both labels, and return twice the moments.
        sent *= 2 if name == "statistics" else 1
        # A worker keeps its results until they are gathered.
        peak = max(run.worker_mib) + sent / WORKERS / 2**20
        print(
            f"| {name} | {parts} | {sent / 1e6:.0f} MB | {peak:.0f} MiB | {computing:.0f} s | {1e3 / WORKERS:.1f} GB |"
        )


if __name__ == "__main__":
    main()
