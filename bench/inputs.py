"""Seeded inputs for features.py, in the layouts that users have.

Each function fills the current folder.
"""

from pathlib import Path
from typing import Any

import h5py
import mne
import numpy as np
import pandas as pd
import scipy.io
import scipy.io.wavfile
from numpy.typing import NDArray
from PIL import Image

SEED = 18
MOTION = ["ax", "ay", "az", "gx", "gy", "gz"]
EEG_RATE = 250

Values = NDArray[np.float64]


def gestures(count: int, classes: int = 5, people: int = 5, length: int = 100) -> tuple[Values, list[str], list[str]]:
    """Return clips of six channels x time, with the class and the person of each."""
    cycles, strength = np.random.default_rng(SEED).uniform([1, 0.5], [6, 2], (classes, 6, 1, 2)).transpose(3, 0, 1, 2)
    rng = np.random.default_rng([SEED, count, people])  # other sets have the same classes, and other people
    kind, person = np.arange(count) % classes, np.arange(count) // classes % people
    cycles = cycles[kind] * rng.uniform(0.85, 1.15, (people, 1, 1))[person]
    strength = strength[kind] * rng.uniform(0.7, 1.4, (count, 6, 1))
    phase = cycles * np.linspace(0, 2 * np.pi, length) + rng.normal(0, 0.5, (count, 6, 1))
    clips = strength * np.hanning(length) * np.sin(phase) + rng.normal(0, 0.2, (count, 6, length))
    return clips, [f"move{k}" for k in kind], [f"person{p}" for p in person]


