"""The resident process: its death, Ctrl-C, forks and threads."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import subtend
from subtend._process import resident

from conftest import TANGENT, Epochs, simulate

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use signals, forks and /proc")

ENDLESS = "cnn1(epochs=10000)"
PATIENCE = 20  # seconds, for what should take a fraction of one

# A script that says which process it has, and then starts a fit that would outlast any test.
SCRIPT = f"""
import os, sys, time, numpy as np, subtend
from subtend._process import resident
X, y = np.random.default_rng(1).normal(size=(200, 64, 64)), np.arange(200) % 2
model = subtend.Classifier("flat | euclid | knn(k=1)").fit(X, y)
def endless():
    subtend.Classifier({ENDLESS!r}).fit(X, y)
def ready():
    print(resident.child.popen.pid, flush=True)
"""


def current_pid() -> int:
    """Return the id of this Python's resident process."""
    assert resident.child is not None
    return resident.child.popen.pid


def ends(pid: int) -> bool:
    """Wait for a process to end. One that nobody has reaped yet counts."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.01)
    return False


@contextmanager
def running(script: str) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """Run another Python in a process group of its own, as a shell would. Give it and its resident process."""
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT + script],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"SUBTEND_PROGRESS": "1"},
        start_new_session=True,
    ) as python:
        try:
            yield python, int(python.stdout.readline())
        finally:
            python.kill()


def await_progress(python: subprocess.Popen[str]) -> None:
    """Read standard error until a bar shows, which means that the work is under way."""
    assert any("subtend" in line and "] " in line for line in python.stderr)


def test_one_process_serves_every_call_and_forgets_models(epochs: Epochs) -> None:
    """Errors do not cost it its life, and models that Python drops do not pile up in it."""
    X, y, _ = epochs
    model = subtend.Classifier(TANGENT).fit(X, y)
    pid, held = current_pid(), len(resident.child.models)
    for _ in range(5):
        subtend.Classifier(TANGENT).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        model.predict(X * np.nan)
    assert model.score(X, y) == 1
    assert current_pid() == pid
    assert len(resident.child.models) <= held


def test_a_death_costs_one_call(epochs: Epochs) -> None:
    """Models survive it. A death between calls costs none."""
    X, y, _ = epochs
    model = subtend.Classifier(TANGENT).fit(X, y)
    expected = model.predict_proba(X)
    killer = threading.Timer(0.3, os.kill, (current_pid(), signal.SIGKILL))
    killer.start()
    with pytest.raises(subtend.ProcessError, match="killed by signal 9"):
        subtend.Classifier(ENDLESS).fit(np.tile(X, (4, 16, 1)), np.tile(y, 4))
    killer.join()
    np.testing.assert_array_equal(model.predict_proba(X), expected)
    os.kill(current_pid(), signal.SIGKILL)
    os.waitid(os.P_PID, current_pid(), os.WEXITED | os.WNOWAIT)
    np.testing.assert_array_equal(model.predict_proba(X), expected)


def test_ctrl_c_stops_the_work_and_spares_the_models() -> None:
    """It goes to the whole group, as a terminal's does. One that comes between calls leaves the process alone."""
    script = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
ready()
try:
    endless()
except KeyboardInterrupt:
    print(model.score(X, y), flush=True)
try:
    ready()
    input()
except KeyboardInterrupt:
    time.sleep(0.4)
    model.predict(X)
    ready()
"""
    with running(script) as (python, pid):
        await_progress(python)
        os.killpg(python.pid, signal.SIGINT)
        assert python.stdout.readline() == "1.0\n"
        assert ends(pid)
        second = python.stdout.readline()
        os.killpg(python.pid, signal.SIGINT)
        assert python.stdout.readline() == second


@pytest.mark.parametrize("is_busy", [False, True])
def test_no_process_outlives_python(is_busy: bool) -> None:
    """Python is killed with no chance to clean up, and has a fork that lives on."""
    script = f"""
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
ready()
endless() if {is_busy} else time.sleep(100)
"""
    with running(script) as (python, pid):
        if is_busy:
            await_progress(python)
        python.kill()
        assert ends(pid)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forks_get_their_own_answers() -> None:
    """The forks are made while threads are in the middle of calls."""
    X, y, _ = simulate()
    models = [subtend.Classifier(TANGENT).fit(X, y + 10 * k) for k in range(4)]
    pid = current_pid()

    def is_right(k: int) -> bool:
        model = pickle.loads(pickle.dumps(models[k]))
        return all(model.predict(X[i : i + 3]).tolist() == (y[i : i + 3] + 10 * k).tolist() for i in range(len(X)))

    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(is_right, [0, 1, 2, 3] * 5)
        forks = []
        for k in range(4):
            if (fork := os.fork()) == 0:
                status = 1
                try:
                    signal.alarm(PATIENCE)
                    status = int(not (is_right(k) and models[0].score(X, y) == 1 and current_pid() != pid))
                finally:
                    os._exit(status)
            forks.append(fork)
        assert all(answers)
    assert [os.waitpid(fork, 0)[1] for fork in forks] == [0] * 4
    assert current_pid() == pid
