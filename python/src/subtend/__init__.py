"""Recognise radar gestures, videos and multichannel signals from a few hundred examples.

`Classifier`, `Regressor` and `Transformer` are scikit-learn estimators, `evaluate` compares pipelines on held-out
samples, and `load` opens a model's file. The work is done by the subtend binary, which this package carries.
"""

from importlib.metadata import version

from subtend._errors import Note, ProcessError
from subtend._estimators import Classifier, Regressor, Transformer, load
from subtend._report import Report, evaluate
from subtend._samples import Files

__all__ = ["Classifier", "Files", "Note", "ProcessError", "Regressor", "Report", "Transformer", "evaluate", "load"]
__version__ = version("subtend")
