"""Refuting a system: clear its fractions, get rid of its roots and equations, and close what is left."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from workbench.prover.analysis.lemmas import within
from workbench.prover.inequalities.cones import by_differences
from workbench.prover.inequalities.equations import as_ratios, solutions
from workbench.prover.inequalities.intervals import by_intervals
from workbench.prover.inequalities.powers import by_powers
from workbench.prover.inequalities.signs import Sign
from workbench.prover.inequalities.systems import Refute, SignSystem, reduced_system, simplified


class Strategy(NamedTuple):
    close: Refute  # for a homogeneous system of polynomials
    effort: float  # for each way of getting to one
    thorough: bool = True
    keeps_equations: bool = False  # whether `close` makes use of them

    def refute(self, system: SignSystem) -> Sign | None:
        if any(definition.power > 1 for definition in system.defined) and self.thorough:
            from workbench.prover.inequalities.holder import without_roots

            ends = (self._try(self._unwind, rational) for rational in without_roots(system))
            if end := next(filter(None, ends), None):
                return end
        return self._unwind(system)

    def _try(self, method: Refute, system: SignSystem) -> Sign | None:
        with within(system.reasoning.deduction, self.effort):
            return method(system)
        return None

    def _unwind(self, system: SignSystem) -> Sign | None:
        """Get rid of the reciprocals and roots, the outer ones first."""
        if end := system.contradiction():
            return end
        if not system.defined:
            return next(filter(None, (self._try(method, x) for method, x in self._attempts(system))), None)
        *inner, last = system.defined
        return by_powers(reduced_system(replace(system, defined=tuple(inner)), last), last, self._unwind, self.thorough)

    def _attempts(self, system: SignSystem) -> Iterator[tuple[Refute, SignSystem]]:
        if len((own := system.connected()).variables) == 1 and system.unit is None:
            yield by_intervals, own
            return
        simple = simplified(system)
        yield SignSystem.contradiction, simple
        if system.unit is None and self.thorough and (ratios := as_ratios(system)):
            yield self._unwind, ratios
        if self.keeps_equations:
            yield self.close, simple
        if simple.equations:
            yield from ((self._unwind, solution) for solution in solutions(simple))
        if not self.keeps_equations:
            yield self.close, simple


def by_squares(system: SignSystem) -> Sign | None:
    from workbench.prover.inequalities import gram  # with NumPy and SciPy

    return gram.by_squares(system)


def _by_shape(system: SignSystem) -> Sign | None:
    """Variables of either sign make for many cones, and for few Gram matrices."""
    walls = sum(sign.degree == 1 for sign in system.known)
    return by_differences(system) if walls >= len(system.variables) else by_squares(system)


ASIDE = Strategy(partial(by_differences, depth=8), 300, thorough=False)
STRATEGIES = {
    "by shape": Strategy(_by_shape, 7_000),
    "squares": Strategy(by_squares, 15_000, keeps_equations=True),
    "differences": Strategy(by_differences, 30_000),
}
