"""What the tests share. They run against the installed package."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
TANGENT = "cov | tangent | logistic"

Array = NDArray[Any]
Epochs = tuple[Array, Array, Array]


def simulate(people: int = 3, classes: int = 3, repeats: int = 6, length: int = 64, seed: int = 1) -> Epochs:
    """Return epochs of four channels, their classes and their people. Each class makes one channel louder."""
    groups, y, _ = np.indices((people, classes, repeats)).reshape(3, -1)
    X = np.random.default_rng(seed).normal(size=(len(y), 4, length))
    X[np.arange(len(y)), y] *= 3
    return X, y, groups


@pytest.fixture
def epochs() -> Epochs:
    """Return a small set that is easy to learn."""
    return simulate()


@pytest.fixture
def command(tmp_path: Path) -> Callable[..., str]:
    """Return what runs the command line in the test's folder, and gives its output."""

    def run(*words: object) -> str:
        arguments = [sys.executable, "-m", "subtend", *map(str, words)]
        return subprocess.run(arguments, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def public() -> Path:
    """Return the folder of the public sets, which CI must have."""
    folder = Path(os.environ.get("SUBTEND_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        assert os.environ.get("CI") != "true", f"{folder} is missing"
        pytest.skip("the public sets are not here")
    return folder
