"""Whatever holds the samples, as a request and its body."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subtend._process import Message

Channels = Collection[str | int] | str | int | None

WORD_SIZE = 8  # each stack starts at a multiple of it

# An epoch's channels are those of the first of these sets of MNE's types that it has any of. A trigger is in neither.
BRAIN_TYPES = {
    *("eeg", "csd", "ecog", "seeg", "dbs", "mag", "grad", "hbo", "hbr"),
    *("fnirs_cw_amplitude", "fnirs_fd_ac_amplitude", "fnirs_fd_phase", "fnirs_od"),
}
OTHER_TYPES = {"emg", "eog", "ecg", "bio", "resp", "gsr", "temperature", "misc", "eyegaze", "pupil"}


class Files:
    """Samples on disk, with their labels and groups, read as the command line reads them.

    Parameters
    ----------
    path : str or path
        A folder, a manifest, a stacked array or one recording.
    **options
        The command line's options for data, as in ``paths="{subject}/{label}_*.csv"``, ``labels_var="y"``,
        ``epoch=(0, 0.8)``, ``events={1: "other", 2: "target"}`` or ``channels=["Cz", "Pz"]``.
    """

    def __init__(self, path: str | os.PathLike[str], **options: Any) -> None:
        self.path = os.path.abspath(path)
        self.options = options
        if options.get("labels") is not None:
            options["labels"] = os.path.abspath(options["labels"])

    def __repr__(self) -> str:
        """Spell the call that makes these files."""
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"Files({self.path!r}{options})"


def flags(**options: Any) -> list[str]:
    """Write options as the command line's flags, for the binary to check. None is no option."""
    written = []
    for name, value in options.items():
        if value is None:
            continue
        if isinstance(value, Mapping):
            value = [f"{event}={label}" for event, label in value.items()]
        if isinstance(value, Iterable) and not isinstance(value, str):
            value = (":" if name == "epoch" else ",").join(map(str, value))
        written.append(f"--{name.replace('_', '-')}={value}")
    return written


@dataclass
class Samples:
    """Samples that are ready to send."""

    request: Message = field(default_factory=lambda: {"stacks": [], "flags": []})
    body: list[NDArray[Any]] = field(default_factory=list)
    count: int | None = 0  # None for files, which only the binary can count
    feature_names: list[str] | None = None  # of a data frame with a row for each sample
    numbered_columns: list[int] | None = None  # of data frames whose columns have numbers, and no names

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The shape of a sample, if they all have the same."""
        shapes = {tuple(stack["shape"]) for stack in self.request.get("stacks", ())}
        return shapes.pop() if len(shapes) == 1 else None

    def add(self, values: NDArray[Any], **about: Any) -> None:
        """Append the samples that lie along the first axis. `about` may have their axes and rate."""
        stacks = self.request["stacks"]
        stack = {"shape": values.shape[1:], "kind": values.dtype.kind, "size": values.itemsize, **about}
        stacks.append(stack | {"count": len(values)})
        self.count = (self.count or 0) + len(values)
        self.body.append(values)
        if padding := -values.nbytes % WORD_SIZE:
            self.body.append(np.zeros(padding, np.uint8))


def samples_of(X: Any, channels: Channels = None, *, known: Sequence[str | int] | None = None) -> Samples:
    """Take an array, a data frame, MNE's epochs, a sequence of any of those, or files.

    `channels` are those that the user asks for. `known` are a model's channels, or the numbers of its columns.
    Epochs that have them all give them, whatever their types and marks.
    """
    if isinstance(X, str | os.PathLike):
        X = Files(X)
    if isinstance(X, Files):
        return Samples({"path": X.path, "flags": flags(**X.options)}, count=None)
    if isinstance(X, Iterator) and not _is_mne(X):
        X = list(X)
    samples = Samples()
    if isinstance(X, np.ndarray) and (X.dtype != object or not _holds_samples(X)):
        samples.add(_stack(X))
    elif hasattr(X, "toarray"):
        raise TypeError("sparse data are not supported; convert them with X.toarray()")
    elif _is_mne(X):
        _add_recordings(samples, [X], channels, known)
    elif _is_frame(X):
        frame = _with_columns(X, known)
        samples.feature_names = _column_names(frame)
        samples.numbered_columns = _column_numbers(frame)
        samples.add(_stack(_frame_values(frame)), axes=[{"names": samples.feature_names}])
    elif _holds_samples(X):
        _add_each(samples, list(X), channels, known)
    else:
        samples.add(_stack(X))
    if samples.count == 0:
        raise ValueError("there are no samples")
    return samples


def _holds_samples(X: Any) -> bool:
    """Tell a sequence of samples, which may differ in size, from anything that numpy should read as one array."""
    is_column = getattr(X, "ndim", None) == 1 and getattr(X, "dtype", None) == np.dtype(object)
    if not (isinstance(X, list | tuple) or is_column):
        return False
    return len(X) == 0 or not np.isscalar(next(iter(X)))


def _add_each(samples: Samples, items: list[Any], channels: Channels, known: Sequence[str | int] | None) -> None:
    if items and all(map(_is_mne, items)):  # as scikit-learn's splits make of epochs
        _add_recordings(samples, items, channels, known)
        return
    for i, item in enumerate(items):
        try:
            if _is_frame(item):
                _add_frame(samples, item, known)
            elif names := _row_names(item):
                samples.add(_numbers(item)[np.newaxis], axes=[{"names": names}])
            else:
                samples.add(_numbers(item)[np.newaxis])
        except ValueError as error:
            raise ValueError(f"sample {i}: {error}") from None


def _add_frame(samples: Samples, frame: Any, known: Sequence[str | int] | None) -> None:
    """Add a recording. The binary matches its columns by name, so only those with numbers are put in order here."""
    if numbers := _column_numbers(frame):
        samples.numbered_columns = samples.numbered_columns or numbers
        frame = _with_columns(frame, known or samples.numbered_columns)
    axes = [{"role": "time"}, {"role": "channel", "names": _column_names(frame)}]
    samples.add(_numbers(_frame_values(frame, has_clock=True))[np.newaxis], axes=axes)


def _stack(X: Any) -> NDArray[Any]:
    values = _numbers(X)
    if values.ndim < 2:
        raise ValueError(
            f"X has the shape {values.shape}, and needs a first axis that counts the samples. "
            "Reshape your data with X[None] if it is one sample, or X[:, None] if each sample is one number"
        )
    if values.ndim == 2 and values.shape[1] == 0:
        raise ValueError(f"X has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required.")
    return values


def _numbers(X: Any) -> NDArray[Any]:
    """Return an array of a type that the binary reads. It is X itself, wherever that can be."""
    values = np.asarray(X)
    if np.ma.is_masked(X):
        values = np.where(X.mask, np.nan, values)
    kind = values.dtype.kind
    if kind == "b":
        return values.astype(np.uint8)
    if kind == "O":
        is_complex = any(isinstance(value, complex | np.complexfloating) for value in values.flat)
        return values.astype(complex if is_complex else float)
    if kind not in "fiuc":
        raise ValueError(f"the values must be numbers, and they are of the type {values.dtype}")
    widest = np.dtype(complex if kind == "c" else float)
    if values.itemsize > widest.itemsize:
        return values.astype(widest)
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "to_numpy")


def _row_names(item: Any) -> list[str] | None:
    """Return the index of a pandas Series if it is text, as that of a data frame's row is."""
    if not hasattr(item, "iloc") or not all(isinstance(label, str) for label in item.index):
        return None
    return list(item.index)


