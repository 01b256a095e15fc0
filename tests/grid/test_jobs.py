"""A combinatorialist's jobs from end to end, against published counts: arrays, bounds, forecasts and kept code."""

import csv
import json
from collections import Counter
from itertools import permutations, product
from math import gcd, isqrt
from random import Random

import pytest

from workbench import enumerate_claim
from workbench.cli import main
from workbench.enumeration import command
from workbench.errors import InputError
from workbench.grid import native, planning, running, supervision


def distinct(n):
    return f"forall(i, 1, {n}, forall(j, 1, i - 1, q(i) != q(j)))"


def queens(n):
    apart = f"forall(i, 1, {n}, forall(j, 1, i - 1, abs(q(i) - q(j)) != i - j))"
    return {"claim": "q(1) != 1", "ranges": {f"q(1..{n})": range(1, n + 1)}, "assume": [distinct(n), apart]}


@pytest.fixture
def plans(monkeypatch):
    made, plan = [], command.plan
    monkeypatch.setattr(command, "plan", lambda *arguments: made.append(plan(*arguments)) or made[-1])
    return made


LATIN = "forall(i, 1, 5, forall(j, 1, 5, forall(k, 1, j - 1, L(i, j) != L(i, k) and L(j, i) != L(k, i))))"
ASSOCIATIVE = "forall(i, 1, 3, forall(j, 1, 3, forall(k, 1, 3, T(T(i, j), k) = T(i, T(j, k)))))"
RISING = "forall(i, 1, 7, p(i) <= p(i + 1))"


