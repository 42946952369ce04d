"""Zarr, TDMS, Parquet, raw files and awkward HDF5 and MATLAB files, as their own libraries write them."""

import csv
import ctypes
import io

import h5py
import hdf5plugin
import hdf5storage
import nptdms
import numcodecs
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import zarr
from numpy.testing import assert_allclose, assert_array_equal

TRACES = np.random.default_rng(0).integers(-100, 100, (23, 131)).astype("i2")
COMPLEX = (TRACES + 1j * TRACES[::-1]).astype("c8")
KINDS = ["i1", "u1", "i2", "u2", "i4", "i8", "f4", "f8"]

pytestmark = pytest.mark.filterwarnings("ignore:::zarr")


@pytest.fixture
def refusal(laocoon):
    return lambda path, *flags: laocoon("inspect", path, *flags, status=(2,)).stderr


ZARR = {
    "2": {"zarr_format": 2},
    "2-plain-columns": {"zarr_format": 2, "compressors": None, "order": "F"},
    "2-zlib": {
        "zarr_format": 2,
        "compressors": numcodecs.Zlib(),
        "chunk_key_encoding": {"name": "v2", "separator": "/"},
    },
    "2-lz4": {"zarr_format": 2, "compressors": numcodecs.LZ4()},
    "3": {},
    "3-gzip": {"compressors": [zarr.codecs.GzipCodec(), zarr.codecs.Crc32cCodec()]},
    "3-turned": {
        "filters": zarr.codecs.TransposeCodec(order=(1, 0)),
        "serializer": zarr.codecs.BytesCodec(endian="big"),
    },
    "3-shards": {"shards": (14, 100)},
}


@pytest.mark.parametrize("name", ZARR)
def test_zarr(read, tmp_path, name):
    for kind in ["u1", "i2", "f2", "f8"]:
        traces = TRACES.astype(kind)
        # Chunks that hold only the fill value are not stored.
        traces[7:14] = 3
        path = tmp_path / f"{kind}.zarr"
        zarr.create_array(path, data=traces, chunks=(7, 50), fill_value=3, **ZARR[name])
        assert_array_equal(read(path), traces)
    assert_array_equal(read(path, "--transpose"), traces.T)


@pytest.mark.parametrize("library", ["lz4", "lz4hc", "zlib", "zstd"])
@pytest.mark.parametrize("shuffle", [0, 1, 2])
def test_blosc(read, tmp_path, library, shuffle):
    traces = np.tile(TRACES, (4, 9)).astype("i4")
    blosc = numcodecs.Blosc(library, shuffle=shuffle, blocksize=4096)
    zarr.create_array(tmp_path / "a.zarr", data=traces, chunks=(81, 1001), zarr_format=2, compressors=blosc)
    assert_array_equal(read(tmp_path / "a.zarr"), traces)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("text", [str, "U6"])
def test_a_zarr_group_gives_labels_and_the_rate(laocoon, tmp_path, version, text):
    labels = ["clean"] * 20 + ["trojan"] * 3
    group = zarr.open_group(tmp_path / "lot/a.zarr", mode="w", zarr_format=version, attributes={"sample_rate": 1e6})
    group.create_array("traces", data=TRACES)
    group.create_array("label", shape=23, dtype=text, chunks=10)[:] = np.array(labels)
    rows = list(csv.DictReader(io.StringIO(laocoon("inspect", tmp_path / "lot", "--format", "csv").stdout)))
    assert [row["label"] for row in rows] == labels
    assert laocoon.json("inspect", tmp_path / "lot/a.zarr")["sample_period_s"] == 1e-6


def test_an_unsupported_codec_is_named(refusal, tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=TRACES, zarr_format=2, compressors=numcodecs.BZ2())
    assert "bz2" in refusal(tmp_path / "a.zarr")


