"""Each form that samples come in gives what a plain array of them does."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

import subtend

from conftest import TANGENT, Array, Epochs, simulate

NAMES = ["C3", "Cz", "C4", "Pz"]


def as_received(X: Any) -> Array:
    """Return the values that the binary sees."""
    return subtend.Transformer("crop").fit_transform(X)


@pytest.mark.parametrize("dtype", [*"?bBhHiIqQefdgFDGO", ">f8", ">i2", ">c16"], ids=lambda code: str(np.dtype(code)))
def test_any_type_and_order(dtype: str) -> None:
    """The sizes are odd, so that a list's samples need padding between them."""
    rng = np.random.default_rng(1)
    values = rng.uniform(0 if np.dtype(dtype).kind == "u" else -100, 100, size=(3, 3, 7))
    X = (values + 1j * values[::-1] if np.dtype(dtype).kind == "c" else values).astype(dtype)
    for form in (X, np.asfortranarray(X), X[::-1, :, ::2], list(X), X.tolist()):
        np.testing.assert_array_equal(as_received(form), np.asarray(form).astype(complex))


def test_pieces_larger_than_a_pipe_keep_their_order() -> None:
    """Large samples are written by themselves, and small ones are joined."""
    rng = np.random.default_rng(1)
    X = [rng.normal(size=(2, length)).astype("f4") for length in (5, 200_001, 7, *[4001] * 40, 9001)]
    ends = subtend.Transformer("crop(cols=5, left=0)").fit_transform([sample[:, ::-1] for sample in X])
    np.testing.assert_array_equal(ends, [sample[:, :-6:-1] for sample in X])


def test_unequal_lengths(epochs: Epochs) -> None:
    """A list, an array of objects and a column of a data frame all hold them, and scikit-learn can split them."""
    X, y, _ = epochs
    ragged = [sample[:, : 40 + i % 20] for i, sample in enumerate(X)]
    column = pd.Series(ragged, index=range(100, 100 + len(X)))
    expected = subtend.Classifier(TANGENT).fit(ragged, y).predict_proba(ragged)
    for form in (tuple(ragged), column, column.to_numpy()):
        np.testing.assert_array_equal(subtend.Classifier(TANGENT).fit(form, y).predict_proba(form), expected)
    assert cross_val_score(subtend.Classifier(TANGENT), ragged, y).min() > 0.9


def test_axes_are_remembered(epochs: Epochs) -> None:
    """These samples are too short for their shape to show where time is."""
    X = epochs[0][:, :, :3]
    model = subtend.Transformer("cov", axes=("time", "channel")).fit(X.transpose(0, 2, 1))
    expected = subtend.Transformer("cov", axes="channel,time").fit_transform(X)
    np.testing.assert_array_equal(model.transform(X.transpose(0, 2, 1)), expected)


def test_a_tables_columns_go_by_their_names(epochs: Epochs) -> None:
    """They may be of mixed types, and in another order later."""
    X, y, _ = epochs
    table = pd.DataFrame(X.std(axis=2), columns=NAMES).assign(loud=lambda t: t.Pz > 1).astype({"Cz": "Float64"})
    model = subtend.Classifier().fit(table, pd.Series(y, dtype="category"))
    assert model.feature_names_in_.tolist() == list(table.columns)
    np.testing.assert_array_equal(model.predict(table[table.columns[::-1]]), y)
    np.testing.assert_array_equal(model.predict([row.iloc[::-1] for _, row in table.iterrows()]), y)
    with pytest.raises(ValueError, match="C3"):
        model.predict(table.drop(columns="C3"))
    with pytest.raises(ValueError, match="column 'who'"):
        model.fit(table.assign(who="ann"), y)


@pytest.mark.parametrize(
    "labels", [range(4), [3, 1, 0, 2], ["a", 1, 2, 3], pd.MultiIndex.from_product([["a", "b"], ["x", "y"]])], ids=str
)
def test_columns_go_by_labels_that_are_not_text(epochs: Epochs, labels: Any) -> None:
    """That holds for a table, for recordings, and among the recordings of one fit."""
    X, y, _ = epochs
    table = pd.DataFrame(X.std(axis=2), columns=labels)
    model = subtend.Classifier().fit(table, y)
    for later in (table.iloc[:, ::-1], table.to_numpy()):
        np.testing.assert_array_equal(model.predict_proba(later), model.predict_proba(table))
    frames = [pd.DataFrame(sample.T, columns=labels) for sample in X]
    mixed = [frame.iloc[:, ::-1] if i % 2 else frame for i, frame in enumerate(frames)]
    expected = subtend.Classifier(TANGENT).fit(X, y).predict_proba(X)
    model = subtend.Classifier(TANGENT).fit(mixed, y)
    np.testing.assert_allclose(model.predict_proba(mixed[::-1])[::-1], expected)


