"""Confirming a link: by expansion, by the prover, or on SymPy's word."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from inspect import CO_GENERATOR
from time import monotonic
from types import FrameType
from typing import Any

from workbench.audit.reading import is_known
from workbench.audit.values import CONSTANTS, counters
from workbench.kernel.algebra import Algebra
from workbench.kernel.domains import domain
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import TRUE, Claim, Term, number, substitute, subterms, variable
from workbench.prover import Outcome, decide


def expands_alike(link: Term) -> bool:
    """Whether the two sides are one polynomial, or the two statements the same comparisons of polynomials."""
    algebra, (left, right) = Algebra(), link.args
    with suppress(Undecided):
        if left.boolean:
            return algebra.formula(left) == algebra.formula(right)
        return link.op in ("=", "<=", ">=") and algebra.poly(left) == algebra.poly(right)
    return False


def is_transcendental(link: Term) -> bool:
    """Whether it has a function or constant that the prover would take for an arbitrary one."""
    return any(map(is_known, subterms(link))) or any(v.op == "real" and v.value in CONSTANTS for v in link.free)


def claim_of(link: Term, hypotheses: Sequence[Term]) -> Claim:
    """The link wherever its sides are defined, and its sums have whole bounds in their order."""
    sums = [term for term in subterms(link) if term.op == "sum" and term.free <= link.free]
    ordered = [Term("<=", term.args[1], Term("+", term.args[2], number(1))) for term in sums]
    whole = {v: variable(v.value, integer=True) for term in sums for v in term.args[1:3] if v.op == "real"}
    partial = any(term.free and term.op != "sum" and domain(term) is not TRUE for term in subterms(link))
    defined = [Term("defined", link)] if partial else []
    return Claim(tuple(substitute(h, whole) for h in (*hypotheses, *ordered, *defined)), substitute(link, whole))


def ask_prover(link: Term, hypotheses: Sequence[Term], timeout: float) -> Outcome:
    claim = claim_of(link, hypotheses)
    return decide(claim, timeout, example=bool(hypotheses) and len(claim.hypotheses) > len(hypotheses))


class _Overdue(BaseException):
    """Not an Exception, since SymPy catches those."""


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Leaves the block once its time is up. SymPy has no timeout, and signals are for one thread on Unix only."""
    deadline, earlier = monotonic() + seconds, sys.getprofile()

    def watch(frame: FrameType, event: str, _argument: object) -> None:
        # Python would ignore an exception in a generator that is being collected, or in a callback.
        if (
            event == "call"
            and monotonic() > deadline
            and not frame.f_code.co_flags & CO_GENERATOR
            and "sympy" in frame.f_code.co_filename
        ):
            raise _Overdue

    try:
        sys.setprofile(watch)
        yield
    except _Overdue:
        pass
    finally:
        sys.setprofile(earlier if callable(earlier) else None)


def sympy_confirms(equation: Term, constants: Collection[str], timeout: float) -> bool:
    """Whether SymPy brings the difference to 0. It errs at times, so ask only about what holds at sample points."""
    import sympy

    whole, meanings = counters(equation), {"e": sympy.E, "π": sympy.pi}
    counts = {x.args[0] for x in subterms(equation) if is_known(x) and x.value.name == "factorial"}
    for x in subterms(equation):  # `claim_of` has the same convention for sums
        if x.op == "sum" and x.args[1].op == "num":
            counts |= {x.args[2]} if x.args[1].value >= 1 else set()
        elif is_known(x) and x.value.name == "binomial":
            counts.add(x.args[0])

    def symbol(v: Term) -> Any:
        if v.op == "real" and v.value in constants:
            return meanings[v.value]
        integer = v.op == "int" or v.value in whole
        return sympy.Symbol(v.value, real=True, integer=integer or None, nonnegative=v in counts or None)

    def exponential(x: Any) -> Any:
        return sympy.cancel(sympy.expand(x.rewrite(sympy.exp)))

    ways = (sympy.expand, sympy.cancel, sympy.combsimp, exponential, sympy.simplify)
    logarithmic = any(is_known(x) and x.value.name in ("ln", "log") for x in subterms(equation))
    with suppress(Exception), _within(timeout):  # SymPy raises all kinds of errors on what it cannot do
        sides = [
            [_to_sympy(side, symbol, logarithm) for side in equation.args]
            for logarithm in (sympy.log, _split_logarithm)[: 1 + logarithmic]
        ]
        differences = [(left - right).doit() for left, right in sides]
        return any(way(difference) == 0 for way in ways for difference in differences)
    return False


def _split_logarithm(x: Any) -> Any:
    """Where log(x) is defined it is log|x|, which splits over the factors of x whatever their signs."""
    import sympy

    def split(x: Any) -> Any:
        if x.is_Mul:
            return sympy.Add(*map(split, x.args))
        if x.is_Pow or isinstance(x, sympy.exp):
            return x.exp * split(x.base)
        if x.is_Rational and x:
            return sympy.Add(*(k * sympy.log(p) for p, k in sympy.factorrat(abs(x), limit=1000).items()))
        return split(x.args[0]) if isinstance(x, sympy.Abs) else sympy.log(sympy.Abs(x))

    return split(sympy.factor(x))


def _to_sympy(term: Term, symbol: Callable[[Term], Any], logarithm: Callable[[Any], Any]) -> Any:
    import sympy

    op, xs = term.op, [_to_sympy(arg, symbol, logarithm) for arg in term.args]
    match op:
        case "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        case "int" | "real":
            return symbol(term)
        case "neg":
            return -xs[0]
        case "/":
            return xs[0] / xs[1]
        case "sum":
            return sympy.Sum(xs[3], tuple(xs[:3]))
        case "call" if term.value.name in ("ln", "log"):
            return logarithm(*xs)
        case "call" if is_known(term):
            return getattr(sympy, term.value.name.replace("arc", "a"))(*xs)
        case "call":
            return sympy.Function(term.value.name, real=True)(*xs)
        case "+" | "*" | "^":
            return reduce({"+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow}[op], xs)
    return {"sqrt": sympy.sqrt, "abs": sympy.Abs}[op](*xs)  # the piecewise operators are left to the prover
