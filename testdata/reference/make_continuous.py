"""Writes continuous.json: epochs that scipy cuts from a synthetic recording after it has filtered the whole."""
import json
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfiltfilt

t = np.arange(3000) / 100
# A slow drift, mains hum and rhythms on both sides of each edge. stream/filter_test.go makes the same.
x = np.array([50 * np.sin(0.9 * t + c) + sum(np.sin(2 * np.pi * f * t + c * f) for f in (1.3, 7, 11, 29, 47))
              for c in (0, 1)])
starts, length = [10, 1200, 2960], 30
filters = []
for lo, hi in [(1, 30), (8, 30)]:
    y = sosfiltfilt(butter(4, [lo, hi], "band", fs=100, output="sos"), x)
    filters.append(dict(stage=f"bandpass(lo={lo}, hi={hi})",
                        epochs=[y[:, s:s + length].round(6).ravel().tolist() for s in starts]))
reference = dict(starts=starts, length=length, filters=filters)
Path(__file__).with_name("continuous.json").write_text(json.dumps(reference) + "\n")
