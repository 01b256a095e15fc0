"""Hard inequalities get certificates, which SymPy replays too. Run this file with a count for a longer trial."""

import sys
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest
import sympy

from workbench.export.errors import NotExported
from workbench.export.lean.certificates import Certificate
from workbench.kernel.certificates import Rejected, check
from workbench.kernel.evaluation import evaluate
from workbench.kernel.laws import LAWS
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import holds, number
from workbench.notation import read_claim
from workbench.prover import methods
from workbench.prover.budget import Budget, Spent
from workbench.prover.decision import decide
from workbench.prover.inequalities.semidefinite import deepest
from workbench.prover.sympy_replay import SympyReplay

POSITIVE = "a > 0; b > 0; c > 0"
WEAKLY = "a >= 0; b >= 0; c >= 0"


def claim_of(text, **declared):
    hypotheses, _, goal = text.rpartition("|-")
    return read_claim(goal, assume=[h for h in hypotheses.split(";") if h.strip()], **declared)[0]


def certified(method, text, effort=30_000, **declared):
    outcome = method(claim_of(text, **declared), Budget(effort=effort))
    if outcome and outcome.certificate:
        SympyReplay(outcome.replay, outcome.certificate)
    return outcome and outcome.certificate


@pytest.mark.parametrize(
    "text",
    [
        f"{WEAKLY} |- a^3 (a - b)(a - c) + b^3 (b - a)(b - c) + c^3 (c - a)(c - b) >= 0",
        f"{POSITIVE} |- (a b + b c + c a)(1/(a + b)^2 + 1/(b + c)^2 + 1/(c + a)^2) >= 9/4",
        f"{POSITIVE} |- a/(a + b) + b/(b + c) + c/(c + a) < 2",
        f"{WEAKLY}; a + b + c = 1 |- a^2 b + b^2 c + c^2 a <= 4/27",
        f"{WEAKLY}; a b c = 8 |- (a + 2)(b + 2)(c + 2) >= 64",
        f"{POSITIVE}; a^2 + b^2 + c^2 = 3 |- a + b + c <= 3",
        "a + b > c; b + c > a; c + a > b |- a/(b + c) + b/(c + a) + c/(a + b) < 2",
        f"{WEAKLY}; a <= 1; b <= 1; c <= 1 |- a^2 + b^2 + c^2 <= a^2 b + b^2 c + c^2 a + 1",
        "a != 0 |- (a^2 + b^2)/a >= 2 b or a < 0",
        f"{WEAKLY} |- abs((a - b)(b - c)(c - a)) <= (a + b + c)^3/10",
        f"{POSITIVE} |- (a b c)^(1/3) <= sqrt((a b + b c + c a)/3)",
        f"{POSITIVE} |- a/sqrt(b + c) + b/sqrt(c + a) + c/sqrt(a + b) >= sqrt(3 (a + b + c)/2)",
        f"{POSITIVE} |- sqrt(2a/(a + b)) + sqrt(2b/(b + c)) + sqrt(2c/(c + a)) <= 3",
        f"{WEAKLY}; a + b + c = 3 |- (a + 7)^(1/3) + (b + 7)^(1/3) + (c + 7)^(1/3) <= 6",
    ],
)
def test_difference_substitution(text):
    assert certified(methods.differences, text)


@pytest.mark.parametrize(
    "text",
    [
        "(a^2 + b^2 + c^2)^2 >= 3 (a^3 b + b^3 c + c^3 a)",  # Vasc's: it is tight at cubic irrationals
        "x^4 y^2 + x^2 y^4 + 1 >= 3 x^2 y^2",  # Motzkin's, which is no sum of squares
        "x^4 y^2 + y^4 z^2 + z^4 x^2 >= 3 x^2 y^2 z^2",  # Choi and Lam's: its multiplier is 0 at the origin
        "a^4 + b^4 + c^4 + 1 > 3 a b c",
        "a + b + c = 0; a^2 + b^2 + c^2 = 6 |- a b c <= 2",
        "a^2 + b^2 = 1; c^2 + d^2 = 4 |- a c + b d <= 2",
        f"{WEAKLY}; a^2 + b^2 + c^2 + a b c = 4 |- a b + b c + c a - a b c <= 2",
        f"{WEAKLY} |- a^2 + b^2 + c^2 + 2 a b c + 1 >= 2 (a b + b c + c a)",
    ],
)
def test_sums_of_squares(text):
    assert certified(methods.gram_matrices, text)


@pytest.mark.parametrize("method", [methods.differences, methods.gram_matrices])
@pytest.mark.parametrize(
    "text",
    [
        f"{WEAKLY}; a + b + c = 1 |- a^2 b + b^2 c + c^2 a < 4/27",
        "(a^2 + b^2 + c^2)^2 >= 3.0001 (a^3 b + b^3 c + c^3 a)",
        f"{WEAKLY} |- a/(b + c) + b/(c + a) + c/(a + b) >= 3/2",  # undefined at 0
        "a b c = 1 |- a + b + c >= 3",
    ],
)
def test_near_misses_are_not_proved(method, text):
    with suppress(Spent):
        assert not certified(method, text, effort=4_000)


@pytest.mark.parametrize(
    "text",
    [
        "x^2 <= 2 |- x^6 - 2 x^4 + x^2 - 2 <= 0",
        "x^3 = x + 1 |- x > 1.3247179572 and x < 1.3247179573",
        "x^5 - x - 1 > 0 |- x^7 - x^3 - x^2 > 0",
        "x^12 - 2 (50 x - 1)^2 < 0; x > 0; x < 1 |- abs(x - 1/50) > 10^(-13)",
        "(x^2 - 2)^2 (x^2 - 3) >= 0 |- x^2 = 2 or x^2 >= 3",
        "x > 1000000 |- x^9 > 999999 x^8 + x^3",
    ],
)
def test_one_variable_needs_no_solver(text):
    assert decide(claim_of(text), example=False).evidence == "certificate"
    assert certified(methods.differences, text)


