"""A real cluster of two worker processes on loopback gives exactly what one process gives."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import WorkerPlugin, get_task_stream

import laocoon
from laocoon.dask import local_cluster


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as client:
        yield client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    laocoon.simulate_traces(chips=6, infected=2, golden=6, traces=4500, samples=64, output=folder)
    laocoon.simulate_rings(chips=40, infected=16, readings=2, trojan_size=2, output=folder / "rings.csv")
    laocoon.insert(example=True, count=7, output=folder / "designs")
    (folder / "designs/broken.v").write_text("module broken(")
    return folder


@pytest.fixture(autouse=True)
def in_folder(client, folder, monkeypatch):
    """Not the workers' folder, as they are started first."""
    monkeypatch.chdir(folder)


JOBS = {
    "statistics": lambda **on: laocoon.statistics(["lot.csv", "golden.csv"], 3, preprocess="align", **on),
    "screen": lambda **on: laocoon.screen("lot.csv", golden="golden.csv", **on),
    "scan": lambda **on: laocoon.scan("designs", prove=True, effort=0.1, **on),
    "evaluate": lambda **on: laocoon.evaluate("rings.csv", model=["auto", "knn"], select="mrmr", seed=3, **on),
    "tune": lambda **on: laocoon.train("rings.csv", model="svm", tune=True, seed=3, **on),
}


def same(first, second):
    return (first.to_dict(), first.to_html()) == (second.to_dict(), second.to_html())


@pytest.mark.parametrize("job", JOBS)
def test_results_are_equal(client, job):
    with get_task_stream(client) as stream:
        assert same(JOBS[job](cluster=client), JOBS[job]())
    assert len(stream.data) > 4


class DiesMidway(WorkerPlugin):
    """Kills the first worker to begin another part after finishing one, whose result dies with it."""

    def __init__(self, mark):
        self.mark, self.finished = mark, False

    def transition(self, key, start, finish, **_):
        if "part" in str(key):
            self.finished |= (start, finish) == ("executing", "memory")
            if self.finished and finish == "executing":
                try:
                    self.mark.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("job", JOBS)
def test_results_are_equal_when_a_worker_is_killed_midway(job, tmp_path):
    # Workers without a nanny, so that the dead one stays dead.
    options = "--no-nanny --nthreads 1 --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    with local_cluster(0) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address, *options.split()]
        workers = [subprocess.Popen(command, cwd=Path(__file__).parent) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            client.register_plugin(DiesMidway(tmp_path / "killed"))
            assert same(JOBS[job](cluster=client), JOBS[job]())
            assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_by_address_and_on_a_local_cluster_by_default(client):
    expected = JOBS["screen"]()
    assert same(JOBS["screen"](cluster=client.scheduler.address), expected)
    assert same(JOBS["screen"](cluster=True), expected)


def test_the_local_cluster_listens_on_loopback_only(client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.net_connections() if socket.status == "LISTEN"]
    assert len(sockets) >= 3 and {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


def test_errors_are_those_of_one_process(client, tmp_path):
    traces = np.ones((9000, 20))
    traces[8000, 3] = np.nan
    np.save(tmp_path / "bad.npy", traces)
    failures = {
        "trace 8001: sample 3": lambda **on: laocoon.statistics(tmp_path / "bad.npy", **on),
        "needs at least 500": lambda **on: laocoon.evaluate("rings.csv", model="knn", set={"k": 500}, **on),
    }
    for cause, job in failures.items():
        with pytest.raises(laocoon.Error, match=cause) as alone:
            job()
        with pytest.raises(laocoon.Error) as shared:
            job(cluster=client)
        assert str(shared.value) == str(alone.value)


def test_no_output_replaces_a_file_that_only_a_worker_read(client):
    Path("inner.v").write_text(design := "module m(input a, output y); not g(y, a); endmodule\n")
    Path("outer.v").write_text('`include "inner.v"\n')
    with pytest.raises(laocoon.Error, match="is an input"):
        laocoon.scan("outer.v", output="inner.v", cluster=client)
    assert Path("inner.v").read_text() == design


def test_ctrl_c_stops_the_workers_too(client):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]

    def spent():
        return sum(worker.cpu_times().user for worker in workers)

    def press_once_busy(start):
        while spent() - start < 1:
            time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_once_busy, args=[spent()], daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        laocoon.evaluate(Path("lot.csv"), model="mlp", set={"epochs": 100_000, "patience": 0}, cluster=client)
    deadline = time.monotonic() + 30
    while any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