def test_a_tables_columns_can_be_picked(epochs: Epochs) -> None:
    """Later tables may have others, even of text."""
    table = pd.DataFrame(epochs[0].std(axis=2), columns=NAMES)
    model = subtend.Transformer("flat", channels=["C4", "C3"]).fit(table)
    for later in (table, table.assign(who="ann"), table.to_numpy()):
        np.testing.assert_array_equal(model.transform(later), table[["C4", "C3"]])


@pytest.mark.parametrize("clock", [np.arange(64) / 100, pd.date_range("2020", periods=64, freq="10ms", tz="UTC")])
def test_a_frame_for_each_recording(epochs: Epochs, clock: Any) -> None:
    """Time runs down its rows, and a clock among its columns is no channel."""
    X, y, _ = epochs
    frames = [pd.DataFrame(sample.T, columns=NAMES).assign(time=clock) for sample in X]
    with pytest.warns(subtend.Note, match="time"):
        model = subtend.Classifier(TANGENT).fit(frames, y)
    expected = subtend.Classifier(TANGENT).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba([frame[frame.columns[::-1]] for frame in frames]), expected)


def test_points_from_frames_are_those_from_files(command: Callable[..., str], tmp_path: Path) -> None:
    """Each frame has a row for each point that the radar detected."""
    command("simulate", "-o", "points", "--format", "points", "--people", 2, "--repeats", 2)
    listed = pd.read_csv(tmp_path / "points" / "manifest.csv")
    frames = [pd.read_csv(tmp_path / "points" / path, float_precision="round_trip") for path in listed.path]
    frames = [frame.assign(subject=1) for frame in frames]
    pipeline = "points | histogram | flat"
    expected = subtend.Transformer(pipeline).fit_transform(tmp_path / "points")
    np.testing.assert_allclose(subtend.Transformer(pipeline).fit(frames).transform(frames), expected)


def as_mne(X: Array, y: Array, rate: float = 100) -> mne.EpochsArray:
    """Return epochs with an eye channel, and a trigger that gives the labels away."""
    extras = np.stack([X[:, 0] ** 2, X[:, 1] * y[:, np.newaxis] ** 4 + 1e-3 * X[:, 2] ** 2], axis=1)
    info = mne.create_info([*NAMES, "EOG", "STI"], rate, ["eeg"] * 4 + ["eog", "stim"])
    return mne.EpochsArray(np.concatenate([X, extras], axis=1), info, verbose="error")


def test_epochs_bring_their_rate_and_names(epochs: Epochs) -> None:
    """Only their good channels of EEG count, in whatever order they come."""
    X, y, _ = epochs
    pipeline = f"bandpass(lo=8, hi=30) | {TANGENT}"
    given = as_mne(X, y)
    given.info["bads"] = ["Pz"]
    model = subtend.Classifier(pipeline).fit(given, y)
    plain = subtend.Classifier(pipeline, rate=100).fit(X[:, :3], y)
    expected = plain.predict_proba(X[:, :3])
    shuffled = as_mne(X, y).reorder_channels(given.ch_names[::-1])
    for answers in (model.predict_proba(shuffled), model.predict_proba(X[:, :3]), plain.predict_proba(given)):
        np.testing.assert_array_equal(answers, expected)
    with pytest.raises(ValueError, match="C3"):
        model.predict(as_mne(X, y).drop_channels("C3"))
    with pytest.raises(ValueError, match="give just C3, Cz, C4"):
        model.predict(given.get_data())
    with pytest.raises(ValueError, match=r"50 Hz.*resample it$"):
        model.predict(as_mne(X, y, rate=50))
    np.testing.assert_array_equal(cross_val_score(model, given, y), cross_val_score(plain, X[:, :3], y))


