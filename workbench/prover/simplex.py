"""Exact, incremental linear feasibility, with each monomial taken as an unknown of its own."""

from __future__ import annotations

from fractions import Fraction
from math import gcd

from workbench.kernel.polynomials import Monomial, Rational
from workbench.prover.budget import Budget
from workbench.prover.facts import Fact, Multiple, Product, scaled

# A row says that a sum is 0. Its columns are monomials (free), slacks (>= 0, numbered), the constant (), and an
# infinitesimal that turns p > 0 into p - ε >= 0. Its own basic column is negative; columns that are not basic sit at 0.
Column = Monomial | int | str
Row = dict[Column, int]
EPSILON = "ε"


def eliminate(row: Row, column: Column, pivot: Row) -> Row:
    """A positive multiple of the row, less the multiple of `pivot` that clears the column."""
    scale, factor = abs(pivot[column]), row[column] if pivot[column] < 0 else -row[column]
    result = {key: scale * c for key, c in row.items()}
    for key, c in pivot.items():
        result[key] = result.get(key, 0) + factor * c
    divisor = gcd(*result.values())
    return {key: c // divisor for key, c in result.items() if c}


class Simplex:
    def __init__(self) -> None:
        self.rows: dict[Column, Row] = {}  # rows are shared between copies, and never changed
        self.slacks: list[tuple[Fact, int]] = []

    def copy(self) -> Simplex:
        other = Simplex()
        other.rows, other.slacks = dict(self.rows), list(self.slacks)
        return other

    def add(self, fact: Fact) -> None:
        for sign in (1, -1) if fact.relation == "=" else (1,):
            row: Row = {m: sign * int(c) for m, c in fact.poly.items()}
            row[len(self.slacks)] = -1
            if fact.relation == ">":
                row[EPSILON] = -1
            for monomial in fact.poly:
                if monomial in self.rows:
                    row = eliminate(row, monomial, self.rows[monomial])
            self.rows[len(self.slacks)] = row
            self.slacks.append((fact, sign))

    def conflict(self, budget: Budget) -> list[Product | Multiple] | None:
        """Pivot by Bland's rule to a solution, or to Farkas's proof that there is none."""
        while negative := [
            s for s, row in self.rows.items() if type(s) is int and (row.get((), 0), row.get(EPSILON, 0)) < (0, 0)
        ]:
            budget.spend(len(self.rows) / 20)
            row = self.rows[leaving := min(negative)]
            free = [key for key in row if isinstance(key, tuple) and key]
            slacks = {key: c for key, c in row.items() if isinstance(key, int)}
            rising = [slack for slack, c in slacks.items() if c > 0]
            if not free and not rising:
                return [scaled(self.slacks[s][0], -c * self.slacks[s][1]) for s, c in slacks.items()]
            entering = max(free, key=lambda m: (len(m), m)) if free else min(rising)
            del self.rows[leaving]
            for basic, other in self.rows.items():
                if entering in other:
                    self.rows[basic] = eliminate(other, entering, row)
            self.rows[entering] = row if row[entering] < 0 else {key: -c for key, c in row.items()}
        return None

    def solution(self) -> dict[Monomial, Rational]:
        """After `conflict` found none: a value for each monomial; those left out are 0."""
        epsilon: Rational = 1
        for basic, row in self.rows.items():
            if isinstance(basic, int) and row.get(EPSILON, 0) < 0:
                epsilon = min(epsilon, Fraction(row[()], -row[EPSILON]))
        values: dict[Monomial, Rational] = {(): 1}
        for basic, row in self.rows.items():
            if isinstance(basic, tuple):
                top, bottom = row.get((), 0) + epsilon * row.get(EPSILON, 0), -row[basic]
                values[basic] = top if bottom == 1 else Fraction(top, bottom)
        return values
