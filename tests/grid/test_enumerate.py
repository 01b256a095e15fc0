"""`workbench enumerate` as users meet it."""

import csv
import json
import signal
import subprocess
import sys
import time
from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest

from workbench import InputError, enumerate_claim
from workbench.cli import main
from workbench.errors import InternalError
from workbench.grid import finite, planning, running
from workbench.kernel.evaluation import evaluate
from workbench.notation import read_claim

CHAIN = ["0 <= r <= a", "r <= b", "a + b <= H + r", "H <= M", "H <= N", "H > r"]
SLOW = [
    "sqrt(n) + sqrt(4n) != 150",
    "--range",
    "n=0..9999",
    "--by",
    "mod(n, 3)/2",
    "--list",
    "mod(n, 7) = 0",
    "--extremes",
    "1/n",
]


def answer(capsys, *words):
    status = main(["enumerate", *words, "--json"])
    return status, json.loads(capsys.readouterr().out)


@pytest.fixture
def small_boxes(monkeypatch):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    monkeypatch.setattr(running, "VISIT_SECONDS", 0.0005)
    monkeypatch.setattr(running, "SECONDS_PER_CASE", 0)


@pytest.mark.parametrize(("n", "points"), [(12, 30_121), (40, 17_488_058)])
def test_hypotheses_bound_the_loops(n, points):
    result = enumerate_claim("a*b <= M*N", dict.fromkeys("MN", range(1, n + 1)), assume=CHAIN)
    assert (result.verdict, result.points, result.violations) == ("tested", points, 0)


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_no_result_depends_on_how_the_work_is_shared(small_boxes, jobs):
    points = [(a, b, c) for a, b, c in product(range(-20, 41), repeat=3) if b <= c and 2 * a + c >= 3]
    bad, listed = [(a, b, c) for a, b, c in points if (a * b - c) % 11 == 7], []
    values = {Fraction(a - b, c * c + 1) for a, b, c in points}
    asked = {"assume": ["b <= c", "2a + c >= 3"], "by": "mod(a + b, 3)", "extremes": "(a - b)/(c^2 + 1)", "jobs": jobs}
    for listing in ({}, {"where": "a != b", "on_point": lambda point: listed.append(tuple(point.values()))}):
        result = enumerate_claim("mod(a*b - c, 11) != 7", dict.fromkeys("abc", range(-20, 41)), **asked, **listing)
        assert (result.points, result.violations, tuple(result.witness.values())) == (len(points), len(bad), bad[0])
        assert {row.values[0]: row.points for row in result.cases} == Counter((a + b) % 3 for a, b, _ in points)
        assert (result.minimum.value, result.maximum.value) == (min(values), max(values))
    assert listed == [(a, b, c) for a, b, c in points if a != b]


def test_the_kernel_route_runs_in_several_processes(monkeypatch):
    monkeypatch.setattr(running, "WORTH_PROCESSES", 0)
    result = enumerate_claim("floor(abs(sqrt(n)))^2 < n", {"n": range(1, 2001)}, jobs=2)
    assert (result.points, result.violations, result.witness) == (2000, 44, {"n": 1})


def test_a_residue_of_a_wide_product_is_exact():
    result = enumerate_claim("mod(n^9 - 3*n^2*m^7, m) != 1", {"n": range(10**6, 10**6 + 300), "m": range(-40, 41)})
    pairs = product(range(10**6, 10**6 + 300), range(-40, 41))
    assert result.violations == sum(m == 0 or (n**9 - 3 * n**2 * m**7) % m == 1 for n, m in pairs)


def test_a_dense_listing_is_cut_smaller_and_stays_in_order():
    listed = []
    enumerate_claim("n >= 0", {"n": range(10**8)}, where="n < 200000", on_point=lambda p: listed.append(p["n"]))
    assert listed == list(range(200_000))


