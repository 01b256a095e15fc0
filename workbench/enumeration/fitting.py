"""A polynomial or quasi-polynomial through the rows of a table, found exactly and confirmed on rows it did not use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import zip_longest
from math import floor, lcm
from typing import NamedTuple

from workbench.errors import InputError, InternalError
from workbench.grid.question import MAX_CASES, GridFindings, Question
from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import Rational
from workbench.kernel.terms import Term, number, variable
from workbench.notation import number_term, to_text

MAX_PERIOD, MAX_DEGREE = 120, 16
SPARE_ROWS = 3  # that confirm a formula, at the least. Each residue has one too.

Polynomial = list[Fraction]  # the coefficients, from the constant up


class FittedFormula(NamedTuple):
    """It gives every row from `first` to `last`. So many were `used` to find it, and the others `confirmed` it."""

    formula: str
    variable: str
    period: int
    degree: int
    first: int
    last: int
    used: int
    confirmed: int


def formulas(question: Question, found: GridFindings) -> dict[str, FittedFormula | None]:
    """For the columns of a table by one number, which is called n unless it is a variable."""
    (by,) = question.by
    n = by if by.op in ("int", "real") and by.value.isidentifier() else variable("n", integer=True)
    if any(key is not None and key.denominator != 1 for (key,) in found.cases):
        raise InputError(f"--fit needs whole numbers, and {to_text(by)} takes other values")
    cases = {int(key): case for (key,), case in found.cases.items() if key is not None}
    rows = range(min(cases, default=0), max(cases, default=-1) + 1)  # a row without points counts 0
    if rows.stop - rows.start > MAX_CASES:
        raise InputError(f"--fit takes at most {MAX_CASES:,} rows, and the values of {to_text(by)} are further apart")
    columns: dict[str, Mapping[int, Rational]] = {"points": {k: cases[k].points if k in cases else 0 for k in rows}}
    if found.violations:
        columns["violations"] = {k: cases[k].violations if k in cases else 0 for k in rows}
    for side, name in enumerate(("minimum", "maximum") if question.by_case else ()):
        columns[name] = {int(key): ends[side] for (key,), ends in found.case_extremes.items() if key is not None}
    return {name: fit(column, n) for name, column in columns.items()}


def fit(values: Mapping[int, Rational], n: Term) -> FittedFormula | None:
    """The formula with the fewest coefficients. Failing one for all rows, it may miss some in the first quarter."""
    rows = sorted(values)
    if not (found := list(_candidates(values, rows))):
        return None
    start, period, degree, pieces = next((each for each in found if each[0] == rows[0]), found[0])
    rows = [row for row in rows if row >= start]
    term = _formula(pieces, period, n, whole=all(values[row].denominator == 1 for row in rows))
    if any(evaluate(term, {n.value: row}) != values[row] for row in rows):
        raise InternalError(f"the formula {to_text(term)} does not give the table that it was fitted to")
    used = len(pieces) * (degree + 1)
    return FittedFormula(to_text(term), n.value, period, degree, rows[0], rows[-1], used, len(rows) - used)


def _candidates(
    values: Mapping[int, Rational], rows: list[int]
) -> Iterator[tuple[int, int, int, dict[int, Polynomial]]]:
    """First row, period, degree and the polynomial of each residue, up to the first formula that gives every row."""

    @cache
    def by_residue(period: int) -> dict[int, list[int]]:
        classes: dict[int, list[int]] = {}
        for row in rows:
            classes.setdefault(row % period, []).append(row)
        return classes

    shapes = [(period, degree) for period in range(1, MAX_PERIOD + 1) for degree in range(MAX_DEGREE + 1)]
    for period, degree in sorted(shapes, key=lambda shape: shape[0] * (shape[1] + 1)):
        classes = by_residue(period)
        if len(rows) < SPARE_ROWS or min(map(len, classes.values())) < degree + 2:
            continue
        pieces, start, latest = {}, rows[0], rows[len(rows) // 4]
        for residue, members in classes.items():
            pieces[residue] = piece = _interpolated(members[-degree - 1 :], values)
            misses = (row for row in reversed(members[: -degree - 1]) if _value(piece, row) != values[row])
            if (start := max(start, next(misses, start - 1) + 1)) > latest:
                break
        else:
            spare = [sum(row >= start for row in members) - degree - 1 for members in classes.values()]
            caution = 1 if start == rows[0] else 2  # leaving rows out is one more way to fit by chance
            if min(spare) >= caution and sum(spare) >= caution * SPARE_ROWS:
                yield start, period, degree, pieces
                if start == rows[0]:
                    return


def _interpolated(rows: Sequence[int], values: Mapping[int, Rational]) -> Polynomial:
    """By Newton's method: each new row adds a multiple of the polynomial that vanishes at those before it."""
    result, vanishing = Polynomial(), [Fraction(1)]
    for row in rows:
        weight = (values[row] - _value(result, row)) / _value(vanishing, row)
        result = [a + weight * b for a, b in zip_longest(result, vanishing, fillvalue=Fraction(0))]
        vanishing = [a - row * b for a, b in zip([Fraction(0), *vanishing], [*vanishing, Fraction(0)], strict=True)]
    return result


