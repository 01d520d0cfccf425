"""The estimators, as scikit-learn and its users expect them to be."""

import copy
import json
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import subtend

from conftest import TANGENT, Array, Epochs, simulate


@parametrize_with_checks(
    [
        subtend.Classifier(),
        subtend.Regressor(),
        subtend.Transformer("flat | standardize"),
        subtend.Transformer("flat | pca(dim=1)"),
    ]
)
def test_scikit_learns_checks(estimator: BaseEstimator, check: Callable[[BaseEstimator], None]) -> None:
    """No check is exempted."""
    check(estimator)


@pytest.mark.parametrize(
    "classes",
    [
        np.array([10, 2, -1], dtype=np.int16),  # as text, they sort the other way
        np.array([10.0, 2.0, 1.0]),
        np.array(["10", "2", "1"]),
        np.array(["right", "left", "über"], dtype=object),
        np.array([3, 2, 1], dtype=object),
        np.array([True, False]),
    ],
    ids=str,
)
def test_labels_keep_their_type(classes: Array, tmp_path: Path) -> None:
    """They do so through a pickle and a model's file too, and the columns of the scores follow `classes_`."""
    X, places, _ = simulate(classes=len(classes))
    y = classes[places]
    fitted = subtend.Classifier(TANGENT).fit(X, y)
    assert fitted.predict(X).dtype == y.dtype
    fitted.save(tmp_path / "m.model")
    for model in (fitted, pickle.loads(pickle.dumps(fitted)), subtend.load(tmp_path / "m.model")):
        assert repr(model.predict(X).tolist()) == repr(y.tolist())
        assert model.classes_.tolist() == sorted(classes.tolist())
        assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y.tolist()


@pytest.mark.parametrize("learner", ["gauss | ridge", "gauss | svm", "gauss | direct", "knn", "mdm"])
def test_every_learner_gives_probabilities(epochs: Epochs, learner: str) -> None:
    """They sum to 1, even for a sample that is far from all the others."""
    X, y, _ = epochs
    model = subtend.Classifier(f"cov | airm | {learner}").fit(X, y)
    shares = model.predict_proba(np.concatenate([X, 1e30 * X[:1]]))
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(shares.argmax(axis=1)[:-1], y)
    assert model.is_unknown([X[0], 1e30 * X[0]]).tolist() == [False, True]


def test_searches_run_in_parallel(epochs: Epochs) -> None:
    """A search with two jobs finds the pipeline that can work, and a transformer feeds scikit-learn's learners."""
    X, y, groups = epochs
    grid = {"pipeline": ["flat | euclid | knn", TANGENT]}
    search = GridSearchCV(subtend.Classifier(), grid, cv=LeaveOneGroupOut(), n_jobs=2).fit(X, y, groups=groups)
    assert search.best_params_ == {"pipeline": TANGENT}
    assert search.score(X, y) == 1
    chain = make_pipeline(subtend.Transformer("cov | csp(dim=3)"), LogisticRegression())
    scores = cross_val_score(chain, X, y, n_jobs=2)
    np.testing.assert_array_equal(scores, cross_val_score(chain, X, y))
    assert scores.min() > 0.9


def test_a_model_is_the_commands(epochs: Epochs, command: Callable[..., str], tmp_path: Path) -> None:
    """With groups, `auto` writes the very file that the command does, and without them another."""
    X, y, groups = epochs
    np.save(tmp_path / "x.npy", X)
    pd.DataFrame({"label": y, "subject": groups}).to_csv(tmp_path / "y.csv", index=False)
    command("train", "x.npy", "--labels", "y.csv", "--rate", 100, "--seed", 3, "-o", "command.model")
    model = subtend.Classifier(rate=100, seed=3).fit(X, y, groups)
    model.save(tmp_path / "python.model")
    clone(model).fit(X, y).save(tmp_path / "alone.model")
    assert (tmp_path / "python.model").read_bytes() == (tmp_path / "command.model").read_bytes()
    assert (tmp_path / "python.model").read_bytes() != (tmp_path / "alone.model").read_bytes()

    lines = command("predict", "python.model", "x.npy", "--json").splitlines()
    scores = [list(json.loads(line)["scores"].values()) for line in lines]
    np.testing.assert_array_equal(model.decision_function(X), scores)


def test_a_model_knows_its_background(epochs: Epochs, tmp_path: Path) -> None:
    """The class is found by its value, however it is spelled."""
    X, y, _ = epochs
    subtend.Classifier(TANGENT, background=0).fit(X, y.astype(float)).save(tmp_path / "m.model")
    assert subtend.load(tmp_path / "m.model").background == [0]
    with pytest.raises(ValueError, match="not among the classes"):
        subtend.Classifier(TANGENT, background=["rest"]).fit(X, y)


def test_files_are_kept_safe(epochs: Epochs, tmp_path: Path) -> None:
    """Saving replaces only a model, and loading says what is wrong."""
    model = subtend.Classifier(TANGENT).fit(*epochs)
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    with pytest.raises(ValueError, match="is not a model, so it is kept"):
        model.save(notes)
    assert notes.read_text() == "mine"
    with pytest.raises(ValueError, match="not a subtend model"):
        subtend.load(notes)
    with pytest.raises(FileNotFoundError):
        subtend.load(tmp_path / "missing.model")


