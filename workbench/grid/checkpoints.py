"""A run's state on disk: what has been found, and the boxes that remain."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.grid.planning import LoopPlan
from workbench.grid.question import HUGE, Case, Coordinates, Extreme, GridFindings, Key, integer_text
from workbench.grid.reference import measure_at
from workbench.grid.running import Part, Run
from workbench.kernel.digits import rational, rational_text
from workbench.kernel.numbers import is_rational
from workbench.kernel.storage import Table

FORMAT = 1


class Checkpoint:
    """The file is replaced in one step. Listed points go in a second file, of which the first records the length."""

    def __init__(self, path: str | os.PathLike[str], plan: LoopPlan) -> None:
        self._path, self._plan = Path(path), plan
        self._listing, self._listed_bytes = Path(f"{path}.points"), 0
        table, question = Table(), plan.question
        groups = (question.claim.hypotheses, [question.claim.goal], question.by, [question.measure], [question.listing])
        terms = [[term and table.add(term) for term in group] for group in groups]
        subject = [table.rows, terms, question.names, *(["by case"] if question.by_case else [])]
        # The boxes that remain mean the same in any order of loops.
        self._subjects = [_digest([*subject, loops]) for loops in plan.considered or [plan.loops]]

    def resume(self) -> Run:
        if not self._path.exists():
            if self._plan.question.listing:
                self._listing.write_bytes(b"")
            self.save(run := Run(self._plan))
            return run
        state = self._read()
        found = GridFindings(*state["counts"])
        found.witness, found.example = (None if at is None else tuple(at) for at in state["firsts"])
        for key, points, violations, example in state["cases"]:
            found.add_case(_loaded(key), Case(points, violations, tuple(example)))
        for at, value in zip_longest(map(tuple, state["extremes"]), state.get("values", ())):
            found.add_value(Extreme(measure_at(self._plan.question, at) if value is None else rational(value), at))
        for key, *values in state.get("case_extremes", ()):
            found.add_case_values(_loaded(key), *map(rational, values))
        if self._plan.question.listing:
            self._listed_bytes = state["listed_bytes"]
            if not self._listing.exists() or self._listing.stat().st_size < self._listed_bytes:
                raise InputError(f"{self._listing}, which holds the points listed so far, is missing or cut short")
            os.truncate(self._listing, self._listed_bytes)
        return Run(self._plan, found, [Part(tuple(map(tuple, box)), *rest) for box, *rest in state["remaining"]])

    def _read(self) -> Any:
        try:
            stored = json.loads(self._path.read_bytes(), object_hook=_unpacked)
            state, intact = stored["state"], stored["format"] == FORMAT and stored["digest"] == _digest(stored["state"])
        except (ValueError, KeyError, TypeError):
            intact = False
        if not intact:
            raise InputError(f"{self._path} is damaged, or is no checkpoint of format {FORMAT}; name another file")
        if state["subject"] not in self._subjects:
            raise InputError(f"{self._path} is the checkpoint of another claim, grid or question; name another file")
        return state

    def listed(self) -> Iterator[list[Coordinates]]:
        """The points listed before the run was resumed."""
        if self._listed_bytes:
            with self._listing.open("rb") as file:
                while lines := list(islice(file, 10_000)):
                    yield [tuple(map(_integer, line.split())) for line in lines]

    def append(self, points: Sequence[Coordinates]) -> None:
        lines = (" ".join(map(integer_text, at)) + "\n" for at in points)
        with self._listing.open("ab") as file:
            self._listed_bytes += file.write("".join(lines).encode())
            file.flush()
            os.fsync(file.fileno())

    def save(self, run: Run) -> None:
        found = run.found
        extremes = [extreme for extreme in (found.least, found.greatest) if extreme]
        state = {
            "subject": self._subjects[0],
            "counts": [found.points, found.violations, found.undecided],
            "firsts": [found.witness, found.example],
            "cases": [[_dumped(key), *case] for key, case in found.cases.items()],
            "extremes": [at for _, at in extremes],
            "values": [rational_text(x) if is_rational(x) else None for x, _ in extremes],  # else evaluated again
            "case_extremes": [[_dumped(key), *_dumped(values)] for key, values in found.case_extremes.items()],
            "listed_bytes": self._listed_bytes,
            "remaining": run.remaining,
        }
        with (draft := Path(f"{self._path}.partial")).open("w", encoding="utf-8") as file:
            file.write(_json({"format": FORMAT, "digest": _digest(state), "state": state}))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)


def _dumped(key: Key) -> list[Any]:
    return [x if x is None or isinstance(x, bool) else rational_text(x) for x in key]


def _loaded(key: list[Any]) -> Key:
    return tuple(rational(x) if isinstance(x, str) else x for x in key)


def _digest(data: object) -> str:
    return sha256(_json(data).encode()).hexdigest()


def _json(data: object) -> str:
    """An integer that is too long for `json` becomes {"integer": its digits}."""
    return json.dumps(_packed(data))


def _packed(data: object) -> object:
    if isinstance(data, int):
        return data if abs(data) < HUGE else {"integer": rational_text(data)}
    if isinstance(data, list | tuple):
        return [*map(_packed, data)]
    return {key: _packed(value) for key, value in data.items()} if isinstance(data, dict) else data


def _unpacked(fields: dict[str, Any]) -> object:
    return int(rational(fields["integer"])) if "integer" in fields else fields


def _integer(digits: bytes) -> int:
    try:
        return int(digits)
    except ValueError:  # too long
        return int(rational(digits.decode()))
