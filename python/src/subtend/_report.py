"""Evaluation on held-out samples, and its result."""

import html
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from subtend import _labels
from subtend._errors import warn
from subtend._estimators import checked_pipeline, checked_seed
from subtend._process import Message, resident
from subtend._samples import Channels, flags, samples_of

if TYPE_CHECKING:
    import pandas

FRAME_HEIGHT = 720  # of the page in a notebook, in pixels


class Report:
    """What `evaluate` found. It prints as the command's tables, and a notebook shows its page.

    Attributes
    ----------
    results : list of dict
        One for each pipeline, with the keys of ``subtend eval --json``, such as ``"accuracy"`` and ``"folds"``.
    best : dict
        The result with the fewest errors.
    json : dict
        The whole of what ``subtend eval --json`` prints.
    html : str
        The self-contained page that ``subtend eval --report`` writes.
    """

    def __init__(self, evaluation: Message, classes: dict[str, Any]) -> None:
        self.json: Message = evaluation["report"]
        self.results: list[Message] = self.json["results"]
        self.best: Message = self.results[self.json["best"]]
        self.html: str = evaluation["page"]
        self._summary: str = evaluation["summary"]
        self._predictions: list[list[str]] = evaluation["predictions"]
        self._classes = classes

    def __repr__(self) -> str:
        """Return the tables that the command prints."""
        return self._summary.rstrip()

    def _repr_html_(self) -> str:
        """Show the page in a frame, so that its styles and the notebook's stay apart."""
        style = f"width:100%;height:{FRAME_HEIGHT}px;border:0"
        return f'<iframe sandbox title="subtend report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def to_frame(self, rows: str = "pipelines") -> "pandas.DataFrame":
        """Return a table of pandas's.

        Parameters
        ----------
        rows : {"pipelines", "folds", "predictions"}
            What has a row: each pipeline, each of its folds, or each of its held-out answers.
        """
        import pandas

        if rows == "pipelines":
            return pandas.DataFrame([_flat(result) for result in self.results])
        if rows == "folds":
            folds = [(result, fold) for result in self.results for fold in result.get("folds", ())]
            return pandas.DataFrame([{"pipeline": result["label"]} | _flat(fold) for result, fold in folds])
        if rows == "predictions":
            header, *answers = self._predictions
            return pandas.DataFrame([self._prediction(dict(zip(header, row, strict=True))) for row in answers])
        raise ValueError(f"rows must be 'pipelines', 'folds' or 'predictions', not {rows!r}")

    def _prediction(self, cells: dict[str, str]) -> Message:
        row: Message = {"pipeline": self.results[int(cells.pop("row", 1)) - 1]["label"], **cells}
        for column, cell in cells.items():
            if column in ("label", "answer"):
                row[column] = self._classes[cell] if self._classes else float(cell)
            elif column.startswith("score_"):
                row[column] = float(cell)
        place = cells["sample"].removeprefix("sample ")
        if place.isdecimal():  # in X
            row["sample"] = int(place)
        return row


def _flat(fields: Message) -> Message:
    """Keep the fields that fit in a cell. A pipeline goes by the text that was typed."""
    row = {name: value for name, value in fields.items() if not isinstance(value, list | dict)}
    if "label" in row:
        row["pipeline"] = row.pop("label")
    for name in ("interval", "balanced_interval"):
        if name in fields:
            row[f"{name}_low"], row[f"{name}_high"] = fields[name]
    if "seconds" in fields:
        row["seconds"] = sum(fields["seconds"].values())
    return row


def evaluate(
    X: Any,
    y: Any = None,
    pipelines: str | Sequence[str] = ("auto",),
    groups: Any = None,
    split: str | None = None,
    *,
    rate: float | None = None,
    axes: str | Sequence[str] | None = None,
    kind: str | None = None,
    seed: int = 1,
    channels: Channels = None,
    within: str | None = None,
    repeats: int = 1,
    tune: bool = False,
    adapt: str | None = None,
    calibrate: int = 0,
    regress: bool | None = None,
) -> Report:
    """Compare pipelines on the same held-out samples, as ``subtend eval`` does.

    Parameters
    ----------
    X, y
        The samples and their labels, as `Classifier.fit` takes them.
    pipelines : str or sequence of str, default=("auto",)
        Each gives a row, and so does each of its alternatives in braces.
    groups : array-like, mapping or data frame, optional
        Who each sample came from. A mapping or a data frame gives several columns, such as subject and session.
    split : str, optional
        ``"by:COLUMN"``, ``"kfold:K"``, ``"holdout:FRACTION"`` or ``"given:COLUMN"``.
        By default each subject is held out in turn, or else each of five folds.
    rate, axes, kind, seed, channels
        As in `Classifier`.
    within : str, optional
        Run the split inside each value of this column, and pool the answers.
    repeats : int, default=1
        How often a random split is drawn.
    tune : bool, default=False
        Choose among each pipeline's alternatives on inner folds.
    adapt : {"all", "live"}, optional
        Learn each held-out person without labels: from all their samples, or from the earlier ones.
    calibrate : int, default=0
        Teach the model so many of each held-out person's samples of each class, and score the rest.
    regress : bool, optional
        Take y as numbers to estimate. By default it is so taken if any of it has a fraction,
        or if it is whole numbers that mostly differ, as ages do.
    """
    samples = samples_of(X, channels)
    is_one = isinstance(pipelines, str) or not isinstance(pipelines, Iterable)
    pipelines = [checked_pipeline(text) for text in ([pipelines] if is_one else pipelines)]
    if not isinstance(split, str | None):
        raise ValueError(f"split is text, such as 'kfold:10'; for {split!r}, use scikit-learn's cross_validate")
    request: Message = samples.request | {"op": "evaluate", "pipelines": pipelines, "split": split}
    reading = {"rate": rate, "axes": axes, "kind": kind, "channels": channels}
    request["flags"] = flags(**reading) + request["flags"]
    request["columns"] = _labels.columns(groups, samples.count)

    labels = None
    if y is not None:
        labels = _labels.vector(y, samples.count)
        regress = _labels.are_amounts(labels) if regress is None else regress
        request["labels"] = _labels.numbers(labels, samples.count) if regress else _labels.texts(labels)
    elif samples.count is not None:
        raise ValueError("the samples have no labels; give y")
    study = {
        "within": within and str(within),
        "repeats": operator.index(repeats),
        "tune": bool(tune),
        "adapt": adapt and str(adapt),
        "calibrate": operator.index(calibrate),
        "regress": bool(regress),
        "seed": checked_seed(seed),
    }
    said = {"pipelines": pipelines, "split": split, **reading, **study}
    arguments = ", ".join(f"{name}={value!r}" for name, value in said.items() if value is not None)
    request |= {"study": study, "call": f"subtend.evaluate(..., {arguments})"}

    reply = resident.call(request, samples.body).fields
    evaluation = reply["evaluation"]
    names = evaluation["report"]["classes"]
    classes = dict(zip(names, _labels.classes_from(names).tolist(), strict=True))
    if labels is not None and not regress:
        classes = dict(zip(request["labels"], labels.tolist(), strict=True))
    report = Report(evaluation, classes)
    warn(reply.get("notes", ()))
    warn(f"{result['label']} failed: {result['error']}" for result in report.results if "error" in result)
    return report
