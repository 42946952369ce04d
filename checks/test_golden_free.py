"""`reproduce golden-free-rings`, on 200 simulated lots and on the real chips."""

import pytest


@pytest.fixture(scope="module")
def result(laocoon, data):
    result = laocoon.json("reproduce", "golden-free-rings", data, "--lots", 200)
    print(result["strength_percent"], result["located"], result["experiments"], result["attack"]["rows"])
    return result


def tally(result, experiment, method, unit):
    (row,) = (row for row in result["experiments"][experiment]["rows"] if row["method"] == method)
    return row[unit]


def accuracy(tally):
    return (tally["found"] + tally["cleared"]) / sum(tally.values())


def false_alarms(tally):
    return tally["false_alarms"] / (tally["false_alarms"] + tally["cleared"])


def test_k_means_scores_as_scikit_learn_does(result):
    assert accuracy(tally(result, 0, "k-means, rings", "rings")) == pytest.approx(0.77, abs=0.025)


def test_agnes_with_five_clusters_scores_about_as_published(result):
    for experiment, expected in [(0, 0.94), (2, 0.86)]:
        rings = tally(result, experiment, "agnes, rings, five clusters", "rings")
        assert accuracy(rings) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("experiment", [0, 2])
def test_no_method_inverts_a_lot(result, experiment):
    assert {row["inverted_lots"] for row in result["experiments"][experiment]["rows"]} == {0}


def test_the_papers_validation_flatters_the_defence(result):
    validation = result["attack"]["validation"]
    assert accuracy(validation["against_pseudo_labels"]) > 0.98 > accuracy(validation["against_truth"])


def test_the_default_method_gets_the_chips_right(result):
    chips = tally(result, 0, "laocoon's default", "chips")
    assert sum(chips.values()) == 3600 and accuracy(chips) >= 0.99 and false_alarms(chips) <= 0.015


def test_only_the_default_method_leaves_clean_lots_alone(result):
    for experiment in (1, 5):
        assert false_alarms(tally(result, experiment, "laocoon's default", "chips")) <= 0.02
        assert false_alarms(tally(result, experiment, "adversarial, chips", "chips")) > 0.3


def test_the_defence_holds_only_against_the_old_examples(result):
    flagged = {row["case"]: row["attacked_rings_flagged"] for row in result["attack"]["rows"]}
    assert flagged["k-means, attacked"] < 0.1
    assert flagged["adversarial, on the examples made for k-means"] > 0.9
    assert flagged["adversarial, attacked afresh"] < 0.3
