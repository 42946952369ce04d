"""Every reader against an independent one."""

import importlib
import io

import h5py
import hdf5storage
import lecroyparser
import numpy as np
import pytest
import scipy.io
import trsfile
from estraces.formats.ets_writer import ETSWriter
from kaitaistruct import KaitaiStream
from numpy.testing import assert_allclose, assert_array_equal

# The rows to skip, and each channel's column.
TEXT = {
    "DS1054Z-A.csv": (2, {"CH1": 1, "CH2": 2, "CH3": 3, "CH4": 4}, 5e-10),
    "DS1102E-D.csv": (2, {"CH1": 1, "CH2": 2}, 2e-6),
    "DS2072A-1.csv": (2, {"CH1": 1, "CH2": 2}, 5e-6),
    "DS4024-A.csv": (2, {"CH1": 1, "CH2": 2}, 2e-6),
    "analog_waveform.csv": (14, {"REF7": 1}, 4e-11),
    "rs_rtp_01.Wfm.csv": (0, {"1": 0}, None),
}
TEKTRONIX = ["AM_1Mhz.wfm", "analog_waveform.wfm", "data_test_waveform.wfm", "golden_analog.wfm"]
LECROY = {"lecroy_2.trc": 1, "lecroy_3.trc": 20, "lecroy_4.trc": 1}
KEYSIGHT = [f"agilent_{number}.bin" for number in range(1, 5)]
OTHERS = ["lecroy_1.trc", "90x500xfloat.trs", "analog_waveform.mat"]


@pytest.fixture
def period(laocoon):
    return lambda path: laocoon.json("inspect", path)["sample_period_s"]


def parse(module, name, path):
    """With the Kaitai parsers that RigolWFM ships."""
    return getattr(importlib.import_module(f"RigolWFM.{module}"), name)(KaitaiStream(io.BytesIO(path.read_bytes())))


def test_every_file_is_checked(data):
    assert {path.name for path in (data / "formats").iterdir()} == {*TEXT, *TEKTRONIX, *LECROY, *KEYSIGHT, *OTHERS}


@pytest.mark.parametrize("name", TEXT)
def test_text(read, period, data, name):
    path, (skipped, channels, seconds) = data / "formats" / name, TEXT[name]
    for channel, column in channels.items():
        assert_array_equal(
            read(path, "--channel", channel), [np.loadtxt(path, delimiter=",", skiprows=skipped, usecols=column)]
        )
    assert period(path) == (seconds and pytest.approx(seconds, rel=1e-6, abs=0))


@pytest.mark.parametrize("name", TEKTRONIX)
def test_tektronix(read, period, data, name):
    path = data / "formats" / name
    file = parse("tektronix_wfm_002_le_wfm", "TektronixWfm002LeWfm", path)
    header = file.wfm_header
    codes = np.frombuffer(
        file.curve_buffer[header.curve.data_start_offset : header.curve.postcharge_start_offset], "<i2"
    )
    volts = codes * header.exp_dim1.dim_scale + header.exp_dim1.dim_offset
    if b"IQ_span" in path.read_bytes():
        assert_allclose(read(path), [np.abs(volts.view(complex))], rtol=1e-12)
        # Its metadata has an FFT of 2,375 points at a resolution of 1 kHz, under a Blackman-Harris window of 1.9 bins.
        assert 1 / period(path) == pytest.approx(2375 * 1e3 / 1.9, rel=1e-4)
    else:
        assert_array_equal(read(path), [volts])
        assert period(path) == header.imp_dim1.dim_scale


@pytest.mark.parametrize("name", LECROY)
def test_lecroy(read, period, data, name):
    path = data / "formats" / name
    scope = lecroyparser.ScopeData(str(path))
    # That reader scales in 32 bits.
    assert_allclose(read(path), scope.y.reshape(LECROY[name], -1), atol=1e-6 * np.abs(scope.y).max())
    assert period(path) == scope.horizInterval


def test_a_short_lecroy_file_is_refused(laocoon, data):
    assert "cut short" in laocoon("inspect", data / "formats/lecroy_1.trc", status=(2,)).stderr