@pytest.mark.parametrize("kind", KINDS)
def test_tdms_channels_across_segments(read, laocoon, tmp_path, kind):
    traces = TRACES.astype(kind)
    properties = {"wf_increment": 2e-9, "unit_string": "Volts"}
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as file:
        for trace in traces:
            notes = nptdms.ChannelObject("scope", "notes", ["a", "bc"])
            power = nptdms.ChannelObject("scope", "power", trace, properties)
            file.write_segment([notes, nptdms.ChannelObject("scope", "trigger", np.ones(5)), power])
    assert_array_equal(read(tmp_path / "a.tdms", "--channel", "power"), [traces.ravel()])
    assert_array_equal(read(tmp_path / "a.tdms", "--channel", "power", "--trace-length", 131), traces)
    summary = laocoon.json("inspect", tmp_path / "a.tdms", "--channel", "scope/power")
    assert (summary["sample_period_s"], summary["unit"]) == (2e-9, "V")


def test_tdms_records_and_their_scale(read, tmp_path):
    scale = {
        "NI_Scaling_Status": "unscaled",
        "NI_Number_Of_Scales": 1,
        "NI_Scale[0]_Scale_Type": "Linear",
        "NI_Scale[0]_Linear_Slope": 0.5,
        "NI_Scale[0]_Linear_Y_Intercept": -3.0,
    }
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as file:
        for number, trace in enumerate(TRACES):
            file.write_segment([nptdms.ChannelObject(f"Record {number}", "CH0", trace, scale)])
    expected = [group["CH0"][:] for group in nptdms.TdmsFile(tmp_path / "a.tdms").groups()]
    assert_array_equal(read(tmp_path / "a.tdms"), expected)


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("interleaved", [False, True])
def test_tdms_as_labview_streams_it(read, tmp_path, order, interleaved):
    """npTDMS reads, but does not write, segments without metadata, with several chunks, interleaved or big-endian."""

    def packed(kind, *numbers):
        return np.array(numbers, order + kind).tobytes()

    def segment(flags, metadata, values):
        flags |= 8 | 32 * interleaved | 64 * (order == ">")
        lengths = packed("u8", len(metadata) + len(values), len(metadata))
        return b"TDSm" + flags.to_bytes(4, "little") + packed("u4", 4713) + lengths + metadata + values

    def channel(path):
        return packed("u4", len(path)) + path + packed("u4", 20, 2, 1) + packed("u8", 5) + packed("u4", 0)

    values = packed("i2", *TRACES[0, :40])
    metadata = packed("u4", 2) + channel(b"/'g'/'a'") + channel(b"/'g'/'b'")
    (tmp_path / "a.tdms").write_bytes(segment(6, metadata, values[:60]) + segment(0, b"", values[60:]))
    assert_array_equal(read(tmp_path / "a.tdms", "--channel", "b"), [nptdms.TdmsFile(tmp_path / "a.tdms")["g"]["b"][:]])


def test_parquet_in_each_layout(read, laocoon, tmp_path):
    pd.DataFrame(TRACES).add_prefix("s").assign(label="clean").to_parquet(tmp_path / "wide.parquet")
    inputs = list(np.zeros((23, 16), "u1"))
    pd.DataFrame({"plaintext": inputs, "gain": 1.0, "em": list(TRACES)}).to_parquet(tmp_path / "lists.parquet")
    for name in ["wide.parquet", "lists.parquet"]:
        assert_array_equal(read(tmp_path / name), TRACES)
    export = pd.DataFrame({"Time (ns)": np.arange(131) * 4, "CH1": TRACES[0], "CH2": TRACES[1]})
    export.to_parquet(tmp_path / "export.parquet")
    export.to_excel(tmp_path / "export.xlsx", index=False)
    for name in ["export.parquet", "export.xlsx"]:
        assert_array_equal(read(tmp_path / name, "--channel", "CH2"), TRACES[1:2])
        assert laocoon.json("inspect", tmp_path / name)["sample_period_s"] == pytest.approx(4e-9, abs=0)


