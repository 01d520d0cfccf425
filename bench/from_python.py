"""Time the Python package beside pyRiemann, in one run.

    python bench/from_python.py [WORD ...]

Words pick the jobs whose names hold them all. The two sides take turns, and the least time of each counts.
subtend's CPU time is that of Python and of the resident process together, so this needs Linux.
Set OMP_NUM_THREADS=1 to give each side one thread.
"""

import ctypes
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyriemann.classification import MDM
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import subtend
from subtend._process import resident

SECONDS_EACH = 1.0  # of turns at one job
FEWEST_TURNS = 3
COV = "cov(ridge=1e-15)"  # as pyRiemann's default, and its fastest, does not shrink

Call = Callable[[], object]


def cpu_seconds() -> float:
    """Return the CPU time of this process and the resident one."""
    assert resident.child is not None
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(resident.child.popen.pid, ctypes.byref(clock))
    return time.process_time() + time.clock_gettime(clock.value)


def least_times(*calls: Call) -> NDArray[np.float64]:
    """Return the least wall time and CPU time of each call, in milliseconds."""
    least = np.full((len(calls), 2), np.inf)
    turns, end = 0, time.monotonic() + SECONDS_EACH
    while turns < FEWEST_TURNS or time.monotonic() < end:
        for i, call in enumerate(calls):
            cpu, wall = cpu_seconds(), time.perf_counter()
            call()
            least[i] = np.minimum(least[i], [time.perf_counter() - wall, cpu_seconds() - cpu])
        turns += 1
    return 1000 * least


def epochs(count: int, channels: int, length: int) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
    """Simulate mixed sources, of which each of four classes makes one stronger."""
    rng = np.random.default_rng(1)
    y = np.arange(count) % 4
    sources = rng.normal(size=(count, channels, length)) * rng.uniform(0.7, 1.4, size=(count, channels, 1))
    sources[np.arange(count), y] *= 1.5
    return rng.normal(size=(channels, channels)) @ sources, y


def jobs() -> Iterator[tuple[str, str, Any, NDArray[Any], NDArray[Any]]]:
    """Yield a name, a pipeline, its peer, and the samples with their labels."""
    for size in ((40, 4, 128), (288, 22, 500), (400, 64, 500), (2000, 16, 400)):
        signals, y = epochs(*size)
        covariances = Covariances().transform(signals)
        shape = "x".join(map(str, size))
        tangent = [TangentSpace(), LogisticRegression(max_iter=1000)]
        yield f"{shape} spd mdm", "spd | airm | mdm", MDM(), covariances, y
        yield f"{shape} spd tangent", "spd | tangent | logistic", make_pipeline(*tangent), covariances, y
        yield f"{shape} epochs mdm", f"{COV} | airm | mdm", make_pipeline(Covariances(), MDM()), signals, y
        peer = make_pipeline(Covariances(), *tangent)
        yield f"{shape} epochs tangent", f"{COV} | tangent | logistic", peer, signals, y


def compare(words: list[str]) -> None:
    """Print each job's times, and how many times as fast subtend is."""
    print(f"{'ms':44}{'subtend':>9}{'CPU':>9}{'pyRiemann':>10}{'CPU':>9}{'ratio':>7}{'CPU':>6}")
    for name, pipeline, peer, X, y in jobs():
        if not all(word in name for word in words):
            continue
        both = subtend.Classifier(pipeline), peer
        for step, arguments in (("fit", (X, y)), ("predict", (X,)), ("predict one", (X[:1],))):
            ours, theirs = least_times(*(partial(getattr(side, step.split()[0]), *arguments) for side in both))
            wall, cpu = theirs / ours
            times = f"{ours[0]:9.2f}{ours[1]:9.2f}{theirs[0]:10.2f}{theirs[1]:9.2f}"
            print(f"{name:31}{step:13}{times}{wall:7.1f}{cpu:6.1f}", flush=True)
        agreement = np.mean(both[0].predict(X) == peer.predict(X))
        assert agreement > 0.97, f"{name}: only {agreement:.0%} of the answers agree"


def overheads() -> None:
    """Print the cost of whole calls that have next to nothing to compute."""
    X, y = epochs(8, 4, 64)
    small = subtend.Classifier("cov | airm | mdm").fit(X, y)
    large = np.random.default_rng(1).normal(size=(100, 25, 5000))  # 100 MB
    corner = subtend.Transformer("crop(rows=1, cols=1)").fit(large[:2])
    calls = {
        "predict one sample of 4 x 64": partial(small.predict, X[:1]),
        "hand over 100 MB": partial(corner.transform, large),
        "hand over 100 MB, column-major": partial(corner.transform, np.asfortranarray(large)),
        "hand over 100 MB of float32": partial(corner.transform, np.tile(large, (2, 1, 1)).astype(np.float32)),
    }
    for name, call in calls.items():
        ((wall, cpu),) = least_times(call)
        print(f"{name:44}{wall:9.2f}{cpu:9.2f}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", subtend.Note)
    subtend.Transformer("flat").fit(np.eye(2))  # starts the process
    print(f"{os.cpu_count()} processors, load {os.getloadavg()[0]:.1f}")
    compare(sys.argv[1:])
    if not sys.argv[1:] or "overhead" in sys.argv:
        overheads()
    print(f"load {os.getloadavg()[0]:.1f}")
