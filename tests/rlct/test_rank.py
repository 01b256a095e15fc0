import json
import math

import mpmath
import numpy as np
import pytest
from scipy import sparse, special

from workbench import InputError, choose_rank
from workbench.cli import main
from workbench.rlct.criteria import singular_bic


def planted(M, N, rank, seed=0):
    random = np.random.default_rng(seed)
    return random.exponential(size=(M, rank)) @ random.exponential(size=(rank, N)), random


@pytest.fixture(scope="module")
def counts():
    mean, random = planted(9, 14, 3)
    return random.poisson(100 * mean)


@pytest.mark.parametrize("spread", [1, 30, 1500])
def test_scores_solve_their_quadratic(spread):
    random, scores, roots = np.random.default_rng(0), [], []
    with mpmath.workdps(8000):
        for i in range(1, 6):
            logs = list(random.uniform(-spread, spread, i) - 10_000)
            L = [mpmath.exp(x) for x in logs]
            b, c = sum(roots) - L[-1], sum(l * s for l, s in zip(L, roots, strict=False))
            roots.append((-b + mpmath.sqrt(b * b + 4 * c)) / 2)
            scores.append(singular_bic(logs, scores))
            assert scores[-1] == pytest.approx(float(mpmath.log(roots[-1])), abs=1e-8)


def test_likelihood_and_bic_against_closed_forms(counts):
    chosen, (M, N), n = choose_rank(counts), counts.shape, counts.sum()
    independent = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / n
    assert (chosen.rank, chosen.sample_size, chosen.cautions) == (3, n, ())
    assert chosen.scores[0].log_likelihood == pytest.approx(-special.kl_div(counts, independent).sum())
    for H, likelihood, sbic, bic in chosen.scores:
        assert bic == pytest.approx(likelihood - H * (M + N - H) / 2 * math.log(n))
        assert sbic >= bic - 1e-6


@pytest.mark.parametrize(
    ("size", "rank", "scale"),
    [
        ((10, 15), 1, 5),
        ((6, 200), 2, 20),
        ((150, 8), 3, 50),
        ((30, 30), 7, 200),
        ((24, 24), 14, 3000),
        ((12, 12), 4, 1e7),
        ((200, 300), 2, 0.2),
    ],
)
def test_one_matrix_of_counts(size, rank, scale):
    mean, random = planted(*size, rank)
    assert choose_rank(random.poisson(scale * mean)).rank == rank


@pytest.mark.parametrize("n", [3, 40])
@pytest.mark.parametrize(
    ("noise", "draw"),
    [
        ("Poisson", lambda mean, size, random: random.poisson(20 * mean, size)),
        ("quasi-Poisson", lambda mean, size, random: random.negative_binomial(40 * mean, 0.2, size)),
        ("quasi-Poisson", lambda mean, size, random: 1e-3 * random.poisson(20 * mean, size)),
        ("gamma-Poisson", lambda mean, size, random: random.poisson(random.gamma(30, 2 * mean, size))),
        ("Gaussian", lambda mean, size, random: 1e6 * random.normal(mean, 0.3, size)),
    ],
)
def test_replicates(noise, draw, n):
    mean, random = planted(12, 20, 3)
    chosen = choose_rank(draw(mean, (n, 12, 20), random))
    assert (chosen.rank, chosen.noise.split(",")[0]) == (3, noise)
    assert chosen.sample_size == (40 if n == 40 else 3 * 12 * 20)


def test_the_form_of_the_data_does_not_matter(counts):
    expected = choose_rank(counts).scores[2]
    for form in (sparse.coo_matrix(counts), np.pad(counts, 2), counts[np.newaxis], counts.T, counts.tolist()):
        chosen = choose_rank(form)
        assert chosen.rank == 3
        assert chosen.scores[2] == pytest.approx(expected, abs=0.5)


def test_cautions(counts):
    limited = choose_rank(counts, max_rank=2)
    assert (limited.rank, limited.at_limit) == (2, True)
    assert "may be larger" in limited.cautions[0]
    assert "cannot be told from noise" in choose_rank(planted(6, 7, 2)[0]).cautions[0]
    assert "any 3 × 3 matrix" in choose_rank(np.diag([50, 61, 70])).cautions[0]
    assert choose_rank([[5, 7, 9]]).rank == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, -2], [30, 4]], "row 0, column 1"),
        ([[1, 2], [np.inf, 40]], "row 1, column 0"),
        (np.random.default_rng(0).normal(size=(20, 20)), "Negative values"),
        (np.where(np.arange(1200).reshape(40, 30) == 33, -99, 9 * planted(40, 30, 2)[0]), "-99 at row 1, column 3"),
        (np.zeros((3, 3)), "add up to 0"),
        ([[1e300, 1], [1, 1]], "floating point"),
        (np.ones((9, 3, 3)), "copies"),
        ([[[1, 2]], [[3, np.inf]]], "replicate 1, row 0, column 1"),
        (np.random.default_rng(0).normal(-9, 1, (9, 3, 3)), "not a non-negative matrix"),
        ([1, 2, 3], "shape"),
        ([[1, 2], [3]], "real numbers"),
        ([["a", "b"]], "real numbers"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        choose_rank(data)


@pytest.mark.filterwarnings("ignore:.*was read as data")
def test_command(counts, tmp_path, capsys):
    np.savetxt(file := tmp_path / "counts.csv", counts, fmt="%d", delimiter=";")
    assert main(["rank", str(file), "--json", "--out", str(tmp_path / "out")]) == 0
    printed = capsys.readouterr()
    assert "line 1 was read as data" in printed.err
    found = json.loads(printed.out)
    assert found["rank"] == max(found["scores"], key=lambda score: score["sbic"])["rank"] == choose_rank(file).rank == 3
    page = (tmp_path / "out" / "rank.html").read_text(encoding="utf-8")
    assert "Rank 3, by the singular BIC" in page
    assert f"{counts.sum():,}, the total count" in page
    assert main(["rank", str(file), "--max-rank", "2"]) == 3
    assert "Rank 2 or more" in capsys.readouterr().out
    for options in (["--max-rank", "0"], ["--threshold", "bic"], ["--method", "bic"], ["--seed", "-1"]):
        assert main(["rank", str(file), *options]) == 2


def test_a_file_for_each_replicate(tmp_path, capsys):
    mean, random = planted(6, 9, 2)
    stack, files = random.poisson(50 * mean, (3, 6, 9)), [str(tmp_path / f"{day}.csv") for day in range(3)]
    for file, matrix in zip(files, stack, strict=True):
        np.savetxt(file, matrix, fmt="%d", delimiter=",", header=",".join("abcdefghi"), comments="")
    assert main(["rank", *files, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(choose_rank(stack).as_json()))

    np.savetxt(files[2], stack[2], fmt="%d", delimiter=",", header=",".join("bacdefghi"), comments="")
    assert main(["rank", *files]) == 2
    assert "same order" in capsys.readouterr().err
    np.savetxt(files[2], stack[2, :5], fmt="%d", delimiter=",")
    assert main(["rank", *files]) == 2
    assert "is 5 × 9" in capsys.readouterr().err
    assert main(["rank", str(tmp_path)]) == 2
