"""The scikit-learn estimators. Each holds its model's file, and has the resident process do the work."""

import os
from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from subtend import _labels
from subtend._errors import warn
from subtend._process import Held, Message, Reply, resident
from subtend._samples import Channels, Samples, flags, samples_of

Self = TypeVar("Self", bound="_Estimator")


def checked_seed(seed: Any) -> int:
    """Return a seed that the binary takes."""
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 1 << 64:
        raise ValueError(f"the seed must be a whole number from 0, not {seed!r}")
    return int(seed)


def checked_pipeline(pipeline: Any) -> str:
    """Return a pipeline's text. The binary checks what it says."""
    if not isinstance(pipeline, str):
        raise ValueError(f"a pipeline is text, such as 'cov | tangent | logistic', not {pipeline!r}")
    return pipeline


class _Estimator(BaseEstimator):
    """What the three estimators share."""

    _numbered_columns: list[int] | None = None  # of the training frames; a model's file holds only names

    def __init__(
        self,
        pipeline: str = "auto",
        rate: float | None = None,
        axes: str | Sequence[str] | None = None,
        kind: str | None = None,
        seed: int = 1,
        *,
        channels: Channels = None,
    ) -> None:
        self.pipeline = pipeline
        self.rate = rate
        self.axes = axes
        self.kind = kind
        self.seed = seed
        self.channels = channels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model's file, which `load`, the command line and a board all read.

        The file appears whole or not at all, and replaces nothing but another model.
        """
        resident.call({"op": "save", "path": os.path.abspath(path)}, model=self._fitted())

    def _fitted(self) -> Held:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit, or use subtend.load")
        return self._model

    def _fit(self, samples: Samples, groups: Any, request: Message, **study: Any) -> Reply:
        request |= samples.request
        request["flags"] = flags(rate=self.rate, axes=self.axes, kind=self.kind, channels=self.channels)
        request["flags"] += samples.request["flags"]
        request["pipeline"] = checked_pipeline(self.pipeline)
        request["columns"] = _labels.columns(groups, samples.count)
        request["study"] = {"seed": checked_seed(self.seed), **study}
        try:
            model, reply = resident.make(request, samples.body)
        except ValueError as error:
            if samples.count == 1:
                raise ValueError(f"{error} (X has only one sample)") from None
            raise
        self._take(model, reply)
        self._numbered_columns = samples.numbered_columns
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if samples.shape:
            self.n_features_in_ = samples.shape[0]
        if samples.feature_names:
            self.feature_names_in_ = np.array(samples.feature_names, dtype=object)
        return reply

    def _take(self, model: Held, reply: Reply) -> None:
        self._model = model
        self._about: Message = reply.fields["model"]
        self.pipeline_: str = self._about["short"]
        self.kind_: str = self._about["kind"]

    def _new_samples(self, X: Any) -> Samples:
        """Take samples for the fitted model. The binary checks them, but for two mistakes that are Python's own."""
        self._fitted()
        samples = samples_of(X, known=self._numbered_columns or self._about["channels"])
        shape, usual = samples.shape, self._about["shape"]
        if shape is None:
            return samples
        if len(shape) == len(usual) - 1 and 1 not in usual:
            raise ValueError(
                f"each sample of X has the shape {shape}, and the training samples had shapes such as {tuple(usual)}. "
                "If X is one sample, give [X]"
            )
        expected = getattr(self, "n_features_in_", shape[0])
        if self.kind_ == "vector" and len(shape) == 1 and shape[0] != expected and not self._about["channels"]:
            name = type(self).__name__
            raise ValueError(f"X has {shape[0]} features, but {name} is expecting {expected} features as input")
        return samples

    def _apply(self, op: str, X: Any) -> NDArray[Any]:
        samples = self._new_samples(X)
        reply = resident.call(samples.request | {"op": op}, samples.body, self._model)
        warn(reply.fields.get("notes", ()))
        return reply.array()

    def _calibrate(self, samples: Samples, request: Message) -> Reply:
        model, reply = resident.make(samples.request | request | {"op": "calibrate"}, samples.body, self._model)
        self._take(model, reply)
        return reply

    def _done(self: Self, reply: Reply) -> Self:
        """Pass on the notes last, so that the estimator is whole even if warnings are errors."""
        warn(reply.fields.get("notes", ()))
        return self


class _Learner(_Estimator):
    """An estimator whose pipeline ends in a learner."""

    def is_unknown(self, X: Any) -> NDArray[np.bool_]:
        """Tell which samples are so unlike the training samples that the answer for them means little."""
        return self._apply("unknown", X) > 0

    def _require_labels(self, samples: Samples, y: Any) -> None:
        if y is None and samples.count is not None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")


