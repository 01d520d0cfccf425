"""Writes eeg.json: what scipy, MNE, pyRiemann and scikit-learn give for the standard methods on synthetic EEG."""

import json
from pathlib import Path
from typing import Any

import mne
import numpy as np
from numpy.typing import NDArray
from pyriemann.estimation import ERPCovariances
from pyriemann.spatialfilters import CSP, Xdawn
from scipy.ndimage import median_filter
from scipy.signal import butter, iirnotch, sosfiltfilt, spectrogram
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

Floats = NDArray[np.float64]
Case = dict[str, Any]

RATE = 250
rng = np.random.default_rng(15)


def short(values: Floats) -> list[Any]:
    """Keep ten decimals, which keeps the file small."""
    return list(np.asarray(values).round(10).tolist())


def preparation() -> Case:
    """Return filters, references and a baseline, of one signal with offsets."""
    x = (rng.normal(size=(3, 40)) + np.array([[5], [-20], [0]])).round(2)
    info = mne.create_info(["a", "b", "c"], RATE, "eeg")

    def epoch() -> mne.EpochsArray:
        return mne.EpochsArray(x[None].copy(), info)

    def notched(*tones: float) -> list[Any]:
        return short(sosfiltfilt([np.concatenate(iirnotch(f, f / 2, RATE)) for f in tones], x))

    bands = [sosfiltfilt(butter(2, [f - 2, f + 2], "band", fs=RATE, output="sos"), x) for f in (20, 40, 70)]
    centred = x - x.mean(axis=1, keepdims=True)
    segments = spectrogram(centred, window="hann", nperseg=25, noverlap=19, detrend=False, mode="magnitude")[2]
    power = (segments**2).mean(axis=2)
    return {
        "x": x.tolist(),
        "peaks": short((power / median_filter(power, (1, 9), mode="mirror"))[:, 1:12]),
        "envelope": short(np.log(x.std(axis=1, keepdims=True))),
        "mains": notched(50, 60),
        "harmonics": notched(50, 100),
        "bank": short(np.concatenate(bands)),
        "average": short(epoch().set_eeg_reference("average").get_data()[0]),
        "second": short(epoch().set_eeg_reference(["b"]).get_data()[0]),
        "baseline": short(epoch().apply_baseline((0.02, 0.1)).get_data()[0]),
    }


def spatial(classes: int) -> Case:
    """Epochs whose classes differ in the power of some sources, and in their mean response."""
    labels = np.arange(4 * classes) % classes
    powers = rng.uniform(0.5, 2, size=(classes, 4, 1))
    responses = rng.normal(size=(classes, 4, 12))
    sources = powers[labels] * (rng.normal(size=(len(labels), 4, 12)) + responses[labels] / 2)
    epochs = (rng.normal(size=(4, 4)) @ sources).round(2)
    covariances = np.array([np.cov(epoch) for epoch in epochs])
    return {
        "epochs": epochs.tolist(),
        "labels": labels.tolist(),
        "csp": short(CSP(nfilter=3).fit_transform(covariances, labels)),
        "xdawn": short(Xdawn(nfilter=2).fit(epochs, labels).filters_),
        "erpcov": short(ERPCovariances(estimator="cov").fit_transform(epochs, labels)[0]),
        "components": short(ERPCovariances(estimator="cov", svd=1).fit_transform(epochs, labels)[0]),
    }


def discriminant(counts: list[int], features: int, *, shrinks: bool, balanced: bool) -> Case:
    """Probabilities for three new samples, from correlated features of unlike scales."""
    labels = np.repeat(np.arange(len(counts)), counts)
    mixing = (rng.normal(size=(features, features)) + 1) * rng.uniform(0.1, 10, size=features)
    x = (rng.normal(size=(len(labels) + 3, features)) @ mixing + 7).round(2)
    priors = np.full(len(counts), 1 / len(counts)) if balanced else None
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto" if shrinks else None, priors=priors)
    return {
        "x": x[3:].tolist(),
        "labels": labels.tolist(),
        "shrinks": shrinks,
        "balanced": balanced,
        "new": x[:3].tolist(),
        "probabilities": short(model.fit(x[3:], labels).predict_proba(x[:3])),
    }


def main() -> None:
    """Write the file beside this one."""
    mne.set_log_level("error")
    reference = {
        "preparation": preparation(),
        "spatial": [spatial(2), spatial(3)],
        "lda": [
            discriminant([14, 6], 3, shrinks=True, balanced=True),
            discriminant([9, 5, 6], 3, shrinks=False, balanced=False),
            discriminant([5, 4, 6], 20, shrinks=True, balanced=True),
        ],
    }
    Path(__file__).with_name("eeg.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
