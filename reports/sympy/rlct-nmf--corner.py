# The error at a corner of the domain (rlct-nmf/corner), checked with SymPy.
#
# Run this file with Python. It needs only SymPy, and stops at the first step that fails.
#
# equal               SymPy expands the difference of the two sides to 0, if need be by equations that came before.
# equivalent          Likewise for two comparisons, whose sides have the same difference.
# at_least, at_most,  SymPy expands the difference of the sides to the sum of the products in square brackets.
# above, below        The signs of the factors, and that a strict inequality is strict, are checked on the grid.
# on_grid             Checked only at the points of a small grid, exactly.
#
# SymPy cannot decide which branch of a definition a case selects, or which remainder a floor leaves. The grid says
# which occur, and SymPy expands each of those. Where formulas are defined is not checked here, nor are the results and
# citations that this one uses proved.

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any
import sympy
from sympy import Abs, And, Eq, Expr, Implies, Max, Min, Mod, Or, Piecewise, ceiling, floor, nan, sympify
from sympy import Rational, symbols


def proof():
    u, v = symbols("u v", real=True)

    # The grid, and the hypotheses.
    check = Walk(
        {u: [Rational(i, 2) for i in range(-6, 7)], v: [Rational(i, 2) for i in range(-6, 7)]},
        0 <= u,
        u <= 1,
        0 <= v,
        v <= 1,
        also=[[0, 0]],
    )
    assert check.has_points(10)

    assert check.step(
        "",
        check.on_grid(0 <= 1 - u),
        check.at_most(1 - u, 1 - u*v, [u, 1 - v]),
        check.on_grid(0 <= 1 - v),
        check.at_most(1 - v, 1 - u*v, [1 - u, v]),
        check.at_most(1 - u*v, 1 - u + (1 - v), [1 - u, 1 - v]),
    )
    assert check.step(
        "",
        check.at_most((1 - u)**2, (1 - u*v)**2, [2, 1 - u, 1 - u*v - (1 - u)], [(1 - u*v - (1 - u))**2]),
        check.at_most((1 - v)**2, (1 - u*v)**2, [2, 1 - v, 1 - u*v - (1 - v)], [(1 - u*v - (1 - v))**2]),
        check.at_most(
            (1 - u*v)**2,
            (1 - u + (1 - v))**2,
            [1 - u*v - (1 - u), 1 - u + (1 - v) - (1 - u*v)],
            [1 - v, 1 - u + (1 - v) - (1 - u*v)],
            [2, (-u + 1)**2, 1 - v],
        ),
    )
    assert check.step(
        "statement",
        check.at_most(
            ((1 - u)**2 + (1 - v)**2)/2, (u*v - 1)**2, [Rational(1, 2), (1 - u*v)**2 - (1 - v)**2],
            [Rational(1, 2), (1 - u*v)**2 - (1 - u)**2],
        ),
        check.at_most(
            (u*v - 1)**2,
            2*((1 - u)**2 + (1 - v)**2),
            [Rational(1, 80), 67, (1 - u + (1 - v))**2 - (1 - u*v)**2],
            [Rational(1, 3920), 1131, (1 - v)**3],
            [Rational(1, 196), 39, (v**2 - 2*u + 1)**2],
            [Rational(1, 98), 5, (v**2 - u**2)**2],
            [Rational(1, 3920), 829, (u - v)**2, 1 - u + (1 - v) - (1 - u*v)],
            [Rational(1, 392), 5, (v - 2*u + 1)**2, u, 1 - u],
            [Rational(1, 3920), 93, (1 - v)**2, u, 1 - v],
            [Rational(1, 3920), 429, (u - 2*v + 1)**2, u, 1 - v],
            [Rational(1, 98), 15, (1 - u)**3, v],
            [Rational(1, 16), (u - 2*v + 1)**2, v, 1 - v],
        ),
    )
    print(check.summary())


# How the steps are checked. This part is the same in every script.

BY_SYMPY, ON_THE_GRID = "by SymPy", "on the grid only"
SWITCHES = (Piecewise, Abs, Min, Max, floor, ceiling, Mod)


class Disagreement(AssertionError):
    """A formula is not what the script says it is."""


