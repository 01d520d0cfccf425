#!/usr/bin/env python3
"""Run subtend and its Python peers side by side on one thread, and print the ratios of CPU time.

    python bench/compare.py [JOB ...]

A peer's clock leaves out its imports; subtend's covers the whole process.
Each side runs REPEATS times, and the least time counts. Answers must agree.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np  # after the thread count is set

import peers

ROOT = Path(__file__).resolve().parents[1]
REPEATS = int(os.environ.get("REPEATS", 3))
WORK = tempfile.TemporaryDirectory()
BINARY = Path(WORK.name) / "subtend"


def subtend(*args):
    """Run a command. Returns its JSON and its CPU seconds."""
    before = os.times()
    out = subprocess.run([BINARY, *map(str, args), "--json", "--threads", "1"], check=True, stdout=subprocess.PIPE).stdout
    after = os.times()
    return json.loads(out), after.children_user + after.children_system - before.children_user - before.children_system


def accuracy(data, pipeline, *args):
    report, cpu = subtend("eval", data, "-p", pipeline, *args)
    return report["results"][0]["accuracy"], cpu


def transformed(data, pipeline, summary):
    out = Path(WORK.name) / "out.npy"
    _, cpu = subtend("transform", data, "-p", pipeline, "-o", out)
    return float(summary(np.load(out))), cpu


def timed(peer):
    start = time.process_time()
    return float(peer()), time.process_time() - start


HDM05, COV = peers.DATA / "hdm05", "transpose | cov(ridge=1e-5)"

# For each job: the peer, our run, and how far the two answers may differ.
JOBS = {
    "radar": (peers.radar, lambda: accuracy(peers.DATA / "asl-radar", "yen(to=binary) | flat | pca(dim=30) | euclid | hermite(n=8, q=18) | svm(c=10)"), 0.01),
    "airm24": (peers.airm24, lambda: transformed(peers.DATA / "ssvep" / "covs.npy", "spd | airm", np.mean), 1e-7),
    "airm93": (peers.airm93, lambda: transformed(HDM05, COV + " | airm", np.mean), 1e-7),
    "tangent": (peers.tangent, lambda: transformed(HDM05, COV + " | tangent", lambda v: np.linalg.norm(v, axis=1).mean()), 1e-5),
    "isometry": (peers.isometry, lambda: transformed(HDM05, COV + " | isometry(dim=33)", lambda y: np.linalg.slogdet(y)[1].mean()), 0.2),  # the peer stops at 50 steps
}


def best(run):
    return min((run() for _ in range(REPEATS)), key=lambda result: result[1])


def main():
    subprocess.run(["go", "build", "-o", BINARY, "./cmd/subtend"], cwd=ROOT, check=True)
    print(f"{'job':10} {'peer s':>8} {'ours s':>8} {'ratio':>6}  answers")
    agreed = True
    for name in sys.argv[1:] or JOBS:
        peer, ours, tolerance = JOBS[name]
        (theirs, their_cpu), (answer, our_cpu) = best(lambda: timed(peer)), best(ours)
        same = abs(theirs - answer) <= tolerance
        agreed &= same
        print(f"{name:10} {their_cpu:8.2f} {our_cpu:8.2f} {their_cpu / our_cpu:6.1f}  {theirs:.8g} and {answer:.8g}{'' if same else '  DIFFER'}", flush=True)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
