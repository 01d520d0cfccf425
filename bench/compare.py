#!/usr/bin/env python3
"""Run subtend and its Python peers side by side on one thread, and print the ratios of CPU time.

    python bench/compare.py [JOB ...]

A peer's clock leaves out its imports. subtend's covers the whole process, but for svm,
cnn1 and cnn2, where both sides time the fit alone. Answers must agree.
The sides take turns, REPEATS times each, and the least time counts. The pure-Go build runs once.
dopnet simulates 7 GB of MAT files, unless SUBTEND_DOPNET names a folder of them.
default runs default.py, with the interpreter AEON_PYTHON if aeon has an environment of its own.
With AVX2_ONLY=1, AVX-512 is switched off on both sides.
"""
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
if os.environ.get("AVX2_ONLY"):
    os.environ.update(GODEBUG="cpu.avx512f=off", SIMD_DISABLE="avx512", OPENBLAS_CORETYPE="Haswell")
    os.environ.update(MKL_ENABLE_INSTRUCTIONS="AVX2", ATEN_CPU_CAPABILITY="avx2", ONEDNN_MAX_CPU_ISA="AVX2")
    os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="")
    AVX512 = "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
    os.environ.update(NPY_DISABLE_CPU_FEATURES=AVX512)

import numpy as np  # after the thread count is set

import peers

ROOT = Path(__file__).resolve().parents[1]
REPEATS = int(os.environ.get("REPEATS", 3))
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
ASL, HDM05, COV = peers.DATA / "asl-radar", peers.DATA / "hdm05", "transpose | cov(ridge=1e-5)"
PAPER = "yen(to=binary) | flat | pca(dim=30) | euclid | hermite(n=8, q=18) | svm(c=10)"


class Build:
    """subtend with or without its assembly. Each job returns its answer and its CPU seconds."""

    def __init__(self, tags):
        self.folder = WORK / (tags or "tuned")
        self.env = os.environ | ({"SIMD_DISABLE": "all"} if tags else {})
        subprocess.run(["go", "build", "-tags", tags, "-o", f"{self.folder}/", "./cmd/subtend", "./bench/fit"], cwd=ROOT, check=True)

    def output(self, program, *args):
        return subprocess.run([self.folder / program, *map(str, args)], env=self.env, check=True, capture_output=True).stdout

    def run(self, *args, threads=1):
        before = os.times()
        out = self.output("subtend", *args, "--json", "--threads", threads)
        after = os.times()
        return json.loads(out), after.children_user + after.children_system - before.children_user - before.children_system

    def accuracy(self, data, pipeline, *args):
        report, cpu = self.run("eval", data, "-p", pipeline, *args)
        return report["results"][0]["accuracy"], cpu

    def transformed(self, data, pipeline, summary):
        _, cpu = self.run("transform", data, "-p", pipeline, "-o", WORK / "out.npy")
        return summary(np.load(WORK / "out.npy")), cpu

    def fit(self, learner, x, y):
        np.save(WORK / "x.npy", x)
        np.save(WORK / "y.npy", y)
        return tuple(map(float, self.output("fit", learner, WORK / "x.npy", WORK / "y.npy").split()))


TUNED, PURE = Build(""), Build("purego")
LARGE_INPUTS = []  # read before each turn, so that both sides find them in the page cache


def dopnet():
    folder = os.environ.get("SUBTEND_DOPNET")
    if not folder:
        TUNED.run("simulate", "--full", "--format", "dopnet", "-o", folder := WORK / "dopnet", threads=os.cpu_count())
    LARGE_INPUTS.extend(Path(folder).rglob("*.mat"))
    return lambda: peers.dopnet(folder), lambda b: b.accuracy(folder, "db | " + PAPER, "--split", "kfold:5"), 0.02


def svm():
    rng, y = np.random.default_rng(1), np.arange(5000) % 4
    x = rng.normal(size=(5000, 30)) + 0.5 * rng.normal(size=(4, 30))[y]
    gram = np.exp(-peers.cdist(x, x, "sqeuclidean") / 60)
    return lambda: peers.svm(gram, y), lambda b: b.fit("svm", gram, y), 20


def cnn(name, channels, filters):
    import torch

    torch.optim.Adam(torch.nn.Linear(1, 1).parameters())  # which imports more
    x, _ = TUNED.transformed(ASL, "resize(rows=128, cols=96) | yen(to=binary)", lambda x: x)
    y = np.unique(peers.column(peers.manifest("asl-radar"), "label"), return_inverse=True)[1]
    return lambda: peers.cnn_epoch(torch, channels, filters, x, y), lambda b: b.fit(name, x, y), 0.5  # their random starts differ


def transform(peer, data, pipeline, summary, tolerance):
    return lambda: (peer, lambda b: b.transformed(data, pipeline, summary), tolerance)


