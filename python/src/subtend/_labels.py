"""Labels and groups as the text that the binary takes, and classes back in their own type."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

FEWEST_TO_JUDGE = 20  # among fewer labels, it is no surprise if most differ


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
    missing = _missing(y, values)
    if missing.any():
        raise ValueError(f"{name} has no value for sample {missing.argmax()}")
    return values + 0.0 if values.dtype.kind == "f" else values  # -0.0 becomes 0.0, so that it is spelled alike


def _missing(y: Any, values: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark the values that are None, NaN, NA, NaT or masked. `values` is y as an array."""
    if np.ma.is_masked(y):
        return np.ma.getmaskarray(y).ravel()
    if values.dtype.kind in "mM":
        return np.isnat(values)
    if values.dtype.kind in "US" and not isinstance(y, np.ndarray):  # numpy has made text of any NaN among text
        values = np.array(y, dtype=object).ravel()
    if values.dtype.kind != "O":
        return np.zeros(len(values), bool)
    return np.array([not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT") for value in values])


def texts(values: NDArray[Any]) -> list[str]:
    """Spell each value. A number is spelled so that it reads back exactly."""
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values.tolist()]


def class_labels(y: Any, count: int | None) -> NDArray[Any]:
    """Check labels that name classes."""
    labels = vector(y, count)
    if labels.dtype.kind == "O" and len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError("y mixes text and numbers; make them all one or the other")
    if labels.dtype.kind in "fO" and not isinstance(labels[0], str):  # the others always name classes
        target_type = type_of_target(np.array(labels.tolist()))
        if target_type not in ("binary", "multiclass"):  # the first words are those that scikit-learn looks for
            raise ValueError(
                f"Unknown label type: {target_type}. Classes are text or whole numbers, "
                "so give them as in y.astype(str), or use Regressor to estimate numbers"
            )
    return labels


def numbers(y: Any, count: int | None) -> list[str]:
    """Spell the numbers that a regression is to estimate."""
    return texts(vector(vector(y, count).astype(float), count))


def are_amounts(labels: NDArray[Any]) -> bool:
    """Tell whether labels are numbers to estimate: if any has a fraction, or they average under two samples each."""
    if labels.dtype.kind == "O" and all(isinstance(label, Real) for label in labels):
        labels = labels.astype(float)
    if labels.dtype.kind not in "fiu":
        return False
    if (labels != np.round(labels)).any():
        return True
    return len(labels) > FEWEST_TO_JUDGE and 2 * len(np.unique(labels)) > len(labels)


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
