"""Python and the command line give identical results from the same input and seed."""

import io
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import laocoon
from laocoon import estimators

RINGS = "simulate rings --chips 24 --infected 8 --grid 3x3 --readings 4 --trojan-size 4 --seed 3"
TRACES = "simulate traces --chips 4 --golden 6 --traces 40 --samples 128 --seed 3"


def frame_of(csv):
    return pd.read_csv(csv)


@pytest.fixture
def lot(cli):
    cli.out(f"{RINGS} -o lot.csv")
    return frame_of("lot.csv")


def renamed(result, name, file):
    """A result names its input."""
    return json.loads(json.dumps(result.to_dict()).replace(name, file))


CALLS = {
    "screen lot.csv --grid 3x3 --false-alarm 0.05": dict(grid=(3, 3), false_alarm=0.05),
    "screen lot.csv --method k-means --seed 5": dict(method="k-means", seed=5),
    "inspect lot.csv --ignore ro1,ro2": dict(ignore=["ro1", "ro2"]),
    "features lot.csv --ring-features rings --smooth 2": dict(ring_features="rings", smooth=2),
    "evaluate lot.csv --model svm,knn --folds 3 --seed 2": dict(model=["svm", "knn"], folds=3, seed=2),
    "select lot.csv --method whale --iterations 4 --seed 7": dict(method="whale", iterations=4, seed=7),
    "augment lot.csv --steps 20 --seed 1 -o made.csv": dict(steps=20, seed=1),
    "harden lot.csv --model logistic --set c=10": dict(model="logistic", set={"c": 10}),
}


@pytest.mark.parametrize("command", CALLS)
def test_on_a_path_and_on_a_frame(cli, lot, command):
    name = command.split()[0]
    function, expected = getattr(laocoon, name), cli.json(command)
    assert function(Path("lot.csv"), **CALLS[command]).to_dict() == expected
    if name == "screen":
        expected["provenance"]["inputs"] = []
    assert renamed(function(lot, **CALLS[command]), "<lot>" if name == "screen" else "<data>", "lot.csv") == expected


def test_text_table_page_and_verdict(cli):
    cli.out("simulate rings --grid 3x3 --readings 4 --trojan-size 20 -o lot.csv")
    lot = frame_of("lot.csv")
    result, run = laocoon.screen(lot, grid="3x3"), cli("screen lot.csv --grid 3x3 --report lot.html")
    assert (result.verdict, run.returncode) == ("suspect", 1)
    assert f"{result}\n" == run.stdout
    assert laocoon.screen("lot.csv", grid="3x3").to_html() == Path("lot.html").read_text()
    printed = frame_of(io.StringIO(cli.out("screen lot.csv --grid 3x3 --format csv"))).fillna("")
    assert result.to_frame().values.tolist() == printed.values.tolist()


def test_simulated_and_synthetic_rows(cli, lot):
    simulated = laocoon.simulate_rings(chips=24, infected=8, grid=(3, 3), readings=4, trojan_size=4, seed=3)
    assert simulated.to_frame().values.tolist() == lot.values.tolist()
    assert simulated.to_dict() == cli.json(f"{RINGS} -o lot.csv")
    cli.out("augment lot.csv --steps 20 -o made.csv")
    assert laocoon.augment(simulated, steps=20).to_frame().values.tolist() == frame_of("made.csv").values.tolist()

    traces = laocoon.simulate_traces(chips=4, golden=6, traces=40, samples=128, seed=3)
    assert traces.to_dict() == cli.json(f"{TRACES} -o sim")
    for name in ("lot", "golden"):
        ours, stored = getattr(traces, name), laocoon.read_traces(f"sim/{name}.csv")
        assert np.array_equal(ours.values.astype(np.float32), stored.values)
        assert list(ours.chip) == list(stored.chip) and list(ours.label) == list(stored.label)


def test_a_model_is_the_same_file_and_predicts_the_same(cli, lot):
    cli.out("train lot.csv --model random-forest --set trees=9 --grid max_depth=2,none --seed 4 -o theirs.model")
    model = laocoon.train("lot.csv", model="random-forest", set={"trees": 9}, grid={"max_depth": [2, None]}, seed=4)
    model.save("ours.model")
    assert Path("ours.model").read_bytes() == Path("theirs.model").read_bytes()
    expected = cli.json("predict theirs.model lot.csv")
    for same in (model, laocoon.load_model("theirs.model"), "theirs.model"):
        assert laocoon.predict(same, lot).to_dict() == expected
    assert laocoon.screen(lot, model=model).chips == cli.json("screen lot.csv --model theirs.model")["chips"]


@pytest.mark.parametrize("model", ["Svm", "RandomForest", "Mlp", "PcaHull"])
def test_an_estimator_scores_as_train_does(cli, lot, model):
    # `bad` sorts before `clean`, which must still be the model's first class.
    lot["label"] = lot["label"].replace("trojan", "bad")
    lot.to_csv("lot.csv", index=False)
    estimator, rows = getattr(estimators, model)(random_state=6), lot.filter(like="ro")
    cli.out(f"train lot.csv --model {estimator._NAME} --seed 6 --no-validation -o m")
    expected = pd.DataFrame(cli.json("predict m lot.csv")["rows"])
    estimator.fit(rows, lot["label"], groups=lot["chip"])
    assert list(estimator.predict(rows)) == list(expected["predicted"])
    assert list(-estimator.decision_function(rows)) == list(expected["score"])


