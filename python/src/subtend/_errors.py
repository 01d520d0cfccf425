"""The binary's errors and notes, as exceptions and warnings."""

import re
import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class Note(UserWarning):
    """Something that subtend noticed or decided, which the command line prints as a note."""

    __module__ = "subtend"


class ProcessError(RuntimeError):
    """The process that does the work could not start, or died. The next call starts another."""

    __module__ = "subtend"


def exception(message: str, errno: int | None, *, takes_options: bool) -> Exception:
    """Return what to raise for an error of the binary's. A call that takes no options is offered none as a cure."""
    if errno:
        return OSError(errno, message)
    if not takes_options:
        message = re.sub(r", or [a-z ]+ with --[a-z]+$", "", message)
        message = message.replace("add --transpose", "transpose it").replace("those with --channels", "those")
    return ValueError(_in_python(message))


def warn(notes: Iterable[str]) -> None:
    """Give each note as a warning, at the line that called this package."""
    for note in notes:
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_globals.get("__package__") == "subtend":
            frame, level = frame.f_back, level + 1
        warnings.warn(_in_python(note), Note, stacklevel=level)


def _in_python(message: str) -> str:
    """Spell the options that every estimator has, and infinity, as Python does."""
    message = re.sub(r"--(axes|kind) ([a-z-]+(?:,[a-z]+)+)", r"\1='\2'", message)
    message = re.sub(r"--(axes|channels|kind|rate)\b", r"`\1`", message)
    return re.sub(r"\+?\bInf at\b", "inf at", message)