@pytest.mark.parametrize("kind", KINDS)
def test_raw(read, tmp_path, kind):
    traces = TRACES.astype(kind)
    for suffix, order in [("", "<"), ("be", ">")]:
        traces.astype(order + kind).tofile(tmp_path / "a.dat")
        flags = ["--raw", traces.dtype.name + suffix, "--trace-length", 131]
        assert_array_equal(read(tmp_path / "a.dat", *flags), traces)


@pytest.mark.parametrize("kind", ["u1", "i2", "u2", "i4", "f4", "f8"])
def test_matlab_4(read, tmp_path, kind):
    scipy.io.savemat(tmp_path / "a.mat", {"note": "bench 2", "x": TRACES.astype(kind)}, format="4")
    assert_array_equal(read(tmp_path / "a.mat"), TRACES.astype(kind))


def write_hdf5(path, traces, libver=None, **options):
    with h5py.File(path, "w", libver=libver) as file:
        file.create_dataset("traces", data=traces, **options)
        file["beside"] = np.ones((23, 100))


def write_tdms(path, traces):
    with nptdms.TdmsWriter(path) as file:
        file.write_segment([nptdms.ChannelObject("g", f"trace{row}", trace) for row, trace in enumerate(traces)])


COMPLEX_WRITERS = {
    "rows.npy": np.save,
    "columns.npy": lambda path, traces: np.save(path, np.asfortranarray(traces)),
    "deflated.npz": np.savez_compressed,
    "v4.mat": lambda path, traces: scipy.io.savemat(path, {"x": traces}, format="4"),
    "v7.mat": lambda path, traces: scipy.io.savemat(path, {"x": traces}, do_compression=True),
    "v73.mat": lambda path, traces: hdf5storage.savemat(str(path), {"x": traces}),
    "plain.h5": write_hdf5,
    "gzip.h5": lambda path, traces: write_hdf5(path, traces, chunks=(7, 50), compression="gzip"),
    "a.zarr": lambda path, traces: zarr.create_array(path, data=traces, chunks=(7, 50)),
    "a.tdms": write_tdms,
}


@pytest.mark.parametrize("name", COMPLEX_WRITERS)
def test_complex_samples_give_their_magnitude(read, tmp_path, name):
    COMPLEX_WRITERS[name](tmp_path / name, COMPLEX)
    assert_allclose(read(tmp_path / name), np.abs(COMPLEX), rtol=1e-6)


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("room", [(23, 131), (50, 400), (None, 400), (50, None), (None, None)])
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_hdf5_with_room_to_grow_and_trimmed(read, tmp_path, libver, room, compression):
    write_hdf5(tmp_path / "a.h5", TRACES, libver, chunks=(3, 20), maxshape=room, compression=compression)
    assert_array_equal(read(tmp_path / "a.h5"), TRACES)
    with h5py.File(tmp_path / "a.h5", "a") as file:
        file["traces"].resize((10, 70))
    assert_array_equal(read(tmp_path / "a.h5"), TRACES[:10, :70])


def write_with_properties(path, datatype, room, set_up, libver="latest"):
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    set_up(properties)
    with h5py.File(path, "w", libver=(libver, "latest")) as file:
        dataset = h5py.h5d.create(file.id, b"x", datatype, h5py.h5s.create_simple(TRACES.shape, room), dcpl=properties)
        h5py.Dataset(dataset)[:] = TRACES


def n_bit(properties):
    properties.set_chunk((7, 50))
    properties.set_filter(h5py.h5z.FILTER_NBIT)


def allocated_early(properties):
    properties.set_chunk((7, 50))
    properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)


def unfiltered_edges(properties):
    properties.set_chunk((7, 50))
    properties.set_shuffle()
    properties.set_deflate(1)
    # h5py has no call for this layout flag.
    assert ctypes.CDLL(h5py.h5p.__file__).H5Pset_chunk_opts(ctypes.c_int64(properties.id), 2) == 0


