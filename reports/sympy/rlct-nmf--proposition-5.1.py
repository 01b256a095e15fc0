# Proposition 5.1 (rlct-nmf/proposition-5.1), checked with SymPy.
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

    @definition
    def λ_XY(I, J, K):
        return λ_tilde(I, J, K, 0)

    c = H_0 - a - b + r
    # Taken on trust, from the citations.
    λ_loc = λ_sq(R) + λ_XY(M - a, N - b, c)
    # Taken on trust, from the citations.
    λ = λ_loc

    # (135)
    @definition
    def ℓ(I, J, K):
        return λ_tilde(I, J, K, 0)

    # (134)
    M_1 = M - r
    # (134)
    N_1 = N - r
    # (134)
    H_1 = H - r
    # (134)
    t = b - r
    # (134)
    s = a - r

    # (136)
    @definition
    def Q(I, J, K):
        return 2*K*(I + J) - (I - J)**2 - K**2

    # (138)
    @definition
    def δ(I, J, K):
        return Piecewise((0, Eq(Mod(I + J + K, 2), 0)), (1, True))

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
        H_0 > r,
        also=[
            [1, 1, 1, 1, 0, 0, 0], [1, 1, 3, 1, 0, 0, 0], [1, 1, 1, 3, 0, 0, 0], [1, 1, 1, 1, 0, 1, 0],
            [1, 1, 1, 2, 0, 1, 0], [1, 1, 1, 1, 0, 0, 1], [1, 1, 2, 1, 0, 0, 1],
        ],
    )
    assert check.has_points(246)

    # Neither H nor r exceeds M or N.
    assert check.step("", check.on_grid(H + r <= M + N))
    # Using: Lemma 4.4.
    assert check.step(
        "",
        check.equal(λ, λ_loc),
        check.equal(λ_loc, R/2 + λ_tilde(M - a, N - b, c, 0)),
        check.on_grid(R/2 + λ_tilde(M - a, N - b, c, 0) <= H_0*(M + N - H_0)/2),
        check.on_grid(Implies(Eq(H_0, r), Eq(λ, H_0*(M + N - H_0)/2))),
    )
    # Using: Lemma 5.1.
    assert check.step("", check.equal(λ_MF(M, N, H, r), r*(M + N - r)/2 + ℓ(M_1, N_1, H_1)))
    # With the tilde of (78).
    assert check.step("(142)", check.equal(λ, (M*N - (M - a)*(N - b))/2 + λ_tilde(M - a, N - b, c, 0)))
    # Write it in reduced variables.
    assert check.step(
        "(143)",
        check.equal(
            (M*N - (M - a)*(N - b))/2 + λ_tilde(M - a, N - b, c, 0),
            r*(M + N - r)/2 + (M_1*t + N_1*s - s*t)/2 + ℓ(M_1 - s, N_1 - t, H_1 - s - t),
        ),
    )
    Δ = λ - λ_MF(M, N, H, r)
    assert check.step(
        "(144)",
        check.equal(Δ, (M_1*t + N_1*s - s*t)/2 + ℓ(M_1 - s, N_1 - t, H_1 - s - t) - ℓ(M_1, N_1, H_1)),
    )
    # The reduced triple.
    I = M_1 - s
    J = N_1 - t
    K = H_1 - s - t
    # Sylvester's rank inequality, which is among the hypotheses.
    assert check.step("(145)", check.on_grid(r >= a + b - H_0))
    assert check.step("(146)", check.equal(a + b - H_0, a + b - H))
    assert check.step("", check.on_grid(a + b <= H + r))
    assert check.step("(147)", check.on_grid(a + b - 2*r <= H - r), check.equal(H - r, H_1))
    assert check.step("", check.at_least(a + b - 2*r, 0, [b - r], [a - r]))
    # From (147), not from the line before: see the errata.
    assert check.step("", check.on_grid(H_1 - (a + b - 2*r) >= 0))
    assert check.step("", check.equal(s + t, a + b - 2*r))
    assert check.step("(148)", check.equal(K, H_1 - s - t), check.on_grid(H_1 - s - t >= 0))
    assert check.step(
        "", check.equal(I - K, M_1 - H_1 + t), check.on_grid(M_1 - H_1 + t >= 0), check.equal(J - K, N_1 - H_1 + s),
        check.on_grid(N_1 - H_1 + s >= 0),
    )
    assert check.step(
        "", check.on_grid(I >= 0), check.on_grid(J >= 0), check.on_grid(0 <= K), check.on_grid(K <= Min(I, J)),
    )
    # Using: The branches of ℓ.
    # So (137) applies to both triples.
    assert check.step(
        "",
        check.equal(
            ℓ(M_1, N_1, H_1),
            Piecewise(
                (N_1*H_1/2, M_1 > N_1 + H_1),
                (M_1*H_1/2, N_1 > M_1 + H_1),
                ((Q(M_1, N_1, H_1) + δ(M_1, N_1, H_1))/8, True),
            ),
        ),
    )
    # Using: The branches of ℓ.
    assert check.step(
        "",
        check.on_grid(
            Eq(ℓ(I, J, K), Piecewise((J*K/2, I > J + K), (I*K/2, J > I + K), ((Q(I, J, K) + δ(I, J, K))/8, True))),
        ),
    )

    # Case 1
    with check.case(M_1 > N_1 + H_1, points=13):
        assert check.step("", check.above(M - N, H - r, [M + r - N - H - 1], [1]))
        assert check.step("(149)", check.equal(I - (J + K), M_1 - N_1 - H_1 + 2*t))
        assert check.step("", check.on_grid(M_1 - N_1 - H_1 + 2*t >= M_1 - N_1 - H_1 + t))
        assert check.step("(150)", check.above(M_1 - N_1 - H_1 + t, 0, [b - r], [r + M - N - H - 1], [1]))
        # Both triples are in the first branch.
        assert check.step("", check.equal(ℓ(M_1, N_1, H_1), N_1*H_1/2), check.equal(ℓ(I, J, K), J*K/2))
        assert check.step("(151)", check.equal(Δ, t*(M_1 - N_1 - H_1 + t)/2))
        # The second factor is positive.
        assert check.step("", check.on_grid(Δ >= 0), check.on_grid(Equivalent(Eq(Δ, 0), Eq(t, 0))))
        assert check.step("(131)", check.on_grid(Equivalent(Eq(λ, λ_MF(M, N, H, r)), Eq(b, r))))

    # Case 2. The mirror image of Case 1, written out.
    with check.case(N_1 > M_1 + H_1, points=13):
        assert check.step("", check.above(N - M, H - r, [N + r - M - H - 1], [1]))
        assert check.step("", check.equal(J - (I + K), N_1 - M_1 - H_1 + 2*s))
        assert check.step("", check.on_grid(N_1 - M_1 - H_1 + 2*s >= N_1 - M_1 - H_1 + s))
        assert check.step("", check.above(N_1 - M_1 - H_1 + s, 0, [a - r], [r + N - M - H - 1], [1]))
        # Both triples are in the second branch.
        assert check.step("", check.equal(ℓ(M_1, N_1, H_1), M_1*H_1/2), check.equal(ℓ(I, J, K), I*K/2))
        assert check.step("(152)", check.equal(Δ, s*(N_1 - M_1 - H_1 + s)/2))
        # The second factor is positive.
        assert check.step("", check.on_grid(Δ >= 0), check.on_grid(Equivalent(Eq(Δ, 0), Eq(s, 0))))
        assert check.step("(132)", check.on_grid(Equivalent(Eq(λ, λ_MF(M, N, H, r)), Eq(a, r))))

    # Case 3
    with check.case(Abs(M_1 - N_1) <= H_1, points=220):
        assert check.step("", check.on_grid(Abs(M - N) <= H - r))
        α = H_1 + M_1 - N_1
        β = H_1 - M_1 + N_1
        assert check.step("", check.on_grid(α >= 0), check.on_grid(β >= 0))
        assert check.step("", check.equal(α + β, 2*H_1), check.on_grid(Equivalent(Eq(Mod(α, 2), 0), Eq(Mod(β, 2), 0))))
        ε = Piecewise((0, And(Eq(Mod(α, 2), 0), Eq(Mod(β, 2), 0))), (1, True))
        # So the two lines of (153) leave nothing out.
        assert check.step("", check.on_grid(Equivalent(Eq(ε, 1), And(Eq(Mod(α, 2), 1), Eq(Mod(β, 2), 1)))))
        assert check.step(
            "",
            check.equal(Mod(M_1 + N_1 + H_1, 2), Mod(H_1 + M_1 - N_1, 2)),
            check.equal(Mod(H_1 + M_1 - N_1, 2), Mod(α, 2)),
        )
        assert check.step("", check.equal(ε, δ(M_1, N_1, H_1)))
        assert check.step("", check.equal(ℓ(M_1, N_1, H_1), (Q(M_1, N_1, H_1) + ε)/8))
        assert check.step("(154)", check.equal(J - (I + K), 2*s - α))
        assert check.step("(155)", check.equal(I - (J + K), 2*t - β))
        assert check.step("", check.on_grid(s >= 0), check.on_grid(t >= 0), check.on_grid(s + t <= H_1))
        assert check.step(
            "(156)",
            check.equal(2*s - α + (2*t - β), 2*(s + t - H_1)),
            check.on_grid(2*(s + t - H_1) <= 0),
        )
        # This makes the next three cases exclusive. They would cover everything without it.
        assert check.step("", check.on_grid(Not(And(2*s - α > 0, 2*t - β > 0))))

        # Case 3-1
        with check.case(And(2*s <= α, 2*t <= β), points=110):
            assert check.step("", check.on_grid(J <= I + K), check.on_grid(I <= J + K))
            assert check.step("", check.on_grid(Abs(I - J) <= K))
            # The parity is kept.
            assert check.step("", check.equal(I + J + K, M_1 + N_1 + H_1 - 2*s - 2*t), check.equal(δ(I, J, K), ε))
            # The third branch.
            assert check.step("", check.equal(ℓ(I, J, K), (Q(I, J, K) + ε)/8))
            assert check.step("(157)", check.equal(Δ, (M_1*t + N_1*s - s*t)/2 + (Q(I, J, K) - Q(M_1, N_1, H_1))/8))
            assert check.step(
                "(158)",
                check.equal(
                    Q(I, J, K) - Q(M_1, N_1, H_1),
                    2*(H_1 - s - t)*(M_1 + N_1 - s - t) - (M_1 - N_1 - s + t)**2 - (H_1 - s - t)**2 - 2*H_1*(M_1 + N_1)
                        + (M_1 - N_1)**2 + H_1**2,
                ),
            )
            # Multiply out the first term, and pair the squares as differences.
            assert check.step(
                "(159)",
                check.equal(
                    2*(H_1 - s - t)*(M_1 + N_1 - s - t) - (M_1 - N_1 - s + t)**2 - (H_1 - s - t)**2 - 2*H_1*(M_1 + N_1)
                        + (M_1 - N_1)**2 + H_1**2,
                    2*H_1*(M_1 + N_1) - 2*(s + t)*(M_1 + N_1) - 2*H_1*(s + t) + 2*(s + t)**2 + (2*M_1 - 2*N_1 - s +
                        t)*(s - t) + (2*H_1 - s - t)*(s + t) - 2*H_1*(M_1 + N_1),
                ),
            )
            assert check.step(
                "(160)",
                check.equal(
                    2*H_1*(M_1 + N_1) - 2*(s + t)*(M_1 + N_1) - 2*H_1*(s + t) + 2*(s + t)**2 + (2*M_1 - 2*N_1 - s +
                        t)*(s - t) + (2*H_1 - s - t)*(s + t) - 2*H_1*(M_1 + N_1),
                    -2*(s + t)*(M_1 + N_1) - 2*H_1*(s + t) + 2*(s + t)**2 + 2*(M_1 - N_1)*(s - t) - (s - t)**2 +
                        2*H_1*(s + t) - (s + t)**2,
                ),
            )
            # H_1 cancels.
            assert check.step(
                "(161)",
                check.equal(
                    -2*(s + t)*(M_1 + N_1) - 2*H_1*(s + t) + 2*(s + t)**2 + 2*(M_1 - N_1)*(s - t) - (s - t)**2 +
                        2*H_1*(s + t) - (s + t)**2,
                    -4*M_1*t - 4*N_1*s + (s + t)**2 - (s - t)**2,
                ),
            )
            assert check.step(
                "(162)",
                check.equal(-4*M_1*t - 4*N_1*s + (s + t)**2 - (s - t)**2, -4*(M_1*t + N_1*s - s*t)),
            )
            assert check.step(
                "(163)",
                check.equal(Δ, (4*(M_1*t + N_1*s - s*t) - 4*(M_1*t + N_1*s - s*t))/8),
                check.equal((4*(M_1*t + N_1*s - s*t) - 4*(M_1*t + N_1*s - s*t))/8, 0),
            )

        # Case 3-2
        with check.case(2*s > α, points=55):
            assert check.step("", check.above(J, I + K, [N + 2*a - r - M - H - 1], [1]))
            # The second branch.
            assert check.step("", check.equal(ℓ(I, J, K), I*K/2))
            assert check.step("(164)", check.equal(8*Δ, 4*(M_1*t + N_1*s - s*t) + 4*I*K - Q(M_1, N_1, H_1) - ε))
            assert check.step(
                "(165)",
                check.equal(
                    4*(M_1*t + N_1*s - s*t) + 4*I*K - Q(M_1, N_1, H_1) - ε,
                    4*M_1*t + 4*N_1*s - 4*s*t + 4*(M_1 - s)*(H_1 - s - t) - 2*H_1*(M_1 + N_1) + (M_1 - N_1)**2 + H_1**2
                        - ε,
                ),
            )
            # t cancels.
            assert check.step(
                "(166)",
                check.equal(
                    4*M_1*t + 4*N_1*s - 4*s*t + 4*(M_1 - s)*(H_1 - s - t) - 2*H_1*(M_1 + N_1) + (M_1 - N_1)**2 + H_1**2
                        - ε,
                    4*N_1*s + 2*M_1*H_1 - 4*M_1*s - 4*H_1*s + 4*s**2 - 2*N_1*H_1 + (M_1 - N_1)**2 + H_1**2 - ε,
                ),
            )
            assert check.step(
                "(167)",
                check.equal(
                    4*N_1*s + 2*M_1*H_1 - 4*M_1*s - 4*H_1*s + 4*s**2 - 2*N_1*H_1 + (M_1 - N_1)**2 + H_1**2 - ε,
                    4*s**2 - 4*(H_1 + M_1 - N_1)*s + (M_1 - N_1)**2 + 2*H_1*(M_1 - N_1) + H_1**2 - ε,
                ),
            )
            assert check.step(
                "(168)",
                check.equal(
                    4*s**2 - 4*(H_1 + M_1 - N_1)*s + (M_1 - N_1)**2 + 2*H_1*(M_1 - N_1) + H_1**2 - ε,
                    4*s**2 - 4*α*s + α**2 - ε,
                ),
            )
            assert check.step("(169)", check.equal(4*s**2 - 4*α*s + α**2 - ε, (2*s - α)**2 - ε))
            assert check.step("(170)", check.equal(Δ, ((2*s - α)**2 - ε)/8))

            with check.case(Eq(ε, 0), points=23):
                assert check.step("", check.on_grid(Eq(Mod(2*s - α, 2), 0)), check.on_grid(2*s - α >= 2))
                assert check.step("", check.on_grid(Δ > 0))

            with check.case(Eq(ε, 1), points=32):
                assert check.step("", check.on_grid(Eq(Mod(2*s - α, 2), 1)), check.on_grid(2*s - α >= 1))
                assert check.step("", check.on_grid(Δ >= 0), check.on_grid(Equivalent(Eq(Δ, 0), Eq(2*s - α, 1))))
                assert check.step(
                    "(171)",
                    check.on_grid(Equivalent(Eq(2*s - α, 1), And(Eq(s, (α + 1)/2), Eq((α + 1)/2, ceiling(α/2))))),
                )
            assert check.step("all cases", check.on_grid(Or(Eq(ε, 0), Eq(ε, 1))))

        # Case 3-3. The mirror image of Case 3-2, written out.
        with check.case(2*t > β, points=55):
            assert check.step("", check.above(I, J + K, [M + 2*b - r - N - H - 1], [1]))
            # The first branch.
            assert check.step("", check.equal(ℓ(I, J, K), J*K/2))
            assert check.step("", check.equal(8*Δ, 4*(M_1*t + N_1*s - s*t) + 4*J*K - Q(M_1, N_1, H_1) - ε))
            assert check.step(
                "",
                check.equal(
                    4*(M_1*t + N_1*s - s*t) + 4*J*K - Q(M_1, N_1, H_1) - ε,
                    4*M_1*t + 4*N_1*s - 4*s*t + 4*(N_1 - t)*(H_1 - s - t) - 2*H_1*(M_1 + N_1) + (M_1 - N_1)**2 + H_1**2
                        - ε,
                ),
            )
            assert check.step(
                "",
                check.equal(
                    4*M_1*t + 4*N_1*s - 4*s*t + 4*(N_1 - t)*(H_1 - s - t) - 2*H_1*(M_1 + N_1) + (M_1 - N_1)**2 + H_1**2
                        - ε,
                    4*M_1*t + 2*N_1*H_1 - 4*N_1*t - 4*H_1*t + 4*t**2 - 2*M_1*H_1 + (M_1 - N_1)**2 + H_1**2 - ε,
                ),
            )
            assert check.step(
                "",
                check.equal(
                    4*M_1*t + 2*N_1*H_1 - 4*N_1*t - 4*H_1*t + 4*t**2 - 2*M_1*H_1 + (M_1 - N_1)**2 + H_1**2 - ε,
                    4*t**2 - 4*(H_1 - M_1 + N_1)*t + (M_1 - N_1)**2 - 2*H_1*(M_1 - N_1) + H_1**2 - ε,
                ),
            )
            assert check.step(
                "",
                check.equal(
                    4*t**2 - 4*(H_1 - M_1 + N_1)*t + (M_1 - N_1)**2 - 2*H_1*(M_1 - N_1) + H_1**2 - ε,
                    4*t**2 - 4*β*t + β**2 - ε,
                ),
            )
            assert check.step("", check.equal(4*t**2 - 4*β*t + β**2 - ε, (2*t - β)**2 - ε))
            assert check.step("(172)", check.equal(Δ, ((2*t - β)**2 - ε)/8))

            with check.case(Eq(ε, 0), points=23):
                assert check.step("", check.on_grid(Eq(Mod(2*t - β, 2), 0)), check.on_grid(2*t - β >= 2))
                assert check.step("", check.on_grid(Δ > 0))

            with check.case(Eq(ε, 1), points=32):
                assert check.step("", check.on_grid(Eq(Mod(2*t - β, 2), 1)), check.on_grid(2*t - β >= 1))
                assert check.step("", check.on_grid(Δ >= 0), check.on_grid(Equivalent(Eq(Δ, 0), Eq(2*t - β, 1))))
                assert check.step(
                    "(173)",
                    check.on_grid(Equivalent(Eq(2*t - β, 1), And(Eq(t, (β + 1)/2), Eq((β + 1)/2, ceiling(β/2))))),
                )
            assert check.step("all cases", check.on_grid(Or(Eq(ε, 0), Eq(ε, 1))))
        assert check.step("all cases", check.on_grid(Or(And(2*s <= α, 2*t <= β), 2*s > α, 2*t > β)))
        assert check.step(
            "(174)",
            check.on_grid(Δ >= 0),
            check.on_grid(Equivalent(Eq(Δ, 0), And(s <= ceiling(α/2), t <= ceiling(β/2)))),
        )
        # With α and β even, (174) is just Case 3-1.
        assert check.step(
            "",
            check.on_grid(
                Implies(Eq(ε, 0), Equivalent(And(s <= ceiling(α/2), t <= ceiling(β/2)), And(2*s <= α, 2*t <= β))),
            ),
        )
        # There is no room for s and t both to go one step further.
        assert check.step(
            "",
            check.equal((α + 1)/2 + (β + 1)/2, H_1 + 1),
            check.on_grid(Not(And(Eq(s, (α + 1)/2), Eq(t, (β + 1)/2)))),
        )
        # So (174) is Case 3-1 with one more step on either side.
        assert check.step(
            "",
            check.on_grid(
                Equivalent(
                    And(s <= ceiling(α/2), t <= ceiling(β/2)),
                    Or(And(2*s <= α, 2*t <= β), Eq(2*s - α, 1), Eq(2*t - β, 1)),
                ),
            ),
        )
        assert check.step("", check.equal(α, H - r + M - N), check.equal(β, H - r - M + N))
        assert check.step(
            "(133)",
            check.on_grid(
                Equivalent(
                    Eq(λ, λ_MF(M, N, H, r)),
                    And(a - r <= ceiling((M - N + H - r)/2), b - r <= ceiling((N - M + H - r)/2)),
                ),
            ),
        )
    assert check.step("all cases", check.on_grid(Or(M_1 > N_1 + H_1, N_1 > M_1 + H_1, Abs(M_1 - N_1) <= H_1)))
    assert check.step(
        "statement",
        check.at_least(λ, λ_MF(M, N, H, r), [Δ]),
        check.on_grid(Implies(M - N > H - r, Equivalent(Eq(λ, λ_MF(M, N, H, r)), Eq(b, r)))),
        check.on_grid(Implies(N - M > H - r, Equivalent(Eq(λ, λ_MF(M, N, H, r)), Eq(a, r)))),
        check.on_grid(
            Implies(
                Abs(M - N) <= H - r,
                Equivalent(
                    Eq(λ, λ_MF(M, N, H, r)),
                    And(a - r <= ceiling((M - N + H - r)/2), b - r <= ceiling((N - M + H - r)/2)),
                ),
            ),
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
