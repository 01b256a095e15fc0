"""The linear inequalities that hypotheses imply at integer points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, isqrt, lcm

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.terms import Term, conjuncts, number, unfold

Row = tuple[int, ...]  # (c_1, ..., c_n, c) says that c_1 x_1 + ... + c_n x_n + c >= 0

# A weighted sum of ONE, variables and other terms. A term that may be undefined stays in it, even with weight 0.
Form = dict[Term, Fraction]

ONE = number(1)
MAX_RELAXATIONS = 256  # steps spent on one inequality; each abs, min or max doubles them
MAX_WEIGHT = 1 << 256  # of a variable in a row; elimination multiplies weights together
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "=", "=": "!="}
DIRECTIONS = {"<": (-1,), "<=": (-1,), ">": (1,), ">=": (1,), "=": (1, -1)}


def separate(hypotheses: Iterable[Term], names: Sequence[str]) -> tuple[frozenset[Row], tuple[Term, ...]]:
    """Rows, and the conditions left over: an integer point meets the hypotheses just when it meets both."""
    rows: set[Row] = set()
    rest = []
    for condition in conjuncts(*hypotheses):
        implied, equivalent = _implied(condition, tuple(names))
        rows.update(implied)
        if not equivalent:
            rest.append(condition)
    return frozenset(rows), tuple(rest)


def between(index: int, low: int, high: int, dimension: int) -> tuple[Row, Row]:
    unit = [int(i == index) for i in range(dimension)]
    return (*unit, -low), (*(-c for c in unit), high)


@lru_cache(maxsize=4096)
def _implied(condition: Term, names: tuple[str, ...]) -> tuple[tuple[Row, ...], bool]:
    """Rows that hold wherever the condition does, and whether they say all that it says."""
    op, args = condition.op, condition.args
    if op == "call" and condition.value.body:
        parts = (unfold(condition, part) for part in (condition.value.domain, condition.value.body))
        return tuple(separate(parts, names)[0]), False
    if op == "not" and args[0].op in OPPOSITES:
        op, args = OPPOSITES[args[0].op], args[0].args
    if op not in DIRECTIONS:
        return (), False
    differences = [_combine((s, _form(args[0])), (-s, _form(args[1]))) for s in DIRECTIONS[op]]
    rows = [_row(form, op in ("<", ">"), names) for each in differences for form in _relax(each)]
    kept = tuple(row for row in rows if all(abs(c) <= MAX_WEIGHT for c in row[:-1]))
    return kept, len(kept) == len(rows) and all(map(_is_linear, differences[0]))


def _is_linear(term: Term) -> bool:
    return term is ONE or term.op in ("int", "real")


def _combine(*parts: tuple[int | Fraction, Form]) -> Form:
    total: Form = {}
    for weight, form in parts:
        for term, c in form.items():
            total[term] = total.get(term, 0) + weight * c
    return total


def constant(term: Term) -> Fraction | None:
    try:
        value = None if term.free else evaluate(term, {})
    except (Undefined, Undecided):
        return None
    return Fraction(value) if is_rational(value) else None


@lru_cache(maxsize=4096)
def _form(term: Term) -> Form:
    if (value := constant(term)) is not None:
        return {ONE: value}
    match term.op:
        case "+":
            return _combine(*((1, _form(arg)) for arg in term.args))
        case "neg":
            return _combine((-1, _form(term.args[0])))
        case "/" if divisor := constant(term.args[1]):
            return _combine((1 / divisor, _form(term.args[0])))
        case "*":
            weight, factors = Fraction(1), []
            for arg in term.args:
                if (value := constant(arg)) is None:
                    factors.append(arg)
                else:
                    weight *= value
            if len(factors) == 2 and factors[0] is factors[1]:
                return {Term("^", factors[0], number(2)): weight}
            if len(factors) == 1:
                return _combine((weight, _form(factors[0])))
        case "call" if term.value.body:
            return _form(unfold(term, term.value.body)) | {term: Fraction(0)}
    return {term: Fraction(1)}


def _relax(form: Form) -> Iterator[Form]:
    """Linear forms that are non-negative (or positive) wherever this one is."""
    pending = [form, *_ball(form)]
    for _ in range(MAX_RELAXATIONS):
        if not pending:
            return
        form = pending.pop()
        if term := next((t for t, c in form.items() if c and not _is_linear(t)), None):
            others = {t: c for t, c in form.items() if t is not term}
            pending += [_combine((1, others), (form[term], bound)) for bound in _bounds(term, upper=form[term] > 0)]
        else:
            yield form


def _bounds(term: Term, upper: bool) -> list[Form]:
    """Forms that are nowhere below the term or, if not `upper`, nowhere above it."""
    match term.op, upper:
        case ("min", True) | ("max", False) | ("floor", True) | ("ceil", False):
            return [_form(arg) for arg in term.args]
        case ("floor", False) | ("ceil", True):
            return [_combine((1, _form(term.args[0])), (1 if upper else -1, _form(ONE)))]
        case "abs", False:
            return [_combine((s, _form(term.args[0]))) for s in (1, -1)]
    return [{}] if _is_square(term) and not upper else []


def _is_square(term: Term) -> bool:
    return term.op == "^" and constant(term.args[1]) == 2


def _ball(form: Form) -> Iterator[Form]:
    """If a sum of squares is at most a constant, then so is each square. The forms given are positive."""
    squares = {term: -c for term, c in form.items() if c and term is not ONE}
    if all(_is_square(term) and c > 0 for term, c in squares.items()):
        for term, c in squares.items():
            base, radius = term.args[0], isqrt(max(form.get(ONE, 0) // c, 0))
            margin = Fraction(1, 2) if _is_linear(base) else 1
            yield from (_combine((s, _form(base)), (radius + margin, _form(ONE))) for s in (1, -1))


def _row(form: Form, strict: bool, names: Sequence[str]) -> Row:
    scale = lcm(*(c.denominator for c in form.values()))
    weights = dict.fromkeys(names, 0)
    for term, c in form.items():
        if c and term is not ONE:
            weights[term.value] += int(c * scale)
    divisor = gcd(*weights.values()) or 1
    return (*(c // divisor for c in weights.values()), (int(form.get(ONE, 0) * scale) - strict) // divisor)
