"""How large a formula may be. Definitions count as if unfolded, since that is what their readers do."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from workbench.kernel.terms import Definition, Term, spelled_out
from workbench.notation.errors import NotationError

MAX_LENGTH = 50_000  # characters
MAX_DIGITS = 1_000  # in one number
MAX_DEPTH = 100  # leaves a recursive reader six frames a level under Python's default limit
FRAMES = 20 * MAX_DEPTH  # what the parser may need: it takes more of them for a level
MAX_SIZE = 100_000  # operators and operands
MAX_EXPONENT = 100_000  # constant exponents, multiplied where powers are nested

TOO_DEEP = f"the formula is nested more than {MAX_DEPTH} levels deep"
_TOO_LARGE = f"with its definitions written out, the formula has more than {MAX_SIZE:,} symbols"

_ESTIMATES: dict[str, Callable[..., float]] = {
    "+": lambda *xs: sum(xs),
    "*": lambda *xs: math.prod(xs),
    "min": lambda *xs: min(xs),
    "max": lambda *xs: max(xs),
    "neg": operator.neg,
    "/": operator.truediv,
    "mod": operator.mod,
    "^": math.pow,
    "sqrt": math.sqrt,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
}


class _Extent(NamedTuple):
    depth: int = 1
    size: int = 1
    exponent: float = 1
    estimate: float | None = None  # of a constant; it only ever decides a refusal, so a float will do


class Gauge:
    """Refuses terms that are past a limit. It remembers what it has measured, so a parser can ask at every node."""

    def __init__(self) -> None:
        self._known: dict[Term, _Extent] = {}
        self._calls: dict[tuple[Definition, tuple[_Extent, ...]], list[_Extent]] = {}
        self._max_exponent: float = MAX_EXPONENT
        self._unfolded_so_far = 0  # stops a long sum of large calls before its last summand has been measured

    def check(self, term: Term) -> Term:
        self._measure(term, self._known, 1)
        return term

    @contextmanager
    def under_a_modulus(self) -> Iterator[None]:
        """An exponent may be large here. The remainder is measured afterwards, and refused unless it is a constant."""
        outside = self._known, self._calls, self._max_exponent
        self._known, self._calls, self._max_exponent = {}, {}, math.inf
        try:
            yield
        finally:
            self._known, self._calls, self._max_exponent = outside

    def _measure(self, term: Term, known: dict[Term, _Extent], level: int) -> _Extent:
        if term in known:
            return known[term]
        if level > MAX_DEPTH:
            raise NotationError(TOO_DEEP)
        if term.op == "mod" and (remainder := spelled_out(term)):  # its powers are never written out
            return self._measure(remainder, known, level)
        parts = [self._measure(arg, known, level + 1) for arg in term.args]
        unfolded = self._unfolded(term.value, tuple(parts), level + 1) if term.op == "call" else []
        size = 1 + max(sum(part.size for part in parts), sum(part.size for part in unfolded))
        parts += unfolded
        depth = 1 + max((part.depth for part in parts), default=0)
        exponent = max((part.exponent for part in parts), default=1)
        if term.op == "^" and parts[1].estimate is not None:
            exponent = parts[0].exponent * max(abs(parts[1].estimate), 1)
        if depth > MAX_DEPTH:
            raise NotationError(TOO_DEEP)
        if max(size, self._unfolded_so_far) > MAX_SIZE:
            raise NotationError(_TOO_LARGE)
        if exponent > self._max_exponent:
            raise NotationError(f"the exponent is above the limit of {MAX_EXPONENT:,} (nested exponents multiply)")
        known[term] = _Extent(depth, size, exponent, _estimate(term, [part.estimate for part in parts]))
        return known[term]

    def _unfolded(self, definition: Definition, arguments: tuple[_Extent, ...], level: int) -> list[_Extent]:
        if (definition, arguments) not in self._calls:
            known = dict(zip(definition.parameters, arguments, strict=True))
            parts = filter(None, (definition.domain, definition.body))
            self._calls[definition, arguments] = [self._measure(part, known, level) for part in parts]
            self._unfolded_so_far += len(known) - len(arguments)
        return self._calls[definition, arguments]


def _estimate(term: Term, parts: list[float | None]) -> float | None:
    try:
        if term.op == "num":
            return float(term.value)
        if term.op == "call" and term.value.body:
            return parts[-1]
        if term.op not in _ESTIMATES or None in parts:
            return None
        estimate = float(_ESTIMATES[term.op](*parts))
    except OverflowError:
        return math.inf
    except (ZeroDivisionError, ValueError):
        return None
    return None if math.isnan(estimate) else estimate
