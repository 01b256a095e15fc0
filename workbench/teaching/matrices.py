"""What is different about answers that are matrices."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from workbench.derivation.cofactors import at_all_sizes
from workbench.derivation.drafts import Draft, Reading
from workbench.derivation.judging import Judged, stated
from workbench.derivation.sizes import Expansion
from workbench.kernel import laws
from workbench.kernel.matrices import operation, operator
from workbench.kernel.terms import Claim, Term, subterms
from workbench.kernel.values import Point
from workbench.notation import Scope, to_text

TRIAL_SIZE = 2  # the least at which a product depends on its order


def ordered(term: Term, matrices: Container[Term]) -> Term:
    """With each product of matrices as one operation, so that only numbers are taken to commute."""
    if operation(term) == "#O":
        return laws.ZERO
    if term.op != "*":
        return Term(term.op, *(ordered(arg, matrices) for arg in term.args), value=term.value)
    numbers, letters = list[Term](), list[Term]()
    for factor in _factors(term):
        if operation(factor) != "#I":
            matrix = any(x in matrices or x.op == "call" for x in subterms(factor))
            (letters if matrix else numbers).append(ordered(factor, matrices))
    return Term("*", laws.UNIT, *numbers, *([operator("product", *letters)] if letters[1:] else letters))


def _factors(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "*" else [term]


def holds_at_all_sizes(claim: Claim, reading: Reading) -> bool:
    """Raises InputError if the shapes do not fit."""
    return at_all_sizes(_draft(claim), reading).result.verdict == "proved"


class Entries:
    """A claim written out in entries: at the result's stated sizes, or else at small ones."""

    def __init__(self, claim: Claim, reading: Reading) -> None:
        shapes = {x: shape for x, shape in reading.shapes.items() if x in claim.variables}
        lengths = {n.value for shape in shapes.values() for size in shape for n in size.free}
        self._sizes = dict.fromkeys(sorted(lengths), TRIAL_SIZE) if reading.at is None else reading.at
        self._written = _draft(claim)
        self._expansion = Expansion(self._written, Reading(shapes, self._sizes, None), {})
        self.claim = self._expansion.draft.claim

    def values(self, witness: Point, link: Term) -> str:
        """Those that the witness gives to the link's matrices and numbers."""
        found = Judged(replace(stated(self._written, "refuted"), witness=witness))
        working = self._expansion.shown(found).result.working
        return ", ".join(to_text(x) for x in (working.given if working else ()) if x.args[0] in link.free)


def _draft(claim: Claim) -> Draft:
    return Draft("answer", "", claim, Scope(), "As matrices", None, "")
