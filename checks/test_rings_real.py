"""`screen` on the real chips."""

import json
import math
import subprocess

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def trials(laocoon, data):
    """Rates over many lots, by experiment and false-alarm rate; `docs/detection.md` has the same figures."""
    lines = subprocess.run([laocoon.examples / "ring_trials", data], capture_output=True, text=True, check=True).stdout
    print(lines)
    return {(row["name"], row["rate"]): row for row in map(json.loads, lines.splitlines())}


def allowed(rate, independent):
    """The rate plus two standard errors. Lots reuse the same chips, so only distinct ones count."""
    return rate + 2 * math.sqrt(rate * (1 - rate) / independent)


def test_golden_dies(trials):
    row = trials["trojan golden=24", 0.05]
    assert row["tpr"] >= 0.87 and row["fpr"] <= 0.05
    assert all(trials[f"trojan golden={count}", 0.05]["fpr"] <= 0.05 for count in (6, 12))


def test_own_baseline(trials):
    rows = [row for (name, _), row in trials.items() if name.startswith("trojan baseline")]
    assert len(rows) == 10
    for row in rows:
        assert row["tpr"] is None or row["tpr"] >= 0.99, row
        assert row["fpr"] is None or row["fpr"] <= row["rate"], row
        assert row["inconclusive"] == 0, row


def test_no_reference(trials):
    row = trials["trojan peers infected=4", 0.05]
    assert row["tpr"] >= 0.85 and row["fpr"] <= 0.05


@pytest.mark.parametrize("rate", [0.01, 0.05])
def test_graded_trojans_do_not_pass_for_a_wide_process(trials, rate):
    assert trials["trojan peers infected=0", rate]["lots_clear"] == 1
    assert trials["trojan peers infected=12", rate]["lots_clear"] <= 0.05
    assert trials["trojan peers infected=16", rate]["lots_clear"] <= 0.1


def test_clean_lots_are_clear(trials):
    rows = [row for (name, _), row in trials.items() if name.startswith("clean")]
    assert len(rows) == 22
    for row in rows:
        assert row["fpr"] <= allowed(row["rate"], 96), row
        assert row["lots_suspect"] <= allowed(row["rate"], row["trials"]), row
        assert row["lots_clear"] >= 0.85, row


def test_simulated_dips_inside_the_die_are_found_and_located(trials):
    row = trials["dips lot=96 margin=3", 0.01]
    assert row["tpr"] >= 0.9 and row["located"] >= 0.9


def test_simulated_dips_anywhere_are_located(trials):
    row = trials["dips lot=96 margin=0", 0.01]
    # Dips that the edge cuts off keep this row under 90%; the floor guards what is reached.
    assert row["tpr"] >= 0.84 and row["located"] >= 0.9


def test_both_sets_read_as_pandas_reads_them(laocoon, data):
    for path, flags, expected in [
        (data / "rings-trojan/Chip7.xlsx", [], lambda path: pd.read_excel(path, header=None)),
        (
            data / "rings-clean/chip_formatted_7.csv",
            ["--transpose"],
            lambda path: pd.read_csv(path, header=None).T[:-1],
        ),
    ]:
        rows = laocoon("inspect", path, *flags, "--format", "csv").stdout.splitlines()[1:]
        values = expected(path).to_numpy()
        assert np.array_equal(np.array([row.split(",")[-values.shape[1] :] for row in rows], float), values)


def test_the_clean_set_as_it_is(laocoon, data):
    for placement in [["--grid", "32x16"], []]:
        result = laocoon.json("screen", data / "rings-clean", "--transpose", *placement)
        assert len(result["chips"]) == 96 and result["lot"]["verdict"] == "clear"


def test_the_trojan_set_as_it_is_clears_nothing(laocoon, data):
    result = laocoon.json("screen", data / "rings-trojan", status=(1, 3))
    assert len(result["chips"]) == 33 and result["lot"]["clear"] == 0
    assert any("repeats disagree" in warning for warning in result["warnings"])


def manifest(path, data, rows):
    path.write_text(
        "file,rows\n" + "".join(f"{data}/rings-trojan/Chip{chip}.xlsx,{row}\n" for chip, row in rows.items())
    )
    return path


def test_a_manifest_finds_the_trojans_and_the_copied_chip(laocoon, data, tmp_path):
    lot = manifest(tmp_path / "lot.csv", data, {chip: 8 if chip in (5, 9) else 1 for chip in range(1, 34)})
    result = laocoon.json("screen", lot, status=(1,))
    doubted = {chip["id"]: chip["verdict"] for chip in result["chips"] if chip["verdict"] != "clear"}
    assert doubted == {"Chip5": "suspect", "Chip9": "suspect", "Chip2": "inconclusive", "Chip20": "inconclusive"}


def test_swapped_rings_are_no_trojan(laocoon, data, tmp_path):
    dies = pd.DataFrame(
        [pd.read_excel(data / f"rings-trojan/Chip{chip}.xlsx", header=None).iloc[0] for chip in range(3, 34)]
    )
    dies[:20].to_csv(tmp_path / "golden.csv", header=False, index=False)
    dies[20:][[0, 1, 3, 2, 4, 5, 6, 7]].to_csv(tmp_path / "lot.csv", header=False, index=False)
    result = laocoon.json("screen", tmp_path / "lot.csv", "--golden", tmp_path / "golden.csv", status=(3,))
    assert result["lot"]["inconclusive"] == 11 and "ring order" in result["warnings"][0]


def test_the_trojan_set_against_its_own_first_readings(laocoon, data):
    assert "--baseline-rows 1 " in laocoon("screen", data / "rings-trojan", status=(3,)).stdout
    chips = laocoon.json("screen", data / "rings-trojan", "--baseline-rows", 1, status=(1,))["chips"]
    clean, infected = ([chip for chip in chips if chip["id"].endswith(":25") == side] for side in [True, False])
    assert len(clean) == 31 and {chip["verdict"] for chip in infected} == {"suspect"}
    assert {chip["verdict"] for chip in clean} == {"clear"}
    assert [chip["id"] for chip in chips if "duplicate" in chip["reason"]] == ["Chip2", "Chip20"]


def test_one_die_is_paired_with_its_baseline_whatever_the_files_are_called(laocoon, data, tmp_path):
    die = pd.read_excel(data / "rings-trojan/Chip7.xlsx", header=None)
    for name, row in [("before", 0), ("infected", 9), ("after", 24)]:
        die[row : row + 1].to_csv(tmp_path / f"{name}.csv", header=False, index=False)
    for name, status in [("infected", 1), ("after", 0)]:
        laocoon("screen", tmp_path / f"{name}.csv", "--baseline", tmp_path / "before.csv", status=(status,))
