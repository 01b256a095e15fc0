"""Values at sample points: exact where they are rational, and enclosed in an interval where they are not."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any, NamedTuple

from mpmath.ctx_iv import MPIntervalContext

from workbench.audit.reading import is_known
from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Term, number, subterms

MAX_BITS = 20_000
MAX_STEPS = 20_000  # in one evaluation
FAMILIES = ("whole numbers", "values between 0 and 1", "positive values", "values of either sign")

iv = MPIntervalContext()
iv.prec = 160
CONSTANTS = {"e": +iv.e, "π": +iv.pi}
IMAGINARY = iv.mpc(0, 1)
Value = Any  # a Fraction, a truth value, or a real or complex interval


class NoValue(ArithmeticError):
    """The term is undefined at the point, or too hard to evaluate there."""


class Sample(dict[str, Value]):
    """A point that makes up values as they are asked for. A name gets the same value in every formula."""

    def __init__(self, family: str, count: int, integers: frozenset[str], fixed: Mapping[str, Value]) -> None:
        super().__init__(fixed)
        self.family, self.count, self.integers = family, count, integers

    def __missing__(self, name: str) -> Fraction:
        random, kind = Random(f"{self.family} {self.count} {name}"), FAMILIES.index(self.family)
        if name in self.integers or not kind:
            x = Fraction(random.randint(2, 9 if kind else 14))
        else:
            x = Fraction(random.randint(1, 96), 97) + (kind > 1) * random.randrange(3 ** (1 + self.count % 4))
            x *= random.choice((1, -1)) if kind == 3 else 1
        self[name] = x
        return x


def counters(*terms: Term) -> frozenset[str]:
    """The variables that have to be whole numbers."""
    parts = list[Term]()
    for term in subterms(*terms):
        if term.op == "sum":
            parts += term.args[1:3]
        elif term.op in ("int", "even", "odd") or (is_known(term) and term.value.name in ("binomial", "factorial")):
            parts.append(term)
    return frozenset(v.value for part in parts for v in part.free)


def value(term: Term, point: Mapping[str, Value]) -> Value:
    try:
        return _Evaluation(point).value(term, {})
    except (ArithmeticError, Undecided, Undefined, ValueError, TypeError, AttributeError, NotImplementedError) as error:
        raise NoValue from error  # mpmath has several ways to say that it has no complex version of a function


def holds(formula: Term, point: Mapping[str, Value]) -> bool | None:
    """False is rigorous. True means, for an equation of irrational numbers, that 25 digits agree."""
    try:
        return bool(value(formula, point))
    except NoValue:
        return None


class Trial(NamedTuple):
    point: Sample
    holds: bool


def trials(
    formula: Term, fixed: Mapping[str, Value], hypotheses: Sequence[Term] = (), each: int = 4
) -> Iterator[Trial]:
    """The formula at a few points of each family, out of those that meet the hypotheses and give it a value."""
    integers = counters(formula, *hypotheses)
    for family in FAMILIES if formula.free or any(part.op == "call" for part in subterms(formula)) else FAMILIES[:1]:
        found = 0
        for count in range(3 * each):
            point = Sample(family, count, integers, fixed)
            if all(holds(h, point) for h in hypotheses) and (truth := holds(formula, point)) is not None:
                yield Trial(point, truth)
                if (found := found + 1) == each:
                    break


def always(formula: Term, fixed: Mapping[str, Value], each: int = 4) -> bool:
    """Whether it holds at all the sample points where it has a value, and there are some."""
    results = (trial.holds for trial in trials(formula, fixed, each=each))
    return next(results, False) and all(results)


def smaller(formula: Term, hypotheses: Sequence[Term], failure: Sample) -> Sample:
    """Small positive numbers at which it still fails, since an author's unstated hypotheses most often allow those."""

    def lowered(point: Sample, names: Sequence[str]) -> Sample:
        kept = {name: x for name, x in point.items() if name in names or "(" not in name or name in variables}
        for name in [*names] * 2:
            for x in map(Fraction, ("1", "2", "3", "4", "5", "1/2", "1/3")):
                trial = Sample(point.family, point.count, point.integers, {**kept, name: x})
                whole = x.denominator == 1 or name not in point.integers
                if whole and holds(formula, trial) is False and all(holds(h, trial) for h in hypotheses):
                    point, kept[name] = trial, x
                    break
        return point

    variables = sorted({v.value for term in (formula, *hypotheses) for v in term.free})
    point = lowered(failure, [name for name in variables if isinstance(failure[name], Fraction)])
    return lowered(point, [name for name in point if name not in variables and name not in CONSTANTS])


def digits(x: Value) -> str:
    return str(x) if isinstance(x, Fraction) else f"≈ {float(x.mid):.6g}"


def _interval(x: Value) -> Value:
    return iv.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def _alike(xs: Sequence[Value]) -> Sequence[Value]:
    return xs if all(isinstance(x, Fraction) for x in xs) else [_interval(x) for x in xs]


