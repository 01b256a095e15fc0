"""What `unknown` says, bounds for enumeration, and files on several cores."""

import json
from fractions import Fraction

import pytest

from workbench import Paper, prove, prove_file, recheck, verify
from workbench.errors import InputError
from workbench.kernel.evaluation import evaluate
from workbench.kernel.terms import UNIT, Term, number
from workbench.notation import read_claim
from workbench.prover import answers, methods
from workbench.prover.advice import what_would_help
from workbench.prover.budget import Budget, Spent
from workbench.prover.confinement import revisited
from workbench.prover.division import remainder
from workbench.prover.facts import Deduction


def claim_of(goal, *assume, **declared):
    return read_claim(goal, assume=assume, **declared)[0]


def hints(*texts, **declared):
    return " ".join(what_would_help(claim_of(*texts, **declared), Budget()))


def test_it_says_where_the_sides_meet_or_nearly_do():
    assert "The sides meet at x = 1, y = 1" in hints("x^y + y^x <= x^x + y^y", "x > 0", "y > 0")
    assert "differ by only 1.0e-03 of their size at x = 1" in hints("x^x + 1/x^x > 1.998", "x > 0")
    assert "The sides" not in hints("x^x + 1/x^x > 1", "x > 0")


def test_it_names_the_case_that_stayed_open_and_the_integers_to_bound():
    said = hints("if(n < 3, n^2 >= 0, x^n + y^n != 1000003)", integers="n, x, y")
    assert "A case that stayed open: n >= 3" in said
    assert "With close bounds on n, x, y," in said


def test_the_hints_reach_the_answer():
    answer = prove("x^3 + y^3 != z^3", integers="x, y, z", assume="x y z != 0", timeout=0.5)
    assert answer.verdict == "unknown"
    assert answer.notes[-1].startswith("With close bounds on x, y, z")


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [
        (["m + n = 7", "m >= 0", "n >= 0", "2^m 5^n = 2000"], "proved"),
        (["m + n = 6", "m >= 0", "n >= 0", "2^m 5^n = 2000"], "refuted"),
        (["m + n >= 30", "m > 0", "n > 0", "mod(m^2 + n^3, 1009) = 1000"], None),
    ],
)
def test_bounds_are_proved_and_then_enumerated(texts, verdict):
    outcome = methods.confined_enumeration(claim_of(*texts, integers="m, n"), Budget(effort=60_000))
    if verdict is None:  # here it is the goal that bounds a counterexample
        points = [(m, n) for m in range(1, 30) for n in range(1, 30 - m) if (m**2 + n**3) % 1009 == 1000]
        verdict = "refuted" if points else "proved"
    assert outcome.verdict == verdict


@pytest.mark.parametrize(
    "texts",
    [
        ["p q = 77", "isprime(p)", "isprime(q)", "p + q = 18", "p > 5", "q > 5"],
        ["isprime(p + 8)", "isprime(p)", "isprime(p + 2)", "isprime(p + 4)"],
    ],
)
def test_primes_whose_values_follow_get_certificates(texts):
    assert methods.signs(claim_of(*texts, integers="p, q"), Budget(effort=8_000)).evidence == "certificate"


def test_a_root_of_an_order_with_thousands_of_digits_has_a_value():
    assert evaluate(claim_of("2^x < 2", reals="x").goal, {"x": Fraction(1, 10**5000)})


def test_the_kernel_revisits_few_points_and_finds_a_false_one():
    assert revisited(claim_of("isprime(n^2 + n + 41)", "0 <= n", "n < 40", integers="n"))
    assert not revisited(claim_of("n^2 >= n", "0 <= n", "n < 10^7", integers="n"))
    assert not revisited(claim_of("x^2 >= x", "0 <= x", "x <= 1", reals="x"))
    with pytest.raises(ValueError, match="fails at n = 40"):
        revisited(claim_of("isprime(n^2 + n + 41)", "0 <= n", "n <= 40", integers="n"))


def test_recheck_vouches_for_a_small_enumeration(tmp_path):
    paper = Paper("p", integers="n")
    paper.lemma("1", "not isprime(n)", assume="4302407360 <= n <= 4302407712")
    verify(paper, out=tmp_path)
    assert json.loads((tmp_path / "manifest.json").read_bytes())["results"][0]["evidence"] == "enumeration"
    found = recheck(tmp_path)
    assert (found.status, found.proved, found.unchecked) == (0, ["p/lemma-1"], [])


def test_workers_give_the_same_answers_in_the_same_order(tmp_path, monkeypatch):
    claims = ["x^2 >= 0", "sin(x) + pi/2 < exp(1/3)", "x +* 1", "1/x = 1/x", "sqrt(x^2 + 2) < 1", "x = x"]
    (path := tmp_path / "claims.jsonl").write_text("\n".join(json.dumps({"claim": claim}) for claim in claims))
    monkeypatch.setattr(answers, "ALONE_SECONDS", -1)
    alone, together = ([(name, repr(answer)) for name, answer in prove_file(path, jobs=jobs)] for jobs in (1, 2))
    assert together == alone
    assert [name for name, _ in together] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(InputError, match="at least 1"):
        next(prove_file(path, jobs=0))


def test_unknown_names_only_the_methods_that_apply():
    (tried,) = (note for note in prove("x^3 != 2", reals="x").notes if note.startswith("Tried"))
    assert "Z3" in tried and "sums in normal form" not in tried and "Taylor" not in tried


def test_substituting_into_a_high_power_counts_as_effort():
    x, root = Term("real", value="x"), Term("real", value="root")
    deduction = Deduction(Budget())
    power, equation = (
        deduction.poly(Term("^", Term("+", x, root), number(150))),
        deduction.poly(Term("+", x, root, UNIT)),
    )
    with pytest.raises(Spent):
        remainder(power, equation, 0, Budget(effort=100))