@pytest.mark.parametrize(
    ("words", "verdict", "status", "points"),
    [
        (["a*b <= 25", "--assume", "a >= 0 and b >= 0 and a + b <= 10"], "proved", 0, comb(12, 2)),
        (["x*y <= 12", "--assume", "x^2 + y^2 <= 25"], "proved", 0, 81),
        (["x < 4", "--assume", "abs(2x) < 7"], "proved", 0, 7),
        (["1 + 1 = 2"], "proved", 0, 1),
        (["n < 11", "--range", "n=0..10"], "tested", 3, 11),
        (["n < 11", "--assume", "0 <= n <= 10", "--range", "n=-2^5..2^5"], "tested", 3, 11),
        (["x^2 >= x", "--real", "x", "--assume", "0 <= x <= 1"], "tested", 3, 2),
        (["n = 0", "--assume", "0 < n < 1"], "vacuous", 1, 0),
        (["n = 0", "--assume", "n > 9", "--range", "n=0..5"], "unknown", 3, 0),
        (["n^(1/3) >= 0", "--assume", "0 <= n <= 8"], "proved", 0, 9),
        (["log(2n) = log(2) + log(n)", "--assume", "1 <= n <= 8"], "unknown", 3, 1),
        (["n/n = 1", "--range", "n=-300..300"], "undefined", 1, 601),
        (["n <= 2^63", "--range", "n=2^63-500..2^63+1"], "refuted", 1, 502),
        (["n < m", "--range", "n=1..5", "--range", "m=5"], "refuted", 1, 5),
        (["a <= b", "--range", "a,b=1..11", "--assume", "10^5000*a <= (10^5000 + 1)*b"], "tested", 3, 66),
        (["λ_0 < 3", "--range", "λ_0 = 0 .. 3"], "refuted", 1, 4),
    ],
)
def test_verdicts(capsys, words, verdict, status, points):
    code, fields = answer(capsys, *words)
    assert (fields["verdict"], code, fields["points"]) == (verdict, status, points)


def test_loops_that_lose_a_point_prove_nothing(monkeypatch):
    monkeypatch.setattr(planning.Polyhedron, "box", lambda *_: ((0, 9),))
    assert enumerate_claim("n < 10", assume="0 <= n <= 10").verdict == "tested"


@pytest.mark.parametrize("goal", ["n >= 0", "n = n"])
def test_loops_that_gain_a_point_give_no_verdict(monkeypatch, goal):
    monkeypatch.setattr(planning, "separate", lambda hypotheses, names: (frozenset({(1, 1), (-1, 9)}), ()))
    with pytest.raises(InternalError):
        enumerate_claim(goal, assume="0 <= n <= 9")


def test_a_proof_says_what_it_took_for_integers():
    result = enumerate_claim("x^2 >= x", assume="0 <= x <= 1")
    assert (result.verdict, result.example) == ("proved", {"x": 0})
    assert "taken as integers: x" in result.notes[0]
    assert not enumerate_claim("x^2 >= x", integers="x", assume="0 <= x <= 1").notes


def test_a_formula_too_deep_to_compile_is_interpreted(monkeypatch):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    result = enumerate_claim("even(" + " + ".join(f"abs(n - {i})" for i in range(601)) + ")", {"n": range(700)})
    assert result.violations == sum(sum(abs(n - i) for i in range(601)) % 2 for n in range(700))


def test_totals_and_extremes_as_csv(capsys):
    main(["enumerate", "n < 4", "--range", "n=1..5", "--extremes", "1/n", "--csv"])
    rows = ["finding,value,n", "points,5,1", "violations,2,4", "minimum,1/5,5", "maximum,1,1"]
    assert capsys.readouterr().out.splitlines() == rows