def test_calibration_adds_a_class_in_its_sorted_place(tmp_path: Path) -> None:
    """The model puts it last. A copy that was made before is left alone."""
    X, y, groups = simulate()
    old, new = (y > 0) & (groups < 2), groups == 2
    model = subtend.Classifier("cov | airm | gauss | ridge").fit(X[old], y[old].astype(np.int8), groups[old])
    before = copy.copy(model)
    assert model.calibrate(X[new], y[new].astype(float)) is model
    model.save(tmp_path / "m.model")
    assert model.classes_.dtype == np.int8
    for calibrated in (model, subtend.load(tmp_path / "m.model")):
        assert calibrated.classes_.tolist() == [0, 1, 2]
        np.testing.assert_array_equal(calibrated.predict(X), y)
        np.testing.assert_array_equal(calibrated.predict_proba(X).argmax(axis=1), y)
    assert set(before.predict(X)) == {1, 2}
    with pytest.raises(ValueError, match="the classes are"):
        model.calibrate(X[:2], ["a", "b"])


def test_a_longer_name_can_be_added(epochs: Epochs) -> None:
    """The type of the old names would cut it short."""
    X, y, _ = epochs
    names = np.array(["a", "b", "longer"])[y]
    model = subtend.Classifier("cov | airm | gauss | ridge").fit(X[y < 2], names[y < 2].astype("U1"))
    np.testing.assert_array_equal(model.calibrate(X, names).predict(X), names)


def test_recentring_needs_no_labels(epochs: Epochs) -> None:
    """Each person has gains of their own, which `groups` and then `calibrate` take out."""
    X, y, groups = epochs
    X = X * np.array([[1, 1, 1, 1], [1, 2, 1, 1], [9, 1, 1, 1]])[groups, :, np.newaxis]
    new = groups == 2
    model = subtend.Classifier("cov | recenter | airm | mdm").fit(X[~new], y[~new], groups[~new])
    assert model.score(X[new], y[new]) < 0.7
    assert model.calibrate(X[new]).score(X[new], y[new]) == 1

    logs = subtend.Transformer("cov | recenter | logm").fit_transform(X, y, groups)
    for person in range(3):
        np.testing.assert_allclose(logs[groups == person].mean(axis=0), 0, atol=0.05)


def test_numbers_are_estimated(tmp_path: Path) -> None:
    """A regressor does so alone, and a transformer takes them in a chain without taking them for classes."""
    X, _, _ = simulate(repeats=12, length=256)
    y = np.random.default_rng(2).uniform(size=len(X))
    X[:, 3] *= np.exp(3 * y)[:, np.newaxis]
    model = subtend.Regressor("cov | airm | gauss | ridge").fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.9
    model.calibrate(X[:9], y[:9]).save(tmp_path / "m.model")
    np.testing.assert_array_equal(subtend.load(tmp_path / "m.model").predict(X), model.predict(X))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert make_pipeline(subtend.Transformer("cov | tangent"), Ridge()).fit(X, y).score(X, y) > 0.9


def test_transforms_are_the_right_numbers(epochs: Epochs, tmp_path: Path) -> None:
    """They are numpy's, as matrices, as a table of distances, and as a data frame."""
    X = epochs[0]
    model = subtend.Transformer("cov(ridge=1e-15)").fit(X)
    model.save(tmp_path / "m.model")
    for covariances in (model.transform(X), model.fit_transform(X), subtend.load(tmp_path / "m.model").transform(X)):
        np.testing.assert_allclose(covariances, [np.cov(sample) for sample in X], atol=1e-12)
    distances = subtend.Transformer("flat | euclid").fit(X[:5]).transform(X[5:8])
    np.testing.assert_allclose(distances, np.sqrt(((X[5:8, None] - X[:5]) ** 2).sum(axis=(2, 3))))
    frame = subtend.Transformer("cov | tangent").set_output(transform="pandas").fit(X).transform(X)
    assert list(frame.columns) == [f"subtend{i}" for i in range(10)]


def test_notes_are_warnings_at_the_callers_line(epochs: Epochs) -> None:
    """`auto` says what it took the samples for."""
    with pytest.warns(subtend.Note, match="auto") as caught:
        subtend.Classifier().fit(*epochs)
    assert {note.filename for note in caught} == {__file__}


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (subtend.Classifier("cov | tangnt | logistic"), "tangent"),
        (subtend.Classifier("cov | tangent"), "learner"),
        (subtend.Classifier(None), "a pipeline is text"),
        (subtend.Transformer(TANGENT), "stops before the learner"),
        (subtend.Regressor(TANGENT), "cannot estimate numbers"),
        (subtend.Classifier(rate=-1), "positive"),
        (subtend.Classifier(axes="time,chanel"), "an axis cannot be"),
        (subtend.Classifier(axes=["time"]), "sample 0: .*`axes` names 1 axes"),
        (subtend.Classifier(kind="eeg"), "the kind cannot be"),
        (subtend.Classifier(seed=-1), "the seed"),
    ],
    ids=str,
)
def test_bad_settings_are_explained(epochs: Epochs, estimator: Any, message: str) -> None:
    """The binary's own messages come through."""
    with pytest.raises(ValueError, match=message):
        estimator.fit(*epochs)