def _column_numbers(frame: Any) -> list[int] | None:
    """Return the labels of the columns if they are all whole numbers, as those of ``DataFrame(array)`` are."""
    labels = list(frame.columns)
    return labels if all(isinstance(label, Integral) for label in labels) else None


def _column_names(frame: Any) -> list[str] | None:
    """Spell the labels of the columns. Numbers are no names, as the binary would count them from 1."""
    return None if _column_numbers(frame) else [str(label) for label in frame.columns]


def _with_columns(frame: Any, wanted: Sequence[str | int] | None) -> Any:
    """Return just the wanted columns, in their order, or else the whole frame if it lacks any."""
    keys: list[Any] = _column_numbers(frame) or _column_names(frame) or []
    label_of = dict(zip(keys, frame.columns, strict=True))
    are_distinct = len(label_of) == len(keys)
    if not wanted or keys == wanted or not are_distinct or not set(wanted) <= set(keys):
        return frame
    return frame[[label_of[key] for key in wanted]]


def _frame_values(frame: Any, *, has_clock: bool = False) -> NDArray[Any]:
    """Return a frame as a matrix. In a recording, times become seconds, which the binary then knows for a clock."""
    values: NDArray[Any] = frame.to_numpy()
    if values.dtype.kind in "fiucb":
        return values
    columns = []
    for name in frame.columns:
        column = frame[name].to_numpy()
        try:
            if has_clock and getattr(frame[name].dtype, "kind", None) in ("m", "M"):
                column = (column - column[:1]).astype("timedelta64[ns]") / np.timedelta64(1, "s")
            columns.append(_numbers(column))
        except (TypeError, ValueError):
            raise ValueError(
                f"the column {name!r} has something other than numbers, or a missing value; drop or convert it"
            ) from None
    return np.stack(columns, axis=1)


def _is_mne(X: Any) -> bool:
    return hasattr(X, "get_data") and hasattr(X, "get_channel_types")


def _add_recordings(
    samples: Samples, recordings: list[Any], channels: Channels, known: Sequence[str | int] | None
) -> None:
    """Add MNE's Epochs, of which each epoch is a sample, or its Raw and Evoked, which are one each."""
    bad = {name for recording in recordings for name in recording.info["bads"]}
    asked = _channel_texts(channels)
    are_numbers = bool(asked) and all(text.isdecimal() for text in asked)  # which count all the channels
    for recording in recordings:
        names = list(recording.ch_names) if are_numbers else _channels_to_send(recording, asked or known, bad)
        values = recording.get_data(picks=[recording.ch_names.index(name) for name in names], verbose="error")
        axes = [{"role": "channel", "names": names}, {"role": "time"}]
        stack = values if values.ndim > 2 else values[np.newaxis]
        if stack.ndim != 3:
            raise ValueError("of MNE's containers, only Epochs, Raw and Evoked are taken; give this one's get_data()")
        samples.add(stack, axes=axes, rate=float(recording.info["sfreq"]))


def _channel_texts(channels: Channels) -> list[str]:
    """List the user's channels, which may be one, several, or text with commas as on the command line."""
    if channels is None:
        return []
    if isinstance(channels, str) or not isinstance(channels, Iterable):
        return str(channels).split(",")
    return list(map(str, channels))


def _channels_to_send(recording: Any, wanted: Sequence[str | int] | None, bad: set[str]) -> list[str]:
    if wanted and set(wanted) <= set(recording.ch_names):
        return list(map(str, wanted))
    typed = list(zip(recording.ch_names, recording.get_channel_types(), strict=True))
    for types in (BRAIN_TYPES, OTHER_TYPES):
        if good := [name for name, kind in typed if kind in types and name not in bad]:
            return good
    raise ValueError("every channel is marked bad, or is a trigger")
