"""The bar that long work shows."""

import os
import sys
import time
from typing import Any

QUIET_SECONDS = 0.5  # shorter work shows nothing
BAR_WIDTH = 30


def _is_wanted() -> bool:
    """Tell whether someone is watching: at a terminal or in a notebook, unless SUBTEND_PROGRESS says."""
    if sys.stderr is None:
        return False
    if setting := os.environ.get("SUBTEND_PROGRESS"):
        return setting != "0"
    return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()


class Bar:
    """The progress of one call, on standard error."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._width = 0

    def show(self, event: dict[str, Any]) -> None:
        """Draw how far a task has come. The clock moves even in a step that cannot be counted."""
        elapsed = time.monotonic() - self._start
        if elapsed < QUIET_SECONDS or not _is_wanted():
            return
        task, done, total = event["Task"], event["Done"], event["Total"]
        line = f"subtend {elapsed:.0f} s"
        if done < total:
            line += f"  {task} [{'=' * (BAR_WIDTH * done // total):{BAR_WIDTH}}] {done}/{total}"
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Blank the line, without the escape codes that a notebook would print."""
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
