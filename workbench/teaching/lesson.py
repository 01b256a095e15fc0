"""One result, checked, and laid out as on its page of the report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from workbench.derivation.checker import Progress
from workbench.derivation.findings import Findings, Result, Step
from workbench.derivation.library import Library
from workbench.derivation.loading import Target, load
from workbench.errors import InputError
from workbench.kernel.terms import Term
from workbench.report.parts import Directory
from workbench.report.proofs import PrintedBlock, PrintedLine
from workbench.report.prose import Link
from workbench.report.verifying import verify
from workbench.report.view import DefinitionView, ResultView

TEMPLATES = Path(__file__).parent / "templates"


class Lesson:
    def __init__(self, findings: Findings, id: str) -> None:
        self.directory = Directory(findings)
        self.result: Result = findings.results[id]
        (self.paper,) = (paper for paper in findings.papers if paper.id == id.partition("/")[0])
        definitions = [DefinitionView(defined, Link("Definitions", "")) for defined in self.paper.definitions]
        self.view = ResultView(self.result, definitions, self.directory)
        self.steps: dict[str, Step] = {anchor: step for step, anchor in self.view.layout.anchors}

    def condition(self, case: PrintedBlock) -> Term:
        """A case that cannot occur has no step of its own, only the line that says so."""
        return (self.steps.get(case.anchor) or self.steps[next(self.lines(case)).anchor]).terms[0]

    def lines(self, block: PrintedBlock | None = None) -> Iterator[PrintedLine]:
        for part in (block or self.view.proof).parts:
            yield from self.lines(part) if isinstance(part, PrintedBlock) else part


@dataclass(frozen=True)
class Choice:
    """A result that has been found, but not yet checked."""

    library: Library
    id: str
    fixed: tuple[Term, ...] = ()  # the variables that a variant has given numbers

    def lesson(self, progress: Progress) -> Lesson:
        return Lesson(verify(*self.library.papers, self.id, progress=progress), self.id)


def choose(targets: Iterable[Target]) -> Choice:
    """The one result that the targets name. They are those of `verify`."""
    first, *others = choose_all(targets)
    if others:
        raise InputError("name one of these results:" + "".join(f"\n  {x.id}" for x in (first, *others)))
    return first


def choose_all(targets: Iterable[Target]) -> list[Choice]:
    """In the order in which they are named, or else stated."""
    targets = list(targets)
    library, _ = load(targets)
    names = [target for target in targets if isinstance(target, str) and not Path(target).exists()]
    ids = dict.fromkeys(id for name in names for id in library.find(name)) or library.drafts
    return [Choice(library, id) for id in ids]
