"""The attention paper's methods on simulated and real traces, and stored weights against NumPy.

Agreement with PyTorch is a unit test of crates/learning/neural, against results that bench/neural_reference.py stores.
"""

import json
import struct
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax


@pytest.fixture(scope="module")
def reproduction(laocoon, data):
    return laocoon.json("reproduce", "attention-networks", data / "power-fpga", "--no-extras")


def test_our_best_halves_the_errors_of_a_cnn_that_scores_as_published(reproduction):
    rows = {row["method"]: row for row in reproduction["simulated"]}
    assert sum(row["published_accuracy"] is not None for row in rows.values()) == 9
    assert all(len(row["accuracies"]) == 5 for row in rows.values())
    cnn, ours, bound = (rows[name]["accuracy"] for name in ["cnn", "spectral-mixture", "likelihood-ratio"])
    assert 0.77 <= cnn <= 0.83
    assert 1 - ours <= (1 - cnn) / 2
    assert ours < bound, "nothing beats the test that knows the simulator, unless the split leaks"


def test_real_traces_are_tested_on_another_day(reproduction):
    real = reproduction["measured"]
    assert (real["traces"], real["days"]) == (400, 2)
    by_day, at_random = (np.mean([row["accuracy"] for row in real[split]]) for split in ["by_day", "random_split"])
    assert at_random > by_day, "a random split should gain from recognising the capture"


def read_safetensors(path):
    """By the format's specification: a length, a JSON header, and the tensors' bytes."""
    contents = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", contents)[0]
    header = json.loads(contents[8:start])
    description = json.loads(header.pop("__metadata__")["laocoon"])
    return description, {
        name: np.frombuffer(contents[start:][slice(*entry["data_offsets"])], "<f4").reshape(entry["shape"])
        for name, entry in header.items()
    }


def test_the_stored_weights_give_the_scores_of_predict(laocoon, tmp_path):
    rows, labels = np.random.default_rng(0).normal(5, 2, (70, 333)), np.arange(70) % 2
    table, model, file = (tmp_path / name for name in ["table.csv", "model", "weights.safetensors"])
    pd.DataFrame(rows).add_prefix("s").assign(label=labels).to_csv(table, index=False)
    flags = ["--model", "cnn-attention", "--set", "epochs=3", "--no-validation"]
    laocoon("train", table, *flags, "--output", model, "--weights", file)
    description, weights = read_safetensors(file)

    maps = ((rows - description["scaling"]["centres"]) * description["scaling"]["factors"])[:, :, None]
    for layer in ["conv1", "conv2", "conv3"]:
        kernel = weights[f"{layer}.weight"]
        windows = sliding_window_view(maps, kernel.shape[1], axis=1)[:, ::2]
        maps = np.maximum(np.einsum("rpct,otc->rpo", windows, kernel) + weights[f"{layer}.bias"], 0)
        maps = sliding_window_view(maps, 2, axis=1)[:, ::2].max(axis=-1)
    flat = (maps * softmax(maps, axis=1) * maps.shape[1]).reshape(len(rows), -1)
    hidden = np.maximum(flat @ weights["dense1.weight"].T + weights["dense1.bias"], 0)
    logits = hidden @ weights["dense2.weight"].T + weights["dense2.bias"]

    scores = [row["score"] for row in laocoon.json("predict", model, table)["rows"]]
    np.testing.assert_allclose(scores, logits[:, 1] - logits[:, 0], atol=1e-4)


def test_large_sets_stay_on_disk(laocoon, tmp_path):
    traces = np.random.default_rng(0).integers(-100, 100, (8000, 5000), dtype=np.int8)
    traces[4000:, 1000:1500] += 20
    np.save(tmp_path / "traces.npy", traces)
    (tmp_path / "lot.csv").write_text("file,rows,label\ntraces.npy,1-4000,clean\ntraces.npy,4001-8000,trojan\n")
    train = ["train", "lot.csv", "--model", "mlp-attention", "--set", "epochs=2", "-o", "model", "--format", "json"]
    timed = subprocess.run(["time", "--format=%M", laocoon.path, *train], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(timed.stdout)["held_out"]["metrics"]["accuracy"]["value"] > 0.95
    assert int(timed.stderr.split()[-1]) * 1024 < traces.size * 8 / 3, "a third of what the traces take as doubles"
