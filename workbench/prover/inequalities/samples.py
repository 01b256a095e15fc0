"""Floating-point values at random points that meet a system's hypotheses. They only tell what is worth trying."""

from math import prod
from typing import Any

import numpy as np

from workbench.prover.inequalities.signs import Polynomial, narrowed, terms, variables_of
from workbench.prover.inequalities.systems import SignSystem

COUNT = 600
SPREADS = (0.03, 0.3, 1, 2, 4)  # of the logarithms: close to where the variables are equal, and far out

Values = Any  # of NumPy's, one for each point


class Probes:
    """The first point has all variables equal, if the hypotheses allow that."""

    def __init__(self, system: SignSystem) -> None:
        self._system, self._values = system, dict[int, Values]()
        defined = {definition.variable for definition in system.defined}
        mentioned = variables_of(*(definition.equation.poly for definition in system.defined))
        self.free = sorted({*system.variables, *mentioned} - defined)
        random = np.random.default_rng(0)
        logarithms = random.normal(size=(len(self.free), COUNT)) * np.resize(SPREADS, COUNT)
        copied = random.integers(len(self.free), size=logarithms.shape)
        logarithms = np.where(random.random(copied.shape) < 0.2, np.take_along_axis(logarithms, copied, 0), logarithms)
        logarithms[:, 0] = 0
        with np.errstate(all="ignore"):
            self._place(np.exp(logarithms))
            for equation in system.equations[:1]:
                self._scale_onto(equation.poly, np.exp(logarithms))
            fits = [self.of(sign.poly) >= -1e-12 for sign in system.known]
            fits += [np.abs(self.of(sign.poly)) < 1e-9 for sign in system.equations]
            kept = np.all([*fits, np.isfinite(self.of(system.denial.poly))], axis=0)
        self._values = {v: values[kept] for v, values in self._values.items()}
        self.count = int(kept.sum())

    def _place(self, points: Values) -> None:
        self.count, self._values = COUNT, dict(zip(self.free, points, strict=True))
        for definition in self._system.defined:
            lead, rest = map(self.of, definition.sides)
            self._values[definition.variable] = (rest / lead) ** (1 / definition.power)

    def _scale_onto(self, equation: Polynomial, points: Values) -> None:
        """By bisection, along the ray through each point."""
        logarithm, step = np.zeros(COUNT), 12.0
        self._place(points * np.exp(-2 * step))
        inside = np.sign(self.of(equation))
        for _ in range(52):
            self._place(points * np.exp(logarithm))
            logarithm += step * inside * np.sign(self.of(equation))
            step /= 2

    def of(self, poly: Polynomial) -> Values:
        columns = [self._values[v] for v in variables_of(poly)]
        pairs = terms(narrowed(poly, variables_of(poly)))
        summands = (prod((x**k for x, k in zip(columns, e, strict=False) if k), start=float(c)) for e, c in pairs)
        return sum(summands, np.zeros(self.count))
