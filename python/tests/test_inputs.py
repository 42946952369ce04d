"""The forms in which people hold their data in Python."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import laocoon
from laocoon import Readings, Traces, estimators


@pytest.fixture(scope="module")
def frame():
    return laocoon.simulate_rings(chips=20, infected=2, grid=(2, 4), readings=5, trojan_size=10).to_frame()


def p_values(data, **options):
    return [chip.p_value for chip in laocoon.screen(data, **options).chips]


def test_every_form_of_a_lot_gives_the_same_verdicts(frame):
    values = np.ascontiguousarray(frame.filter(like="ro"))
    cube, expected = values.reshape(20, 5, 8), p_values(frame)
    assert min(expected) < 0.001
    forms = [
        cube,
        list(cube),
        (chip for chip in cube),
        {f"die/{place}.a": chip for place, chip in enumerate(cube)},
        {chip: rows.filter(like="ro") for chip, rows in frame.groupby("chip", sort=False)},
        [frame[:50], frame[50:]],
        Readings(values, chip=frame["chip"]),
        Readings(np.asfortranarray(values), chip=np.repeat(range(20), 5)),
        Readings(np.repeat(values, 2, axis=1)[:, ::2], chip=list(frame["chip"])),
        Readings(values.astype(">f8"), chip=frame["chip"].astype("category")),
        frame.set_index("chip"),
        frame.set_index("chip").rename_axis(None),
        frame.set_index(["chip", "label"]),
        frame.rename(columns={"chip": "Serial Number"}),
        frame.assign(chip=np.repeat(range(20), 5), temperature=25.0, when=pd.Timestamp(2020, 1, 1)),
        frame.astype(object),
        frame.convert_dtypes(),
        frame[frame.columns[::-1]],
    ]
    for place, form in enumerate(forms):
        assert p_values(form) == expected, place
    assert p_values([chip.T for chip in cube], transpose=True) == expected
    assert p_values(cube[:, 0].tolist()) == p_values(cube[:, 0]) == p_values(pd.DataFrame(cube[:, 0]))


def test_a_masked_value_is_missing(frame):
    cube = frame.filter(like="ro").to_numpy().reshape(20, 5, 8)
    holes = np.zeros(cube.shape, bool)
    holes[3, 1, 2] = True
    assert p_values(np.ma.array(np.where(holes, 1e9, cube), mask=holes)) == p_values(np.where(holes, np.nan, cube))


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", ">i2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "?"])
@pytest.mark.parametrize("order", "CF")
def test_statistics_of_every_sample_type(kind, order):
    values = np.random.default_rng(0).integers(0, 100, (60, 70)).astype(kind, order=order)
    trojan = np.arange(60) % 3 == 0
    groups = laocoon.statistics(Traces(values, label=trojan)).groups
    for name, rows in (("0", ~trojan), ("1", trojan)):
        np.testing.assert_allclose(groups[name].mean, values[rows].astype(float).mean(axis=0), rtol=1e-12)


def test_arrays_are_borrowed():
    values = np.zeros((2000, 500), np.int16)
    seen = laocoon.inspect(Traces(values))
    values[7, 9] = 5
    assert seen.to_frame().iloc[7, 9] == 5

    rows, labels = np.random.default_rng(0).normal(size=(2000, 500)), np.arange(2000) % 2
    model = estimators.NaiveBayes()
    tracemalloc.start()
    model.fit(rows, labels).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 20


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.assign(ro2=frame["ro2"].mask(frame.index == 6, np.inf)), "<lot>:7: `ro2` is infinite"),
        (lambda frame: frame.assign(ro2=frame["ro2"].astype(str)), "`ro2` holds numbers as text"),
        (lambda frame: frame.assign(chip=frame["chip"].mask(frame.index == 2)), "<lot>:3: the `chip` cell is empty"),
        (lambda frame: frame.rename(columns={"ro2": "ro1"}), "`ro1` is used twice"),
        (lambda frame: frame[:0], "there are no rows"),
        (lambda frame: frame[["chip"]], "no column of numbers"),
        (lambda frame: [], "`lot` is empty"),
        (lambda frame: np.ones((4, 0)), "no column of numbers"),
        (lambda frame: Traces(np.ones((0, 40))), "holds no samples"),
        (lambda frame: Traces(np.full((4, 40), np.nan)), "<lot>:trace 1: sample 0 is not a finite number"),
        (lambda frame: Readings(np.ones((4, 3)), chip=["a", "b"]), "`chip` has 2 values, where 4 are needed"),
    ],
)
def test_bad_data_is_refused_with_its_place(frame, change, cause):
    with pytest.raises(laocoon.Error, match=cause):
        laocoon.screen(change(frame))


@pytest.mark.parametrize("wrong", [3, None, np.array([["a"]]), np.ones((2, 2), complex), np.ones((2,) * 4)])
def test_other_types_are_refused(frame, wrong):
    with pytest.raises(TypeError, match="must be a path, a frame or an array"):
        laocoon.screen([frame, wrong])


def test_an_unknown_keyword_is_refused(frame):
    with pytest.raises(TypeError, match="false_alarms"):
        laocoon.screen(frame, false_alarms=0.1)
    with pytest.raises(TypeError, match=r"Readings\(array, label="):
        laocoon.train(np.ones((4, 2)), label=np.array([0, 0, 1, 1]))


def test_a_reader_passes_on_what_it_assumed(tmp_path):
    (tmp_path / "-lot.csv").write_text("Lot 7\n\nChip;ro1;ro2\nA;189,2;201,2\nB;190,0;202,4\n")
    with pytest.warns(UserWarning, match="taken as a title"):
        table = laocoon.read_table(tmp_path / "-lot.csv")
    assert table.to_dict("list") == {"chip": ["A", "B"], "ro1": [189.2, 190.0], "ro2": [201.2, 202.4]}