@pytest.mark.parametrize("name", KEYSIGHT)
def test_keysight(read, laocoon, data, name):
    path = data / "formats" / name
    waveforms, summary = parse("agilent_agxx_bin", "AgilentAgxxBin", path).waveforms, laocoon.json("inspect", path)
    for waveform, channel in zip(waveforms, summary["channels"], strict=True):
        buffer = waveform.buffers[0]
        codes = np.frombuffer(buffer.data_raw, "<f4" if buffer.data_header.bytes_per_point == 4 else "u1")
        assert_array_equal(read(path, "--channel", channel), [codes])
    assert summary["sample_period_s"] == waveforms[0].wfm_header.x_increment


def test_riscure_and_matlab(read, data):
    with trsfile.open(str(data / "formats/90x500xfloat.trs")) as traces:
        assert_array_equal(read(data / "formats/90x500xfloat.trs"), [trace.samples for trace in traces])
    path = data / "formats/analog_waveform.mat"
    assert_array_equal(read(path), scipy.io.loadmat(path)["data"].T)


def test_a_folder_with_a_file_for_each_trace(read, data):
    files = sorted((data / "power-fpga/golden").iterdir())
    assert_array_equal(read(files[0].parent), [np.loadtxt(file, delimiter=",", usecols=2) for file in files])


def write_hdf5(path, traces, libver=None, **options):
    with h5py.File(path, "w", libver=libver) as file:
        file.create_dataset("run/traces", data=traces, **options)


def write_ets(path, traces):
    writer = ETSWriter(str(path))
    for number, trace in enumerate(traces):
        writer.write_samples(trace, index=number)
        writer.write_metadata("plaintext", np.zeros((1, 16), "u1"), index=number)
    writer.close()


WRITERS = {
    "rows.npy": np.save,
    "columns.npy": lambda path, traces: np.save(path, np.asfortranarray(traces)),
    "swapped.npy": lambda path, traces: np.save(path, traces.astype(traces.dtype.newbyteorder())),
    "plain.npz": np.savez,
    "deflated.npz": np.savez_compressed,
    "v5.mat": lambda path, traces: scipy.io.savemat(path, {"x": traces}),
    "v7.mat": lambda path, traces: scipy.io.savemat(path, {"x": traces}, do_compression=True),
    "v73.mat": lambda path, traces: hdf5storage.savemat(str(path), {"x": traces}),
    "plain.h5": write_hdf5,
    "gzip.h5": lambda path, traces: write_hdf5(path, traces, chunks=(7, 50), compression="gzip", shuffle=True),
    "lzf.h5": lambda path, traces: write_hdf5(path, traces, "latest", chunks=(7, 50), compression="lzf", shuffle=True),
    "growing.h5": lambda path, traces: write_hdf5(path, traces, "latest", maxshape=(None, None), fletcher32=True),
    "set.ets": write_ets,
}


@pytest.mark.parametrize("name", WRITERS)
def test_arrays_of_every_type(read, tmp_path, name):
    for kind in ["i1", "u1", "i2", "u2", "i4", "i8", "f4", "f8", *(["f2"] if ".np" in name or ".h5" in name else [])]:
        traces = np.random.default_rng(0).integers(0 if kind[0] == "u" else -100, 100, (23, 131)).astype(kind)
        WRITERS[name](tmp_path / f"{kind}-{name}", traces)
        assert_array_equal(read(tmp_path / f"{kind}-{name}"), traces)


@pytest.mark.parametrize("name", ["columns.npy", "v7.mat", "v73.mat", "plain.h5", "deflated.npz"])
def test_arrays_of_many_blocks(laocoon, tmp_path, name):
    traces = (np.arange(9001)[:, None] * np.arange(1, 1101) % 251).astype("i2")
    WRITERS[name](tmp_path / name, traces)
    for flags, expected in [([], traces), (["--transpose"], traces.T)]:
        [group] = laocoon.json("features", tmp_path / name, "--statistics", *flags)["groups"].values()
        assert_allclose([group["mean"], group["variance"]], [expected.mean(0), expected.var(0, ddof=1)], atol=1e-8)


def test_an_unsupported_filter_is_named(laocoon, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("x", (2, 8), "i1", chunks=(2, 8), compression=307, allow_unknown_filter=True)
        dataset.id.write_direct_chunk((0, 0), b"not really")
    assert "bzip2" in laocoon("inspect", tmp_path / "a.h5", status=(2,)).stderr
