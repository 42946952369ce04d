"""Writes the sample files that only other programs can make. Each holds the same three traces."""

import h5py
import hdf5storage
import nptdms
import numpy as np
import pandas as pd
import scipy.io
import zarr

TRACES = (np.arange(120).reshape(3, 40) // 8 - 5).astype(np.int16)
LABELS = np.array([0, 1, 1])

np.savez("plain.npz", traces=TRACES, labels=np.array(["0", "1", "1"]), keys=np.array([b"a", None]), fs=1e6)
np.savez_compressed("deflated.npz", plaintext=np.zeros((3, 16)), recorded=TRACES.astype(">f4"), label=LABELS)
scipy.io.savemat("v5.mat", {"note": "bench 2", "traces": TRACES, "label": LABELS, "dt": 1e-6})
scipy.io.savemat("v7.mat", {"scope": {"units": "V", "data": TRACES * 1.0, "label": LABELS}}, do_compression=True)
hdf5storage.savemat("v73.mat", {"traces": TRACES, "label": LABELS}, store_python_metadata=False, truncate_existing=True)
with h5py.File("ascad.h5", "w") as file:
    for group in ["Profiling_traces", "Attack_traces"]:
        file[f"{group}/traces"] = TRACES if group == "Attack_traces" else -TRACES
        file[f"{group}/labels"] = LABELS
        file[f"{group}/metadata"] = np.zeros(3, [("plaintext", "u1", 16), ("desync", "u4")])
with h5py.File("set.ets", "w", libver="latest") as file:
    file.create_dataset("traces", data=TRACES, chunks=(2, 32), compression="lzf", shuffle=True, maxshape=(None, 40))
    file["metadata/plaintext"] = np.zeros((3, 16), "u1")
    file["metadata/label"] = ["0", "1", "1"]
with h5py.File("gzip.h5", "w") as file:
    file.create_dataset("power", data=TRACES.astype(">i4"), chunks=(2, 16), compression="gzip", fletcher32=True)
    file["label"] = LABELS
with h5py.File("small-chunks.h5", "w") as file:
    file.create_dataset("x", data=np.arange(1, 6, dtype="i2"), chunks=(2,), compression="lzf", shuffle=True)
scipy.io.savemat("v4.mat", {"traces": TRACES, "label": LABELS * 1.0, "units": "V"}, format="4")
pd.DataFrame({"label": LABELS, "trace": list(TRACES)}).to_parquet("lists.parquet")
with nptdms.TdmsWriter("records.tdms") as file:
    for number, trace in enumerate(TRACES):
        for half in np.split(trace, 2):
            file.write_segment([nptdms.ChannelObject("scope", f"Record {number}", half, {"wf_increment": 1e-6})])
group = zarr.open_group("blosc.zarr", mode="w")
group.create_array("traces", data=TRACES, chunks=(2, 32), shards=(4, 64), compressors=zarr.codecs.BloscCodec())
group.create_array("label", data=LABELS)
for name, settings in [("linked.h5", 0), ("linked-among-many.h5", 8)]:
    with h5py.File(name, "w", libver="latest") as file:
        file["traces"] = h5py.ExternalLink("elsewhere.h5", "traces")
        file["beside"] = TRACES
        file.update({f"setting{number}": number for number in range(settings)})