def test_claims_in_one_variable_are_proved_exactly_if_sympy_finds_no_point(count=40):
    x, random, verdicts = sympy.Symbol("x"), Random(0), []
    factors = [x, x - 1, 2 * x + 3, x**2 - 2, x**2 + x - 1, x**3 - 3 * x + 1, x**2 + 1]
    relations = {">": sympy.Gt, ">=": sympy.Ge, "=": sympy.Eq}
    roots = sorted(root for factor in factors for root in sympy.real_roots(factor, radicals=False))
    close = [sympy.Rational(root.evalf(20)) for root in roots]
    points = [*((root, near) for root, near in zip(roots, close, strict=True)), (-9, -9), (9, 9)]
    points += [((p + q) / 2,) * 2 for p, q in pairwise(close)]
    signs = [{f: sympy.sign(round(f.subs(x, near), 12)) for f in factors} for _, near in points]
    for _ in range(count):
        rows = [(random.choice([1, -1]), random.choices(factors, k=2), random.choice([*relations])) for _ in range(3)]
        possible = any(all(relations[r](c * at[f] * at[g], 0) for c, (f, g), r in rows) for at in signs)
        text = "; ".join(f"{c}*({f})*({g}) {r} 0".replace("**", "^") for c, (f, g), r in rows)
        assert bool(certified(methods.differences, f"{text} |- false")) != possible, text
        verdicts.append(possible)
    assert min(map(verdicts.count, (True, False))) > count // 8


def test_random_claims_never_get_a_certificate_that_is_wrong_or_rejected(count=40):
    """The kernel rounds comparisons of integers, so those are tried too."""
    random, proved = Random(3), 0
    pieces = ["a", "b", "a b", "a^2", "(a - b)^2", "2", "1/(a + b)", "sqrt(a)", "abs(b - 1)", "b^3", "sqrt(a + 2b)"]
    hypotheses = ["a > 0", "b >= 0", "2b > 1", "a + b = 4", "a b = 2", "a <= 3b", "a^2 + b^2 <= 9", "a != b"]
    for _ in range(count):
        left, right = (" + ".join(f"{random.randint(1, 3)}*{x}" for x in random.sample(pieces, k)) for k in (4, 2))
        text = f"a >= 0; {'; '.join(random.sample(hypotheses, 3))} |- {left} {random.choice(['>', '>='])} {right}"
        declared = random.choice([{"reals": "a b"}, {"integers": "a b"}, {"integers": "b", "reals": "a"}])
        with suppress(Spent, Undecided):
            if certified(
                partial(methods.inequality, strategy=random.choice(["differences", "squares"])), text, 1_500, **declared
            ):
                claim, proved = claim_of(text, **declared), proved + 1
                for point in ({"a": a, "b": b} for a, b in product(range(4), repeat=2)):
                    is_met = all(evaluate(holds(h), point) for h in claim.hypotheses)
                    assert not is_met or evaluate(holds(claim.goal), point), (text, point)
    assert proved > count // 6


def test_a_power_of_what_the_kernel_rounds_is_not_a_sum_of_exponentially_many_products():
    assert certified(methods.inequality, "2 n > 3 |- n^40 + n > 3 n^39/2", integers="n")


def test_the_margin_is_the_least_eigenvalue_when_the_equations_fix_the_matrix():
    root = np.sqrt(0.5)
    equations = np.array([[[1, 0], [0, 0]], [[0, 0], [0, 1]], [[0, root], [root, 0]]])
    singular = deepest([equations], np.array([0.1, 0.4, 0.4 * root]), lambda: None)
    assert singular.margin == pytest.approx(0, abs=1e-8)
    assert singular.rest[0] == pytest.approx(np.array([[0.1, 0.2], [0.2, 0.4]]), abs=1e-7)
    assert deepest([equations], np.array([0.1, 0.4, 0.6 * root]), lambda: None) is None


@pytest.mark.parametrize(
    "text",
    [
        "x > 0; y > 0; y < 1 |- x^400 y^300 <= x^400 + y^300",
        "0 < p; p < q; r > 1 |- (p + r)^70 < (q + r + s^2)^95",
        "x^31 < 0; y < x |- y^31 < x^31",
        "0 < t; t < 1 |- 1/(1 - t)^20 >= 1/(1 - t)^11",
    ],
)
def test_high_powers_are_compared_without_being_multiplied_out(text):
    assert certified(methods.high_powers, text, effort=3_000)["powers kept"]


def test_a_certificate_with_kept_powers_proves_no_other_claim_and_is_not_exported():
    certificate = certified(methods.high_powers, text := "1 < x; x < y |- x^20 < y^30")
    with pytest.raises(Rejected):
        check(claim_of("1 < x; x < y |- x^30 < y^20"), certificate)
    with pytest.raises(NotExported, match="without multiplying them out"):
        Certificate(claim_of(text), certificate)


def test_the_order_of_powers_holds_at_the_edges():
    bases, exponents = [*map(number, (-1, 0, Fraction(1, 4), 1, 4))], [*map(number, (-1, 0, Fraction(1, 2), 1, 2))]
    for terms in product(bases, exponents, repeat=2):
        assert evaluate(holds(LAWS["power-order"](*terms)), {}), terms


if __name__ == "__main__":
    test_claims_in_one_variable_are_proved_exactly_if_sympy_finds_no_point(int(sys.argv[1]))
    test_random_claims_never_get_a_certificate_that_is_wrong_or_rejected(int(sys.argv[1]))