@pytest.mark.parametrize("channels", [["EOG", "Cz"], [5, 2], "EOG,Cz", "5,2", range(5, 1, -3), pd.Index(["EOG", "Cz"])])
def test_the_users_channels_are_kept(epochs: Epochs, channels: Any) -> None:
    """One of them would be left out for its type."""
    X, y, _ = epochs
    given = as_mne(X, y)
    model = subtend.Transformer("crop", channels=channels).fit(given)
    np.testing.assert_array_equal(model.transform(given), given.get_data(picks=[4, 1]))


def test_files_take_the_commands_options(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """A path counts from where Python is, which is not where the process started."""
    X, y, groups = simulate()
    (tmp_path / "set").mkdir()
    for i, sample in enumerate(X):
        np.save(tmp_path / "set" / f"{groups[i]}_{y[i]}_{i:02}.npy", sample)
    expected = subtend.Classifier(TANGENT).fit(X[:, :3], y, groups).predict_proba(X[:, :3])
    monkeypatch.chdir(tmp_path)
    model = subtend.Classifier(TANGENT).fit(subtend.Files("set", paths="{subject}_{label}_*.npy", channels=[1, 2, 3]))
    np.testing.assert_allclose(model.predict_proba(X), expected)
    np.testing.assert_array_equal(model.predict("set"), y)
    with pytest.raises(ValueError, match="colour"):
        model.predict(subtend.Files("set", colour="red"))
    with pytest.raises(ValueError, match="leave out y"):
        model.fit("set", y)


@pytest.mark.parametrize("cutting", [{"window": 32, "label": "label"}, {"epoch": (0, 0.32)}], ids=str)
def test_a_model_that_cuts_files_answers_once_for_each_array(
    epochs: Epochs, tmp_path: Path, cutting: dict[str, Any]
) -> None:
    """The arrays are twice as long as the pieces that it was trained on."""
    X, y, _ = epochs
    recording = pd.DataFrame(np.hstack(X).T, columns=NAMES)
    if "window" in cutting:
        recording["label"] = np.repeat(y + 1, 64)
    else:
        recording["marker"] = np.kron(y + 1, np.arange(64) == 1)
    recording.to_csv(tmp_path / "long.csv", index=False)
    model = subtend.Classifier(TANGENT, rate=100).fit(subtend.Files(tmp_path / "long.csv", **cutting))
    frames = [pd.DataFrame(sample.T, columns=NAMES) for sample in X]
    for samples in (frames, X.transpose(0, 2, 1), as_mne(X, y)):
        np.testing.assert_array_equal(model.predict(samples), y + 1)


def test_bad_samples_are_named(epochs: Epochs) -> None:
    """A model that has refused some still answers."""
    X, y, groups = epochs
    model = subtend.Classifier(TANGENT).fit(X, y)
    holed = X.copy()
    holed[7, 1, 2] = np.nan
    for samples, message in [
        (holed, "sample 7: NaN at row 2, column 3"),
        (np.ma.masked_array(X, np.isnan(holed)), "sample 7: NaN"),
        (X[:, :3], "sample 0: it has 3 channels, and the training samples have 4$"),
        (X.transpose(0, 2, 1), "if its time runs along the other axis, transpose it"),
        (X + 1j, "it is a complex matrix of 4 x 64, and the training samples are real"),
        (X[0], "If X is one sample"),
        (X[:0], "no samples"),
        ([], "no samples"),
        ([X[0], X[1, :, :0]], "sample 1: it is empty"),
        ([X[0], [["a"]]], "sample 1: the values must be numbers"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(samples)
    for arguments, message in [
        ((y[1:],), "54 samples, and y has 53"),
        ((y, groups[1:]), "groups has 53"),
        (([None, *y[1:]],), "no value for sample 0"),
        ((["a", np.nan, *y[2:].astype(str)],), "y has no value for sample 1"),
        ((y, ["a", np.nan, *groups[2:].astype(str)]), "groups has no value for sample 1"),
        ((np.ma.masked_equal(y, 1),), "no value for sample 6"),
        ((np.array(["2020", "NaT", "2021"], "M8[D]")[y],), "no value for sample 6"),
        ((y + 0.5,), r"y\.astype\(str\), or use Regressor"),
        ((pd.Series(["a", *y[1:]]),), "mixes text and numbers"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(X, *arguments)
    assert model.score(X, y) == 1
