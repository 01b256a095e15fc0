"""What is known while an inequality is proved: formulas with their facts, and some points that meet them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Number, Undecided, enclosure
from workbench.kernel.polynomials import ALWAYS, NEVER
from workbench.kernel.terms import Term, all_of, compare, minus, number, when
from workbench.prover.analysis.boxes import MAX_UNKNOWNS, everywhere
from workbench.prover.analysis.lemmas import ALGEBRAIC, SIDE_EFFORT, by_cases, clash, refuted, within
from workbench.prover.analysis.unknowns import replaced, unknowns
from workbench.prover.branch import Branch
from workbench.prover.facts import Deduction, Fact
from workbench.prover.tableau import QUICK

NEGLIGIBLE = Fraction(1, 10**40)
MAX_ROOT = 12

Sample = Mapping[Term, Number]  # a value for each unknown


@lru_cache(maxsize=1 << 10)
def _in_variables(term: Term) -> Term:
    return replaced(term, {x: Term("real", value=str(i)) for i, x in enumerate(unknowns(term))})


@dataclass(frozen=True)
class Context:
    deduction: Deduction
    known: Mapping[Term, Fact]
    samples: Sequence[Sample]  # they only steer the search
    taylor_effort: float = 0  # for each lemma
    failures: set[object] = field(default_factory=set)  # attempts that are not worth making again

    def value(self, term: Term, sample: Sample) -> Number | None:
        self.deduction.budget.spend(3)
        with suppress(Undefined, Undecided, KeyError):
            return evaluate(_in_variables(term), {str(i): sample[x] for i, x in enumerate(unknowns(term))})  # type: ignore[no-any-return]
        return None

    def sign(self, term: Term, sample: Sample) -> int | None:
        """What is too small to tell from 0 counts as 0."""
        if (value := self.value(term, sample)) is not None:
            with suppress(Undecided):
                low, high = enclosure(value, 192)
                return (low > NEGLIGIBLE) - (high < -NEGLIGIBLE)
        return None

    def signs(self, term: Term) -> set[int | None]:
        return {self.sign(term, sample) for sample in self.samples}

    def given(self, comparison: Term, fact: Fact) -> Context:
        """The narrower context in which x > y or x >= y."""
        allowed = (1,) if comparison.op == ">" else (0, 1)
        samples = [sample for sample in self.samples if self.sign(minus(*comparison.args), sample) in allowed]
        return replace(self, known={**self.known, comparison: fact}, samples=samples)

    def knowing(self, more: Mapping[Term, Fact]) -> Context:
        return replace(self, known={**self.known, **more})

    def algebraically(self, *facts: Fact, effort: float = SIDE_EFFORT) -> Fact | None:
        """A contradiction between what is known and the facts, by polynomials alone."""
        return refuted(Branch(self.deduction), [*facts, *self.known.values()], effort, ALGEBRAIC)

    def quickly(self, *facts: Fact, effort: float = SIDE_EFFORT) -> Fact | None:
        """The same, by the tableau's quick tactics."""
        return refuted(Branch(self.deduction), [*facts, *self.known.values()], effort, QUICK)

    def split(self, x: Term, y: Term, refute: Callable[[Context, bool], Fact | None]) -> Fact | None:
        """A contradiction where x is above y, for which `refute` is told True, and another where it is below.

        Equality goes with a side that has samples, so that the other side may be empty.
        """
        if self.signs(minus(x, y)) in ({-1}, {-1, 0}):
            return self.split(y, x, lambda side, above: refute(side, not above))
        split = self.deduction.split(self.deduction.poly(minus(x, y)), ">=")
        if split.formula == ALWAYS:
            return refute(self, self.deduction.formula(compare(x, ">=", y)) == ALWAYS)

        def refute_side(case: Fact) -> Fact | None:
            above = case.line[-1] == 0
            side = self.given(compare(x, ">=", y) if above else compare(y, ">", x), case)
            return (None if side.samples else side.algebraically()) or refute(side, above)

        return by_cases(split, refute_side)

    def by_taylor_forms(self, formula: Term, denial: Fact, effort: float) -> Fact | None:
        """A contradiction from the fact that the formula fails. Raises Unsettled if the forms get stuck."""
        equations = self._equations(unknowns(formula))
        inside = set(unknowns(all_of(formula, *equations)))
        linked = inside.union(*(unknowns(h) for h in self.known if inside.intersection(unknowns(h))))
        for scope in (inside, linked)[: 1 + (inside < linked and len(linked) <= MAX_UNKNOWNS)]:
            used = [h for h in self.known if scope.issuperset(unknowns(h))]
            lemma = when(all_of(*sorted(used, key=lambda h: len(unknowns(h)))), formula)
            if (lemma, effort) not in self.failures:
                self.failures.add((lemma, effort))
                with within(self.deduction, effort):
                    law = everywhere(self.deduction, lemma, list(equations))
                    self.failures.remove((lemma, effort))
                    return clash(self.deduction, law, [denial, *map(self.known.__getitem__, used), *equations.values()])
        return None

    def _equations(self, wanted: Iterable[Term]) -> dict[Term, Fact]:
        """Hypotheses y = g and y^n = g, solved for y. Each y is solved for once, and in terms of what comes later."""
        solved: dict[Term, Fact] = {}
        taken = set[Term]()
        for hypothesis in (h for h in self.known if h.op == "="):
            for power, value in (hypothesis.args, hypothesis.args[::-1]):
                y, n = (power.args[0], power.args[1].value) if power.op == "^" else (power, 1)
                if unknowns(y) != (y,) or y not in wanted or y in taken or y in unknowns(value):
                    continue
                if n in range(1, MAX_ROOT + 1) and taken.isdisjoint(unknowns(value)):
                    equation = compare(y, "=", Term("^", value, number(1 / Fraction(n))) if n > 1 else value)
                    if fact := self._equal(equation, hypothesis):
                        solved[equation] = fact
                        taken.add(y)
        return solved

    def _equal(self, equation: Term, hypothesis: Term) -> Fact | None:
        deduction = self.deduction
        if deduction.formula(equation) == deduction.formula(hypothesis):
            return self.known[hypothesis]
        sides = deduction.split(deduction.poly(minus(*equation.args)), "=")
        if sides.formula in (ALWAYS, NEVER):
            return None
        sign = deduction.split(deduction.poly(equation.args[0]), ">=")
        near = {h: fact for h, fact in self.known.items() if set(unknowns(h)) <= set(unknowns(hypothesis))}
        equal, *apart = (sides.case(k) for k in range(len(sides.parts)))
        ends = [replace(self, known=near).algebraically(case, sign, effort=5 * SIDE_EFFORT) for case in apart]
        return sides.by_cases([equal, *filter(None, ends)]) if all(ends) else None
