"""A line on standard error that shows how long work is getting on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

QUIET = 1.0  # seconds before anything is shown


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function of (task, done, total). A terminal gets one line that is redrawn; a log, a line now and then.

    A thread draws it, so the seconds run on through work that reports nothing, such as reading or compiling.
    """
    terminal, start, finished = sys.stderr.isatty(), monotonic(), Event()
    pause, latest = 0.2 if terminal else 10.0, "working"

    def show(task: str, done: int, total: int) -> None:
        nonlocal latest
        latest = f"{task}: {done:,} of {total:,}"

    def draw() -> None:
        width = 0
        while not finished.wait(pause if width else max(QUIET, pause)):
            text = f"{latest} ({monotonic() - start:.0f} s)"
            width = max(width, len(text))
            print(f"\r{text:{width}}" if terminal else f"{text}\n", end="", file=sys.stderr, flush=True)
        if terminal and width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)

    thread = Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield show
    finally:
        finished.set()
        thread.join()