def _value(polynomial: Polynomial, x: int) -> Fraction:
    total = Fraction(0)
    for coefficient in reversed(polynomial):
        total = total * x + coefficient
    return total


def _formula(pieces: dict[int, Polynomial], period: int, n: Term, whole: bool) -> Term:
    """Over one denominator. Constants that differ by less than 1 are left to a floor."""
    columns = [dict(zip(pieces, column, strict=True)) for column in zip(*pieces.values(), strict=True)]
    constants = columns[0].values()
    if rounded := whole and 0 < max(constants) - min(constants) < 1:
        scale = lcm(*(c.denominator for column in columns[1:] for c in column.values()))
        columns[0] = dict.fromkeys(pieces, Fraction(floor(max(constants) * scale), scale))
    scale = lcm(*(c.denominator for column in columns for c in column.values()))
    total = None
    for power, column in reversed(list(enumerate(columns))):
        if any(column.values()):
            sign = -1 if total and max(column.values()) <= 0 else 1
            coefficient = _periodic({r: int(c * scale * sign) for r, c in column.items()}, period, n)
            term = _times_power(coefficient, n, power)
            total = term if total is None else _added(total, Term("neg", term) if sign < 0 else term)
    total = total or number(0)
    quotient = total if scale == 1 else Term("/", total, number(scale))
    return Term("floor", quotient) if rounded else quotient


def _added(total: Term, term: Term) -> Term:
    return Term("+", *(total.args if total.op == "+" else [total]), term)


def _times_power(coefficient: Term, n: Term, power: int) -> Term:
    if power == 0:
        return coefficient
    monomial = n if power == 1 else Term("^", n, number(power))
    if coefficient is number_term(-1):
        return Term("neg", monomial)
    return monomial if coefficient is number(1) else Term("*", coefficient, monomial)


def _periodic(values: dict[int, int], period: int, n: Term) -> Term:
    """A number that depends on n modulo the period, or modulo the least divisor of it that will do."""
    for modulus in (d for d in range(1, period + 1) if period % d == 0):
        reduced = {residue % modulus: x for residue, x in sorted(values.items())}
        if all(reduced[residue % modulus] == x for residue, x in values.items()):
            break
    residues: dict[int, list[int]] = {}
    for residue, x in sorted(reduced.items()):
        residues.setdefault(x, []).append(residue)
    *special, commonest = sorted(residues, key=lambda x: len(residues[x]))
    term = number_term(commonest)
    for x in reversed(special):
        tests = [Term("=", Term("mod", n, number(modulus)), number(residue)) for residue in residues[x]]
        term = Term("if", tests[0] if len(tests) == 1 else Term("or", *tests), number_term(x), term)
    return term
