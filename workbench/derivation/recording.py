"""Every paper and every `step` is noted as it is made, so that none can go unchecked in silence.

While proof files run they have a `Recording` of their own, and all its papers are checked. A script or a notebook
chooses what it gives to `verify`, which refuses to go on if something else has been left behind for good.
"""

from __future__ import annotations

import atexit
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from types import FrameType
from typing import Protocol
from weakref import ref

from workbench.derivation.drafts import Draft, ProofError, walk

_STRAY = "this step is in no chain: give it to proof.chain(first, step(...), ...), or write proof.fact(...)"


class RecordedStep(Protocol):
    place: str
    chained: bool


class RecordedPaper(Protocol):
    id: str
    place: str
    drafts: list[Draft]
    loose_steps: list[RecordedStep]


def calling_frame() -> FrameType | None:
    """The frame from which the proof API was called."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame


class Recording:
    """What some proof files have made."""

    def __init__(self) -> None:
        self.papers: list[RecordedPaper] = []
        self.loose: dict[
            RecordedStep, None
        ] = {}  # the steps that no chain has taken yet, in the order in which they were made

    def add_paper(self, paper: RecordedPaper) -> None:
        self.papers.append(paper)

    def hand_over(self, papers: Sequence[RecordedPaper]) -> None:
        """The papers are about to be checked. Raises ProofError for whatever that leaves out."""
        # A loose step stays with these papers: asking again gives the same error, and other papers are not held up.
        for paper in papers:
            paper.loose_steps += self.loose
        loose = [*self.loose, *(link for paper in papers for link in paper.loose_steps)]
        self.loose.clear()
        for link in loose:
            if not link.chained:
                raise ProofError(link.place, _STRAY)


@dataclass(eq=False)
class _ScriptPaper:
    """What is remembered of a script's paper, without keeping it alive."""

    paper: ref[RecordedPaper]
    id: str
    place: str
    drafts: list[Draft]
    checked: int = 0  # its size when it was last checked

    @property
    def size(self) -> int:
        return sum(1 + len(list(walk(draft.lines))) for draft in self.drafts)


class _ScriptRecording(Recording):
    """What has been made outside proof files."""

    def __init__(self) -> None:
        super().__init__()
        self._made: list[_ScriptPaper] = []

    def add_paper(self, paper: RecordedPaper) -> None:
        names = frame.f_globals if (frame := calling_frame()) else {}
        if names.get("__name__") != "__main__":  # a library or a test may make papers for other ends
            return
        if "__file__" not in names and any(made.id == paper.id for made in self._made):
            self._start_again(paper)
        self._made.append(_ScriptPaper(ref(paper), paper.id, paper.place, paper.drafts))

    def _start_again(self, paper: RecordedPaper) -> None:
        """A notebook's cell is being run again, which withdraws the earlier attempt."""
        self._made = [made for made in self._made if made.id != paper.id or _is_above(made.place, paper.place)]
        self.loose = {link: None for link in self.loose if _is_above(link.place, paper.place)}

    def hand_over(self, papers: Sequence[RecordedPaper]) -> None:
        _warn_at_exit()
        for made in self._made:
            if made.paper() in papers:
                made.checked = made.size
        super().hand_over(papers)
        lost = [made for made in self._unchecked() if made.paper() is None]
        self._made = [made for made in self._made if made not in lost]
        if lost:
            remedy = "give it to verify() before its variable is used for another"
            raise ProofError(lost[0].place, f"the paper '{lost[0].id}' was dropped without being checked: {remedy}")

    def forget(self, papers: Sequence[RecordedPaper]) -> None:
        again = {(paper.id, paper.place) for paper in papers}
        self._made = [made for made in self._made if (made.id, made.place) not in again]

    def _unchecked(self) -> list[_ScriptPaper]:
        return [made for made in self._made if made.size > made.checked]

    def warn(self) -> None:
        for link in self.loose:
            print(f"warning: {link.place}: {_STRAY}", file=sys.stderr)
        for made in self._unchecked():
            cause = "has grown since it was checked" if made.checked else "was never given to verify()"
            print(f"warning: {made.place}: the paper '{made.id}' {cause}", file=sys.stderr)


def _is_above(place: str, other: str) -> bool:
    (file, _, line), (other_file, _, other_line) = place.rpartition(":"), other.rpartition(":")
    return file == other_file and int(line) < int(other_line)


_SCRIPT = _ScriptRecording()
_OPEN: list[Recording] = [_SCRIPT]  # a stack, since a proof file may verify others; all threads share it


@cache  # so that it is registered once
def _warn_at_exit() -> None:
    """Until the script ends, it may still check a paper that it has kept."""
    atexit.register(_SCRIPT.warn)


def current() -> Recording:
    return _OPEN[-1]


@contextmanager
def recording() -> Iterator[Recording]:
    """A fresh recording, for proof files to run in."""
    _OPEN.append(Recording())
    try:
        yield current()
        _SCRIPT.forget(current().papers)  # a script that verifies its own file has made each paper twice
    finally:
        _OPEN.pop()
