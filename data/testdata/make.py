"""Writes the fixtures that Go has no writer for. It needs h5py with HDF5 2, netCDF4, scipy, matplotlib and Pillow."""
import gzip
import os

import h5py
import matplotlib.pyplot as plt
import netCDF4
import numpy as np
import scipy.io
from PIL import Image

os.chdir(os.path.dirname(os.path.abspath(__file__)))
count = np.arange(6.0).reshape(2, 3)

with h5py.File("a.h5", "w") as f:
    f.create_dataset("set/x", data=np.arange(105, dtype=">i2").reshape(3, 5, 7), chunks=(2, 3, 4), compression="gzip", shuffle=True, fletcher32=True)
    f["set/y"] = ["up", "é", "up"]
    f["z"] = (count * (1 + 2j)).astype("c8")
    f.create_dataset("lzf", data=count, compression="lzf")
    f["table"] = np.zeros(2, [("a", "f4"), ("b", "i8"), ("c", "i1")])
    f["elsewhere"] = h5py.ExternalLink("other.h5", "/x")

with h5py.File("modern.h5", "w", libver="latest") as f:
    f["x"] = count

with h5py.File("v73.mat", "w", userblock_size=512) as f:  # a complex matrix in a cell, as MATLAB lays it out
    inner = f.create_dataset("#refs#/a", data=np.rec.fromarrays([count.T, -count.T], names="real,imag"), compression="gzip")
    inner.attrs["MATLAB_class"] = np.bytes_("double")
    f.create_dataset("c", data=[[inner.ref]], dtype=h5py.ref_dtype).attrs["MATLAB_class"] = np.bytes_("cell")
with open("v73.mat", "r+b") as f:
    f.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def squeeze(name):  # these files are mostly zeros
    with open(name, "rb") as plain, open(name + ".gz", "wb") as packed:
        packed.write(gzip.compress(plain.read(), mtime=0))
    os.remove(name)


cube = np.arange(105, dtype="i2").reshape(3, 5, 7)
for libver in "v110", "latest":  # every chunk index, with and without filters
    with h5py.File(f"chunks-{libver}.h5", "w", libver=libver) as f:
        for suffix, filters in ("", {}), ("-lzf", dict(compression="lzf", shuffle=True, fletcher32=True)):
            f.create_dataset("single" + suffix, data=cube, chunks=cube.shape, **filters)
            for name, limits in ("fixed", (4, 9, 9)), ("extensible", (4, None, 9)), ("btree", (None, None, 7)):
                f.create_dataset(name + suffix, data=cube, chunks=(2, 2, 3), maxshape=limits, **filters)
        early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        early.set_chunk((2, 2, 3))
        early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        f.create_dataset("implicit", data=cube, dcpl=early)
    squeeze(f"chunks-{libver}.h5")

with h5py.File("large.h5", "w", libver="latest") as f:  # enough for pages, super blocks and deep trees
    for name, limits in ("fixed", None), ("extensible", (None, 400)), ("btree", (None, None)):
        d = f.create_dataset(name, (400, 400), "i1", chunks=(1, 1), maxshape=limits, fillvalue=7)
        d[0, :100], d[200, 3], d[399, 399] = 1, 2, 3
    f["repeats"] = f.create_dataset(None, data=np.arange(4000) % 300, dtype="i2", chunks=(4000,), compression="lzf")
    for i in range(700):
        f[f"many/{i:0900}"] = f["repeats"] if i % 100 else [i, i]
squeeze("large.h5")

