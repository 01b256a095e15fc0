"""One branch of the search: what is known there, with equations solved as they arrive."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from copy import copy
from fractions import Fraction
from itertools import chain
from operator import is_
from typing import NamedTuple

from workbench.kernel.polynomials import ALWAYS, NEVER, Constraint, Formula, Poly, Rational, join
from workbench.kernel.terms import Term
from workbench.prover.division import atoms_of, isolated, mentions, primitive, remainder
from workbench.prover.facts import Deduction, Fact, Multiple, scaled
from workbench.prover.simplex import Simplex

# Atoms that give way to whatever they equal.
_ELIMINATED = ("if", "min", "max", "abs", "call", "sum", "prod", "diff", "factorial", "binomial")


class Closed(Exception):
    """The branch holds a contradiction."""

    def __init__(self, contradiction: Fact) -> None:
        self.contradiction = contradiction


class Fork(NamedTuple):
    """A disjunction that has not been split, and how it reads after the branch's first `seen` substitutions."""

    fact: Fact
    view: Formula
    atoms: frozenset[int]  # those of the view, and perhaps more
    seen: int = 0


class FormBound(NamedTuple):
    """form + offset >= 0, or > 0."""

    offset: Rational
    weak: bool
    fact: Fact


def has_many_cases(term: Term) -> bool:
    """A variable to a variable power. An identity does not need its law, which waits for `bound_powers`."""
    return term.op == "^" and all(arg.free for arg in term.args)


def _atoms(formula: Formula) -> frozenset[int]:
    return frozenset[int]().union(*(formula.poly if isinstance(formula, Constraint) else map(_atoms, formula.parts)))


