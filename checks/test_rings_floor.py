"""`screen` on a real tester's log."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from pystdf.IO import Parser


@pytest.fixture(scope="module")
def wafer(data):
    return data / "tester/wafer.stdf.gz"


@pytest.fixture(scope="module")
def records(laocoon, wafer):
    return pd.read_csv(io.StringIO(laocoon("inspect", wafer, "--format", "csv").stdout), float_precision="round_trip")


def test_the_log_reads_as_pystdf_reads_it(records, wafer):
    parts = [{}]

    class Sink:
        def after_send(self, _, data):
            fields = dict(zip(data[0].fieldNames, data[1], strict=True))
            if type(data[0]).__name__ == "Ptr" and not fields["TEST_FLG"] & 0x3F:
                parts[-1][str(fields["TEST_NUM"])] = fields["RESULT"]
            elif type(data[0]).__name__ == "Prr":
                parts[-1] |= {"x": fields["X_COORD"], "y": fields["Y_COORD"], "hard_bin": fields["HARD_BIN"]}
                parts.append({})

    with gzip.open(wafer) as file:
        parser = Parser(inp=file)
        parser.addSink(Sink())
        parser.parse()
    theirs = pd.DataFrame(parts[:-1])
    ours = records.rename(columns=lambda name: name.split()[0])
    assert theirs.shape == (1569, 77)
    assert np.array_equal(ours[theirs.columns], theirs, equal_nan=True)


def assert_mostly_clear(lot):
    chips = lot["suspect"] + lot["inconclusive"] + lot["clear"]
    assert lot["suspect"] <= 0.03 * chips and lot["clear"] >= 0.9 * chips, lot


def test_the_wafer_as_it_is(laocoon, wafer):
    result = laocoon.json("screen", wafer, status=(0, 1, 3))
    assert len(result["chips"]) == 703
    assert result["left_out"] == {"failed": 67, "without_results": 686, "superseded": 113}
    assert_mostly_clear(result["lot"])


def test_half_against_half(laocoon, records, tmp_path):
    dies = records.drop_duplicates(["x", "y"], keep="last").sample(frac=1, random_state=0)
    for name, half in {"a.csv": dies[::2], "b.csv": dies[1::2]}.items():
        half.to_csv(tmp_path / name, index=False)
    for lot, golden in [("a.csv", "b.csv"), ("b.csv", "a.csv")]:
        assert_mostly_clear(laocoon.json("screen", lot, "--golden", golden, status=(0, 1, 3), cwd=tmp_path)["lot"])
