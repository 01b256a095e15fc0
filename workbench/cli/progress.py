"""A line on standard error that shows how long work is getting on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

QUIET = 1.0  # seconds before anything is shown


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function of (task, done, total). A terminal gets one line that is redrawn; a log, a line now and then."""
    terminal, width = sys.stderr.isatty(), 0
    pause = 0.1 if terminal else 10.0
    due = monotonic() + max(QUIET, pause)

    def show(task: str, done: int, total: int) -> None:
        nonlocal due, width
        if monotonic() >= due:
            due, text = monotonic() + pause, f"{task}: {done:,} of {total:,}"
            width = max(width, len(text))
            print(f"\r{text:{width}}" if terminal else f"{text}\n", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if terminal and width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
