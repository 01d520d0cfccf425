"""`evaluate`, and the figures that Python must share with the command line."""

import html
import json
import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import subtend

from conftest import TANGENT, Epochs


def test_a_report_is_the_commands(epochs: Epochs, command: Callable[..., str], tmp_path: Path) -> None:
    """Several columns of groups serve `within` and `split`, as a labels file's do."""
    X, y, people = epochs
    columns = pd.DataFrame({"Subject": people, "session": np.arange(len(y)) % 2})
    np.save(tmp_path / "x.npy", X)
    columns.assign(label=y).to_csv(tmp_path / "y.csv", index=False)
    pipeline = "flat | euclid | knn(k={1,3})"
    words = ["eval", "x.npy", "--labels", "y.csv", "-p", pipeline, "--within", "subject", "--split", "by:session"]
    report = subtend.evaluate(X, y, pipeline, columns, "by:session", within="subject")
    expected = json.loads(command(*words, "--json"))
    for result in report.results + expected["results"]:
        del result["seconds"]
    assert report.json == expected
    assert str(report).splitlines()[:2] == command(*words).splitlines()[:2]


def test_a_column_of_people_is_the_subject_by_any_name(epochs: Epochs) -> None:
    """As in a labels file. Otherwise each person would be on both sides of the default split."""
    X, y, people = epochs
    with pytest.warns(subtend.Note, match="participant"):
        report = subtend.evaluate(X, y, TANGENT, {"participant": people})
    assert "split by:subject" in str(report)


def test_a_report_has_frames_and_a_page(epochs: Epochs) -> None:
    """Labels keep their type in the frames, and stay text in the page."""
    X, y, groups = epochs
    report = pickle.loads(pickle.dumps(subtend.evaluate(X, y, ["flat | euclid | knn", TANGENT], groups)))
    assert report.best["label"] == TANGENT
    frame = report.to_frame().set_index("pipeline")
    assert frame.accuracy[TANGENT] == 1
    assert report.to_frame("folds").groupby("pipeline").test.sum().tolist() == [len(y)] * 2
    answers = report.to_frame("predictions")
    np.testing.assert_array_equal(answers.label, y[answers["sample"]])
    right = (answers.label == answers.answer).groupby(answers.pipeline).mean()
    assert right.to_dict() == pytest.approx(frame.accuracy.to_dict())

    marked = subtend.evaluate(X, np.array(['"><blink>', "=1+1", "c"])[y], TANGENT)
    assert '"><blink>' not in marked.html
    assert marked._repr_html_().count("<") == 2
    assert "100.0" in marked.html
    assert marked.html in html.unescape(marked._repr_html_())
    assert set(marked.to_frame("predictions").answer) == {'"><blink>', "=1+1", "c"}


def test_amounts_are_estimated_and_failures_told(epochs: Epochs) -> None:
    """A pipeline that fails does not take the others with it."""
    X, y, groups = epochs
    assert subtend.evaluate(X, y + 0.5, "cov | airm | gauss | ridge", groups).best["r2"] > 0.8
    with pytest.warns(subtend.Note, match="failed"):
        report = subtend.evaluate(X, y, [TANGENT, "cov | isometry(dim=50) | airm | mdm"], groups)
    assert report.to_frame().accuracy.isna().tolist() == [False, True]
    with pytest.raises(ValueError, match="cross_validate"):
        subtend.evaluate(X, y, split=LeaveOneGroupOut())


def test_amounts_are_told_from_classes(epochs: Epochs) -> None:
    """Amounts may be objects, or whole numbers. Rounding can give a class a sign that it does not have."""
    X, y, groups = epochs
    for amounts in ((y + 0.5).astype(object), 1000 * y + np.arange(len(y))):
        assert subtend.evaluate(X, amounts, "cov | airm | gauss | ridge", groups).best["r2"] > 0.8
    rounded = np.round(y + np.resize([-0.1, 0.1], len(y)))
    assert subtend.evaluate(X, rounded, TANGENT).json["classes"] == ["0.0", "1.0", "2.0"]
    with pytest.raises(ValueError, match="a pipeline is text"):
        subtend.evaluate(X, y, subtend.Classifier())


def test_people_are_learned(epochs: Epochs) -> None:
    """The options reach the evaluation."""
    X, y, groups = epochs
    pipeline = "cov | airm | gauss | ridge"
    assert len(subtend.evaluate(X, y, pipeline, groups, calibrate=2).to_frame("predictions")) == len(y) - 3 * 3 * 2
    assert "unadapted" in subtend.evaluate(X, y, pipeline, groups, adapt="live").best


def test_ssvep(public: Path) -> None:
    """Under scikit-learn's split, with two jobs, the nearest mean scores what it does in the command."""
    X, index = np.load(public / "ssvep" / "covs.npy"), pd.read_csv(public / "ssvep" / "index.csv")
    model = subtend.Classifier("spd | airm | mdm")
    scores = cross_val_score(model, X, index.label, groups=index.subject, cv=LeaveOneGroupOut(), n_jobs=2)
    pooled = np.average(scores, weights=index.groupby("subject").size())
    assert round(100 * pooled, 1) == 61.3


def test_imagery(public: Path, command: Callable[..., str], tmp_path: Path) -> None:
    """`auto` gives the command's scores to the last bit, for each person's first trials."""
    trials = 12
    listed = pd.read_csv(public / "imagery" / "manifest.csv")
    files = [scipy.io.loadmat(public / "imagery" / path) for path in listed.path]
    for path, file in zip(listed.path, files, strict=True):
        scipy.io.savemat(tmp_path / path, {"data": file["data"][..., :trials], "label": file["label"][:trials]})
    listed.to_csv(tmp_path / "manifest.csv", index=False)
    X = np.concatenate([np.moveaxis(file["data"][..., :trials], -1, 0) for file in files])
    y = np.concatenate([file["label"][:trials, 0] for file in files])

    command("train", "manifest.csv", "--var", "data", "--labels-var", "label", "--rate", 250, "-o", "m.model")
    model = subtend.Classifier(rate=250).fit(X, y, np.repeat(listed.subject, trials))
    unseen = np.concatenate([np.moveaxis(file["data"][..., -5:], -1, 0) for file in files])
    np.save(tmp_path / "unseen.npy", unseen)
    answers = [json.loads(line) for line in command("predict", "m.model", "unseen.npy", "--json").splitlines()]
    assert model.predict(unseen).tolist() == [int(answer["label"]) for answer in answers]
    assert model.decision_function(unseen).tolist() == [a["scores"]["2"] - a["scores"]["1"] for a in answers]
