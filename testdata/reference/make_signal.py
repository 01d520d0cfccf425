"""Writes signal.json: what scipy and scikit-learn give for filters and shrunk covariances of synthetic signals."""
import json
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfiltfilt
from sklearn.covariance import ledoit_wolf, oas

rng = np.random.default_rng(5)
x = (rng.normal(size=(4, 4)) @ rng.normal(size=(4, 60)) * [[1], [30], [0.1], [2]] + 3).round(3)
scale = np.outer(x.std(1), x.std(1))
standard = (x / x.std(1, keepdims=True)).T
filters = [
    dict(order=order, lo=lo, hi=hi, rate=100, y=sosfiltfilt(butter(order, [lo, hi], "band", fs=100, output="sos"), x).tolist())
    for order, lo, hi in [(4, 8, 30), (3, 12, 14), (1, 1, 45)]
]
reference = dict(x=x.tolist(), filters=filters, oas=(oas(standard)[0] * scale).tolist(),
                 ledoit_wolf=(ledoit_wolf(standard)[0] * scale).tolist(), sample=np.cov(x).tolist())
Path(__file__).with_name("signal.json").write_text(json.dumps(reference) + "\n")
