#!/usr/bin/env python3
"""Time the default pipeline beside MiniRocket with a ridge, on one thread and on the same splits.

    python bench/default.py SUBTEND [asl-radar | asl-radar-coarse | mhomeges | uea]...

compare.py runs it as its job `default`. It needs aeon 0.9 and Pillow, and the public data in the folder SUBTEND_DATA.
MiniRocket's clock leaves out its imports, its compilation, and the reading and resizing of files. subtend's covers the
whole process. The sides take turns, REPEATS times each, and the least time counts.
"""

import csv
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

import numpy as np  # after the thread count is set
from aeon.classification.convolution_based import RocketClassifier
from aeon.datasets import load_from_tsfile
from PIL import Image

DATA = Path(os.environ.get("SUBTEND_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
REPEATS = int(os.environ.get("REPEATS", "3"))

# The set of each job, and the channels and time steps that MiniRocket gets. On asl-radar it needs 128 steps to reach
# the accuracy that it is known for, and with 64 it is quicker but less accurate.
RADAR_JOBS = {
    "asl-radar": ("asl-radar", 32, 128),
    "asl-radar-coarse": ("asl-radar", 32, 64),
    "mhomeges": ("mhomeges", 17, 32),
}

# The training samples and their labels, and then the test samples and theirs.
Fold = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def stretched(samples: list[np.ndarray], rows: int, length: int) -> np.ndarray:
    """MiniRocket takes samples of one size, as channels by time."""
    pictures = (Image.fromarray(sample.astype(np.float32)) for sample in samples)
    return np.array([np.asarray(picture.resize((length, rows), Image.Resampling.BILINEAR)) for picture in pictures])


def by_subject(name: str, channels: int, length: int) -> Iterator[Fold]:
    """Hold out each person of a radar set in turn."""
    with open(DATA / name / "manifest.csv") as file:
        rows = list(csv.DictReader(file))
    paths = [DATA / name / row["path"] for row in rows]
    if name == "asl-radar":
        x = stretched([np.asarray(Image.open(path).convert("L")) for path in paths], channels, length)
    else:
        x = stretched([np.log1p(np.loadtxt(path, delimiter=",")) for path in paths], channels, length)
    y = np.array([row["label"] for row in rows])
    people = np.array([row["subject"] for row in rows])
    for person in np.unique(people):
        held = people == person
        yield x[~held], y[~held], x[held], y[held]


def as_given(name: str) -> Iterator[Fold]:
    """Follow the archive's own split."""
    train, train_labels = load_from_tsfile(str(DATA / "uea" / name / f"{name}_TRAIN.ts"))
    test, test_labels = load_from_tsfile(str(DATA / "uea" / name / f"{name}_TEST.ts"))
    size = len(train[0]), max(9, int(np.median([sample.shape[1] for sample in train])))
    yield stretched(list(train), *size), train_labels, stretched(list(test), *size), test_labels


def minirocket(folds: list[Fold]) -> tuple[float, float]:
    """Return the accuracy and the CPU seconds."""
    x, y = folds[0][:2]
    RocketClassifier(rocket_transform="minirocket").fit(x[:8], np.arange(8) % 2).predict(x[:2])  # which compiles it
    right, tested, start = 0, 0, time.process_time()
    for x, y, test, truth in folds:
        classifier = RocketClassifier(rocket_transform="minirocket", random_state=1)
        right += int((classifier.fit(x, y).predict(test) == truth).sum())
        tested += len(truth)
    return right / tested, time.process_time() - start


def default(program: str, path: Path) -> tuple[float, float]:
    """Return the same for subtend."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run([program, "eval", path, "--threads", "1", "--json"], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return json.loads(run.stdout)["results"][0]["accuracy"], seconds


def in_turns(program: str, path: Path, folds: list[Fold]) -> np.ndarray:
    """Return the accuracy and the least time of MiniRocket in one row, and those of subtend in another."""
    return np.min([(minirocket(folds), default(program, path)) for _ in range(REPEATS)], axis=0)


def compare(program: str, job: str) -> None:
    """Print the mean accuracy and the total time of each side."""
    if job == "uea":
        with open(DATA / "uea" / "peers.csv") as file:
            names = [row["set"] for row in csv.DictReader(file) if row["set"] != "mean"]
        runs = [in_turns(program, DATA / "uea" / name, list(as_given(name))) for name in names]
    else:
        runs = [in_turns(program, DATA / RADAR_JOBS[job][0], list(by_subject(*RADAR_JOBS[job])))]
    (their_accuracy, our_accuracy), (theirs, ours) = np.mean(runs, axis=0)[:, 0], np.sum(runs, axis=0)[:, 1]
    times = f"{theirs:8.2f} {ours:8.2f} {theirs / ours:6.2f}"
    print(f"{job:16} {times} {their_accuracy:8.1%} {our_accuracy:8.1%}", flush=True)


if __name__ == "__main__":
    print(f"{'job':16} {'peer s':>8} {'ours s':>8} {'ratio':>6} {'peer':>8} {'ours':>8}")
    for chosen in sys.argv[2:] or [*RADAR_JOBS, "uea"]:
        compare(sys.argv[1], chosen)
