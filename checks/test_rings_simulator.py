"""The simulator against the real chips that it is fitted to, and ring features against NumPy and SciPy."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats


def figures(readings):
    """Of an array of chips by rings by readings, on a 32 x 16 grid."""
    logs = np.log(readings)
    means = logs.mean(2)
    pattern = means - means.mean(1, keepdims=True)
    die = (pattern - pattern.mean(0)).reshape(-1, 32, 16)
    moving = logs - means[..., None]
    common = moving.mean(1, keepdims=True)
    noise = moving - common
    return {
        "chip to chip": means.mean(1).std(),
        "design": pattern.mean(0).std(),
        **{f"{gap} rows apart": (die[:, gap:] - die[:, :-gap]).std() for gap in (1, 8, 24)},
        "noise": np.median(noise.std(2)),
        "noise memory": np.mean((noise[..., 1:] * noise[..., :-1]).sum(2) / (noise**2).sum(2)),
        "drift": np.median(common.std(2)),
    }


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_simulated_variation_is_that_of_the_real_chips(laocoon, data):
    real = np.array([np.loadtxt(path, delimiter=",", usecols=range(100)) for path in (data / "rings-clean").iterdir()])
    lot = table(laocoon("simulate", "rings", "--chips", 96, "--infected", 0, "--grid", "32x16"))
    simulated = lot.iloc[:, 2:].to_numpy().reshape(96, 100, 512).transpose(0, 2, 1)
    # Two samples of 96 chips differ by about 10% in a chip-level spread.
    assert figures(simulated) == pytest.approx(figures(real), rel=0.15)


@pytest.fixture(scope="module")
def chip(data):
    path = data / "rings-clean/chip_formatted_3.csv"
    return path, np.loadtxt(path, delimiter=",", usecols=range(100))


def test_chip_features(laocoon, chip):
    path, rings = chip
    flags = ["--transpose", "--ring-features", "correlations", "--normalise-by", "chip"]
    ours = np.array(laocoon("features", path, *flags).stdout.splitlines()[1].split(",")[1:], float)
    rings = (rings - rings.mean()) / rings.std()
    moments = np.column_stack([rings.mean(1), rings.std(1), stats.skew(rings, 1), stats.kurtosis(rings, 1)])
    assert np.allclose(ours, [*moments.ravel(), *np.corrcoef(rings)[np.triu_indices(512, 1)]], atol=1e-8)


def test_ring_features(laocoon, chip):
    path, rings = chip
    flags = ["--transpose", "--ring-features", "rings", "--normalise-by", "reading", "--smooth", 5]
    rings = pd.DataFrame(rings.T).rolling(5).mean().dropna()
    rings = rings.div(rings.mean(axis=1), axis=0) * rings.to_numpy().mean()
    centred = rings - rings.mean()
    expected = [
        rings.std(ddof=0),
        rings.max() - rings.min(),
        -rings.diff().min(),
        100 * rings.pct_change().abs().mean(),
        (centred * centred.shift()).sum() / (centred**2).sum(),
    ]
    assert np.allclose(table(laocoon("features", path, *flags)).iloc[:, 2:], np.column_stack(expected), rtol=1e-7)
