"""Statistics and preprocessing against SciPy and SCALib; screening on real and on simulated traces."""

import io
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scalib.metrics import SNR, Ttest
from scipy import signal, stats

sys.path.append(str(Path(__file__).parent.parent / "bench"))
import traces_planted as planted
from traces_detection import Study, size_found

# The time in ms that lies between the two days of `power-fpga`.
MIDNIGHT = 1571200000000


def test_statistics(laocoon, tmp_path):
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 9000).astype("u2")
    traces = (random.gamma(2 + labels[:, None] * np.linspace(0, 0.3, 70), 50) - 90).astype("i2")
    np.savez(tmp_path / "a.npz", traces=traces, label=labels)
    ours = laocoon.json("features", tmp_path / "a.npz", "--statistics=3")
    assert_allclose(
        ours["t"][0], stats.ttest_ind(traces[labels == 1] * 1.0, traces[labels == 0] * 1.0, equal_var=False)[0]
    )
    test, ratio = Ttest(3), SNR(2)
    test.fit_u(traces, labels)
    ratio.fit_u(traces, labels[:, None])
    # SCALib's variances are over n, and ours over n - 1.
    assert_allclose(ours["t"], -test.get_ttest(), rtol=2e-4)
    assert_allclose(ours["snr"], ratio.get_snr()[0], rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize(("step", "kind"), [("lowpass=0.1", "lowpass"), ("highpass=0.1", "highpass")])
def test_filters(laocoon, tmp_path, step, kind):
    traces = np.random.default_rng(0).normal(size=(3, 700))
    np.save(tmp_path / "a.npy", traces)
    ours = np.loadtxt(
        io.StringIO(laocoon("features", tmp_path / "a.npy", "--preprocess", step).stdout), delimiter=",", skiprows=1
    )
    # The two extend a trace's ends differently.
    assert_allclose(
        ours[:, 150:-150], signal.sosfiltfilt(signal.butter(4, 0.2, kind, output="sos"), traces)[:, 150:-150], atol=1e-9
    )


def test_a_large_file_streams(laocoon, tmp_path):
    np.lib.format.open_memmap(tmp_path / "sparse.npy", "w+", "i2", (200_000, 5000))
    command = [
        "time",
        "--format=%M",
        laocoon.path,
        "features",
        tmp_path / "sparse.npy",
        "--statistics",
        "--threads",
        "2",
    ]
    assert int(subprocess.run(command, capture_output=True, text=True, check=True).stderr) < 64 * 1024


@pytest.fixture
def fpga(data, tmp_path):
    def manifest(label, day):
        files = [
            file for file in sorted((data / "power-fpga" / label).iterdir()) if (int(file.stem) > MIDNIGHT) == day - 1
        ]
        path = tmp_path / f"{label}{day}.csv"
        path.write_text("file,batch\n" + "".join(f"{file},{label}{day}\n" for file in files))
        return path

    return manifest


@pytest.mark.parametrize("day", [1, 2])
@pytest.mark.parametrize("setting", ["--golden", "--baseline"])
def test_power_fpga(laocoon, fpga, day, setting):
    assert laocoon.json("screen", fpga("golden", 3 - day), setting, fpga("golden", day))["lot"]["verdict"] == "clear"
    [chip] = laocoon.json("screen", fpga("trojan", day), setting, fpga("golden", day), status=(1,))["chips"]
    step = chip["locations"][0]
    # More power in the first half, which is less in the second.
    assert 512 in (step["start"], step["end"]) and 0.03 < step["size"] * (1 if step["end"] == 512 else -1) < 0.06


@pytest.mark.parametrize("day", [1, 2])
def test_power_fpga_is_not_cleared_against_the_other_day(laocoon, fpga, day):
    laocoon("screen", fpga("trojan", day), "--golden", fpga("golden", 3 - day), status=(1, 3))


def test_power_fpga_is_learned_from_as_it_is(laocoon, data, tmp_path):
    folder = data / "power-fpga"
    assert "only one chip" in laocoon("evaluate", folder, status=(2,)).stderr
    assert laocoon.json("evaluate", folder, "--split-by", "row", "--model", "knn")["data"]["rows"] == 400
    days = {"15711": "day1", "15712": "day2"}
    rows = [
        f"{folder}/{label}/{start}*,{label},{day}\n" for label in ["golden", "trojan"] for start, day in days.items()
    ]
    (tmp_path / "days.csv").write_text("file,label,batch\n" + "".join(rows))
    found = laocoon.json("evaluate", tmp_path / "days.csv", "--model", "knn")["data"]
    assert (found["rows"], found["split_by"], found["groups"]) == (400, "batch", 2)


@pytest.mark.parametrize(("golden", "chips", "lots"), [(16, 100, 4), (5, 25, 12), (1, 10, 30), (0, 20, 15)])
def test_clean_chips_are_flagged_at_no_more_than_the_stated_rate(laocoon, tmp_path, golden, chips, lots):
    flagged = 0
    for seed in range(1000, 1000 + lots):
        sizes = ["--golden", golden, "--chips", chips, "--infected", 0, "--traces", 64, "--samples", 384]
        laocoon("simulate", "traces", "-o", tmp_path, "--seed", seed, *sizes)
        reference = ["--golden", tmp_path / "golden.csv"] if golden else []
        flagged += laocoon.json("screen", tmp_path / "lot.csv", *reference, status=(0, 1, 3))["lot"]["suspect"]
    assert flagged <= stats.binom.ppf(0.95, chips * lots, 0.01)


@pytest.mark.parametrize("activity", [1, 0.05])
def test_half_the_size_that_the_baselines_find(tmp_path, activity):
    study, sizes = (
        Study(tmp_path, ["--traces", 100, "--samples", 384], 20, 200, 10),
        [2.0**power for power in range(-4, 3)],
    )
    found = np.array([study.found("--trojan-size", size, "--trojan-activity", activity) for size in sizes])
    ours, t_test, pca = (size_found(sizes, column) for column in found.T[:3])
    assert ours <= min(t_test, pca, sizes[-1]) / 2


@pytest.mark.parametrize("name", ["aligned", "jittered"])
def test_clean_cuts_of_real_traces_are_clear(data, name):
    traces = planted.load(data / "real-traces", name)
    found = sum((planted.clean_splits(traces, setting, 5) for setting in planted.SETTINGS), Counter())
    assert found["suspect"] <= stats.binom.ppf(0.95, found.total(), 0.01) and found["clear"] >= 0.9 * found.total()


@pytest.mark.parametrize("name", ["aligned", "jittered"])
def test_a_pulse_in_any_share_of_a_real_lot_is_not_cleared(data, name):
    traces = planted.load(data / "real-traces", name)
    for infected in range(1, 10):
        assert "clear" not in planted.pulse_in_some(traces, infected, infected)[:infected], infected


def test_what_is_called_visible_is_not_cleared(data):
    traces = planted.load(data / "real-traces", "aligned")
    kept = [is_kept for setting in planted.SETTINGS for _, is_kept in planted.promises(traces, setting, 3)]
    assert len(kept) > 50 and np.mean(kept) >= 0.9


def test_a_tone_is_promised_only_where_it_is_found(laocoon, read, data, tmp_path):
    real = planted.load(data / "real-traces", "aligned")
    assert "tone" not in {cue for cue, _ in planted.promises(real, "golden", 1)}, "five traces are too few"
    sizes = ["--chips", 12, "--infected", 0, "--batches", 1, "--traces", 32, "--samples", 512]
    laocoon("simulate", "traces", *sizes, "-o", tmp_path / "clean.csv")
    traces = read(tmp_path / "clean.csv")
    kept = []
    for seed in range(24):
        trial = planted.Trial(traces, "golden", seed)
        trial.reference = np.split(traces, 12)
        trial.lot = [trial.reference.pop(seed % 12)]
        clean = trial.screen()
        for tone in (effect for effect in clean["smallest_effects"] if effect["cue"] == "tone"):
            result = trial.screen([trial.with_effect(tone, clean["compared_samples"])])
            kept.append(planted.verdicts(result) != ["clear"])
    assert len(kept) >= 20 and np.mean(kept) >= 0.9


@pytest.mark.parametrize("period", [2, 3.5, 7])
def test_tones_that_averaging_would_cancel_are_found_in_real_long_traces(data, period):
    traces = planted.load(data / "real-traces", "long")
    assert planted.tone_is_found(traces, period, planted.noise(traces))
