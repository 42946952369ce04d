"""Ctrl-C, the GIL, threads and forks."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import laocoon
from laocoon import Readings, Traces, estimators

RANDOM = np.random.default_rng(0)
ROWS, LABELS = RANDOM.normal(size=(20_000, 60)), RANDOM.integers(2, size=20_000)
TABLE = Readings(ROWS[:3000], label=LABELS[:3000])
LONG = {
    "forest": lambda: estimators.RandomForest(trees=100_000).fit(ROWS, LABELS),
    "adaboost": lambda: estimators.Adaboost(rounds=100_000).fit(ROWS, LABELS),
    "boosting": lambda: estimators.GradientBoosting(rounds=100_000).fit(ROWS, LABELS),
    "histograms": lambda: estimators.RegularisedBoosting(rounds=100_000).fit(ROWS, LABELS),
    "svm": lambda: estimators.Svm(c=1e4).fit(ROWS, LABELS),
    "network": lambda: estimators.Cnn(epochs=100_000, patience=0).fit(ROWS, LABELS),
    "evaluate": lambda: laocoon.evaluate(TABLE, repeats=1000),
    "select": lambda: laocoon.select(TABLE, method="whale", iterations=100_000),
    "augment": lambda: laocoon.augment(TABLE, steps=10_000_000),
    "harden": lambda: laocoon.harden(Readings(ROWS, label=LABELS), model="random-forest"),
    "harden_screen": lambda: laocoon.harden_screen(grid=(32, 32)),
    "screen": lambda: laocoon.screen([Traces(ROWS)] * 1000),
    "simulate": lambda: laocoon.simulate_traces(traces=10_000_000, output="sim"),
    "scan": lambda: laocoon.scan([laocoon.insert(example=True).designs[0].design] * 10_000, prove=True),
    "insert": lambda: laocoon.insert(example=True, count=100_000, output="designs"),
}


@pytest.mark.parametrize("job", LONG)
def test_ctrl_c_stops_the_work_and_leaves_nothing_running(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pressed = []

    def press_once_busy(start):
        # This thread can only get here if the job has released the GIL.
        while time.process_time() - start < 0.5:
            time.sleep(0.01)
        pressed.append(time.process_time())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_once_busy, args=[time.process_time()], daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        LONG[job]()
    stopped = time.process_time()
    time.sleep(0.2)
    # In processor time, which a busy machine does not stretch.
    assert stopped - pressed[0] < 1.5
    assert time.process_time() - stopped < 0.05
    assert not list(tmp_path.rglob(".laocoon*"))
    assert small_job() == small_job()


def small_job(threads=None):
    return (
        estimators.RandomForest(trees=8, n_jobs=threads).fit(ROWS[:200], LABELS[:200]).predict_proba(ROWS[:9]).tolist()
    )


def test_python_threads_and_thread_counts_give_the_same_result():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(small_job, [1, 2, 3, None] * 3)) == [small_job()] * 12


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_does_not_wait_for_threads_that_it_lacks():
    expected = small_job()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(small_job).get(timeout=60) == expected