class Classifier(ClassifierMixin, _Learner):
    """Names the class of each sample.

    Parameters
    ----------
    pipeline : str, default="auto"
        The stages from a sample to its class, as in ``"cov | tangent | logistic"``.
        Of alternatives in braces, `fit` keeps the best on inner folds.
    rate : float, optional
        Time samples, or frames, a second. MNE's epochs state their own.
    axes : str or sequence of str, optional
        The role of each axis of one sample, as in ``"time,channel"``.
    kind : str, optional
        What the samples are, such as ``"signal"`` or ``"spd"``, in place of what a survey of them would find.
    seed : int, default=1
        Fixes every random choice.
    channels : sequence of str or int, optional
        Keep just these channels, by name or by number from 1, whatever they seem to hold.
    background : label or sequence of labels, optional
        The classes that mean that nothing is happening. ``subtend stream`` never announces them.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted, in the type of the labels.
    pipeline_ : str
        The pipeline that was fitted, with whatever ``auto`` or the inner folds chose.
    kind_ : str
        What the samples were taken for.
    n_features_in_ : int
        The length of a sample's first axis, if they all had one shape.
    feature_names_in_ : ndarray
        The columns, if X was a data frame.
    """

    def __init__(
        self,
        pipeline: str = "auto",
        rate: float | None = None,
        axes: str | Sequence[str] | None = None,
        kind: str | None = None,
        seed: int = 1,
        *,
        channels: Channels = None,
        background: Any = None,
    ) -> None:
        super().__init__(pipeline, rate, axes, kind, seed, channels=channels)
        self.background = background

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "Classifier":
        """Learn the classes.

        Parameters
        ----------
        X : array, data frame, Epochs, list or Files
            The samples, along the first axis. Those of a list may differ in length.
        y : array-like
            A label for each sample. Files carry their own.
        groups : array-like, optional
            Who each sample came from, so that choices are made for people whom the model has not seen.
        """
        samples = samples_of(X, self.channels)
        self._require_labels(samples, y)
        request: Message = {"op": "fit"}
        known = None
        by_name: dict[str, Any] = {}
        if y is not None:
            labels = _labels.class_labels(y, samples.count)
            known, places = np.unique(labels, return_inverse=True)
            if len(known) < 2:
                raise ValueError(f"y has one class, {known.tolist()[0]!r}, and two classes are needed")
            by_name = dict(zip(_labels.texts(known), known, strict=True))
            request |= _label_fields(list(by_name), places, known)
        background = [] if self.background is None else _names(np.ravel(self.background), by_name)
        reply = self._fit(samples, groups, request, background=background)
        self._name_classes(by_name, known)
        return self._done(reply)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the best class for each sample. No answer depends on the rest of X."""
        # Of equals, the best is the first in the model's order, as the command has it.
        best = self._apply("score", X).argmax(axis=1)
        return self._classes[best]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each sample's probability for each of `classes_`.

        The scores of a learner that gives no probabilities are cut off at 0, and scaled to sum to 1.
        """
        scores = self._scores(X)
        shares = np.maximum(scores, 0)
        hopeless = ~shares.any(axis=1)
        shares[hopeless] = scores[hopeless] == scores[hopeless].max(axis=1, keepdims=True)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return the learner's own score for each of `classes_`. With two, it is the second's less the first's."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def calibrate(self, X: Any, y: Any = None) -> "Classifier":
        """Adapt this classifier to the one person whom the samples came from, and return it.

        Labels may name new classes. Without labels, it needs a model of ``auto``, ``ridge`` or ``linear``, or
        one with a ``recenter``. To keep the original too, calibrate a ``copy.copy`` of it, which costs nothing.
        """
        samples = self._new_samples(X)
        by_name = dict(zip(self._about["classes"], self._classes, strict=True))
        request: Message = {}
        known = self._classes
        if y is not None:
            given, places = np.unique(_labels.class_labels(y, samples.count), return_inverse=True)
            if isinstance(given[0], str | bytes) != isinstance(known[0], str | bytes):
                raise ValueError(f"y has labels such as {given.tolist()[0]!r}, and the classes are {known.tolist()}")
            given = given.astype(_type_for_both(known, given))
            known = np.concatenate([known, given])
            names = _names(given, by_name)
            by_name = dict(zip(names, given, strict=True)) | by_name
            request = _label_fields(names, places, known)
        reply = self._calibrate(samples, request)
        self._name_classes(by_name, known)
        return self._done(reply)

    def _name_classes(self, by_name: dict[str, Any], known: NDArray[Any] | None) -> None:
        """Set the classes in the model's order, which is not sorted as scikit-learn's must be."""
        names = self._about["classes"]
        self._classes: NDArray[Any]
        if known is not None and all(name in by_name for name in names):
            self._classes = np.array([by_name[name] for name in names], dtype=known.dtype)
        else:  # they came from files
            self._classes = _labels.classes_from(names, are_text=self._about["text_labels"])
        self._order = np.argsort(self._classes)
        self.classes_ = self._classes[self._order]

    def _scores(self, X: Any) -> NDArray[np.float64]:
        return self._apply("score", X)[:, self._order]


def _names(labels: NDArray[Any], by_name: dict[str, Any]) -> list[str]:
    """Spell labels as the classes that they equal are spelled, so that 1.0 finds the class 1."""
    name_of = {label: name for name, label in by_name.items()}
    return [name_of.get(label, text) for label, text in zip(labels, _labels.texts(labels), strict=True)]


