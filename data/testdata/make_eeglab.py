"""Writes small sets of EEGLAB in each of its forms. It needs h5py and scipy.

Channel c has 100 c + t microvolts at time sample t, and the rate is 10 Hz.
"""
import os

import h5py
import numpy as np
import scipy.io

os.chdir(os.path.dirname(os.path.abspath(__file__)))
samples = (100 * np.arange(2)[:, None] + np.arange(40)).astype("f4")
trials = samples.reshape(2, 4, 10).transpose(0, 2, 1)


def structs(**fields):
    return np.rec.fromarrays([np.array(v, dtype=object) for v in fields.values()], names=list(fields))


def described(data, **more):
    return dict(nbchan=2.0, pnts=float(data.shape[1]), trials=40.0 / data.shape[1], srate=10.0, xmin=0.0, data=data,
                chanlocs=structs(labels=["C3", "C4"])) | more


events = structs(type=["left", 7.0, "boundary", "right"], latency=[6.0, 13.0, 20.5, 31.0])
locks = structs(type=["left", "key", "right", "right", "left"], latency=[3.0, 7.5, 13.0, 23.4, 33.0])
scipy.io.savemat("plain.set", described(samples, event=events))
scipy.io.savemat("packed.set", dict(EEG=described(samples, event=events)), do_compression=True)
scipy.io.savemat("apart.set", dict(EEG=described(samples, event=events) | dict(data="apart.fdt")))
samples.T.tofile("apart.fdt")
scipy.io.savemat("trials.set", dict(EEG=described(trials, event=locks, xmin=-0.2)))


def put(file, group, name, value):
    """Stores a value as MATLAB 7.3 does."""
    if isinstance(value, dict):
        node, kind = group.create_group(name), "struct"
        for key, inner in value.items():
            put(file, node, key, inner)
    elif isinstance(value, np.recarray):
        node, kind, refs = group.create_group(name), "struct", file.require_group("#refs#")
        for key in value.dtype.names:
            node[key] = np.array([[put(file, refs, str(len(refs)), v).ref] for v in value[key]], dtype=h5py.ref_dtype)
    elif isinstance(value, str):
        node, kind = group.create_dataset(name, data=np.array([[ord(c)] for c in value], "u2")), "char"
    else:
        value = np.atleast_2d(value)
        node = group.create_dataset(name, data=value.T, compression="gzip" if value.size > 1 else None)
        kind = "single" if value.dtype == "f4" else "double"
    node.attrs["MATLAB_class"] = np.bytes_(kind)
    return node


with h5py.File("trials73.set", "w", userblock_size=512) as f:
    put(f, f, "EEG", described(trials, event=locks, xmin=-0.2))
with open("trials73.set", "r+b") as f:
    f.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