@pytest.mark.parametrize(
    ("ranges", "assume", "points"),
    [
        (queens(11)["ranges"], queens(11)["assume"], 2680),  # A000170
        ({"L(1..5, 1..5)": range(1, 6)}, LATIN, 161_280),  # A002860
        ({"q(1..12)": range(1, 13)}, [distinct(12), "forall(i, 1, 12, q(q(i)) = i)"], 140_152),  # A000085
        ({"T(1..3, 1..3)": range(1, 4)}, ASSOCIATIVE, 113),  # A023814
        ({"p(1..8)": range(101)}, [RISING, "sum(i, 1, 8, p(i)) = 8"], 22),  # A000041
        ({"x(1..8)": range(-3, 4)}, "sum(i, 1, 8, x(i)^2) = 10", 14_112),  # A000143
        ({"c": range(1, 10_001)}, "1 <= a <= b and a^2 + b^2 = c^2 and gcd(a, b) = 1", 1593),  # A101931
        (dict.fromkeys("abcdefghi", range(2)), "rank([a, b, c; d, e, f; g, h, i]) = 3", 174),  # A055165
        ({"n": range(3, 100_000)}, "not isprime(n) and mod(2^(n - 1), n) = 1", 78),  # A055550
    ],
)
def test_known_counts(ranges, assume, points):
    assert enumerate_claim("true", ranges, assume=assume).points == points


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_search_cut_into_boxes_lists_and_tabulates(jobs, monkeypatch, plans):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    monkeypatch.setattr(running.Run, "_target", property(lambda run: run.plan.steps // 10, lambda *_: None), False)
    every = [q for q in permutations(range(1, 8)) if all(q[q[i] - 1] != i + 1 for i in range(7))]
    listed, asked = [], {"by": "q(7) - q(1)", "extremes": "q(2)/q(3)", "where": "q(4) = 1", "jobs": jobs}
    assume = [distinct(7), "not exists(i, 1, 7, q(q(i)) = i)"]
    result = enumerate_claim("q(1) < 5", {"q(1..7)": range(1, 8)}, assume=assume, on_point=listed.append, **asked)
    assert plans[0].route == "native"
    assert [tuple(point["q"].values()) for point in listed] == [q for q in every if q[3] == 1]
    assert tuple(result.witness["q"].values()) == next(q for q in every if q[0] >= 5)
    assert {row.values[0]: row.points for row in result.cases if row.points} == Counter(q[6] - q[0] for q in every)
    assert result.maximum.value == 7


def test_a_search_with_a_goal_for_the_kernel_is_still_pruned(plans):
    result = enumerate_claim(**queens(7) | {"claim": "log(q(1)) > 1/2"})
    assert (plans[0].route, result.points, result.violations) == ("reference", 40, 4)


def test_an_interrupted_search_resumes(tmp_path, monkeypatch):
    def stop(progress):
        if progress.fraction > 1 / 3:
            raise KeyboardInterrupt

    checkpoint = tmp_path / "run.json"
    job = queens(12) | {"by": "q(1)", "extremes": "q(2)", "fit": True, "jobs": 1}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(supervision, "monotonic", iter(range(10**9)).__next__)
        patch.setattr(running.Run, "_target", property(lambda run: run.plan.steps // 10, lambda *_: None), False)
        enumerate_claim(**job, checkpoint=checkpoint, on_progress=stop)
    assert 0 < json.loads(checkpoint.read_bytes())["state"]["counts"][0] < 14_200
    resumed = enumerate_claim(**job, checkpoint=checkpoint)
    assert (resumed.points, resumed.violations, resumed.cases) == (14_200, 500, enumerate_claim(**job).cases)


def test_a_cluster_searches_arrays_and_sieves_primes():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        assert enumerate_claim(**queens(12), scheduler=cluster.scheduler_address).points == 14_200
        twins = "exists(k, n - 9, n, k = n and isprime(k) and isprime(k + 2))"
        result = enumerate_claim("true", {"n": range(10**6)}, assume=twins, scheduler=cluster.scheduler_address)
        assert result.points == 8169  # A007508


def test_polynomial_hypotheses_bound_a_grid():
    result = enumerate_claim("a + b <= 101", assume="a >= 1 and b >= 1 and a b <= 100")
    assert (result.verdict, result.points) == ("proved", sum(100 // a for a in range(1, 101)))
    egyptian = "4x > n and 4x <= 3n and x <= y and n x < (4x - n) y <= 2 n x and mod(n x y, (4x - n) y - n x) = 0"
    assert enumerate_claim("true", {"n": range(2, 11)}, assume=egyptian).points == 1 + 3 + 3 + 2 + 8 + 7 + 10 + 6 + 12
    with pytest.raises(InputError, match="b has no upper bound"):
        enumerate_claim("true", {"a": range(5)}, assume="b >= 0 and a b <= 100")


def test_inferred_bounds_lose_no_point():
    bounded = 0
    for seed in range(150):
        random = Random(seed)
        monomials = random.sample(["x y", "x^2", "y^2", "x^3", "y", "x", "x y^2", "(2x - 3) y", "(x - y)^2"], 2)
        hypothesis = " + ".join(f"({random.choice([1, 1, 2, -1])}) * {m}" for m in monomials)
        assume = [f"{hypothesis} {random.choice(['<=', '<', '=', '>='])} {random.randint(-9, 24)}"]
        assume += [random.choice([f"{v} >= 1", f"{v} <= -1", f"{v} >= 0", f"2 <= {v} <= 5", "x = x"]) for v in "xy"]
        try:
            free = enumerate_claim("x + y != 3", {"z": range(1)}, assume=[*assume, "z = 0"])
        except InputError:
            continue
        bounded += 1
        assert free.points == enumerate_claim("true", dict.fromkeys("xy", range(-90, 91)), assume=assume).points, assume
    assert bounded > 20


def test_the_size_of_a_search_is_sampled_fairly(plans):
    enumerate_claim(**queens(12), jobs=1)
    assert 0.5 < plans[0].steps / (12 * 841_989) < 2  # 841,989 boards of under 12 rows, each with 12 squares to try


def test_a_forecast_draws_its_boxes_from_the_whole_grid(plans, monkeypatch):
    enumerate_claim("mod(n, 7) != 3", {"n": range(10**6)})
    plan = plans[0]._replace(operations=10**5)

    def timed(plan, box, stop):  # a point n takes n microseconds
        return running.GridFindings(), (box[0][1] ** 2 - box[0][0] ** 2) / 2e6

    monkeypatch.setattr(running, "_visit", timed)
    monkeypatch.setattr(supervision, "TRIAL_SECONDS", 10**9)
    with running.workers(plan, 1) as pool:
        assert 0.6 < supervision.forecast(running.Run(plan), pool) / 5e5 < 1.6


def test_compiled_code_is_kept_and_never_run_if_damaged(tmp_path, monkeypatch):
    def run():
        running._engine.cache_clear()
        built.clear()
        return enumerate_claim("gcd(a, b) = 1", dict.fromkeys("ab", range(1, 41))).violations, any(built)

    built, build = [], native.build
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    monkeypatch.setattr(native, "build", lambda text, machine: built.append(text) or build(text, machine))
    expected = sum(gcd(a, b) > 1 for a, b in product(range(1, 41), repeat=2))
    assert [run(), run()] == [(expected, True), (expected, False)]
    (file,) = tmp_path.glob("compiled/*.code")
    file.write_bytes(file.read_bytes()[:-200])
    assert [run(), run()] == [(expected, True), (expected, False)]
    monkeypatch.setattr(native, "KEPT", 1)
    assert enumerate_claim("sqrt(n) != floor(sqrt(n))", {"n": range(1, 999)}).violations == isqrt(998)
    assert len(list(tmp_path.glob("compiled/*.code"))) == 1


def test_arrays_are_printed_in_each_style(capsys):
    words = ["enumerate", "A(1, 1) = 0", "--range", "A(1..2, 0..1)=0..1", "--assume", "A(1, 0) + A(2, 0) + A(2, 1) = k"]
    words += ["--assume", "k >= 3"]
    main(words)
    assert "first violation: A = [1, 1; 1, 1], k = 3" in capsys.readouterr().out
    main([*words, "--json"])
    witness = {"A": dict.fromkeys(["1, 0", "1, 1", "2, 0", "2, 1"], "1"), "k": "3"}
    assert json.loads(capsys.readouterr().out)["witness"] == witness
    main([*words, "--csv", "--list", "A(1, 1) = 0"])
    rows = [["A(1, 0)", "A(1, 1)", "A(2, 0)", "A(2, 1)", "k"], ["1", "0", "1", "1", "3"]]
    assert list(csv.reader(capsys.readouterr().out.splitlines())) == rows


def test_an_index_outside_an_array_is_pointed_out():
    result = enumerate_claim("true", {"q(1..3)": range(1, 4)}, assume="forall(i, 1, 3, q(i) > q(i + 1))")
    assert (result.points, result.notes) == (1, ("An array is 0 outside its indices, as in q(4).",))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["true", "--range", "q(8)=1..8"], "as in q(1..8)"),
        (["true", "--range", "q(1..8=1..8"], "as in q(1..8)"),
        (["true", "--range", "q(8..1)=1..8"], "no entries"),
        (["true", "--range", "q(1..n)=1..8"], "not a whole number"),
        (["true", "--range", "q(1..10^20)=0..1"], "at most 100 entries"),
        (["true", "--range", "q(1..90)=0..9"], "no machine can visit"),
        (["true", "--range", "q(1..3)=0..1", "--range", "q(1..4)=0..1"], "two ranges"),
        (["true", "--range", "q(1..3)=0..1", "--range", "q=0..1"], "already"),
        (["q(1, 2) > 0", "--range", "q(1..3)=0..1"], "1"),
        (["n > 0", "--range", "q(1..3),n=0..1"], "no formula mentions it"),
    ],
)
def test_a_bad_array_names_its_cause(words, message, capsys):
    assert main(["enumerate", *words]) == 2
    assert message in capsys.readouterr().err
