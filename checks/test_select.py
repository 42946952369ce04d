"""Selection under nested validation, on simulated traces and on real ones."""

import numpy as np
import pytest
from sklearn.feature_selection import f_classif


def rows(result):
    return {row["method"]: row for row in result["rows"]}


@pytest.mark.parametrize("informative", [5, 50, 500])
def test_the_default_is_no_worse_than_whale_or_top_t(laocoon, informative):
    [result] = laocoon.json("reproduce", "whale-selection", "--sets", f"planted-{informative}")["sets"]
    found = rows(result)
    assert 0.7 <= found["plain kNN"]["accuracy"] <= 0.85
    assert found["auto"]["accuracy"] >= max(found["whale"]["accuracy"], found["top-t"]["accuracy"])
    assert found["auto"]["informative"] >= 0.9 * max(informative, found["auto"]["samples"] - 1)


def test_every_swarm_runs_and_shuffled_labels_give_chance(laocoon, data):
    inputs = [data / "netlists/iscas/s420.v", "--sets", "T1000", "--scale", 0.2, "--folds", 3]
    aes, netlist = map(rows, laocoon.json("reproduce", "whale-selection", *inputs)["sets"])
    for swarm in ["whale", "bat", "cuckoo", "jaya", "harris-hawks", "salp"]:
        guided = aes[f"{swarm}, paper's protocol"]
        assert guided["accuracy"] > aes[swarm]["accuracy"] and guided["samples"] < aes["plain kNN"]["samples"]
    for method in ["whale", "auto"]:
        # Three standard errors of 300 traces.
        assert abs(aes[f"shuffled labels: {method}"]["accuracy"] - 0.5) < 0.087
    assert aes["shuffled labels: whale, paper's protocol"]["accuracy"] > 0.6
    assert all(found["auto"]["accuracy"] > found["plain kNN"]["accuracy"] for found in [aes, netlist])


def test_top_t_ranks_as_scikit_learn_does(laocoon, tmp_path):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 200)
    traces = random.normal(size=(200, 300)) * random.uniform(0.1, 10, 300) + 0.1 * labels[:, None]
    np.savez(tmp_path / "a.npz", traces=traces, label=labels)
    selected = laocoon.json("select", tmp_path / "a.npz", "--method", "top-t", "--count", 20)["selected"]
    assert selected == [f"s{column}" for column in sorted(np.argsort(f_classif(traces, labels)[0])[-20:])]


def test_power_fpga(laocoon, data):
    [result] = laocoon.json("reproduce", "whale-selection", data / "power-fpga", "--sets", "none")["sets"]
    assert (result["traces"], result["samples"], result["noise_mv"]) == (400, 1024, None)
    assert "drift" in result["about"]
