"""Writes the fixtures that Go has no writer for. It needs h5py, matplotlib and Pillow."""
import os

import h5py
import matplotlib.pyplot as plt
import numpy as np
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

Image.new("L", (3, 2), 0).save("pages.tif", save_all=True, append_images=[Image.new("L", (3, 2), 255)])
maps = """jet viridis turbo rainbow plasma inferno magma nipy_spectral gist_rainbow gnuplot gnuplot2 brg cool spring
cividis hot afmhot gist_heat copper pink summer autumn winter cubehelix CMRmap ocean terrain gist_earth Blues Greens
Oranges Reds YlGnBu YlOrRd coolwarm bwr seismic Spectral RdBu RdBu_r RdYlBu RdYlGn PiYG PRGn BrBG PuOr hsv twilight"""
rows = [plt.get_cmap(name)(np.arange(256), bytes=True)[:, :3] for name in maps.split()]
Image.fromarray(np.array(rows)).save("maps.png", optimize=True)  # a row of 256 levels for each map
floats = Image.fromarray((count - 1.5).astype("f4"))
floats.save("float.tif", compression="tiff_lzw", tiffinfo={317: 3})  # with the floating-point predictor
