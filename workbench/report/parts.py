"""What the pages share: verdicts as a reader sees them, paragraphs, and where each thing is to be found."""

from __future__ import annotations

import re
from dataclasses import dataclass

from workbench.derivation.findings import Findings, Result, Step
from workbench.derivation.opaque import Equations
from workbench.kernel.terms import Term
from workbench.report.prose import Link, Text, prose

# Worst first. Each has a sign as well as a colour.
VERDICTS = {
    "refuted": ("×", "False at the values shown, which were evaluated exactly."),
    "undefined": ("⊘", "At the values shown the hypotheses hold, but it divides by zero or leaves a domain."),
    "vacuous": ("∅", "Its hypotheses contradict each other."),
    "unknown": ("?", "Neither proved nor refuted."),
    "tested": ("≈", "No counterexample on the stated grid or at the stated sizes, and no proof."),
    "cited": ("†", "Taken on trust from the source given."),
    "proved": ("✓", "True and defined wherever its hypotheses hold, provided that what it cites is true."),
    "definition": ("≔", "Introduces a name or a condition, and claims nothing."),
    "missing": ("○", "Not in the proof files, so nothing is known of it."),
}


@dataclass(frozen=True)
class Badge:
    word: str

    @property
    def sign(self) -> str:
        return VERDICTS[self.word][0]

    @property
    def meaning(self) -> str:
        return VERDICTS[self.word][1]

    @property
    def severity(self) -> int:
        return -list(VERDICTS).index(self.word)


def step_badge(step: Step, result: Result) -> Badge:
    """Nothing is shown as proved from hypotheses that nothing meets, nor the last line of an unproved result."""
    overruled = step.verdict == "proved" and (result.verdict == "vacuous" or step.kind == "conclusion")
    return Badge(result.verdict if overruled else step.verdict)


@dataclass(frozen=True)
class Paragraph:
    """A sentence, then perhaps a formula on a line of its own, then perhaps a list."""

    text: Text
    display: Term | None = None
    items: tuple[Text, ...] = ()


def tag(label: str | None) -> str:
    """A label as it stands beside an equation."""
    return f"({label.removeprefix('(').removesuffix(')')})" if label else ""


def equation_anchor(label: str | None) -> str | None:
    return f"eq-{name}" if label and re.fullmatch(r"[\w.'-]+", name := tag(label)[1:-1]) else None


def entry(id: str) -> str:
    """The anchor of a statement on its paper's page."""
    return f"id-{id.partition('/')[2]}"


def paper_page(id: str) -> str:
    return f"{id}/index"


class Directory:
    """The findings by id, and the place of each in the report."""

    def __init__(self, findings: Findings) -> None:
        self.grid, self.results, self.citations = findings.grid, findings.results, findings.citations
        self.equations = Equations.cited_in(self.citations.values())
        self.users: dict[str, list[str]] = {id: [] for id in (*self.citations, *self.results)}
        self.repaired: dict[str | None, list[str]] = {}
        for result in self.results.values():
            if result.erratum:
                self.repaired.setdefault(result.repair, []).append(result.id)
            else:
                for id in result.uses:
                    self.users[id].append(result.id)

    def title(self, id: str) -> str:
        return (self.results.get(id) or self.citations[id]).title

    def ours(self, id: str) -> bool:
        return (self.results.get(id) or self.citations[id]).ours

    def badge(self, id: str) -> Badge:
        return Badge(self.results[id].verdict if id in self.results else "cited")

    def link(self, id: str) -> Link:
        """A result has a page. Errata and citations stand on their paper's."""
        paper, _, name = id.partition("/")
        title = prose(self.title(id))
        if id in self.citations or self.results[id].erratum:
            return Link(title, paper_page(paper), entry(id))
        return Link(title, f"{id}-" if name.casefold() == "index" else id)  # no id ends in a hyphen
