import json

import numpy as np
import pytest
from scipy import stats

from workbench import InputError, measure_rlct, rlct_bounds, rlct_report
from workbench.cli import main
from workbench.rlct.extrapolation import extrapolate
from workbench.rlct.tempering import CEILING, temper

N = np.geomspace(1e6, 1e14, 30)


@pytest.mark.parametrize(("shapes", "H"), [(None, 3), ((0.5, 2.0), 2), ((3.0, 0.7), 3)])
def test_the_sampler_agrees_with_weighted_draws_from_the_prior(shapes, H):
    random, W, ladder = np.random.default_rng(0), np.array([[1.0, 2.0, 1.5], [2.5, 1.0, 2.0]]), np.array([0.05, 0.5])

    def prior(side, count):
        uniform = random.random((count, H, W.shape[side]))
        if shapes is None:
            return CEILING * uniform
        grid = np.linspace(0, 1, 5001) * (law := stats.gamma(shapes[side], scale=1 / shapes[side])).cdf(CEILING)
        return np.interp(uniform, np.linspace(0, 1, 5001), law.ppf(grid))

    def statistics(U, V):
        misfit = ((np.einsum("cki,ckj->cij", U, V) - W) ** 2).sum(axis=(1, 2))
        overlap = (U[:, 0] * U[:, 1]).mean(axis=1)
        return np.column_stack([misfit, U.mean(axis=(1, 2)), V.mean(axis=(1, 2)), (V**2).mean(axis=(1, 2)), overlap])

    drawn = statistics(prior(0, 300_000), prior(1, 300_000))
    expected = np.average(drawn, axis=0, weights=np.exp(-ladder[1] * drawn[:, 0]))

    U, V, occupants, states = prior(0, 2), prior(1, 2), np.arange(2), []
    priors = tuple((shape, shape) for shape in shapes) if shapes else ((1.0, 0.0),) * 2
    for _ in range(12_000):
        temper(U, V, W, ladder, priors, occupants, np.empty((2, 2)), np.zeros(1), random)
        states.append((U[occupants[1]].copy(), V[occupants[1]].copy()))
    assert statistics(*map(np.array, zip(*states, strict=True))).mean(axis=0) == pytest.approx(expected, rel=0.025)


@pytest.mark.parametrize(
    ("sizes", "shapes", "exact"),
    [((4, 4, 2, 1), None, 5), ((4, 4, 3, 0), None, 6), ((3, 5, 3, 2), None, 6.5), ((5, 3, 2, 0), (0.5, 2), 2.5)],
)
def test_the_estimate_is_near_the_exact_threshold(sizes, shapes, exact):
    measured = measure_rlct(rlct_bounds(*sizes, shapes=shapes))
    assert abs(measured.value - exact) < 4 * measured.standard_error < 0.05 * exact


def draws(means):
    return np.random.default_rng(0).gamma(np.broadcast_to(means, (4, 1200, len(N))))


def test_the_term_in_the_logarithm_is_removed():
    estimate = extrapolate(draws(6 - 8 / np.log(N)), N)
    assert estimate.failure is None
    assert abs(estimate.value - 6) < 3 * estimate.sampling_error < 0.15


def test_runs_that_keep_different_thresholds_have_not_mixed():
    assert "disagree" in extrapolate(draws(np.reshape([10, 10, 10, 10.5], (4, 1, 1))), N).failure


def test_a_change_of_regime_is_not_extrapolated():
    assert "not yet a line" in extrapolate(draws(np.where(N < 1e8, 5, 6)), N).failure


def test_a_run_that_has_not_mixed_gives_no_number(capsys):
    words = ["rlct", "4", "4", "3", "1", "--measure", "--sweeps", "20"]
    assert main([*words, "--json"]) == 3
    found = json.loads(capsys.readouterr().out)
    assert found["measured"] is found["measurement"]["value"] is found["measurement"]["standard_error"] is None
    assert main(words) == 3
    assert "has not mixed" in capsys.readouterr().out


def test_a_seed_fixes_the_result():
    first, again, other = (measure_rlct(rlct_bounds(3, 3, 1, 1), seed=seed, sweeps=500) for seed in (1, 1, 2))
    assert first == again
    assert first.value != other.value


@pytest.mark.parametrize(
    ("known", "options", "message"),
    [
        (rlct_bounds(500, 500, 10, 2), {}, "10,000 parameters"),
        (rlct_bounds(5, 5, 4, 4, rank=3), {}, "not r = 3"),
        (rlct_bounds(3, 3, 2, 1, shapes=(0.001, 1)), {}, "shapes from"),
        (rlct_bounds(3, 3, 2, 1), {"seed": -1}, "seed"),
        (rlct_bounds(3, 3, 2, 1), {"sweeps": 0}, "sweeps"),
        ((3, 3, 2, 1), {}, "rlct_bounds"),
    ],
)
def test_refusals(known, options, message):
    with pytest.raises(InputError, match=message):
        measure_rlct(known, **options)


def test_report(tmp_path):
    measurements = rlct_report(rlct_bounds(4, 4, 2, 1), tmp_path, measure=True)
    assert [one.value for one in measurements] == pytest.approx([3.5, 5], rel=0.05)
    page = (tmp_path / "rlct.html").read_text(encoding="utf-8")
    assert all(f"{one.value:.2f} ± " in page for one in measurements)
    assert "<td>11/2</td>" in page
    assert "our reading, unrefereed" in page
    assert "Symbol(" not in page

    rlct_report(rlct_bounds(4, 4, 2, 1), tmp_path, measure=True, sweeps=20)
    assert (tmp_path / "rlct.html").read_text(encoding="utf-8").count("not mixed") == 2
    assert "Measured" not in (tmp_path / "rlct.svg").read_text(encoding="utf-8")
