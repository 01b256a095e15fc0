import json
import math
import re
import subprocess
import sys
from fractions import Fraction as F
from itertools import product

import pytest

from workbench import InputError, rlct_bounds
from workbench.cli import main


def by_strata(M, N, H, r):
    """Theorem 4.1 without its cases: half the least codimension among the strata of the zero set."""
    M1, N1, H1 = M - r, N - r, H - r
    return F(r * (M + N - r) + min((M1 - s) * (H1 - s) + s * N1 for s in range(min(M1, H1) + 1)), 2)


@pytest.mark.parametrize(
    ("sizes", "paper", "unconstrained", "exact"),
    [
        ((4, 4, 1, 1), F(7, 2), F(7, 2), F(7, 2)),
        ((4, 4, 2, 1), F(11, 2), 5, 5),
        ((4, 4, 3, 1), F(15, 2), 6, 6),
        ((5, 5, 4, 2), 13, F(21, 2), F(21, 2)),
        ((6, 4, 4, 1), F(21, 2), 9, 9),
        ((4, 4, 3, 0), 6, 5, 6),
    ],
)
def test_known_values(sizes, paper, unconstrained, exact):
    known = rlct_bounds(*sizes)
    assert (known.paper_bound, known["unconstrained"], known.ours.value) == (paper, unconstrained, exact)


def test_equal_ranks_give_the_unconstrained_threshold():
    for M, N, H_0, spare in product(range(1, 7), range(1, 7), range(1, 6), (0, 1, 2, 5, 9)):
        if min(M, N) >= H_0:
            known = rlct_bounds(M, N, H_0 + spare, H_0, rank=H_0)
            assert known.ours.value == by_strata(M, N, H_0 + spare, H_0)
            assert known["earlier"] - known["paper"] == F((H_0 - 1) ** 2 - (H_0 + 1) % 2, 2)  # (128)


def test_knowing_more_never_widens_the_bounds():
    for M, N, H in product((6, 9), (6, 7), (6, 7, 12)):
        vague = rlct_bounds(M, N, H, 6)
        for r, a, b in product(range(3, 7), repeat=3):
            if r <= min(a, b) and a + b - 6 <= r:
                known = rlct_bounds(M, N, H, 6, rank=r, factor_ranks=(a, b))
                assert vague.lower <= known.lower <= known.upper <= vague.upper
                assert known.upper <= known["known-ranks"] <= known["paper"]


def test_the_rank_is_not_assumed():
    known = rlct_bounds(10, 15, 6, 4)
    assert (known.r, known.exact, known.lower, known.upper) == (None, None, by_strata(10, 15, 6, 3), 48)


def test_gamma_priors():
    small = rlct_bounds(4, 6, 3, 1, shapes=("1/4", 0.1))
    assert (small.lower, small.upper, small.paper_bound) == (0, F(51, 10), F(51, 10))
    assert {bound.name for bound in small.bounds} == {"sharper", "gamma"}
    assert rlct_bounds(4, 4, 3, 1, shapes=(2, 3)).ours.value == 6
    assert rlct_bounds(4, 3, 2, 0, shapes=(2, 3)).paper.value == 8  # above (13), which does not apply
    assert rlct_bounds(4, 4, 3, 1, shapes=(1, 1))["paper"] == F(15, 2)


@pytest.mark.parametrize(
    ("sizes", "options", "paper", "ours"),
    [
        ((5, 5, 4, 2), {}, (0, 13), (F(21, 2), F(21, 2))),
        ((10, 15, 6, 4), {}, (0, 52), (F(87, 2), 48)),
        ((4, 4, 2, 2), {"shapes": (2, 2)}, (0, 6), (6, 6)),  # the equality of Theorem 3.1 needs a positive prior
        ((4, 4, 2, 2), {}, (6, 6), None),
        ((4, 4, 4, 4), {"rank": 3}, (8, 8), None),  # Proposition 5.1 meets (13)
        ((9, 6, 4, 4), {}, (F(39, 2), 22), None),
        ((4, 4, 3, 0), {}, (6, 6), None),
        ((4, 6, 3, 1), {"shapes": ("1/4", 1)}, (0, F(11, 2)), None),
    ],
)
def test_what_the_paper_establishes_is_kept_apart(sizes, options, paper, ours):
    known = rlct_bounds(*sizes, **options)
    assert (known.paper.lower, known.paper.upper, known.paper.unrefereed) == (*paper, ())
    assert (known.ours.lower, known.ours.upper) == (ours or paper)
    assert bool(known.ours.unrefereed) == ("unrefereed" in known.conclusion) == bool(ours)
    assert known.as_json()["exact"] == ("Exact" in known.conclusion) == (paper[0] == paper[1])


