"""Time each feature at a usual size and at ten times that, on one thread.

    python bench/features.py SUBTEND [PATTERN]

PATTERN is a regular expression that picks jobs by name. Each row has CPU seconds and peak megabytes at both sizes.
Opening is timed as `inspect`, which also checks and digests every sample. Its peers only read, with their imports
left out. The inputs are made from a seed, and are kept for the next run if INPUTS names a folder.

It needs Linux, GNU time and Go, the packages that inputs.py imports, MNE's exporters (edfio, eeglabio and pybv),
and subtend's own package for the jobs of Python.
"""

import contextlib
import json
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import inputs
import mne
import numpy as np
import pandas as pd
import scipy.io
import scipy.io.wavfile
from PIL import Image

SCALES = (1, 10)
QUICK_SECONDS, TURNS = 0.5, 3  # a job that takes less is run so many times, and its least time counts

STACK = "x.npy --labels x.csv"
NEW = "new.npy --labels new.csv"
LOG = "log.csv --label activity --window 2s"
MAPS = "data --axes time,channel,range,doppler"
EMG = "data --paths {subject}-{session}.txt --label 9 --window 50 --within subject --split by:session"
PLAIN = "-p 'flat | pca(dim=10) | lda'"  # so cheap that the report is most of the work


class Cost(NamedTuple):
    """What one run took."""

    seconds: float
    megabytes: float


class Job(NamedTuple):
    """A feature to time. make writes its inputs at a scale, and run and peer use them."""

    name: str
    usual_size: str
    make: Callable[[int], object]
    run: Callable[[], Cost]
    peer: Callable[[], object] | None = None