def test_finite_bounds_are_the_loops():
    claim, _ = read_claim("a + b < 9", integers="a, b", assume=["0 <= 2a <= b", "a + b <= 9"])
    loops, box = finite(claim), [{"a": a, "b": b} for a, b in product(range(-3, 13), repeat=2)]
    inside = [p for p in box if 0 <= 2 * p["a"] <= p["b"] <= 9 - p["a"]]
    assert [p for p in box if evaluate(loops.bounds, p)] == inside
    assert loops.run(None) == (len(inside), 4, {"a": 0, "b": 9}, {"a": 0, "b": 0}, 0)
    assert finite(read_claim("n > 0", integers="n", assume="n > 0")[0]) is None
    assert finite(read_claim("x < 2", reals="x", assume="0 < x < 1")[0]) is None
    huge, _ = read_claim("mod(n^2, 4) < 2", integers="n", assume="0 <= n <= 10^15")
    assert finite(huge).run(time.monotonic() + 0.2) is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a <= b", "--range", "a=0..5", "--assume", "b >= a"], "b has no upper bound"),
        (["rlct-nmf/proposition-5.1"], "--range M,N=0..100"),
        (["a > 0", "--range", "a=1..5", "--branches", "a + 1"], "no `if` or piecewise"),
        (["a > 0", "--range", "a=5..1"], "range of a is empty"),
        (["a > 0", "--range", "a=1-5"], "as in M=1..100"),
        (["a > 0", "--range", "a=1..2.5"], "not a whole number"),
        (["a > 0", "--range", "a=1..5", "--range", "a=1..6"], "two ranges"),
        (["a > 0", "--range", "a,b=1..5"], "no formula mentions it"),
        (["a > 0", "--range", "a=1..10^30"], "no machine can visit"),
        (["a > 0", "--range", "a=1..5", "--jobs", "0"], "number of jobs"),
        (["a > 0", "--range", "a=1..5", "--list", "a + 1"], "--list"),
        (["a > 0", "--range", "a=1..5", "--by", "sqrt(a)"], "rational values"),
        (["a > 0", "--range", "a=1..5", "--csv", "--json"], "--csv prints one table"),
        (["rlct-nmf/proposition-5.9"], "did you mean"),
    ],
)
def test_bad_input_names_its_cause(capsys, words, message):
    assert main(["enumerate", *words]) == 2
    assert message in capsys.readouterr().err


def test_a_table_shows_empty_and_undefined_cases(capsys):
    piecewise = ["--define", "f(x) = if(x > 0, 1, if(x > 5, 2, 3)) for x != -1", "--branches", "f(n)"]
    cases = answer(capsys, "n < 3", "--range", "n=-2..3", *piecewise)[1]["cases"]
    assert [(case["points"], case["violations"], case["example"]) for case in cases] == [
        (3, 1, {"n": "1"}),
        (0, 0, None),
        (2, 0, {"n": "-2"}),
        (1, 0, {"n": "-1"}),
    ]
    main(["enumerate", "n < 3", "--range", "n=0..3", "--by", "-n > 0", "--csv"])
    assert list(csv.reader(capsys.readouterr().out.splitlines())) == [
        ["'-n > 0", "points", "violations", "example n"],
        ["false", "4", "1", "0"],
        ["true", "0", "0", ""],
    ]


def test_a_bundled_result_is_tested(capsys):
    fields = answer(capsys, "rlct-nmf/proposition-5.1", "--range", "M,N=1..8")[1]
    assert (fields["verdict"], fields["violations"]) == ("tested", 0)
    assert fields["points"] > 1000


def test_the_equality_cases_of_a_bundled_result_are_listed():
    def stated(M, N, H, H_0, r, a, b):
        if abs(M - N) > H - r:
            return (b if M > N else a) == r
        return 2 * (a - r) <= M - N + H - r + 1 and 2 * (b - r) <= N - M + H - r + 1

    ranges, every, equal = dict.fromkeys("MN", range(1, 7)), [], []
    enumerate_claim("rlct-nmf/proposition-5.1", ranges, where="M = M", on_point=every.append)
    asked = {"define": "gap = λ - λ_MF(M, N, H, r)", "extremes": "gap", "by": "gap > 0"}
    result = enumerate_claim("rlct-nmf/proposition-5.1", ranges, where="gap = 0", on_point=equal.append, **asked)
    assert equal == [point for point in every if stated(**point)]
    assert (result.minimum.value, [row.points for row in result.cases]) == (0, [len(equal), len(every) - len(equal)])
    assert enumerate_claim("rlct-nmf/proposition-5.1", ranges, assume="λ = λ_MF(M, N, H, r)").points == len(equal)


def test_a_grid_that_would_take_days_says_so_first(caplog, monkeypatch):
    def give_up(progress):
        raise KeyboardInterrupt

    monkeypatch.setattr("workbench.grid.supervision.TRIAL_SECONDS", 0.1)
    with pytest.raises(KeyboardInterrupt):
        enumerate_claim("mod(a*b, c + 1) != a", dict.fromkeys("abc", range(10**6)), on_progress=give_up)
    assert "1e+18 points" in caplog.text
    assert "days" in caplog.text or "years" in caplog.text


