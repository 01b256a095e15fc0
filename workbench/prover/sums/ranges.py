"""Bringing sums over different ranges to the same one, by shifting the index and splitting off the ends."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from workbench.kernel.polynomials import ONE, Poly
from workbench.kernel.sums import Contraction
from workbench.kernel.terms import UNIT, Term, compare, number
from workbench.prover.division import atoms_of
from workbench.prover.sums.lemmas import add, any_added
from workbench.prover.sums.state import IndexBranch, IndexDeduction

MAX_SHIFT = 3
MAX_MOVES = 24  # on one branch
_COMMON = Term("int", value="common index")


class Span(NamedTuple):
    """A sum, seen as one over one of its indices."""

    atom: int
    total: Term  # with that index outermost
    first: Poly
    last: Poly
    summand: Poly  # at the common index


class RangeMove(NamedTuple):
    law: str
    total: Term
    amount: Term  # the distance of a shift, or the index after which to split


def _spans(deduction: IndexDeduction, atom: int) -> list[Span]:
    whole: Contraction = deduction.opened((atom,), [_COMMON])
    found = []
    for index in (index for index in whole.indices if not isinstance(index.range, Term)):
        summand = deduction.poly(deduction.summed([x for x in whole.indices if x is not index], whole.product))
        first, last = index.range  # type: ignore[misc]
        at_common = deduction.replaced(summand, {index.variable: _COMMON})
        found.append(Span(atom, deduction.summed([index], summand), first, last, at_common))
    return found


def _shift(deduction: IndexDeduction, summand: Poly, other: Poly) -> int:
    """d > 0, if the summand at k - d is the other, or is the first to share a member of a sequence with it."""
    members = {atom for atom in atoms_of(other) if deduction.atoms[atom].op == "member"}
    for distance in range(1, MAX_SHIFT + 1) if summand != other else ():
        moved = deduction.replaced(summand, {_COMMON: Term("+", _COMMON, number(-distance))})
        if moved == other or (members.isdisjoint(atoms_of(summand)) and not members.isdisjoint(atoms_of(moved))):
            return distance
    return 0


def _shifts(deduction: IndexDeduction, spans: Sequence[Span]) -> dict[int, RangeMove]:
    moves = {}
    for x, y in permutations(spans, 2):
        is_near = not (x.first - y.first).degree and not (x.last - y.last).degree
        if is_near and (distance := _shift(deduction, x.summand, y.summand)):
            moves[x.atom] = RangeMove("shift", x.total, number(distance))
    return moves


def _cuts(deduction: IndexDeduction, spans: Sequence[Span], alike: bool) -> dict[int, RangeMove]:
    """Where one range runs beyond another: for sums of the same terms by any length, and otherwise by a constant."""
    moves: dict[int, RangeMove] = {}
    for x, y in permutations(spans, 2):
        early, late = y.first - x.first, x.last - y.last
        is_near = not early.degree and not late.degree
        if (x.summand == y.summand and (is_near or not early or not late)) if alike else is_near:
            if late.degree or late.offset > 0:
                moves.setdefault(x.atom, RangeMove("split", x.total, deduction.term(y.last)))
            elif early.degree or early.offset > 0:
                moves.setdefault(x.atom, RangeMove("split", x.total, deduction.term(y.first - ONE)))
    return moves


def _at_brackets(deduction: IndexDeduction, spans: Sequence[Span]) -> dict[int, RangeMove]:
    """Where a bracket cuts a range off, as between two blocks of a matrix."""
    moves, k = dict[int, RangeMove](), deduction.poly(_COMMON)
    for span in spans:
        tests = (deduction.brackets[atom] for atom in atoms_of(span.summand) if atom in deduction.brackets)
        for test in (test.poly for test in tests if test.relation == ">="):
            for last_before in (test + k, k - test - ONE):
                if _COMMON not in deduction.variables(last_before):
                    moves[span.atom] = RangeMove("split", span.total, deduction.term(last_before))
    return moves


def settle_brackets(branch: IndexBranch) -> bool:
    """Most say that an index is in its range. An aim that is an equation does not bring their meaning by itself."""
    deduction = branch.deduction
    brackets = (x for x in atoms_of(*(aim.poly for aim in branch.aims())) if x in deduction.brackets)
    return any_added(add(branch, "meaning", deduction.atoms[x], urgent=True) for x in brackets if x not in branch.atoms)


def align_ranges(branch: IndexBranch) -> bool:
    deduction = branch.deduction
    atoms = branch.current(branch.all_sums())
    if not branch.first_time(("aligned", frozenset(atoms))):
        return False
    spans = [span for atom in atoms for span in deduction.cached(_spans, atom)]
    moves = _shifts(deduction, spans) or _cuts(deduction, spans, alike=True) or _at_brackets(deduction, spans)
    aimed_at = set(atoms_of(*(aim.poly for aim in branch.aims())))
    moves = moves or _cuts(deduction, [span for span in spans if span.atom in aimed_at], alike=False)
    added = False
    for atom, (law, total, amount) in moves.items():
        if branch.rounds("moves", MAX_MOVES) < MAX_MOVES:
            branch.outdated |= {atom}
            added |= add(branch, law, total, amount)
            if law == "split":  # the ends may have to be told apart from an empty range
                add(branch, "either", compare(total.args[1], "<=", Term("+", amount, UNIT)), urgent=True)
                add(branch, "either", compare(amount, "<=", total.args[2]), urgent=True)
    return added
