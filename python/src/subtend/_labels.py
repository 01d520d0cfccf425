"""Labels and groups as the text that the binary takes, and classes back in their own type."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d


def vector(y: Any, count: int | None, name: str = "y") -> NDArray[Any]:
    """Check that there is a value for each sample, and that none is missing."""
    values = np.asarray(y)
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if count is None:
        raise ValueError(f"files carry their own labels and groups, so leave out {name}")
    if len(values) != count:
        raise ValueError(f"there are {count} samples, and {name} has {len(values)} values")
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        place = int(np.argmin(np.isfinite(values)))
        raise ValueError(f"{name} contains NaN or infinity, at sample {place}")
    if values.dtype.kind == "O":
        for place, value in enumerate(values):
            if value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT")):
                raise ValueError(f"{name} has no value for sample {place}")
    return values


def texts(values: NDArray[Any]) -> list[str]:
    """Spell each value. A number is spelled so that it reads back exactly."""
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values.tolist()]


def class_labels(y: Any, count: int | None) -> NDArray[Any]:
    """Check labels that name classes."""
    labels = vector(y, count)
    if labels.dtype.kind == "O" and len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError("y mixes text and numbers; make them all one or the other")
    if labels.dtype.kind in "fO" and not isinstance(labels[0], str):  # the others always name classes
        check_classification_targets(np.array(labels.tolist()))
    return labels


def numbers(y: Any, count: int | None) -> list[str]:
    """Spell the numbers that a regression is to estimate."""
    return texts(vector(vector(y, count).astype(float), count))


def are_amounts(labels: NDArray[Any]) -> bool:
    """Tell whether labels are numbers to estimate, as they are if any has a fraction."""
    return labels.dtype.kind == "f" and bool((labels != np.round(labels)).any())


def classes_from(names: list[str], *, are_text: bool = False) -> NDArray[Any]:
    """Give the classes of a model's file a type: the first that spells them all just as the file does."""
    if not are_text:
        for parse in (int, float, {"True": True, "False": False}.__getitem__):
            try:
                classes = np.array([parse(name) for name in names])
            except (ValueError, KeyError):
                continue
            if texts(classes) == names and classes.dtype != object and np.isfinite(classes).all():
                return classes
    return np.array(names)


def would_lose_text(classes: NDArray[Any]) -> bool:
    """Tell whether the classes are text that `classes_from` would take for something else."""
    return isinstance(classes[0], str) and classes_from(texts(classes)).dtype.kind != "U"


def columns(groups: Any, count: int | None) -> dict[str, list[str]]:
    """Take groups as the column `subject`, or a mapping or a data frame as several columns."""
    if groups is None:
        return {}
    if isinstance(groups, Mapping):
        named = dict(groups)
    elif hasattr(groups, "columns"):
        named = {name: groups[name] for name in groups.columns}
    else:
        named = {"subject": groups}
    return {str(name): texts(vector(values, count, "groups")) for name, values in named.items()}