# Each prepares a job, and returns the peer, our run, and how far the two answers may differ.
JOBS = {
    "radar": lambda: (peers.radar, lambda b: b.accuracy(ASL, PAPER), 0.01),
    "airm24": transform(peers.airm24, peers.DATA / "ssvep" / "covs.npy", "spd | airm", np.mean, 1e-7),
    "airm93": transform(peers.airm93, HDM05, COV + " | airm", np.mean, 1e-7),
    "tangent": transform(peers.tangent, HDM05, COV + " | tangent", lambda v: np.linalg.norm(v, axis=1).mean(), 1e-5),
    "isometry": transform(peers.isometry, HDM05, COV + " | isometry(dim=33)", lambda y: np.linalg.slogdet(y)[1].mean(), 0.2),  # the peer stops at 50 steps
    "grassmann": transform(peers.grassmann, ASL, "yen(to=binary) | subspace(rank=5) | projection | gauss(gamma=0.2)", np.mean, 1e-4),
    "svm": svm,
    "cnn1": functools.partial(cnn, "cnn1", (8, 16, 32), (20, 10, 5)),
    "cnn2": functools.partial(cnn, "cnn2", (5, 4, 2), (5, 5, 5)),
    "dopnet": dopnet,
}


def timed(run, clock=time.process_time):
    start = clock()
    return run(), clock() - start


def least(results):
    return min(results, key=lambda result: result[1])


def warmed(run):
    for path in LARGE_INPUTS:
        with open(path, "rb") as file:
            while file.read(1 << 20):
                pass
    return run()


def compare(name):
    peer, ours, tolerance = JOBS[name]()
    turns = [(warmed(lambda: timed(peer)), warmed(lambda: ours(TUNED))) for _ in range(REPEATS)]
    (theirs, their_cpu), (answer, cpu) = map(least, zip(*turns))
    pure_answer, pure_cpu = warmed(lambda: ours(PURE))
    LARGE_INPUTS.clear()
    same = max(abs(theirs - answer), abs(theirs - pure_answer)) <= tolerance
    print(f"{name:10} {their_cpu:8.2f} {cpu:8.2f} {their_cpu / cpu:6.1f} {their_cpu / pure_cpu:8.1f}  {theirs:.8g} and {answer:.8g}{'' if same else '  DIFFER'}", flush=True)
    return same


def wall(run):
    return least(timed(run, time.perf_counter) for _ in range(REPEATS))


def threads():
    """The gain in wall time from a second thread, whose results must be identical."""
    def airm93(n):
        TUNED.run("transform", HDM05, "-p", COV + " | airm", "-o", WORK / "out.npy", threads=n)
        return (WORK / "out.npy").read_bytes()

    def sweep(n):
        report, _ = TUNED.run("eval", ASL, "-p", "yen | flat | pca(dim={10,30}) | euclid | hermite(n={4,8}) | svm(c={1,10})", threads=n)
        return [r["confusion"] for r in report["results"]]

    def default(name):
        def job(n):
            return TUNED.run("eval", peers.DATA / name, threads=n)[0]["results"][0]["confusion"]

        job.__name__ = f"the default on {name}"
        return job

    same = True
    for job in airm93, sweep, default("asl-radar"), default("mhomeges"):
        (one, slow), (two, fast) = wall(lambda: job(1)), wall(lambda: job(2))
        same &= one == two
        print(f"two threads on {job.__name__}: {slow:.2f} s to {fast:.2f} s, {slow / fast:.2f} times{'' if one == two else '  DIFFER'}", flush=True)
    return same


def startup():
    """predict on one recording, from process start, beside Python's imports."""
    _, imports = wall(lambda: subprocess.run([sys.executable, "-c", "import sklearn.svm, pyriemann"], check=True))
    for name, pipeline in ("the paper's pipeline", PAPER), ("auto", "auto"):
        TUNED.run("train", ASL, "-p", pipeline, "-o", WORK / "asl.model", threads=os.cpu_count())
        _, took = wall(lambda: TUNED.run("predict", WORK / "asl.model", ASL / peers.manifest("asl-radar")[0]["path"]))
        print(f"predict with {name}: {took:.3f} s, {took / imports:.3f} of the {imports:.2f} s that Python's imports take", flush=True)
    return True


def default():
    """The default pipeline beside MiniRocket."""
    python = os.environ.get("AEON_PYTHON", sys.executable)
    return subprocess.run([python, ROOT / "bench" / "default.py", TUNED.folder / "subtend"]).returncode == 0


OTHERS = {"default": default, "threads": threads, "startup": startup}

if __name__ == "__main__":
    print(f"{'job':10} {'peer s':>8} {'ours s':>8} {'ratio':>6} {'pure Go':>8}  answers")
    agreed = [OTHERS[name]() if name in OTHERS else compare(name) for name in sys.argv[1:] or [*JOBS, *OTHERS]]
    sys.exit(not all(agreed))