def place(*parts: str) -> Path:
    """Return a path whose folder exists."""
    path = Path(*parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def clip_files(count: int, length: int = 100) -> None:
    """Write a CSV file for each clip, in a folder for each class."""
    clips, labels, _ = gestures(count, length=length)
    header = ",".join(["time_ms", *MOTION])
    for i, clip in enumerate(clips):
        rows = np.column_stack([10 * np.arange(length), clip.T])
        np.savetxt(place("data", labels[i], f"{i}.csv"), rows, "%.6g", ",", header=header, comments="")


def listed_clips(count: int, people: int = 5) -> None:
    """Write an npy file for each clip, and their manifest, as the page of teach does."""
    clips, labels, persons = gestures(count, people=people)
    names = [f"take-{i + 1:04}.npy" for i in range(count)]
    for name, clip in zip(names, clips, strict=True):
        np.save(place("data", name), clip.T)
    columns = {"path": names, "label": labels, "subject": persons, "recording": np.arange(count) + 1}
    pd.DataFrame({**columns, "rate": 100, "axes": "time channel"}).to_csv("data/manifest.csv", index=False)


def stack(count: int, classes: int = 5, people: int = 5, name: str = "x") -> None:
    """Write clips as one array, with a file of their labels and people."""
    clips, labels, persons = gestures(count, classes, people)
    np.save(f"{name}.npy", clips)
    pd.DataFrame({"label": labels, "subject": persons}).to_csv(f"{name}.csv", index=False)


def motion_log(rows: int) -> Any:
    """Return a recording at 100 Hz, whose label changes every ten seconds."""
    clips, labels, _ = gestures(rows // 1000, length=1000)
    log = pd.DataFrame(np.hstack(list(clips)).T, columns=MOTION)
    log.insert(0, "time", np.arange(rows) / 100)
    return log.assign(activity=np.repeat(labels, 1000))


def log_file(rows: int, digits: str | None = "%.4f") -> None:
    """Write a long recording with a label on each row. With no digits, pandas writes all 17."""
    motion_log(rows).to_csv("log.csv", index=False, float_format=digits)


def dated_log(rows: int) -> None:
    """Write the same with a date and a time of day on each row."""
    log = motion_log(rows)
    log["time"] = pd.date_range("2024-03-01 09:00", periods=rows, freq="10ms")
    log.to_csv("log.csv", index=False, float_format="%.4f")


def listed_stretches(rows: int) -> None:
    """Write a long recording, and a manifest that cuts two seconds from every two and a half."""
    log = motion_log(rows)
    log.drop(columns="activity").to_csv("log.csv", index=False, float_format="%.4f")
    starts = np.arange(0, rows, 250)
    cuts = {"path": "log.csv", "start": starts, "end": starts + 200, "label": log["activity"][starts]}
    pd.DataFrame(cuts).to_csv("cuts.csv", index=False)


def monitor_files(count: int) -> None:
    """Write a serial monitor's lines, in a file for each class, with an empty line after each take."""
    clips, labels, _ = gestures(count)
    line = ", ".join(f"{name}: %.3f" for name in MOTION) + "\n"
    for clip, label in zip(clips, labels, strict=True):
        with place("data", f"{label}.txt").open("a") as file:
            file.write("".join(line % tuple(row) for row in clip.T) + "\n")


def feature_table(count: int) -> None:
    """Write a table with a sample of 60 features in each row."""
    clips, labels, persons = gestures(count, length=10)
    table = pd.DataFrame(clips.reshape(count, -1)).add_prefix("feature").assign(label=labels, subject=persons)
    table.to_csv("table.csv", index=False, float_format="%.6g")


def ts_file(count: int) -> None:
    """Write clips as the UEA archive does."""
    clips, labels, _ = gestures(count)
    with open("x.ts", "w") as file:
        file.write(f"@problemName x\n@univariate false\n@classLabel true {' '.join(sorted(set(labels)))}\n@data\n")
        for clip, label in zip(clips, labels, strict=True):
            file.write("".join(",".join(f"{v:.6f}" for v in channel) + ":" for channel in clip) + label + "\n")


def packed_stack(count: int, name: str) -> None:
    """Write compressed clips and their labels in one npz, MAT or HDF5 file."""
    clips = gestures(count, length=500)[0].round(3)
    labels = np.arange(count) % 5
    if name.endswith(".npz"):
        np.savez_compressed(name, X=clips, y=labels)
    elif name.endswith(".mat"):
        scipy.io.savemat(name, {"X": clips, "y": labels}, do_compression=True)
    else:
        with h5py.File(name, "w") as file:
            file.create_dataset("X", data=clips, compression="gzip")
            file["y"] = labels


def sounds(count: int) -> None:
    """Write a second of stereo sound for each sample."""
    rng = np.random.default_rng(SEED)
    for i in range(count):
        sound = rng.normal(0, 2000, (16000, 2)).astype(np.int16)
        scipy.io.wavfile.write(place("data", f"sound{'abc'[i % 3]}", f"{i}.wav"), 16000, sound)


def pictures(count: int) -> None:
    """Write a grey picture of 128 x 128 for each sample."""
    rng = np.random.default_rng(SEED)
    for i in range(count):
        levels = 128 + rng.normal(0, 2, (128, 128)).cumsum(axis=1)
        Image.fromarray(levels.astype(np.uint8)).save(place("data", f"shape{'abc'[i % 3]}", f"{i}.png"))


def eeg(minutes: int, name: str, channels: int = 32, seed: int = SEED) -> Any:
    """Write a recording with an event every four seconds, after which one channel is louder, and return those."""
    rng = np.random.default_rng(seed)
    volts = rng.normal(0, 1e-5, (channels, 60 * minutes * EEG_RATE))
    onsets = np.arange(2, 60 * minutes - 4, 4)
    sides = rng.integers(2, size=len(onsets))
    for onset, side in zip(onsets, sides, strict=True):
        volts[side, onset * EEG_RATE : (onset + 2) * EEG_RATE] *= 1.3
    names = mne.channels.make_standard_montage("biosemi32").ch_names[:channels]
    recording = mne.io.RawArray(volts, mne.create_info(names, EEG_RATE, "eeg"))
    kinds = np.array(["left", "right"])[sides]
    recording.set_annotations(mne.Annotations(onsets, 2, kinds)).export(place(name))
    return pd.DataFrame({"onset": onsets, "duration": 2, "trial_type": kinds})


def bids(people: int) -> None:
    """Write a study with three minutes of each person."""
    place("data", "dataset_description.json").write_text('{"Name": "study", "BIDSVersion": "1.8.0"}')
    for person in range(1, people + 1):
        stem = f"data/sub-{person:02}/eeg/sub-{person:02}_task-move"
        eeg(3, f"{stem}_eeg.edf", seed=SEED + person).to_csv(f"{stem}_events.tsv", sep="\t", index=False)


def emg(people: int) -> None:
    """Write two sessions of each person: eight channels at 200 Hz with no header, and the pose in a ninth column."""
    rng = np.random.default_rng(SEED)
    poses = np.repeat(np.arange(20) % 5, 600)
    strength = rng.uniform(3, 30, (5, 8))
    for person in range(people):
        for session in (1, 2):
            values = rng.normal(0, strength[poses] * rng.uniform(0.6, 1.6, 8))
            np.savetxt(place("data", f"{person}-{session}.txt"), np.column_stack([values, poses]), "%d", ",")


def motion_feed(count: int) -> None:
    """Write a text feed of gestures, with a second of rest after each."""
    clips = gestures(count)[0]
    rests = np.random.default_rng(SEED).normal(0, 0.2, clips.shape)
    np.savetxt("feed.csv", np.hstack(list(np.concatenate([clips, rests], axis=2))).T, "%.4f", ",")