def test_an_unrefereed_value_is_not_handed_over_as_exact_in_silence():
    with pytest.warns(UserWarning, match="unrefereed"):
        assert rlct_bounds(6, 6, 5, 4, rank=3, factor_ranks=(3, 4)).exact == 16


def test_the_corollary_is_credited_with_the_papers_bound_only(capsys, tmp_path):
    assert main(["rlct", "5", "5", "4", "2", "-n", "1000", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    (credited,) = (line for line in printed.splitlines() if "Corollary 3.1" in line)
    assert "at most 13/1000" in credited and "unrefereed reading: λ/n = 21/2000" in printed
    assert "21/2" not in printed.partition("Ours")[0]
    for text in (printed, (tmp_path / "rlct.html").read_text(encoding="utf-8")):
        assert "Exact" not in text and "Aoyagi" not in text and "which is unrefereed" in text


def test_corollary():
    terms = rlct_bounds(5, 5, 4, 2).asymptotics(1000)
    assert terms.generalization_error == (F(21, 2000),) * 2
    assert terms.free_energy == pytest.approx([10.5 * math.log(1000)] * 2)


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ((0, 4, 2, 0), {}, "M >= 1"),
        ((4, 4, 0, 0), {}, "H >= 1"),
        ((4, 4, 2, -1), {}, "H_0 >= 0"),
        ((3, 9, 5, 4), {}, "H_0 <= min(M, N) does not hold for M = 3, N = 9, H_0 = 4"),
        ((4, 4, 1, 2), {}, "H_0 <= H"),
        ((4, 4, 3, 3), {"rank": 4}, "r <= H_0"),
        ((4, 4, 3, 3), {"rank": 2}, "Cohen and Rothblum"),
        ((5, 5, 4, 4), {"rank": 3, "factor_ranks": (4, 4)}, "Sylvester"),
        ((5, 5, 4, 4), {"rank": 3, "factor_ranks": (2, 4)}, "r <= min(a, b)"),
        ((5, 5, 4, 4), {"rank": 3, "factor_ranks": (5, 3)}, "max(a, b) <= H_0"),
        ((5, 5, 4, 4), {"factor_ranks": (4, 3)}, "only with the rank"),
        ((4, 4, 2, 1), {"shapes": (0, 1)}, "φ_U > 0"),
        ((4, 4, 2, 1), {"shapes": (1, "1/0")}, "φ_V has to be a number"),
        ((4, 4, 2, 1), {"shapes": (1, math.nan)}, "φ_V has to be a number"),
        ((4, 4, 2, 1), {"shapes": 1}, "a pair"),
        ((4.0, 4, 2, 1), {}, "M has to be an integer"),
        ((10**30, 4, 2, 1), {}, "limit"),
    ],
)
def test_impossible_sizes_name_their_condition(sizes, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        rlct_bounds(*sizes, **options)


def test_command(capsys):
    assert main(["rlct", "5", "5", "4", "2", "-n", "100", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [found[name] for name in ("lower", "upper", "paper_bound", "measured")] == ["21/2", "21/2", "13", None]
    assert [bound["name"] for bound in found["bounds"] if bound["ours"]] == ["unconstrained", "sharper"]
    assert found["asymptotics"]["generalization_error"] == ["21/200"] * 2
    assert main(["rlct", "5", "5", "4", "2", "-n", "0"]) == 2
    assert main(["rlct", "5", "5", "4", "2", "--seed", "1"]) == 2


def test_the_bounds_need_no_heavy_library():
    code = "import sys; from workbench.cli import main; main('rlct 4 4 2 1 -n 9'.split()); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert b"workbench.rlct.bounds" in modules
    assert not {b"numpy", b"sympy", b"numba", b"jinja2"} & set(modules)