class Branch:
    def __init__(self, deduction: Deduction) -> None:
        self.deduction = deduction
        self.simplex = Simplex()
        self.bounds: dict[Poly, FormBound] = {}  # the strongest inequality on each form
        self.equations: dict[Poly, Fact] = {}  # those that could not be solved for an atom
        self.solved: list[tuple[int, Fact]] = []
        self.forks: list[Fork] = []
        self.atoms: dict[int, None] = {}  # all that have occurred here, in order
        self.done: set[Hashable] = set()  # what tactics must not do twice

    def copy(self) -> Branch:
        other = copy(self)
        other.simplex, other.bounds, other.equations = self.simplex.copy(), dict(self.bounds), dict(self.equations)
        other.solved, other.forks = list(self.solved), list(self.forks)
        other.atoms, other.done = dict(self.atoms), set(self.done)
        return other

    @property
    def inequalities(self) -> list[Fact]:
        return [bound.fact for bound in self.bounds.values()]

    @property
    def constraints(self) -> list[Fact]:
        return [*self.equations.values(), *self.inequalities]

    @property
    def linear(self) -> bool:
        return all(fact.poly.degree == 1 for fact in self.constraints)

    def first_time(self, key: Hashable) -> bool:
        fresh = key not in self.done
        self.done.add(key)
        return fresh

    def assume(self, fact: Fact) -> None:
        """Raises Closed at a contradiction that needs no search."""
        self.deduction.budget.spend(0.5)
        formula = fact.formula
        if isinstance(formula, Constraint):
            self._meet(formula.poly, fact.urgent)
            self._constrain(fact)
        elif formula == NEVER:
            raise Closed(fact)
        elif formula.kind == "and":
            for k in range(len(formula.parts)):
                self.assume(fact.part(k))
        elif self.first_time(formula):
            self.forks.append(Fork(fact, formula, _atoms(formula)))

    def check(self) -> None:
        """Raises Closed if the constraints clash as linear ones."""
        if summands := self.simplex.conflict(self.deduction.budget):
            raise Closed(self.deduction.add(summands))

    def refresh_forks(self) -> None:
        """Catch up with the substitutions. Most branches close before they need to."""
        forks, self.forks = self.forks, []
        for fact, view, atoms, seen in forks:
            for atom, equation in self.solved[seen:]:
                if atom in atoms:
                    view, atoms = self._rewritten(view, atom, equation.poly), atoms.union(*equation.poly)
            if view != ALWAYS:
                self.forks.append(Fork(fact, view, atoms, len(self.solved)))

    def reduced(self, poly: Poly) -> Poly:
        """The polynomial in the atoms that are left."""
        atoms = set(chain(*poly))
        for atom, equation in self.solved:
            if atom in atoms:
                weight, _, poly = remainder(poly, equation.poly, atom, self.deduction.budget)
                poly = poly if weight == 1 else poly.scaled(1 / Fraction(weight))
                atoms = set(chain(*poly))
        return poly

    def positive(self, poly: Poly) -> Fact | None:
        """A bound on the same form that makes the polynomial positive."""
        form, offset = primitive(poly)
        bound = self.bounds.get(form)
        return bound.fact if bound and (bound.offset, bound.weak) < (offset, True) else None

    def not_negative(self, poly: Poly) -> bool:
        form, offset = primitive(poly)
        return form in self.bounds and self.bounds[form].offset <= offset

    def vanishing(self, poly: Poly) -> Fact | None:
        """The equation that says that the polynomial is 0."""
        formula = self.deduction.constraint(poly, "=")
        if not isinstance(formula, Constraint):
            return None
        return self.equations.get(formula.poly) or self.equations.get(-formula.poly)

    def excludes(self, formula: Formula) -> bool:
        """Whether single constraints on the same forms rule the formula out. That takes no search."""
        if not isinstance(formula, Constraint):
            return (any if formula.kind == "and" else all)(map(self.excludes, formula.parts))
        form, offset = primitive(formula.poly)
        if (above := self.bounds.get(-form)) and (above.offset, above.weak and formula.relation != ">") < (
            -offset,
            True,
        ):
            return True
        if formula.relation == "=":
            return self.positive(formula.poly) is not None
        if formula.relation == ">":
            return formula.poly in self.equations or -formula.poly in self.equations
        return False

    def intervals(self) -> Iterator[tuple[Poly, int, int]]:
        """Integer forms that are bounded on both sides, with their least and greatest values."""
        for form, below in self.bounds.items():
            if form[max(form)] > 0 and self.deduction.integral(form) and (above := self.bounds.get(-form)):
                yield form, -int(below.offset), int(above.offset)

    def forget(self, fact: Fact) -> None:
        if fact.relation == "=":
            self.equations.pop(fact.poly, None)
        else:
            self.bounds.pop(primitive(fact.poly)[0], None)

    def _meet(self, poly: Poly, urgent: bool) -> None:
        for atom in atoms_of(poly):
            if atom not in self.atoms:
                self.atoms[atom] = None
                term = self.deduction.atoms[atom]
                # A sum's law would unroll it for ever.
                waits = term.operator.unrolled or has_many_cases(term) or self.deduction.postpones(term)
                if not (term.operator.variable or waits):
                    self.assume(self.deduction.law("meaning", term, urgent=urgent))

    def _constrain(self, fact: Fact) -> None:
        for atom, equation in self.solved:
            if mentions(fact.poly, atom):
                weight, cofactor, rest = remainder(fact.poly, equation.poly, atom, self.deduction.budget)
                fact = self.deduction.add([scaled(fact, weight), Multiple(cofactor, equation)], rest)
                if not isinstance(fact.formula, Constraint):
                    return self.assume(fact)
        return self._equate(fact) if fact.relation == "=" else self._bound(fact)

    def _bound(self, fact: Fact) -> None:
        form, offset = primitive(fact.poly)
        bound = FormBound(offset, fact.relation == ">=", fact)
        if form in self.bounds and self.bounds[form][:2] <= bound[:2]:
            return
        self.bounds[form] = bound
        self.simplex.add(fact)
        opposite = self.bounds.get(-form)
        if opposite and opposite.offset == -offset and opposite.weak and bound.weak:
            sign = self.deduction.split(fact.poly, "=")
            above, below = (
                self.deduction.add([scaled(sign.case(k), 1), scaled(limit, 1)])
                for k, limit in ((1, opposite.fact), (2, fact))
            )
            del self.bounds[form], self.bounds[-form]
            self._equate(sign.by_cases([sign.case(0), above, below]))

    def _equate(self, fact: Fact) -> None:
        if (atom := self._unknown(fact.poly)) is None:
            if not self.vanishing(fact.poly):
                self.equations[fact.poly] = fact
                self.simplex.add(fact)
            return
        self.solved.append((atom, fact))
        stale = [other for other in self.constraints if mentions(other.poly, atom)]
        for other in stale:
            self.forget(other)
        for other in stale:
            self._constrain(other)

    def _unknown(self, poly: Poly) -> int | None:
        """The atom to solve an equation for, if that loses neither its integrality nor a denominator's shape."""
        deduction = self.deduction
        fractional = any(deduction.atoms[atom].op == "/" for atom in atoms_of(poly))
        fixed, integral = len(poly) - (() in poly) == 1, deduction.integral(poly)
        ranked: list[tuple[int, int]] = []
        for atom in isolated(poly):
            op = deduction.atoms[atom].op
            if op in _ELIMINATED or (op == "^" and not fractional):
                ranked.append((op == "^", -atom))
            elif fractional and not fixed:
                continue
            elif atom not in deduction.integers:
                ranked.append((2, -atom))
            elif integral and abs(poly[(atom,)]) == 1:
                ranked.append((3, atom) if op == "floor" else (2, -atom))
        return abs(min(ranked)[1]) if ranked else None

    def _rewritten(self, formula: Formula, atom: int, equation: Poly) -> Formula:
        if not isinstance(formula, Constraint):
            parts = [self._rewritten(part, atom, equation) for part in formula.parts]
            return formula if all(map(is_, parts, formula.parts)) else join(formula.kind, parts)
        if not mentions(formula.poly, atom):
            return formula
        self.deduction.budget.spend(0.3)
        *_, rest = remainder(formula.poly, equation, atom, self.deduction.budget)
        return self.deduction.constraint(rest, formula.relation)