def definition(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Python's own 1/2 is a float, so the arguments become SymPy's numbers."""
    return lambda *arguments: sympify(formula(*map(sympify, arguments)))


def over(kind: Any, k: Any, first: Any, last: Any, body: Any) -> Any:
    """A sum or product, which is empty if last < first. SymPy's own is not."""
    return kind(body, (k, first, Max(last, first - 1)))


@cache
def built(function: Any, *arguments: Any) -> Any:
    return function(*arguments)


@cache
def computed(function: Any, *arguments: Any) -> Any:
    """An exact value, or nan if there is none. A part of "and", "or" or "implies" may settle it for the others."""
    if function is Implies:
        return sympy.true if arguments[0] is sympy.false else nan if arguments[0] is nan else arguments[1]
    if function in (And, Or) and (settled := sympify(function is Or)) in arguments:
        return settled
    if nan in arguments or (function is Mod and arguments[1] == 0):
        return nan
    value = function(*arguments)
    if value.is_Relational:  # between irrational numbers
        value = function(sympy.simplify(value.lhs - value.rhs), 0)
    return nan if isinstance(value, Expr) and not value.is_real else value


class Points:
    """Some points, and what formulas come to at each."""

    def __init__(self, points: Sequence[Mapping[Any, Any]]) -> None:
        self.points = points
        self.values, self.branches = cache(self._values), cache(self._branches)

    def _values(self, e: Any) -> list[Any]:
        if not e.args:
            return [point.get(e, e) for point in self.points]
        if isinstance(e, sympy.Sum | sympy.Product):
            return [computed(sympify, e.subs(point).doit()) for point in self.points]
        if isinstance(e, Piecewise):
            return [self.values(piece)[i] for i, piece in enumerate(self.pieces(e))]
        return [computed(e.func, *row) for row in zip(*map(self.values, e.args), strict=True)]

    def pieces(self, e: Any) -> list[Any]:
        tests = zip(*(self.values(test) for _, test in e.args), strict=True)
        return [e.args[row.index(sympy.true)].expr if sympy.true in row else nan for row in tests]

    def _branches(self, e: Any) -> list[Any]:
        """At each point, the formula with that point's branch of each case, and its remainder for each floor."""
        if not e.has(*SWITCHES) or isinstance(e, sympy.Sum | sympy.Product):
            return [e] * len(self.points)
        if isinstance(e, Piecewise):
            return [self.branches(piece)[i] for i, piece in enumerate(self.pieces(e))]
        rows = zip(*map(self.branches, e.args), strict=True)
        if not isinstance(e, SWITCHES):
            return [built(e.func, *row) for row in rows]
        numbers = zip(*map(self.values, e.args), strict=True)
        return [switched(e.func, *at) for at in zip(rows, numbers, self.values(e), strict=True)]


@cache
def switched(function: Any, arguments: tuple[Any, ...], numbers: tuple[Any, ...], value: Any) -> Any:
    if value is nan or function is Mod:
        return value
    if function is Abs:
        return arguments[0] if value == numbers[0] else -arguments[0]
    if function in (Min, Max):
        return arguments[numbers.index(value)]
    return arguments[0] + value - numbers[0]


def meeting(values: Mapping[Any, Iterable[Any]], hypotheses: Sequence[Any]) -> Iterator[list[dict[Any, Any]]]:
    """The points that meet the hypotheses, as one variable after another is given its values."""
    points: list[dict[Any, Any]] = [{}]
    waiting, known = [*map(sympify, hypotheses)], set()
    yield points
    for x, own in values.items():
        points = [point | {x: value} for value in map(sympify, own) for point in points]
        known.add(x)
        for hypothesis in [h for h in waiting if h.free_symbols <= known]:
            waiting.remove(hypothesis)
            points = [p for p, met in zip(points, Points(points).values(hypothesis), strict=True) if met is sympy.true]
        yield points


@cache
def remainder(difference: Any, equations: frozenset[Any]) -> Any:
    """What is left of a difference once it is multiplied out, and reduced by some expressions that are 0."""
    residual = sympy.expand(difference)
    if residual != 0:
        residual = sympy.expand(sympy.numer(sympy.together(residual)))
    zeros = [zero for zero in (sympy.numer(sympy.together(e)).expand() for e in equations) if zero.free_symbols]
    if not (zeros and residual.free_symbols):
        return residual
    _, options = sympy.parallel_poly_from_expr([residual, *zeros])
    return sympy.groebner(zeros, *options.gens, order="grevlex", domain="QQ").reduce(residual)[1]


class Walk:
    """A walk through a proof. It stands at the points that meet the hypotheses and the cases around the step."""

    def __init__(self, values: Mapping[Any, Iterable[Any]], *hypotheses: Any, also: Sequence[Any] = ()) -> None:
        """`also` has further points, so that each case has one."""
        *_, points = meeting(values, hypotheses)
        self.grid = Points([*points, *(dict(zip(values, map(sympify, row), strict=True)) for row in also)])
        self.here, self.equations = list(range(len(self.grid.points))), list[Any]()
        self.counts = {BY_SYMPY: 0, ON_THE_GRID: 0}
        self.assume(And(*hypotheses))

    def assume(self, condition: Any) -> None:
        self.here = [i for i in self.here if self.grid.values(condition)[i] is sympy.true]
        self.equations = [*self.equations, *condition.atoms(Eq)]

    def has_points(self, count: int) -> bool:
        """A condition that was changed would have another count."""
        return len(self.here) == count

    @contextmanager
    def case(self, condition: Any, points: int | None = None) -> Iterator[None]:
        outside = self.here, self.equations
        self.assume(sympify(condition))
        if points is not None and not self.has_points(points):
            raise Disagreement(f"{condition} holds at {len(self.here)} points, not at {points}")
        yield
        self.here, self.equations = outside

    def step(self, label: str, *ways: str) -> bool:
        for way in ways:
            self.counts[way] += 1
        print(f"{label or '-':>12}  {', '.join(dict.fromkeys(ways))}")
        return True

    def summary(self) -> str:
        counts = " and ".join(f"{count} {way}" for way, count in self.counts.items())
        return f"All formulas hold: {counts}. The grid has {len(self.grid.points)} points."

    def on_grid(self, formula: Any) -> str:
        formula = sympify(formula)
        for i in self.here:
            if self.grid.values(formula)[i] is not sympy.true:
                raise Disagreement(f"{formula} fails at {self.grid.points[i]}")
        self.equations = [*self.equations, *(part for part in And.make_args(formula) if isinstance(part, Eq))]
        return ON_THE_GRID

    def equal(self, left: Any, right: Any) -> str:
        """In each branch, left - right expands to 0, if need be by the equations that hold in that branch."""
        difference = sympify(left) - right
        branches, left_over = self.grid.branches(difference), dict[Any, int]()
        equations = [e for e in (*self.equations, *difference.atoms(Eq)) if isinstance(e.lhs, Expr)]
        for i in (i for i in self.here if remainder(branches[i], frozenset()) != 0):
            true = (e for e in equations if self.grid.values(e)[i] is sympy.true)
            left_over.setdefault((branches[i], frozenset(self.grid.branches(gap(e))[i] for e in true)), i)
        for (branch, zeros), i in left_over.items():
            if (residual := remainder(branch, zeros)) != 0:
                raise Disagreement(f"the sides differ by {residual}, in the branch of {self.grid.points[i]}")
        return BY_SYMPY

    def equivalent(self, first: Any, second: Any) -> str:
        """Two comparisons of one kind, whose sides have the same difference."""
        if first.func is not second.func:
            raise Disagreement(f"{first} and {second} are comparisons of different kinds")
        return self.equal(gap(first), gap(second))

    def at_least(self, large: Any, small: Any, *products: Sequence[Any]) -> str:
        """The difference is a sum of products, each of factors that are not negative, or with one that is 0."""
        for factors in products:
            columns = [self.grid.values(sympify(factor)) for factor in factors]
            if not any(all(column[i] == 0 for i in self.here) for column in columns):
                self.on_grid(And(*(sympify(factor) >= 0 for factor in factors)))
        return self.equal(sympify(large) - small, sum(sympy.Mul(*factors) for factors in products))

    def above(self, large: Any, small: Any, *products: Sequence[Any]) -> str:
        self.on_grid(sympify(large) > small)
        return self.at_least(large, small, *products)

    def at_most(self, small: Any, large: Any, *products: Sequence[Any]) -> str:
        return self.at_least(large, small, *products)

    def below(self, small: Any, large: Any, *products: Sequence[Any]) -> str:
        return self.above(large, small, *products)


@cache
def gap(comparison: Any) -> Any:
    return comparison.lhs - comparison.rhs


if __name__ == "__main__":
    proof()