with h5py.File("types.h5", "w", libver="latest") as f:
    f["type"] = np.dtype(">i4")
    f.create_dataset("named", data=count, dtype=f["type"])
    f.create_dataset("rows", (2,), np.dtype(("f4", (3,))))[...] = count
    native, space = h5py.h5t.COMPLEX_IEEE_F32LE, h5py.h5s.create_simple((2, 3))
    h5py.h5d.create(f.id, b"complex", native, space).write(space, space, (count * (1 + 2j)).astype("c8"), native)
    f["packed"] = np.array([[-1, 2], [4, -2]], "i1")
    f["packed"].attrs.update({f"note{i}": i for i in range(9)}, long=np.zeros(600), scale_factor=0.5, add_offset=10)
    f["packed"].attrs.update(_FillValue=np.int8(-1), missing_value=[4, 5], _Unsigned="true")
    f["scales"] = count
    f["scales"].attrs["scale_factor"] = [1, 2]
    f["soft"], f["loop"] = h5py.SoftLink("/named"), f["/"]
    f.create_dataset("references", (3,), h5py.ref_dtype)[:2] = [f["named"].ref, f.ref]
    f.create_dataset("long", (2**31,), "i1", chunks=(1 << 20,))
    f.create_dataset("ragged", (2,), h5py.vlen_dtype("f4"))
    f.create_dataset("unwritten", (2, 3), "f4")
    f.create_dataset("scaleoffset", data=cube, scaleoffset=0)
    f["quad"] = count.astype(np.longdouble)
squeeze("types.h5")

with netCDF4.Dataset("a.nc", "w") as f:
    for name, length in ("trial", None), ("time", 3), ("letter", 4):
        f.createDimension(name, length)
    f.createVariable("time", "f8", ("time",))[:] = [0, 0.1, 0.2]
    v = f.createVariable("volts", "i2", ("trial", "time"), zlib=True)
    v.scale_factor, v.add_offset = 0.5, 1.0
    v[:] = np.ma.masked_equal(count, 4)
    f.createVariable("gesture", "S1", ("trial", "letter"))[:] = np.array(["up", "down"], "S4").view("S1").reshape(2, 4)
squeeze("a.nc")

trials = np.zeros((1, 3), [("data", "O"), ("label", "O"), ("subject", "O")])
for i in range(3):
    trials[0, i] = count + i, ["up", "down"][i % 2], float(i // 2)
scipy.io.savemat("structs.mat", {"trials": trials})
squeeze("structs.mat")
with h5py.File("structs73.mat", "w", userblock_size=512) as f:
    f.create_group("trials").attrs["MATLAB_class"] = np.bytes_("struct")
    for field in trials.dtype.names:
        references = f.create_dataset("trials/" + field, (3, 1), h5py.ref_dtype)
        for i, value in enumerate(trials[0][field]):
            stored = np.array([list(value.encode())], "u2") if field == "label" else np.atleast_2d(value)
            entry = f.create_dataset(f"#refs#/{field}{i}", data=stored.T)
            entry.attrs["MATLAB_class"] = np.bytes_("char" if field == "label" else "double")
            references[i, 0] = entry.ref
with open("structs73.mat", "r+b") as f:
    f.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
squeeze("structs73.mat")

Image.new("L", (3, 2), 0).save("pages.tif", save_all=True, append_images=[Image.new("L", (3, 2), 255)])
maps = """jet viridis turbo rainbow plasma inferno magma nipy_spectral gist_rainbow gnuplot gnuplot2 brg cool spring
cividis hot afmhot gist_heat copper pink summer autumn winter cubehelix CMRmap ocean terrain gist_earth Blues Greens
Oranges Reds YlGnBu YlOrRd coolwarm bwr seismic Spectral RdBu RdBu_r RdYlBu RdYlGn PiYG PRGn BrBG PuOr hsv twilight"""
rows = [plt.get_cmap(name)(np.arange(256), bytes=True)[:, :3] for name in maps.split()]
Image.fromarray(np.array(rows)).save("maps.png", optimize=True)  # a row of 256 levels for each map
floats = Image.fromarray((count - 1.5).astype("f4"))
floats.save("float.tif", compression="tiff_lzw", tiffinfo={317: 3})  # with the floating-point predictor