def test_the_selector_selects_as_select_does(cli, lot):
    selector = estimators.Selector(method="whale", iterations=4, random_state=7)
    selector.fit(lot.filter(like="ro"), lot["label"], groups=lot["chip"])
    expected = cli.json("select lot.csv --method whale --iterations 4 --seed 7 --no-validation")
    assert list(selector.get_feature_names_out()) == expected["selected"]


def test_traces_as_files_arrays_and_frames(cli):
    cli.out(f"{TRACES} -o sim")
    lot, golden = laocoon.read_traces("sim/lot.csv"), laocoon.read_traces("sim/golden.csv")
    expected = cli.json("screen sim/lot.csv --golden sim/golden.csv")
    assert laocoon.screen("sim/lot.csv", golden="sim/golden.csv").to_dict() == expected
    frame = laocoon.features(lot).to_frame()
    for same in (lot, frame):
        found = laocoon.screen(same, golden=golden)
        assert (found.lot, found.chips) == (expected["lot"], expected["chips"])
    np.savez("lot.npz", traces=lot.values, label=lot.label.astype(str))
    found, expected = laocoon.statistics(lot, 3), cli.json("features lot.npz --statistics=3")
    assert (found.groups, found.t, found.snr) == (expected["groups"], expected["t"], expected["snr"])


def test_a_reference_with_roles(cli, lot):
    lot["Kammer"] = 25
    lot.to_csv("lot.csv", index=False)
    assert (
        laocoon.reference(lot[:48], role={"Kammer": "temperature"}, output="golden.ref").conditions[0].name == "Kammer"
    )
    assert laocoon.screen(lot, golden="golden.ref").chips == cli.json("screen lot.csv --golden golden.ref")["chips"]


def test_designs(cli):
    made = laocoon.insert(example=True, trigger="counter", seed=2, output="ours.v")
    expected = cli.json("insert --example --trigger counter --seed 2 -o theirs.v")
    assert renamed(made, "ours.v", "theirs.v") == expected
    assert Path("ours.v").read_text() == Path("theirs.v").read_text()
    assert laocoon.inspect("ours.v").to_dict() == cli.json("inspect ours.v")
    scanned = pickle.loads(pickle.dumps(laocoon.scan("ours.v", prove=True, seed=1)))
    assert scanned.to_dict() == cli.json("scan ours.v --prove --seed 1")
    assert scanned.to_iccad() == cli.out("scan ours.v --prove --seed 1 --format iccad")
    assert laocoon.scan(Path().glob("ours.v"), golden="theirs.v").to_dict() == cli.json("scan ours.v --golden theirs.v")


ERRORS = {
    "screen absent.csv": lambda: laocoon.screen("absent.csv"),
    "screen bad.csv": lambda: laocoon.screen("bad.csv"),
    "screen lot.csv --grid 5x5": lambda: laocoon.screen("lot.csv", grid=(5, 5)),
    "screen lot.csv --channel 2": lambda: laocoon.screen("lot.csv", channel=2),
    "train lot.csv --model svm --set k=3 -o m": lambda: laocoon.train("lot.csv", model="svm", set={"k": 3}),
    "predict lot.csv lot.csv": lambda: laocoon.predict("lot.csv", "lot.csv"),
}


@pytest.mark.parametrize("command", ERRORS)
def test_errors(cli, lot, command):
    Path("bad.csv").write_text("chip,ro1,ro2\na,1,2\nb,3,4\nc,oops,6\n")
    with pytest.raises(laocoon.Error) as raised:
        ERRORS[command]()
    assert isinstance(raised.value, ValueError)
    with_keywords = re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", cli(command).stderr)
    assert with_keywords.splitlines()[0] == f"error: {raised.value}"


@pytest.mark.parametrize(
    ("keywords", "code", "message"),
    [
        (dict(false_alarm=2), "invalid-value", "invalid value 2 for `false_alarm`: expected a chance"),
        (dict(method="magic"), "unknown-choice", "`method` has no value `magic`; it takes default, "),
        (dict(grid=(3, 3), positions="at.csv"), "options-conflict", "`grid` cannot be used with `positions`"),
        (dict(by_ring=True), "option-needs-another", "`by_ring` needs `method`"),
        (dict(report="lot.csv"), "report-is-not-html", "name another `report`"),
    ],
)
def test_an_error_has_a_code_and_names_keywords(lot, keywords, code, message):
    with pytest.raises(laocoon.Error, match=message) as raised:
        laocoon.screen(lot, **keywords)
    assert raised.value.code == pickle.loads(pickle.dumps(raised.value)).code == code


def test_keywords_take_numpys_numbers_and_infinity(cli):
    made = laocoon.simulate_rings(chips=np.int64(9), trojan_at=np.array([1, 2]), trojan_spread=np.inf, seed=np.uint8(4))
    assert made.to_dict() == cli.json("simulate rings --chips 9 --trojan-at 1,2 --trojan-spread inf --seed 4 -o a.csv")


def test_a_networks_fields_are_those_of_its_json(cli, lot):
    expected = cli.json("train lot.csv --model mlp --set epochs=2 -o m")
    assert laocoon.train("lot.csv", model="mlp", set={"epochs": 2}, output="m").to_dict() == expected
