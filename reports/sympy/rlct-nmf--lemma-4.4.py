# Lemma 4.4 (rlct-nmf/lemma-4.4), checked with SymPy.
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
from sympy import Equivalent, Not, Rational, symbols


def proof():
    H, H_0, M, N, r, a, b = symbols("H H_0 M N r a b", integer=True)

    # Taken on trust, from the citations.
    @definition
    def λ_sq(d):
        return d/2

    R = M*N - (M - a)*(N - b)

    @definition
    def λ_MF(I, J, K, K_0):
        return Piecewise(
            ((K*J - K*K_0 + I*K_0)/2, I + K_0 > J + K),
            ((K*I - K*K_0 + J*K_0)/2, J + K_0 > I + K),
            (I*J/2, K + K_0 > I + J),
            ((2*(K + K_0)*(I + J) - (I - J)**2 - (K + K_0)**2 + Mod(I + J + K + K_0, 2))/8, True),
        )

    # (78)
    @definition
    def λ_tilde(I, J, K, K_0):
        return Piecewise((0, Or(Eq(I, 0), Eq(J, 0), Eq(K, 0))), (λ_MF(I, J, K, K_0), True))

    # Taken on trust, from the citations.
    @definition
    def λ_XY(I, J, K):
        return λ_tilde(I, J, K, 0)

    c = H_0 - a - b + r
    # Taken on trust, from the citations.
    λ_loc = λ_sq(R) + λ_XY(M - a, N - b, c)
    # Taken on trust, from the citations.
    λ = λ_loc

    # The grid, and the hypotheses.
    check = Walk(
        {
            H: range(-4, 5), H_0: range(-4, 5), M: range(-4, 5), N: range(-4, 5), r: range(-4, 5), a: range(-4, 5),
            b: range(-4, 5),
        },
        Eq(H, H_0),
        M >= 1,
        N >= 1,
        H_0 <= M,
        H_0 <= N,
        0 <= r,
        r <= a,
        r <= b,
        a <= H_0,
        b <= H_0,
        r >= b + a - H_0,
        also=[
            [0, 0, 1, 1, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0], [1, 1, 1, 2, 0, 0, 0], [1, 1, 3, 1, 0, 0, 0],
            [1, 1, 1, 3, 0, 0, 0],
        ],
    )
    assert check.has_points(290)

    # Using: Lemma 4.3, with additivity.
    assert check.step("(76)", check.equal(λ_loc, λ_sq(R) + λ_XY(M - a, N - b, c)))
    # Using: The RLCT of a sum of squares.
    assert check.step("", check.equal(λ_sq(R), R/2))
    assert check.step("(77)", check.equal(λ_sq(R), R/2), check.equal(R/2, (M*N - (M - a)*(N - b))/2))
    # Using: Theorem 4.1 for a zero matrix, with the convention (78).
    assert check.step("(78)", check.equal(λ_XY(M - a, N - b, c), λ_tilde(M - a, N - b, c, 0)))
    assert check.step("", check.equal(λ_loc, R/2 + λ_tilde(M - a, N - b, c, 0)))

    # Case (a)
    with check.case(And(M > a, N > b, c > 0), points=116):
        # Write out c.
        assert check.step("", check.equal(M + N - a - b - 2*c, M - H_0 + (N - H_0) + (a - r) + (b - r)))
        # No bracket is negative.
        assert check.step(
            "(79)",
            check.at_least(M - H_0 + (N - H_0) + (a - r) + (b - r), 0, [N - H_0], [a - r], [b - r], [M - H_0]),
        )
        assert check.step(
            "(80)",
            check.at_most(c, 2*c, [r + H_0 - b - a - 1], [1]),
            check.at_most(2*c, M + N - a - b, [M - H_0], [N - H_0], [a - r], [b - r]),
        )
        # The sizes at which Theorem 4.1 is taken, with K = c and K_0 = 0.
        I = M - a
        J = N - b

        # Case (a) 1
        with check.case(And(M - a <= N - b + c, N - b <= M - a + c), points=88):
            assert check.step("(81)", check.equal(I + J - c, M + N - a - b - c))
            # Complete the square in c.
            assert check.step("(82)", check.equal(2*c*(I + J) - (I - J)**2 - c**2, 4*I*J - (I + J - c)**2))
            # R/2 and the first branch of Theorem 4.1, but for its parity term.
            assert check.step(
                "(84)",
                check.equal(
                    (M*N - (M - a)*(N - b))/2 + (2*c*(M + N - a - b) - (M - N - a + b)**2 - c**2)/8,
                    (4*M*N - 4*(M - a)*(N - b) + 2*c*(M + N - a - b) - (M - N - a + b)**2 - c**2)/8,
                ),
            )
            # Write it in I and J.
            assert check.step(
                "(85)",
                check.equal(
                    (4*M*N - 4*(M - a)*(N - b) + 2*c*(M + N - a - b) - (M - N - a + b)**2 - c**2)/8,
                    (4*M*N - 4*I*J + 2*c*(I + J) - (I - J)**2 - c**2)/8,
                ),
            )
            assert check.step(
                "(86)",
                check.equal(
                    (4*M*N - 4*I*J + 2*c*(I + J) - (I - J)**2 - c**2)/8,
                    (4*M*N - 4*I*J + 4*I*J - (I + J - c)**2)/8,
                ),
            )
            assert check.step(
                "(87)",
                check.equal((4*M*N - 4*I*J + 4*I*J - (I + J - c)**2)/8, (4*M*N - (M + N - a - b - c)**2)/8),
            )

            with check.case(Eq(Mod(M + N - a - b + c, 2), 0), points=53):
                assert check.step("(88)", check.equal(λ_loc, (4*M*N - (M + N - a - b - c)**2)/8))

            with check.case(Eq(Mod(M + N - a - b + c, 2), 1), points=35):
                assert check.step("(89)", check.equal(λ_loc, (4*M*N - (M + N - a - b - c)**2 + 1)/8))
            assert check.step(
                "all cases",
                check.on_grid(Or(Eq(Mod(M + N - a - b + c, 2), 0), Eq(Mod(M + N - a - b + c, 2), 1))),
            )

        # Case (a) 2
        with check.case(M - a > N - b + c, points=14):
            # The second branch adds c J/2 to R/2.
            assert check.step("(90)", check.equal(λ_loc, (M*N - (N - b)*(M - a - c))/2))

        # Case (a) 3
        with check.case(N - b > M - a + c, points=14):
            # The third branch adds c I/2 to R/2.
            assert check.step("(91)", check.equal(λ_loc, (M*N - (M - a)*(N - b - c))/2))
        assert check.step("Case a 4", check.on_grid(Not(c > M + N - a - b)))
        assert check.step(
            "all cases",
            check.on_grid(
                Or(
                    And(M - a <= N - b + c, N - b <= M - a + c), M - a > N - b + c, N - b > M - a + c,
                    c > M + N - a - b,
                ),
            ),
        )

    # Case (b)
    with check.case(Or(Eq(M, a), Eq(N, b), Eq(c, 0)), points=174):
        # Only the squares contribute.
        assert check.step("(92)", check.equal(λ_loc, R/2), check.equal(R/2, (M*N - (M - a)*(N - b))/2))
    assert check.step("all cases", check.on_grid(Or(And(M > a, N > b, c > 0), Or(Eq(M, a), Eq(N, b), Eq(c, 0)))))
    # Using: The minimum over zeros, assumed interior.
    assert check.step("", check.equal(λ, λ_loc))
    assert check.step(
        "", check.on_grid(a <= a + c), check.on_grid(a + c <= H_0), check.on_grid(b <= b + c),
        check.on_grid(b + c <= H_0),
    )
    # Each factor shrinks, and stays at least 0. This will serve every case but the first.
    assert check.step(
        "(105)",
        check.at_most(
            M*N - (N - b)*(M - a - c), M*N - (N - H_0)*(M - H_0), [M - H_0, b + c - b], [M - H_0, H_0 - (b + c)],
            [N - H_0, H_0 - (a + c)], [b + c - b, H_0 - (a + c)], [H_0 - (a + c), H_0 - (b + c)],
        ),
        check.equal(M*N - (N - H_0)*(M - H_0), H_0*(M + N - H_0)),
        check.at_most(
            M*N - (M - a)*(N - b - c), M*N - (N - H_0)*(M - H_0), [M - H_0, H_0 - (b + c)], [N - H_0, b + c - b],
            [N - H_0, H_0 - (a + c)], [b + c - b, H_0 - (b + c)], [H_0 - (a + c), H_0 - (b + c)],
        ),
        check.equal(M*N - (N - H_0)*(M - H_0), H_0*(M + N - H_0)),
        check.at_most(
            M*N - (M - a)*(N - b), M*N - (N - H_0)*(M - H_0), [M - H_0, b + c - b], [M - H_0, H_0 - (b + c)],
            [N - H_0, b + c - b], [N - H_0, H_0 - (a + c)], [(b + c - b)**2], [b + c - b, H_0 - (a + c)],
            [b + c - b, H_0 - (b + c)], [H_0 - (a + c), H_0 - (b + c)],
        ),
        check.equal(M*N - (N - H_0)*(M - H_0), H_0*(M + N - H_0)),
    )

    with check.case(And(M > a, N > b, c > 0), points=116):
        with check.case(And(M - a <= N - b + c, N - b <= M - a + c), points=88):
            δ = Piecewise((1, Eq(Mod(M + N - a - b - c, 2), 1)), (0, True))
            # The two parities at once: changing the sign of c does not change a parity.
            assert check.step("", check.equal(λ, (4*M*N - (M + N - a - b - c)**2 + δ)/8))
            # Write out c.
            assert check.step("", check.equal(M + N - a - b - c, M + N - H_0 - r))
            M_0 = M - H_0
            N_0 = N - H_0
            H_1 = H_0 - r
            assert check.step(
                "",
                check.on_grid(M_0 >= 0),
                check.on_grid(N_0 >= 0),
                check.at_least(H_1, 0, [a - r], [b - r], [H_0 + r - a - b - 1], [1]),
            )
            assert check.step("(94)", check.equal((M + N - H_0 - r)**2, (M_0 + N_0 + H_1)**2))
            assert check.step("(95)", check.equal((M_0 + N_0 + H_1)**2, H_1**2 + 2*(M_0 + N_0)*H_1 + (M_0 + N_0)**2))
            # Flip the sign of N_0.
            assert check.step(
                "(96)",
                check.equal(
                    H_1**2 + 2*(M_0 + N_0)*H_1 + (M_0 + N_0)**2,
                    H_1**2 + 2*(M_0 - N_0)*H_1 + (M_0 - N_0)**2 + 4*N_0*H_1 + 4*M_0*N_0,
                ),
            )
            # The first three terms are a square.
            assert check.step(
                "(97)",
                check.equal(
                    H_1**2 + 2*(M_0 - N_0)*H_1 + (M_0 - N_0)**2 + 4*N_0*H_1 + 4*M_0*N_0,
                    (H_1 + M_0 - N_0)**2 + 4*N_0*H_1 + 4*M_0*N_0,
                ),
            )
            assert check.step(
                "(98)",
                check.equal((M_0 + N_0 + H_1)**2 - 4*M_0*N_0 - δ, (H_1 + M_0 - N_0)**2 + 4*N_0*H_1 - δ),
            )
            assert check.step("", check.equal(M_0 + N_0 + H_1 - (H_1 + M_0 - N_0), 2*N_0))
            # They differ by an even number.
            assert check.step(
                "",
                check.on_grid(Equivalent(Eq(Mod(M_0 + N_0 + H_1, 2), 0), Eq(Mod(H_1 + M_0 - N_0, 2), 0))),
            )
            # An odd number is not 0.
            assert check.step(
                "",
                check.on_grid(Implies(Eq(δ, 1), And(Eq(Mod(H_1 + M_0 - N_0, 2), 1), (H_1 + M_0 - N_0)**2 >= 1))),
            )
            assert check.step("", check.on_grid((H_1 + M_0 - N_0)**2 - δ >= 0))
            assert check.step("", check.at_least(4*N_0*H_1, 0, [4, N_0, H_1]))
            assert check.step(
                "(99)",
                check.at_least((M_0 + N_0 + H_1)**2 - 4*M_0*N_0 - δ, 0, [4, N_0, H_1], [(H_1 + M_0 - N_0)**2 - δ]),
            )
            assert check.step(
                "(100)",
                check.equivalent(
                    (M_0 + N_0 + H_1)**2 - 4*M_0*N_0 - δ >= 0,
                    (M + N - H_0 - r)**2 - 4*(M - H_0)*(N - H_0) - δ >= 0,
                ),
            )
            assert check.step(
                "(101)",
                check.equivalent(
                    (M + N - H_0 - r)**2 - 4*(M - H_0)*(N - H_0) - δ >= 0,
                    (M + N - H_0 - r)**2 - δ >= 4*(M - H_0)*(N - H_0),
                ),
            )
            assert check.step(
                "(102)",
                check.on_grid(4*M*N - (M + N - a - b - c)**2 + δ <= 4*M*N - 4*(M - H_0)*(N - H_0)),
            )
            assert check.step("(103)", check.equal(4*M*N - 4*(M - H_0)*(N - H_0), 4*H_0*(M + N - H_0)))
            assert check.step(
                "(104)",
                check.on_grid(λ <= 4*H_0*(M + N - H_0)/8),
                check.equal(4*H_0*(M + N - H_0)/8, H_0*(M + N - H_0)/2),
            )

        with check.case(M - a > N - b + c, points=14):
            assert check.step("", check.on_grid(λ <= H_0*(M + N - H_0)/2))

        with check.case(N - b > M - a + c, points=14):
            assert check.step("", check.on_grid(λ <= H_0*(M + N - H_0)/2))
        assert check.step(
            "all cases",
            check.on_grid(Or(And(M - a <= N - b + c, N - b <= M - a + c), M - a > N - b + c, N - b > M - a + c)),
        )

    with check.case(Or(Eq(M, a), Eq(N, b), Eq(c, 0)), points=174):
        assert check.step("", check.on_grid(λ <= H_0*(M + N - H_0)/2))
    assert check.step("all cases", check.on_grid(Or(And(M > a, N > b, c > 0), Or(Eq(M, a), Eq(N, b), Eq(c, 0)))))
    assert check.step("(106)", check.on_grid(λ <= H_0*(M + N - H_0)/2))

    # The truth's rank is its non-negative rank.
    with check.case(Eq(H_0, r), points=47):
        # A product has no greater rank than its first factor.
        assert check.step("(107)", check.equal(H_0, r), check.on_grid(r <= a), check.on_grid(a <= H_0))
        # Nor than its second.
        assert check.step("(108)", check.equal(H_0, r), check.on_grid(r <= b), check.on_grid(b <= H_0))
        assert check.step("(109)", check.on_grid(Eq(a, b)), check.on_grid(Eq(b, H_0)))
        assert check.step(
            "(110)", check.equal(a, b), check.equal(b, r), check.equal(r, H_0), check.equal(c, H_0 - a - b + r),
            check.equal(H_0 - a - b + r, 0),
        )
        # With c = 0 no product is left.
        assert check.step("", check.equal(λ, R/2))
        assert check.step("", check.equal(R/2, (M*N - (M - H_0)*(N - H_0))/2))
        assert check.step("(111)", check.equal((M*N - (M - H_0)*(N - H_0))/2, H_0*(M + N - H_0)/2))
    assert check.step(
        "statement",
        check.equal(λ, λ_loc),
        check.equal(λ_loc, R/2 + λ_tilde(M - a, N - b, c, 0)),
        check.on_grid(R/2 + λ_tilde(M - a, N - b, c, 0) <= H_0*(M + N - H_0)/2),
        check.on_grid(Implies(Eq(H_0, r), Eq(λ, H_0*(M + N - H_0)/2))),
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