def _sign(x: Value) -> int:
    """Of an interval that is tight around 0, the sign is taken to be 0."""
    if isinstance(x, Fraction):
        return (x > 0) - (x < 0)
    if isinstance(x, iv.mpc):
        return _sign(abs(x))
    if x.a > 0 or x.b < 0:
        return 1 if x.a > 0 else -1
    if x.delta < 1e-25:
        return 0
    raise NoValue


def _positive(x: Value) -> Value:
    if _sign(x) <= 0:
        raise NoValue
    return _interval(x)


def _count(x: Value, least: int = 0) -> int:
    if not isinstance(x, Fraction) or x.denominator > 1 or not least <= x <= 2_000:
        raise NoValue
    return x.numerator


def _quotient(x: Value, y: Value) -> Value:
    if not _sign(y):
        raise NoValue
    x, y = _alike((x, y))
    return x / y


def _exp(x: Value) -> Value:
    if abs(x := _interval(x)).b > MAX_BITS:
        raise NoValue
    return iv.exp(x)


def _power(x: Value, y: Value) -> Value:
    if isinstance(y, Fraction) and y.denominator == 1:
        bits = x.numerator.bit_length() + x.denominator.bit_length() if isinstance(x, Fraction) else 4
        if abs(y) * bits > MAX_BITS or (y < 0 and not _sign(x)):
            raise NoValue
        return x**y.numerator
    if isinstance(x, Fraction) and not x and _sign(y) > 0:
        return x
    if y == Fraction(1, 2) and isinstance(x, Fraction) and x > 0:
        root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
        return root if root * root == x else iv.sqrt(_interval(x))
    return _exp(iv.log(_positive(x)) * _interval(y))


def _known(name: str, x: Value, y: Value) -> Value:
    match name:
        case "factorial":
            return Fraction(math.factorial(_count(x)))
        case "binomial":
            return Fraction(math.comb(_count(x, _count(y, -1)), y.numerator) if y >= 0 else 0)
        case "ln" | "log":
            return iv.log(_positive(x))
        case "exp":
            return _exp(x)
    if abs(x := _interval(x)).b > MAX_BITS:
        raise NoValue
    if name.startswith("arc"):
        other = iv.mpf(1) if name == "arctan" else iv.sqrt(_positive(1 - x * x))
        return iv.pi / 2 - iv.atan2(x, other) if name == "arccos" else iv.atan2(x, other)
    if name.endswith("h"):
        sine, cosine = (iv.exp(x) - iv.exp(-x)) / 2, (iv.exp(x) + iv.exp(-x)) / 2
    else:
        sine, cosine = iv.sin(x), iv.cos(x)
    ratios = {"sin": (sine, 1), "cos": (cosine, 1), "tan": (sine, cosine), "cot": (cosine, sine)}
    top, bottom = (ratios | {"sec": (1, cosine), "csc": (1, sine)})[name[:3]]
    return _quotient(top, iv.convert(bottom))


class _Evaluation:
    def __init__(self, point: Mapping[str, Value]) -> None:
        self.point, self.steps = point, 0

    def value(self, term: Term, known: dict[Term, Value]) -> Value:
        if term not in known:
            self.steps += 1
            x = known[term] = self._compute(term, known)
            if self.steps > MAX_STEPS or (isinstance(x, Fraction) and x.numerator.bit_length() > MAX_BITS):
                raise NoValue
        return known[term]

    def _compute(self, term: Term, known: dict[Term, Value]) -> Value:
        op, lazy = term.op, (self.value(arg, known) for arg in term.args)
        match op:
            case "num":
                return term.value
            case "int" | "real":
                return self.point[term.value]
            case "and" | "or":
                return (all if op == "and" else any)(lazy)
            case "if":
                return self.value(term.args[1 if next(lazy) else 2], known)
            case "sum":
                index, *bounds, body = term.args
                low, high = (_count(self.value(bound, known), -2_000) for bound in bounds)
                if high < low - 1:  # authors do not mean their formulas to hold there
                    raise NoValue
                outer = {v: known[v] for v in body.free if v in known}
                summands = [self.value(body, outer | {index: Fraction(k)}) for k in range(low, high + 1)]
                return reduce(lambda x, y: x + y, _alike([Fraction(0), *summands]))
        xs = list(lazy)
        match op:
            case "+":
                return reduce(lambda x, y: x + y, _alike(xs))
            case "*":
                return reduce(lambda x, y: x * y, _alike(xs))
            case "neg":
                return -xs[0]
            case "abs":
                return abs(xs[0])
            case "/":
                return _quotient(*xs)
            case "^" | "sqrt":
                return _power(xs[0], xs[1] if op == "^" else Fraction(1, 2))
            case "call" if is_known(term):
                return _known(term.value.name, xs[0], xs[-1])
            case "call":
                return self.point[f"{term.value.name}({', '.join(map(digits, xs))})"]
            case "not":
                return not xs[0]
            case "iff" | "implies":
                return xs[0] == xs[1] or (op == "implies" and xs[1])
        if op in RELATIONS:
            x, y = _alike(xs)
            return RELATIONS[op](_sign(x - y), 0)
        result = evaluate(Term(op, *map(number, xs)), {})
        return result if term.boolean else Fraction(result)
