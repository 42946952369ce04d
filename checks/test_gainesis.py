"""GAINESIS on the real area and power figures, and from netlists to a verdict."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist


@pytest.fixture(scope="module")
def table(data):
    return data / "area-power" / "HEROdata2.xlsx"


@pytest.fixture(scope="module")
def designs(table):
    return pd.read_excel(table)


@pytest.fixture(scope="module")
def reproduction(laocoon, table):
    return laocoon.json("reproduce", "gainesis", table, "--steps", 0)


def by_method(rows):
    return {row["method"]: row for row in rows}


def predictions(laocoon, model, table):
    return pd.read_csv(io.StringIO(laocoon("predict", model, table, "--format", "csv").stdout))


def test_the_papers_protocol_with_the_host_seen_in_training(reproduction):
    assert (reproduction["designs"], reproduction["clean_designs"], reproduction["setting"]["splits"]) == (879, 18, 20)
    rows = by_method(reproduction["host_seen_in_training"])
    assert min(rows["relatives"]["mean_macro_f1"], rows["relatives"]["macro_f1"]["value"]) >= 0.80
    # scikit-learn's forests and boosting score 0.54 to 0.59 here; much more would mean a leak.
    assert 0.5 < rows["gradient-boosting"]["mean_macro_f1"] < 0.68


def test_an_unseen_host_is_beyond_every_method_and_ours_says_so(reproduction):
    assert reproduction["hosts"] == 18
    assert not reproduction["beats_chance_on_new_hosts"]
    assert by_method(reproduction["host_held_out"])["relatives"]["inconclusive"] > 0.99


def test_the_generators_and_their_sets(laocoon, table):
    result = laocoon.json("reproduce", "gainesis", table, "--splits", 1, "--steps", 300)
    totals = {row["kind"]: [sum(layers) for layers in row["parameters"]] for row in result["generators"]}
    gaps = {row["differences"]: row["gap_to_real"] for row in result["generators"] if row["kind"] == "wcgan"}
    assert gaps[True] < gaps[False] / 2
    plain, conditional = [171_787, 170_497], [171_915, 171_009]
    assert totals == {"gan": plain, "wgan": plain, "cgan": conditional, "wcgan": conditional}
    sets = {f"{kind}{mixed}-{size}" for kind in totals for mixed in ["", "-mixed"] for size in [200, 400, 600]}
    assert sets < by_method(result["host_seen_in_training"]).keys()
    assert len(result["cross_tests"]) == 25
    assert result["comparison"]["gan"].replace("-differences", "") in sets


@pytest.mark.parametrize("model", ["auto", "gradient-boosting"])
def test_variants_of_an_unseen_host_are_inconclusive(laocoon, designs, tmp_path, model):
    # S13207 is within 5% of S15850, which stays in training.
    unseen = designs.Circuit.str.match(r"'(S13207|AES|RS232|C6288)")
    designs[~unseen].to_csv(tmp_path / "known.csv", index=False)
    designs[unseen].drop(columns="Label").to_csv(tmp_path / "new.csv", index=False)
    laocoon("train", tmp_path / "known.csv", "--model", model, "--output", tmp_path / "model")
    assert set(predictions(laocoon, tmp_path / "model", tmp_path / "new.csv").predicted) == {"inconclusive"}


def test_generated_designs_are_valid_and_like_the_real_ones(laocoon, table, designs, tmp_path):
    laocoon("augment", table, "--rows", 600, "--steps", 1000, "--output", tmp_path / "synthetic.csv")
    synthetic = pd.read_csv(tmp_path / "synthetic.csv")
    assert (synthetic.synthetic == "yes").all() and list(synthetic.label.value_counts()) == [300, 300]
    counts = synthetic.filter(like="Number of")
    assert (counts % 1 == 0).all(axis=None) and (synthetic.select_dtypes("number") >= 0).all(axis=None)

    def logs(frame):
        return np.log(frame[["Number of ports", "Number of nets", "Number of cells", "Number of references"]].values)

    real = logs(designs[designs.Label.str.contains("Infected")])
    fake = logs(synthetic[synthetic.label.str.contains("Infected")])
    # Columns drawn each by itself have the right histograms, and belong to no design.
    shuffled = np.random.default_rng(0).permuted(real, axis=0)
    gap, gap_of_shuffled = (np.median(cdist(rows, real).min(axis=1)) for rows in (fake, shuffled))
    assert gap < 0.6 * gap_of_shuffled


def test_from_netlists_and_a_liberty_file_to_a_verdict(laocoon, data, tmp_path):
    library, folder = ["--lib", data / "liberty" / "gscl45nm.lib"], data / "netlists" / "gscl45"
    *hosts, stranger = (folder / f"{name}.v" for name in ["rotator", "hdu", "div_byte_dw"])

    def features(name, paths, *flags):
        laocoon("features", *paths, *library, *flags, "--output", tmp_path / name)
        return tmp_path / name

    for host in hosts:
        laocoon("insert", host, *library, "--count", 8, "--output", tmp_path / "infected")
    laocoon("insert", hosts[0], *library, "--seed", 99, "--output", tmp_path / "delivered.v")
    tables = [
        features("clean.csv", hosts, "--label", "clean"),
        features("infected.csv", sorted((tmp_path / "infected").glob("*.v")), "--label", "trojan"),
    ]
    new = features("new.csv", [hosts[0], tmp_path / "delivered.v", stranger])
    for flags in [
        [],
        ["--model", "relatives", "--tune"],
        ["--model", "gradient-boosting", "--tune", "--augment", "smote"],
    ]:
        laocoon("train", *tables, *flags, "--output", tmp_path / "model")
        assert list(predictions(laocoon, tmp_path / "model", new).predicted) == ["clean", "trojan", "inconclusive"], (
            flags
        )