@pytest.mark.parametrize("set_up", [n_bit, lambda _: None, lambda properties: properties.set_layout(h5py.h5d.COMPACT)])
@pytest.mark.parametrize("base", [h5py.h5t.STD_I16LE, h5py.h5t.STD_I32BE])
@pytest.mark.parametrize("offset", [0, 3])
def test_hdf5_integers_of_twelve_bits(read, tmp_path, set_up, base, offset):
    datatype = base.copy()
    datatype.set_precision(12)
    datatype.set_offset(offset)
    write_with_properties(tmp_path / "a.h5", datatype, None, set_up)
    assert_array_equal(read(tmp_path / "a.h5"), TRACES)


@pytest.mark.parametrize("set_up", [allocated_early, unfiltered_edges])
@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("room", [None, (40, 300)])
def test_hdf5_layouts_that_h5py_does_not_choose(read, tmp_path, set_up, libver, room):
    write_with_properties(tmp_path / "a.h5", h5py.h5t.STD_I16LE, room, set_up, libver)
    assert_array_equal(read(tmp_path / "a.h5"), TRACES)


FILTERS = {
    "zstd": hdf5plugin.Zstd(),
    "blosc": hdf5plugin.Blosc(),
    "lz4": hdf5plugin.LZ4(),
    "szip": {"compression": "szip"},
    "scale-offset": {"scaleoffset": 0},
    "one-chunk": {"compression": "gzip", "fletcher32": True, "chunks": TRACES.shape},
}


@pytest.mark.parametrize("name", FILTERS)
def test_hdf5_filters(read, tmp_path, name):
    write_hdf5(tmp_path / "a.h5", TRACES, "latest", **({"chunks": (7, 50)} | dict(FILTERS[name])))
    assert_array_equal(read(tmp_path / "a.h5"), TRACES)


@pytest.mark.parametrize("chunks", [None, (5,)])
def test_hdf5_records_with_a_field_of_samples(read, tmp_path, chunks):
    records = np.zeros(23, [("plaintext", "u1", 16), ("trace", ">i2", 131)])
    records["trace"] = TRACES
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("run", data=records, chunks=chunks)
    assert_array_equal(read(tmp_path / "a.h5"), TRACES)


def ragged(file):
    file.create_dataset("traces", (2,), h5py.vlen_dtype("i2"))[0] = [1, 2]


def linked(file):
    file["traces"] = h5py.ExternalLink("elsewhere.h5", "traces")


def linked_among_many(file):
    linked(file)
    file.update({f"setting{number}": number for number in range(20)})


def kept_outside(file):
    file.create_dataset("traces", TRACES.shape, "i2", external="samples.bin")


def empty(file):
    file.create_dataset("traces", (0, 131), "i2", maxshape=(None, 131))


def never_written(file):
    file.create_dataset("traces", TRACES.shape, "i2")


@pytest.mark.parametrize("add", [ragged, linked, linked_among_many, kept_outside, empty, never_written])
@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_hdf5_traces_that_cannot_be_read_are_not_replaced(refusal, tmp_path, add, libver):
    with h5py.File(tmp_path / "a.h5", "w", libver=libver) as file:
        add(file)
        file["beside"] = TRACES
    assert "a.h5" in refusal(tmp_path / "a.h5")


def test_matlab_traces_that_cannot_be_read_are_not_replaced(refusal, tmp_path):
    cells = np.array([TRACES[0], TRACES[1, :9]], dtype=object)
    structures = np.zeros(2, [("samples", "f8", 50)])
    for traces in [cells, structures, scipy.sparse.csc_array(TRACES * 1.0)]:
        scipy.io.savemat(tmp_path / "a.mat", {"traces": traces, "beside": TRACES})
        assert "`traces` holds" in refusal(tmp_path / "a.mat")
    hdf5storage.savemat(str(tmp_path / "b.mat"), {"traces": cells, "beside": TRACES})
    assert "`traces` holds" in refusal(tmp_path / "b.mat")
