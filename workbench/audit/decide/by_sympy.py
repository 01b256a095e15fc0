"""What SymPy says of an equation that the prover cannot decide. It errs at times, so its word alone is never enough."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from inspect import CO_GENERATOR
from random import Random
from time import monotonic
from types import FrameType
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from workbench.audit.decide.samples import Sample, approximately
from workbench.audit.interpret.sorts import IMAGINARY_UNITS
from workbench.audit.interpret.terms import counters, operators_in, with_constants
from workbench.kernel.terms import Term, minus, subterms
from workbench.notation.symbolic import to_sympy

_PIECEWISE = {"min", "max", "if", "floor", "ceil", "mod"}  # these are left to the prover


class _Overdue(BaseException):
    """Not an Exception, since SymPy catches those."""


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Leaves the block once its time is up. SymPy has no timeout, and signals are for one thread on Unix only."""
    deadline, earlier = monotonic() + seconds, sys.gettrace()

    def watch(frame: FrameType, _event: str, _argument: object) -> None:
        # Python would ignore an exception in a generator that is being collected, or in a callback.
        if monotonic() > deadline and not frame.f_code.co_flags & CO_GENERATOR and "sympy" in frame.f_code.co_filename:
            raise _Overdue

    try:
        sys.settrace(watch)
        yield
    except _Overdue:
        pass
    finally:
        sys.settrace(earlier)


def simplifies_to_zero(equation: Term, constants: Collection[str], timeout: float) -> bool:
    """Whether SymPy brings the difference of the sides to 0."""
    operators = operators_in(equation)
    if operators & _PIECEWISE:
        return False

    def exponential(x: Any) -> Any:
        return sympy.cancel(sympy.expand(x.rewrite(sympy.exp)))

    def simplified(x: Any) -> Any:
        # On a sum that SymPy could not work out, `simplify` tries again and again until the time is up.
        return sympy.simplify(x, doit=False) if x.has(sympy.Sum) else sympy.simplify(x)

    ways = (sympy.expand, sympy.cancel, sympy.combsimp, exponential, simplified)
    logarithms = (sympy.log, _split_logarithm) if "log" in operators else (sympy.log,)
    with suppress(Exception), _within(timeout):  # SymPy raises all kinds of errors on what it cannot do
        gap, symbols = to_sympy(with_constants(minus(*equation.args), constants)), _symbols(equation)
        differences = [_evaluated(gap, symbols, logarithm).doit() for logarithm in logarithms]
        return any(way(difference) == 0 for way in ways for difference in differences)
    return False


def agree_if_complex(equation: Term, names: Collection[str], point: Sample, timeout: float) -> bool | None:
    """With these letters off the real line, where the kernel has no numbers. None if SymPy finds no values."""

    def number(name: str) -> Any:
        if name in names and name in IMAGINARY_UNITS:
            return sympy.I
        x = sympy.Float(sympy.Rational(approximately(point[name])), 30)
        return x + sympy.I * (x + 1) if name in names else sympy.Integer(x) if name in point.integers else x

    with suppress(Exception), _within(timeout):
        values = {to_sympy(x): number(x.value) for x in equation.free}
        sides = [_evaluated(to_sympy(side), values, sympy.log).doit() for side in equation.args]
        left, right = (complex(side.replace(lambda x: isinstance(x, AppliedUndef), _some_value)) for side in sides)
        return abs(left - right) <= 1e-9 * (1 + abs(left))
    return None


def _some_value(call: Any) -> Any:
    """For an opaque function: another for each name, and with no law that an author would use."""
    weights = Random(call.name)
    return 2 + sympy.exp(sum(x * weights.uniform(0.1, 0.3) for x in call.args))


def _symbols(equation: Term) -> dict[Any, Any]:
    """Each variable, with what is known of it wherever the equation has a value."""
    whole, natural = counters(equation), set[Term]()
    for part in subterms(equation):
        if part.op in ("factorial", "binomial"):
            natural.add(part.args[0])
        elif part.operator.unrolled and part.args[1].op == "num" and part.args[1].value >= 1:
            natural.add(part.args[2])  # a range is at worst empty
    return {
        to_sympy(x): sympy.Symbol(
            x.value, real=True, integer=x.value in whole or None, nonnegative=x in natural or None
        )
        for x in equation.free
    }


def _evaluated(x: Any, values: Mapping[Any, Any], logarithm: Callable[[Any], Any]) -> Any:
    """Built anew, so that SymPy simplifies as it goes."""
    if x.is_Atom:
        return values.get(x, x)
    if isinstance(x, sympy.Sum | sympy.Product):
        ((index, first, last),) = x.limits
        if isinstance(last, sympy.Max):  # the guard against reversed bounds, which a link does not speak of
            last = next((bound for bound in last.args if (bound - first + 1).doit().expand() != 0), last)
        inner = {symbol: y for symbol, y in values.items() if symbol != index}
        bounds = (_evaluated(bound, values, logarithm) for bound in (first, last))
        return x.func(_evaluated(x.function, inner, logarithm), (index, *bounds))
    arguments = [_evaluated(arg, values, logarithm) for arg in x.args]
    return logarithm(*arguments) if isinstance(x, sympy.log) else x.func(*arguments)


def _split_logarithm(x: Any) -> Any:
    """Where log(x) is defined it is log|x|, which splits over the factors of x whatever their signs."""

    def split(x: Any) -> Any:
        if x.is_Mul:
            return sympy.Add(*map(split, x.args))
        if x.is_Pow or isinstance(x, sympy.exp):
            return x.exp * split(x.base)
        if x.is_Rational and x:
            return sympy.Add(*(k * sympy.log(p) for p, k in sympy.factorrat(abs(x), limit=1000).items()))
        return split(x.args[0]) if isinstance(x, sympy.Abs) else sympy.log(sympy.Abs(x))

    return split(sympy.factor(x))