def _label_fields(names: list[str], places: NDArray[np.intp], classes: NDArray[Any]) -> Message:
    return {"labels": [names[place] for place in places.tolist()], "textlabels": _labels.would_lose_text(classes)}


def _type_for_both(known: NDArray[Any], given: NDArray[Any]) -> np.dtype[Any]:
    """Return the type of the known classes if it holds the given labels too, and else one that holds both."""
    if known.dtype.kind in "iuf" and (given.astype(known.dtype) == given).all():
        return known.dtype
    return np.result_type(known, given)


class Regressor(RegressorMixin, _Learner):
    """Estimates a number for each sample. Its parameters and attributes are `Classifier`'s, less `classes_`."""

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "Regressor":
        """Learn to estimate y. `Classifier.fit` describes the arguments."""
        samples = samples_of(X, self.channels)
        self._require_labels(samples, y)
        request = {"op": "fit", "labels": None if y is None else _labels.numbers(y, samples.count)}
        return self._done(self._fit(samples, groups, request, regress=True))

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return the estimate for each sample. No answer depends on the rest of X."""
        return self._apply("score", X)[:, 0]

    def calibrate(self, X: Any, y: Any = None) -> "Regressor":
        """Adapt this regressor to the one person whom the samples came from, and return it."""
        samples = self._new_samples(X)
        request = {"labels": None if y is None else _labels.numbers(y, samples.count)}
        return self._done(self._calibrate(samples, request))


class Transformer(TransformerMixin, _Estimator):
    """Runs a pipeline that stops short of a learner, such as ``"cov | tangent"``.

    A pipeline that ends in a distance or a kernel gives each sample's value to each training sample.
    The other parameters, and the attributes, are `Classifier`'s, less `classes_`.
    """

    def __init__(
        self,
        pipeline: str,
        rate: float | None = None,
        axes: str | Sequence[str] | None = None,
        kind: str | None = None,
        seed: int = 1,
        *,
        channels: Channels = None,
    ) -> None:
        super().__init__(pipeline, rate, axes, kind, seed, channels=channels)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "Transformer":
        """Fit the stages that learn. Those such as ``csp`` need y, and ``recenter`` needs groups."""
        return self._done(self._fit_stages(X, y, groups, transform=False))

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> NDArray[Any]:
        """Fit, and return what the pipeline makes of X, for which ``recenter`` uses each group's own mean."""
        reply = self._fit_stages(X, y, groups, transform=True)
        self._done(reply)
        return reply.array()

    def transform(self, X: Any) -> NDArray[Any]:
        """Return a result for each sample, along the first axis. Smaller ones are padded with zeros on both sides."""
        return self._apply("transform", X)

    def calibrate(self, X: Any, y: Any = None) -> "Transformer":
        """Move each ``recenter`` to the mean of the one person whom the samples came from, and return this."""
        samples = self._new_samples(X)
        labels = None if y is None else _labels.texts(_labels.vector(y, samples.count))
        shape = self._about.get("gives")
        reply = self._calibrate(samples, {"labels": labels})
        self._about["gives"] = shape
        return self._done(reply)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns of a result that is a vector: ``subtend0``, ``subtend1`` and so on."""
        self._fitted()
        shape = self._about.get("gives")
        if shape is None:
            raise ValueError("a model's file does not say how long its results are; transform a sample to see")
        if len(shape) != 1:
            raise ValueError("only vectors have names for their columns; end the pipeline with flat")
        return np.array([f"subtend{i}" for i in range(shape[0])], dtype=object)

    def _fit_stages(self, X: Any, y: Any, groups: Any, *, transform: bool) -> Reply:
        samples = samples_of(X, self.channels)
        request: Message = {"op": "fit_transformer", "transform": transform}
        regress = False
        if y is not None:
            targets = np.asarray(y)
            if targets.size == len(targets):  # no stage can use several targets for one sample
                labels = _labels.vector(targets.ravel(), samples.count)
                request["labels"], regress = _labels.texts(labels), _labels.are_amounts(labels)
        return self._fit(samples, groups, request, regress=regress)


def load(path: str | os.PathLike[str]) -> Classifier | Regressor | Transformer:
    """Open a model's file, whether Python or the command line saved it, as the fitted estimator that it is.

    Classes that are all whole numbers, or all decimals, come back as numbers, unless Python gave them as text.
    """
    model, reply = resident.make({"op": "load", "path": os.path.abspath(path)})
    about = reply.fields["model"]
    estimator: Classifier | Regressor | Transformer
    settings = {"pipeline": about["pipeline"], "rate": about["rate"] or None, "seed": about["seed"]}
    if not about["learns"]:
        estimator = Transformer(**settings)
    elif about["regresses"]:
        estimator = Regressor(**settings)
    else:
        estimator = Classifier(**settings)
    estimator._take(model, reply)
    if isinstance(estimator, Classifier):
        estimator._name_classes({}, None)
        if about["background"]:
            estimator.background = estimator._classes[np.isin(about["classes"], about["background"])].tolist()
    return estimator
