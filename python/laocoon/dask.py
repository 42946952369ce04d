"""Scale-out on Dask.

`screen`, `scan`, `statistics`, `train` and `evaluate` take `cluster=`: a client, a scheduler's address, or `True` for
a local cluster. The Rust core cuts the job into parts and merges their results; this module only carries the bytes.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

try:
    from distributed import Client, Worker
except ImportError as error:
    raise ImportError("clusters need Dask: pip install 'laocoon[dask]'") from error

from . import _core

__all__ = ["local_cluster"]


def local_cluster(workers: int | None = None, **options: Any) -> Client:
    """A client with worker processes of its own, by default one for each core. Closing it ends them.

    Everything listens on loopback only, and there is no dashboard. `options` go to `distributed.LocalCluster`.
    """
    usual = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False},
        "threads_per_worker": 1,
    }
    return Client(n_workers=workers, set_as_default=False, **usual | options)


@contextmanager
def _connected(cluster: Client | str | bool) -> Iterator[Client]:
    if isinstance(cluster, Client):
        yield cluster
    else:
        with local_cluster() if cluster is True else Client(cluster, set_as_default=False) as client:
            yield client


@contextmanager
def _workers(cluster: Client | str | bool) -> Iterator[tuple[Callable[[bytes, int], list[bytes]], int]]:
    with _connected(cluster) as client:
        yield partial(_run, client), max(1, sum(client.nthreads().values()))


def _run(client: Client, description: bytes, parts: int) -> list[bytes]:
    with warnings.catch_warnings():
        # The advice is to scatter, but scattered data is lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        job = client.submit(_core.Job, description, pure=False)
    futures = client.map(_part, range(parts), job=job, pure=False)
    try:
        return list(client.gather(futures))
    except BaseException:
        # Cancelling alone would leave the parts in hand running.
        client.run(_stop, job.key, on_error="ignore")
        client.cancel([*futures, job])
        raise


def _part(part: int, job: _core.Job) -> bytes:
    # A worker runs as many parts at once as it has threads.
    return job.part(part, threads=1)


def _stop(key: str, dask_worker: Worker) -> None:
    if isinstance(job := dask_worker.data.get(key), _core.Job):
        job.stop()
