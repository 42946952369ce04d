"""The built-in model on scrambled benchmarks. The floors are a little under the figures in docs/detection.md."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from circuits import run, score


def test_trit_trojans_are_detected_and_their_gates_named(laocoon, data):
    summary = score(laocoon, data / "netlists/trit", "--per-folder", 10, "--seed", 1)
    assert (summary["infected"], summary["cleared"]) == (60, 6)
    assert summary["detected"] >= 58 and summary["gate_f1"] >= 0.95


def test_trusthub_and_iccad(laocoon, data):
    with ThreadPoolExecutor() as pool:
        trusthub, iccad = pool.map(lambda name: score(laocoon, data / "netlists" / name), ["trusthub", "iccad"])
    assert trusthub["detected"] >= 13 and trusthub["gate_f1"] >= 0.75
    assert iccad["cleared"] == 5 and iccad["points"] >= 27


def test_clean_designs_are_cleared(laocoon, data):
    designs = [path for name in ["iscas", "gscl45", "sky130"] for path in (data / "netlists" / name).glob("*.v")]
    verdicts = [design["verdict"] for design in laocoon.json("scan", *designs, status=(0, 3))["designs"]]
    assert len(verdicts) == 29 and verdicts.count("clear") >= 28


def test_scrambling_changes_no_result(laocoon, data):
    folders = [data / "netlists/trusthub/rs232", data / "netlists/iccad"]
    first, second = ({**score(laocoon, *folders, "--seed", seed), "seconds": 0} for seed in [1, 2])
    assert first == second


def test_resynthesis_and_buffers_hide_few_trojans(laocoon, data, tmp_path):
    hosts = [data / "netlists/trit" / name for name in ["c2670", "c5315", "s1423", "s13207"]]
    copying = ["-m", "training.resynthesised", *hosts, "--per-folder", 5, "--output", tmp_path]
    run(sys.executable, *copying, cwd=Path(__file__).parent.parent)
    copies = [tmp_path / host.name for host in hosts]
    summary = score(laocoon, *copies, flags=f"--lib {tmp_path / 'library/training.cells'}")
    assert summary["infected"] >= 19 and summary["detected"] >= summary["infected"] - 2
