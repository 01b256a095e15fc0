"""What a term means: its exact value at a point."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from workbench.kernel import numbers
from workbench.kernel.numbers import Number, Surd, Undecided, add, inverse, multiply, sign, subtract
from workbench.kernel.storage import rational_text
from workbench.kernel.terms import Claim, Term

MAX_SUMMANDS = 100_000  # in one evaluation, nested sums together

# The values of variables by name, and of opaque functions under keys such as "λ(2, 3)".
Point = Mapping[str, Number]
Standing = Literal["outside", "true", "false", "undefined"]

RELATIONS = dict(zip(("=", "!=", "<", "<=", ">", ">="), (
    operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True))  # fmt: skip


class Undefined(ArithmeticError):
    """`term` divides by zero or leaves a domain."""

    def __init__(self, term: Term) -> None:
        super().__init__(term)
        self.term = term


def evaluate(term: Term, point: Point, tick: Callable[[], object] = object) -> Any:
    """The term's Number or truth value. Raises Undefined, or Undecided. `tick` may raise, to stop a long sum."""
    return _Evaluation(point, tick).value(term, {})


def standing(claim: Claim, point: Point, tick: Callable[[], object] = object) -> Standing:
    """How the claim fares at a point, which is `outside` unless it meets the hypotheses. May raise Undecided."""
    value, known = _Evaluation(point, tick).value, dict[Term, Any]()
    try:
        if not all(value(hypothesis, known) for hypothesis in claim.hypotheses):
            return "outside"
    except Undefined:
        return "outside"
    try:
        return "true" if value(claim.goal, known) else "false"
    except Undefined:
        return "undefined"


def opaque_key(name: str, arguments: list[Number]) -> str:
    texts = [rational_text(x) for x in arguments if not isinstance(x, Surd)]
    if len(texts) < len(arguments):
        raise Undecided(f"'{name}' at an irrational argument")
    return f"{name}({', '.join(texts)})"


def _whole(x: Number) -> int | None:
    n = numbers.floor(x)
    return None if sign(subtract(x, n)) else n


class _Evaluation:
    def __init__(self, point: Point, tick: Callable[[], object]) -> None:
        self.point, self.tick, self.summands = point, tick, 0

    def value(self, term: Term, known: dict[Term, Any]) -> Any:
        """`known` starts with the bound variables, and collects each subterm's value."""
        if term not in known:
            known[term] = self._compute(term, known)
        return known[term]

    def _compute(self, term: Term, known: dict[Term, Any]) -> Any:
        values = (self.value(arg, known) for arg in term.args)  # lazy: a guard protects what follows it
        match term.op:
            case "num":
                return term.value.numerator if term.value.denominator == 1 else term.value
            case "int" | "real":
                x = self.point[term.value]
                if not isinstance(x, int | Fraction | Surd) or (term.op == "int" and _whole(x) is None):
                    raise ValueError(f"{x} is no exact value of the {term.op} variable {term.value}")
                return x
            case "and":
                return all(values)
            case "or":
                return any(values)
            case "implies":
                return not next(values) or next(values)
            case "if":
                return self.value(term.args[1 if next(values) else 2], known)
            case "defined":
                try:
                    next(values)
                except Undefined:
                    return False
                return True
            case "sum":
                return self._sum(term, known)
            case "gap":
                raise Undecided("a gap is not evaluated")
            case "call":
                return self._call(term, list(values))
        if (result := _apply(term.op, *values)) is None:
            raise Undefined(term)
        return result

    def _sum(self, term: Term, known: dict[Term, Any]) -> Number:
        index, *bounds, body = term.args
        low, high = (_whole(self.value(bound, known)) for bound in bounds)
        if low is None or high is None:
            raise Undefined(term)
        self.summands += max(high - low + 1, 0)
        if self.summands > MAX_SUMMANDS:
            raise Undecided(f"more than {MAX_SUMMANDS} summands")
        outer = {v: known[v] for v in body.free if v in known}
        result: Number = 0
        for k in range(low, high + 1):
            self.tick()
            result = add(result, self.value(body, outer | {index: k}))
        return result

    def _call(self, term: Term, arguments: list[Number]) -> Any:
        name, parameters, body, domain, _ = term.value
        known = dict(zip(parameters, arguments, strict=True))
        if not self.value(domain, known):
            raise Undefined(term)
        if body:
            return self.value(body, known)
        try:
            return self.point[opaque_key(name, arguments)]
        except KeyError as missing:
            raise Undecided(f"{missing} has no value") from None


def _apply(op: str, *xs: Any) -> Any:
    """An operator that needs all of its arguments; None where it is undefined."""
    x, y = xs[0], xs[-1]
    match op:
        case "+":
            return reduce(add, xs)
        case "*":
            return reduce(multiply, xs)
        case "neg" | "abs":
            return multiply(-1 if op == "neg" else sign(x), x)
        case "/":
            return multiply(x, inverse(y)) if sign(y) else None
        case "mod":
            return subtract(x, multiply(y, numbers.floor(multiply(x, inverse(y))))) if sign(y) else None
        case "floor":
            return numbers.floor(x)
        case "ceil":
            return -numbers.floor(multiply(-1, x))
        case "min" | "max":
            return reduce(lambda a, b: a if (sign(subtract(a, b)) < 0) == (op == "min") else b, xs)
        case "sqrt" | "^":
            return _power(x, y if op == "^" else Fraction(1, 2))
        case "even" | "odd":
            return None if (n := _whole(x)) is None else n % 2 == (op == "odd")
        case "not":
            return not x
        case "iff":
            return bool(x == y)
    return bool(RELATIONS[op](sign(subtract(x, y)), 0))


def _power(base: Number, exponent: Number) -> Number | None:
    n = _whole(exponent)
    if (sign(base) == 0 and sign(exponent) < 0) or (sign(base) < 0 and n is None):
        return None
    if n is not None:
        return numbers.power(base, n)
    if isinstance(exponent, Surd):
        raise Undecided("an irrational exponent")
    return numbers.power(numbers.root(base, exponent.denominator), exponent.numerator)