@contextlib.contextmanager
def measured(command: list[str], costs: list[Cost]) -> Iterator["subprocess.Popen[str]"]:
    """Start a command, and add its cost to a list once it has ended.

    GNU time starts it, since a child of this process would inherit our own peak.
    """
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        with subprocess.Popen(timed, stdout=subprocess.PIPE, stderr=errors, text=True, process_group=0) as process:
            yield process
            process.communicate()
        if process.returncode != 0:
            errors.seek(0)
            raise RuntimeError(f"{shlex.join(command)} failed: {errors.read()}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        costs.append(Cost(seconds, int(peak.read()) * 1024 / 1e6))


def cost_of(command: list[str]) -> Cost:
    """Run a command to its end."""
    costs: list[Cost] = []
    with measured(command, costs):
        pass
    return costs[0]


def subtend(arguments: str) -> Callable[[], Cost]:
    """Return a run of the command line."""
    return lambda: cost_of([PROGRAM, *shlex.split(arguments)])


def go(call: str, stack: str) -> Callable[[], Cost]:
    """Return a run of bench/api, which is built when it is first needed."""

    def run() -> Cost:
        program = WORK / "api"
        if not program.exists():
            subprocess.run(["go", "build", "-o", program, "./api"], cwd=BENCH, check=True)
        return cost_of([str(program), call, f"{stack}.npy", f"{stack}.csv", "x.model"])

    return run


def python(call: Callable[[Any, Any, Any], object], stack: str) -> Callable[[], Cost]:
    """Return a call on a model, with samples and their table. The time is both processes', and the peak is Go's."""

    def run() -> Cost:
        from from_python import cpu_seconds

        import subtend as package
        from subtend._process import resident

        warnings.simplefilter("ignore", package.Note)
        samples, table = np.load(f"{stack}.npy"), pd.read_csv(f"{stack}.csv")
        resident.at_exit()  # so that the next process has a peak of its own
        model = package.load("x.model") if stack == "new" else package.Classifier()
        package.Transformer("flat").fit(np.eye(2))  # starts the process
        start = cpu_seconds()
        call(model, samples, table)
        seconds = cpu_seconds() - start
        assert resident.child is not None
        status = Path(f"/proc/{resident.child.popen.pid}/status").read_text()
        return Cost(seconds, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)

    return run


def train_in_the_page() -> Cost:
    """Open a folder of takes in teach, press Train, and ask as the page does until the figures have come."""
    costs: list[Cost] = []
    command = [PROGRAM, "teach", "--takes", "data", "--port", "0", "-o", "taught.model", os.devnull]
    with measured(command, costs) as process:
        assert process.stdout is not None
        address = process.stdout.readline().strip()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def ask(path: str, body: bytes | None = None) -> Any:
            request = urllib.request.Request(address + path, body, {"Content-Type": "application/json"})
            with opener.open(request) as reply:
                return json.load(reply)

        try:
            state = ask("api/train", b"{}")
            while state["is_training"]:
                time.sleep(0.25)
                state = ask("api/state")
            assert state["model"], state["failure"]
        finally:
            os.killpg(process.pid, signal.SIGINT)  # which GNU time ignores
    return costs[0]


def each(pattern: str, read: Callable[[Path], object]) -> Callable[[], object]:
    """Return a peer that reads the files that match a pattern."""
    return lambda: [read(path) for path in Path().glob(pattern)]


def read_epochs(path: Path) -> object:
    """Cut a recording at its events with MNE."""
    return mne.Epochs(mne.io.read_raw(path, preload=True), tmin=0, tmax=2, baseline=None, preload=True)


def read_hdf5(path: Path) -> object:
    """Read a stack with h5py."""
    with h5py.File(path) as file:
        return file["X"][:]


def simulate(form: str, repeats: int, people: int = 5) -> None:
    """Write four gestures, so many times for each person."""
    subtend(f"simulate -o data --format {form} --people {people} --repeats {repeats}")()


def opening() -> Iterator[Job]:
    """Yield a job for each layout."""
    csv = each("**/*.csv", pd.read_csv)
    dated = each("*.csv", lambda path: pd.read_csv(path, parse_dates=["time"]))
    npy = each("**/*.npy", np.load)
    folder, log = subtend("inspect data"), subtend(f"inspect {LOG}")
    yield Job("open CSV clips", "500 files", lambda k: inputs.clip_files(500 * k), folder, csv)
    yield Job("open long CSV clips", "50 x 1,000 rows", lambda k: inputs.clip_files(50, 1000 * k), folder, csv)
    yield Job("open a manifest", "500 npy files", lambda k: inputs.listed_clips(500 * k), folder, npy)
    yield Job("open a log", "100,000 rows", lambda k: inputs.log_file(100_000 * k), log, csv)
    yield Job("open a log of 17 digits", "100,000 rows", lambda k: inputs.log_file(100_000 * k, None), log, csv)
    yield Job("open a log with dates", "100,000 rows", lambda k: inputs.dated_log(100_000 * k), log, dated)
    run = subtend("inspect cuts.csv")
    yield Job("open listed stretches", "400", lambda k: inputs.listed_stretches(100_000 * k), run, csv)
    run = subtend("inspect data --paths {label}.txt")
    yield Job("open a monitor's takes", "200", lambda k: inputs.monitor_files(200 * k), run)
    run = subtend("inspect table.csv")
    yield Job("open a table", "2,000 rows", lambda k: inputs.feature_table(2000 * k), run, csv)
    yield Job("open .ts", "500 clips", lambda k: inputs.ts_file(500 * k), subtend("inspect x.ts"))
    yield Job("open a stack", "2,000 clips", lambda k: inputs.stack(2000 * k), subtend(f"inspect {STACK}"), npy)
    yield packed("x.npz", lambda path: np.load(path)["X"])
    yield packed("x.mat", scipy.io.loadmat)
    yield packed("x.h5", read_hdf5)
    wav = each("**/*.wav", scipy.io.wavfile.read)
    yield Job("open WAV", "200 files", lambda k: inputs.sounds(200 * k), folder, wav)
    png = each("**/*.png", lambda path: np.asarray(Image.open(path)))
    yield Job("open PNG", "200 files", lambda k: inputs.pictures(200 * k), folder, png)
    yield from map(recording, ("x.edf", "x.vhdr", "x.set"))
    yield Job("open BIDS", "3 people", lambda k: inputs.bids(3 * k), folder, each("**/*.edf", read_epochs))
    yield Job("open points", "200 files", lambda k: simulate("points", 10 * k), folder, csv)
    yield Job("open cubes", "20 files", lambda k: simulate("cube", k), folder, npy)
    yield Job("open captures", "20 files", lambda k: simulate("dca1000", k), folder)
    mat = each("**/*Training*.mat", scipy.io.loadmat)
    yield Job("open Dop-NET", "200 gestures", lambda k: simulate("dopnet", 10 * k), folder, mat)


def packed(name: str, read: Callable[[Path], object]) -> Job:
    """Return the job of opening a compressed stack."""
    run = subtend(f"inspect {name} --var X --labels-var y")
    return Job(f"open {name[1:]}", "500 clips", lambda k: inputs.packed_stack(500 * k, name), run, each(name, read))


def recording(name: str) -> Job:
    """Return the job of cutting EEG into epochs."""
    run = subtend(f"inspect {name} --epoch 0:2")
    return Job(f"open {name[1:]}", "5 minutes", lambda k: inputs.eeg(5 * k, name), run, each(name, read_epochs))


def sensors() -> Iterator[Job]:
    """Yield a job of the default pipeline for each sensor."""
    train = "train -o x.model"
    yield Job("train on points", "100 gestures", lambda k: simulate("points", 5 * k), subtend(f"{train} data"))
    yield Job("train on maps", "40 gestures", lambda k: simulate("range-doppler", 2 * k), subtend(f"{train} {MAPS}"))
    yield Job("train on cubes", "20 gestures", lambda k: simulate("cube", k), subtend(f"{train} data"))
    yield Job("train on motion", "200 clips", lambda k: inputs.stack(200 * k), subtend(f"{train} {STACK}"))
    yield Job("train on classes", "5 of 40 clips", lambda k: inputs.stack(200 * k, 5 * k), subtend(f"{train} {STACK}"))
    run = subtend(f"{train} x.edf --epoch 0:2")
    yield Job("train on EEG", "74 epochs", lambda k: inputs.eeg(5 * k, "x.edf"), run)
    yield Job("eval on EMG", "1 person", inputs.emg, subtend(f"eval {EMG}"))


def model_and_samples(count: int, trained_on: int = 400) -> None:
    """Write a model of motion, and new samples for it."""
    inputs.stack(trained_on)
    subtend(f"train {STACK} --rate 100 -o x.model")()
    inputs.stack(count, people=1, name="new")


def model_and_text_feed(count: int) -> None:
    """Write a model of motion, and a feed of so many gestures."""
    model_and_samples(1)
    inputs.motion_feed(count)


def model_and_radar_feed(seconds: int) -> None:
    """Write a model of I/Q, and a feed."""
    simulate("iq", 5)
    subtend("train data -o x.model")()
    with open("feed.bin", "wb") as feed:
        subprocess.run([PROGRAM, "simulate", "--feed", str(seconds)], stdout=feed, check=True)


def using() -> Iterator[Job]:
    """Yield the jobs of adapting, answering, reporting and teaching."""
    for option in ("--adapt all", "--adapt live", "--calibrate 2"):
        run = subtend(f"eval {STACK} {option}")
        yield Job(f"eval {option}", "3 people of 30 clips", lambda k: inputs.stack(90 * k, people=3), run)
    run = subtend("predict x.model new.npy")
    yield Job("predict", "200 clips", lambda k: model_and_samples(200 * k), run)
    yield Job("predict one", "a model of 200", lambda k: model_and_samples(1, 200 * k), run)
    run = subtend(f"calibrate x.model {NEW} -o y.model")
    yield Job("calibrate", "50 clips", lambda k: model_and_samples(50 * k), run)
    yield Job("calibrate a large model", "a model of 200", lambda k: model_and_samples(50, 200 * k), run)
    run = subtend("calibrate x.model new.npy -o y.model")
    yield Job("calibrate without labels", "200 clips", lambda k: model_and_samples(200 * k), run)
    run = subtend("stream x.model feed.csv")
    yield Job("stream text", "100 seconds", lambda k: model_and_text_feed(50 * k), run)
    radar = "stream x.model feed.bin --layout complex64"
    yield Job("stream I/Q", "100 seconds", lambda k: model_and_radar_feed(100 * k), subtend(radar))
    yield Job("stream --adapt", "100 seconds", lambda k: model_and_radar_feed(100 * k), subtend(f"{radar} --adapt"))
    run = subtend(f"eval {STACK} {PLAIN} --report x.html")
    yield Job("report", "500 clips", lambda k: inputs.stack(500 * k), run)
    yield Job("report on classes", "10 of 20 clips", lambda k: inputs.stack(200 * k, 10 * k), run)
    yield Job("report on people", "5 of 20 clips", lambda k: inputs.stack(100 * k, people=5 * k), run)
    yield Job("train in the page", "50 takes", lambda k: inputs.listed_clips(50 * k, people=1), train_in_the_page)


def programs() -> Iterator[Job]:
    """Yield the jobs of the Go API and of Python."""
    yield Job("Go: Train", "200 clips", lambda k: inputs.stack(200 * k), go("train", "x"))
    yield Job("Go: Predict each", "200 clips", lambda k: model_and_samples(200 * k), go("predict", "new"))
    yield Job("Go: Calibrate", "50 clips", lambda k: model_and_samples(50 * k), go("calibrate", "new"))
    run = python(lambda model, X, table: model.fit(X, table.label, groups=table.subject), "x")
    yield Job("Python: fit", "200 clips", lambda k: inputs.stack(200 * k), run)
    run = python(lambda model, X, _: model.predict(X), "new")
    yield Job("Python: predict", "200 clips", lambda k: model_and_samples(200 * k), run)
    run = python(lambda model, X, _: [model.predict(x[None]) for x in X], "new")
    yield Job("Python: predict each", "200 clips", lambda k: model_and_samples(200 * k), run)
    run = python(lambda model, X, table: model.calibrate(X, table.label), "new")
    yield Job("Python: calibrate", "50 clips", lambda k: model_and_samples(50 * k), run)


def least(run: Callable[[], Cost]) -> Cost:
    """Return the cost of a run, or the least of a few if it is quick."""
    first = run()
    return min([first, *(run() for _ in range(TURNS - 1 if first.seconds < QUICK_SECONDS else 0))])


def peer_seconds(peer: Callable[[], object]) -> float:
    """Return the CPU time of a peer."""

    def run() -> Cost:
        start = time.process_time()
        peer()
        return Cost(time.process_time() - start, 0)

    return least(run).seconds


def cells(job: Job, scale: int, folder: Path) -> str:
    """Time a job at one scale, making its inputs unless they have been kept."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(folder):
        if not Path(".made").exists():
            job.make(scale)
            Path(".made").touch()
        cost = least(job.run)
        peer = f"{peer_seconds(job.peer):.3f}" if job.peer else ""
    return f"{cost.seconds:8.3f}{cost.megabytes:6.0f}{peer:>8}"


if __name__ == "__main__":
    PROGRAM, BENCH = str(Path(sys.argv[1]).resolve()), Path(__file__).resolve().parent
    os.environ.update(GOMAXPROCS="1", OMP_NUM_THREADS="1")
    mne.set_log_level("ERROR")
    print(f"{'':26}{'usual size':22}{'CPU s':>8}{'MB':>6}{'peer s':>8}{'x10: s':>8}{'MB':>6}{'peer s':>8}")
    with tempfile.TemporaryDirectory() as temporary:
        WORK = Path(temporary)
        for job in (*opening(), *sensors(), *using(), *programs()):
            if re.search(sys.argv[2] if sys.argv[2:] else "", job.name):
                folder = Path(os.environ.get("INPUTS", WORK), re.sub(r"\W+", "-", job.name))
                row = "".join(cells(job, scale, folder / str(scale)) for scale in SCALES)
                print(f"{job.name:26}{job.usual_size:22}{row}", flush=True)
