"""The pytest plugin's tests: one for each result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from workbench.derivation.findings import Findings
from workbench.derivation.judging import complaint
from workbench.derivation.library import Library
from workbench.derivation.loading import load
from workbench.errors import InputError
from workbench.report.verifying import verify
from workbench.teaching import plain
from workbench.teaching.lesson import Lesson


class Proofs:
    """Adds the results in these files and folders to whatever pytest has collected."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths

    @pytest.hookimpl(tryfirst=True)  # before -k chooses among them
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        items += session.genitems(Papers.from_parent(session, name="proofs", nodeid="proofs", paths=self._paths))


class Papers(pytest.Collector):
    """They are loaded and checked together, since one may use another."""

    library: Library

    def __init__(self, *, paths: Sequence[Path], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._paths = paths

    def collect(self) -> Iterator[ResultTest]:
        try:
            self.library, _ = load(self._paths)
        except InputError as error:
            raise self.CollectError(error) from None
        for id, draft in self.library.drafts.items():
            file, _, line = draft.place.rpartition(":")
            yield ResultTest.from_parent(self, name=id, path=Path(file).resolve(), papers=self, line=int(line))

    @cached_property
    def findings(self) -> Findings:
        chosen = [item.name for item in self.session.items if item.parent is self]
        return verify(*self.library.papers, *chosen)


class ResultTest(pytest.Item):
    """Passes if `workbench verify` would exit with 0 on this result alone."""

    def __init__(self, *, papers: Papers, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._papers, self._line = papers, line

    def runtest(self) -> None:
        try:
            findings = self._papers.findings
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if findings.results[self.name].status:
            pytest.fail("\n".join(_complaints(Lesson(findings, self.name))), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


def _complaints(lesson: Lesson) -> Iterator[str]:
    result = lesson.result
    yield f"{result.place}: {result.id} is {result.verdict}"
    yield from (f"    {sentence}" for sentence in plain.paragraphs(lesson.view.working))
    for line in (line for line in lesson.lines() if line.failed):
        step = lesson.steps[line.anchor]
        yield f"{step.place}: {step.name} {complaint(step)}"
        yield from (f"    {sentence}" for sentence in plain.paragraphs(line.explanation))
