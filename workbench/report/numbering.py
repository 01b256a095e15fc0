"""The anchors and tags by which a result's lines and hypotheses are referred to."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from workbench.derivation.findings import Result, Step, flatten
from workbench.kernel.terms import Term
from workbench.report.parts import equation_anchor, tag
from workbench.report.prose import glyphs, latex

IN_A_SENTENCE = 30  # symbols: a longer hypothesis has a line of its own


class LineName(NamedTuple):
    anchor: str
    tag: str  # the paper's number in round brackets, or else ours in square ones
    numbered: bool  # by the paper


class Numbering:
    def __init__(self, result: Result) -> None:
        self._names: dict[int, LineName] = {}  # by identity, since a proof may say the same thing twice
        serials, taken = count(1), set[str]()
        for step in filter(_has_a_line, flatten(result.steps)):
            anchor = equation_anchor(step.label)
            in_the_heading = step.kind in ("case", "suppose", "impossible") and not anchor
            label = "" if in_the_heading else tag(step.label)
            if anchor and anchor not in taken:
                taken.add(anchor)
                self._names[id(step)] = LineName(anchor, label, True)
            else:
                serial = next(serials)
                self._names[id(step)] = LineName(f"line-{serial}", label or f"[{serial}]", bool(label))

    def __getitem__(self, step: Step) -> LineName:
        return self._names[id(step)]


def _has_a_line(step: Step) -> bool:
    """A case has one only to say that its condition may be undefined, and a chain only if it has a number."""
    if step.kind in ("case", "suppose"):
        return step.verdict != "proved"
    return step.kind != "chain" or bool(step.label)


def listed(hypotheses: Sequence[Term]) -> dict[Term, str]:
    """The tags of the hypotheses that would be lost in a sentence."""
    long = (h for h in hypotheses if h.operator.unrolled or glyphs(latex(h)) > IN_A_SENTENCE)
    return {hypothesis: f"[H{i}]" for i, hypothesis in enumerate(dict.fromkeys(long), 1)}
