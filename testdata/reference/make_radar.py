"""Writes radar.json: the range-Doppler maps of two moving targets and a wall, by numpy and scipy."""
import json
import pathlib

import numpy as np
from scipy.signal import get_window

rng = np.random.default_rng(0)


def case(name, chirps, samples, is_complex, window, remove_clutter):
    c, n = np.arange(chirps)[:, None], np.arange(samples)
    cube = 0.1 * rng.normal(size=(1, 2, chirps, samples)) + 0j
    for strength, range_bin, doppler_bin in (1, 2, 1), (0.5, 3.3, -1.6), (4, 1, 0):
        phase = rng.random((1, 2, 1, 1))
        cube += strength * np.exp(2j * np.pi * (range_bin * n / samples + doppler_bin * c / chirps + phase))
    cube = (cube if is_complex else cube.real).round(2)
    x = cube - cube.mean(axis=2, keepdims=True) if remove_clutter else cube
    x = x * get_window(window, chirps)[:, None] * get_window(window, samples)
    x = (np.fft.fft if is_complex else np.fft.rfft)(x, axis=3)
    maps = np.fft.fftshift(np.fft.fft(x, axis=2), axes=2).swapaxes(2, 3).round(8)

    def array(a):
        im = a.imag.ravel().tolist() if np.iscomplexobj(a) else None
        return {"shape": a.shape, "re": a.real.ravel().tolist(), "im": im}

    options = {"rectangular": window != "hann", "keepclutter": not remove_clutter}
    return {"name": name, "options": options, "cube": array(cube), "maps": array(maps)}


cases = [
    case("complex", 8, 8, True, "hann", True),
    case("real, of odd sizes", 5, 9, False, "hann", True),
    case("plain", 6, 8, True, "boxcar", False),
]
pathlib.Path(__file__).with_name("radar.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