def started(checkpoint, *words, pause=0):
    """A real process, once its checkpoint has counted some points. It then waits for `pause` seconds."""
    program = f"""
import signal, sys, time, workbench.cli, workbench.grid.supervision as s
signal.signal(signal.SIGINT, signal.default_int_handler)  # which a job in the background inherits as ignored
save, s.SAVE_SECONDS, s.monotonic = s.Checkpoint.save, 0, float  # saved at every tick, however slow the disk
s.Checkpoint.save = lambda self, run: (save(self, run), run.found.points and time.sleep({pause}))
sys.exit(workbench.cli.main())"""
    command = [sys.executable, "-c", program, "enumerate", *words, "--checkpoint", str(checkpoint)]
    process, deadline = subprocess.Popen(command, stdout=subprocess.DEVNULL), time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        if checkpoint.exists() and json.loads(checkpoint.read_text())["state"]["counts"][0]:
            break
        time.sleep(0.005)
    return process


def test_a_killed_run_resumes_with_nothing_lost_or_counted_twice(tmp_path, capsys):
    checkpoint = tmp_path / "run.json"
    with started(checkpoint, *SLOW, pause=30) as process:
        process.kill()
    assert 0 < json.loads(checkpoint.read_text())["state"]["counts"][0] < 10_000
    with open(f"{checkpoint}.points", "a") as listing:
        listing.write("9")  # as if the kill had come in the middle of a line
    for _ in range(2):  # the second time, nothing remains
        fields = answer(capsys, *SLOW, "--checkpoint", str(checkpoint))[1]
        assert (fields["points"], fields["violations"], fields["witness"]) == (10_000, 1, {"n": "2500"})
        assert fields["listed"] == [{"n": str(n)} for n in range(0, 10_000, 7)]
        assert [(*case["values"], case["points"]) for case in fields["cases"]] == [
            ("0", 3334),
            ("1/2", 3333),
            ("1", 3333),
        ]
        assert (fields["minimum"]["value"], fields["maximum"]["value"]) == ("1/9999", "1")


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGINT for a single child")
def test_an_interrupt_stops_a_run_of_many_minutes(tmp_path):
    with started(tmp_path / "run.json", "mod(a*b, 7) < 7 - mod(a, 2)", "--range", "a,b=1..10^7") as process:
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()


def test_a_foreign_or_damaged_checkpoint_is_refused_and_kept(tmp_path):
    checkpoint = tmp_path / "run.json"
    enumerate_claim("n < 5", {"n": range(9)}, checkpoint=checkpoint)
    text = checkpoint.read_text()
    for claim, values in (("n < 9", range(9)), ("n < 5", range(10))):
        with pytest.raises(InputError, match="another claim"):
            enumerate_claim(claim, {"n": values}, checkpoint=checkpoint)
    for damaged in (text.replace("[9, 4, 0]", "[9, 0, 0]"), text[:50], "[]"):
        checkpoint.write_text(damaged)
        with pytest.raises(InputError, match="damaged"):
            enumerate_claim("n < 5", {"n": range(9)}, checkpoint=checkpoint)
        assert checkpoint.read_text() == damaged


def test_a_cluster_survives_the_loss_of_a_worker(monkeypatch):
    import psutil
    from distributed import LocalCluster

    monkeypatch.setattr(running, "VISIT_SECONDS", 0.01)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victims = [cluster.workers[0].pid]

        def kill(progress):
            if victims and 0.1 < progress.fraction < 0.9:
                psutil.Process(victims.pop()).kill()

        ranges = dict.fromkeys("ab", range(1, 42_001))
        result = enumerate_claim("mod(a*b, 7) != 3", ranges, scheduler=cluster.scheduler_address, on_progress=kill)
    assert not victims
    assert (result.points, result.violations, result.witness) == (42_000**2, 6 * 6000**2, {"a": 1, "b": 3})


def test_a_result_of_ones_own(tmp_path, capsys):
    file = tmp_path / "paper.py"
    file.write_text(
        "from workbench import Paper\npaper = Paper('p', integers='a, b')\npaper.define('gap = a - b')\n"
        "paper.lemma('1', 'gap > 0', assume='a >= b')"
    )
    status, found = answer(capsys, str(file), "lemma-1", "--range", "a,b=1..4", "--by", "gap")
    assert (status, found["points"], found["violations"]) == (1, 10, 4)
    with pytest.raises(InputError, match="after its file"):
        enumerate_claim("paper.py")
