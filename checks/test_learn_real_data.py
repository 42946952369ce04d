"""train, predict, evaluate and the supervised-rings reproduction on real data."""

import csv
import io

import pytest

# Accuracy and FPR of scikit-learn on unseen chips, after training on 6, 12 and 24.
SCIKIT_LEARN = {
    "always-infected": ([0.92] * 3, [1.0] * 3),
    "knn": ([0.918, 0.921, 0.916], [0.32, 0.32, 0.35]),
    "svm": ([0.930, 0.934, 0.937], [0.77, 0.64, 0.55]),
    "svm-standardised": ([0.874, 0.881, 0.889], [0.044, 0.023, 0.002]),
    "naive-bayes": ([0.889, 0.883, 0.878], [0.12, 0.063, 0.029]),
}
TRIALS = 200


def reproduce(laocoon, data, methods, seed=0):
    options = ["--trials", TRIALS, "--method", ",".join(methods), "--seed", seed]
    result = laocoon.json("reproduce", "supervised-rings", data / "rings-trojan", *options)
    assert result["chips"] == 32
    return {(row["method"], row["training_chips"]): row for row in result["results"]}


def assert_within_sampling_error(found, expected):
    """Three standard errors of the gap between our mean and one of the paper's 20 trials, plus its rounding."""
    error = found["standard_error"] * (1 + TRIALS / 20) ** 0.5
    assert found["mean"] == pytest.approx(expected, abs=3 * error + 0.0005)


def test_the_scikit_learn_table_is_reproduced(laocoon, data):
    rows = reproduce(laocoon, data, SCIKIT_LEARN)
    for method, (accuracies, fprs) in SCIKIT_LEARN.items():
        for chips, accuracy, fpr in zip([6, 12, 24], accuracies, fprs, strict=True):
            assert_within_sampling_error(rows[method, chips]["unseen_chips"]["accuracy"], accuracy)
            assert_within_sampling_error(rows[method, chips]["unseen_chips"]["fpr"], fpr)
    for method, accuracy, fpr in [("svm", 0.974, 0.16), ("knn", 0.963, 0.094)]:
        assert_within_sampling_error(rows[method, 24]["all_chips"]["accuracy"], accuracy)
        assert_within_sampling_error(rows[method, 24]["all_chips"]["fpr"], fpr)


def test_a_split_of_rows_gives_the_published_accuracies(laocoon, data):
    for key, row in reproduce(laocoon, data, ["knn", "svm"]).items():
        assert row["random_rows"]["accuracy"]["mean"] == pytest.approx(row["published"]["accuracy"], abs=0.02), key


def test_the_default_model_on_unseen_chips(laocoon, data):
    rows = reproduce(laocoon, data, ["auto"])
    assert rows["auto", 24]["unseen_chips"]["balanced_accuracy"]["mean"] >= 0.93
    assert rows["auto", 12]["unseen_chips"]["fpr"]["mean"] <= 0.02


def manifest(path, data, chips):
    with path.open("w") as file:
        file.write("file,rows,label\n")
        for chip in chips:
            for rows, label in [("1", "clean"), ("2-24", "trojan"), ("25", "clean")]:
                file.write(f"{data.resolve() / 'rings-trojan' / f'Chip{chip}.xlsx'},{rows},{label}\n")
    return path


def test_a_model_file_carries_over_to_other_chips(laocoon, data, tmp_path):
    model = tmp_path / "rings.model"
    trained = laocoon.json("train", manifest(tmp_path / "old.csv", data, range(1, 26)), "--output", model)
    # Chip20 repeats Chip2.
    assert (trained["data"]["groups"], trained["calibration_chips"]) == (24, 25)
    output = laocoon("predict", model, manifest(tmp_path / "new.csv", data, range(26, 34)), "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(output)))
    assert len(rows) == 200
    assert all(row["predicted"] == "clean" for row in rows if row["label"] == "clean")
    assert sum(row["predicted"] == "trojan" for row in rows) > 0.75 * 184


def test_area_and_power_with_the_host_seen_in_training(laocoon, data):
    table = data / "area-power" / "HEROdata2.xlsx"
    result = laocoon.json(
        "evaluate", table, "--model", "auto,random-forest,regularised-boosting", "--repeats", 4, "--split-by", "row"
    )
    assert result["data"]["give_away_columns"] == ["Circuit"]
    assert result["data"]["duplicate_rows"] == 28
    default, *plain = (model["metrics"] for model in result["models"])
    for metric in ["balanced_accuracy", "macro_f1", "auc"]:
        assert default[metric]["value"] > max(other[metric]["value"] for other in plain) + 0.05
