import json
from fractions import Fraction
from random import Random

import pytest
import sympy
import z3
from random_terms import formula, point

from workbench import InputError, prove
from workbench.cli import main
from workbench.errors import InternalError
from workbench.kernel.certificates import Replay
from workbench.kernel.evaluation import standing
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import Poly
from workbench.kernel.terms import Claim, Term, number
from workbench.notation import Scope, read_claim, to_text
from workbench.notation.symbolic import to_sympy
from workbench.prover import decide, methods, restrict
from workbench.prover.division import primitive
from workbench.prover.identities import identities
from workbench.prover.smtlib import Inexpressible, Script


def test_a_failed_identity_shows_both_sides_and_their_difference():
    answer = prove("(x + y)^3 = x^3 + y^3").as_json()
    assert answer["witness"] == {"x": "1", "y": "1"}
    assert answer["sides"] == {"(x + y)^3": "8", "x^3 + y^3": "2"}
    assert answer["difference"] == "3*x*y*(x + y)"


def test_a_difference_of_fractions_is_put_over_one_denominator():
    answer = prove("1/x + 1/y = 2/(x + y)", assume="x > 0 and y > 0")
    assert to_text(answer.difference) == "(x^2 + y^2)/(x*y*(x + y))"


@pytest.mark.parametrize(
    ("claim", "part", "needs"),
    [
        ("x/(x - 1) = 1 + 1/(x - 1)", "x/(x - 1)", "x - 1 != 0"),
        ("x < -5 or sqrt(x + 1) >= 0", "sqrt(x + 1)", "x + 1 >= 0"),
        ("f(x + 2) > 0", "f(x + 2)", "x + 2 > 0"),
        ("g(2*x)^2 > 0", "1/(2*x)", "x != 0"),
        ("sum(k, 0, 2, 1/(x - k))^2 >= 0", "1/(x - 0)", "x - 0 != 0"),
    ],
)
def test_undefined_names_the_part_and_the_remedy(claim, part, needs):
    answer = prove(claim, reals="x", define=["f(t) = t for t > 0", "g(t) = 1/t"])
    assert (answer.verdict, to_text(answer.undefined), to_text(answer.needs)) == ("undefined", part, needs)


def test_vacuous_names_a_minimal_clash():
    answer = prove("x = x", assume=["y > 0", "x > y", "z > 7", "x < 0"])
    assert not answer
    assert (answer.verdict, answer.as_json()["clash"]) == ("vacuous", ["y > 0", "x > y", "x < 0"])


def test_unneeded_hypotheses():
    answer = prove("x^2 + y > 0", assume=["x > 0", "z = 1", "y > 0"], unneeded=True)
    assert answer
    assert len(answer.unneeded) == 2
    assert to_text(answer.claim.hypotheses[2]) not in answer.as_json()["unneeded"]


def test_witnesses_are_small_and_exact():
    assert prove("x*y < 1000", integers="x y", assume="0 < x = y").witness == {"x": 32, "y": 32}
    assert prove("x^2 >= x").witness == {"x": Fraction(1, 2)}
    assert prove("x^2 != 2", assume="x > 0").as_json()["witness"] == {"x": "sqrt(2)"}


def test_a_counterexample_that_cannot_be_evaluated_is_no_verdict():
    assert prove("x^3 != 2", timeout=1).verdict == "unknown"


def test_finitely_many_points_are_visited():
    answer = prove("mod(a^b + b^a, 1000003) != 77", integers="a b", assume=["30 <= a <= 50", "30 <= b <= 50"])
    assert all((a**b + b**a) % 1000003 != 77 for a in range(30, 51) for b in range(30, 51))
    assert (answer.verdict, answer.evidence) == ("proved", "enumeration")


def test_opaque_functions_respect_equality_and_nothing_else():
    scope = Scope(integers="a b").opaque("f(t)")
    goal = scope.formula("f(a) <= f(b)")
    assert decide(Claim((scope.formula("a = b"),), goal)).evidence == "certificate"
    claim = Claim((scope.formula("a <= b"),), goal)
    assert standing(claim, decide(claim).witness) == "false"


def test_restricting_keeps_only_the_hypotheses_used():
    claim, _ = read_claim("x > 0", assume=["z > 0", "y > 0", "x > y"])
    smaller, outcome = restrict(claim, decide(claim))
    assert smaller.hypotheses == claim.hypotheses[1:]
    assert identities(Replay(smaller, outcome.certificate), outcome.certificate)


def test_identities_hold_as_they_are_shown():
    claim, _ = read_claim("a*b <= (a + b)^2/4 + c*a", integers="a b c", assume=["a >= 0", "c >= 0"])
    outcome = decide(claim)
    found = identities(outcome.replay, outcome.certificate)
    assert any(identity.facts for identity in found)
    assert all(
        sympy.expand(to_sympy(identity.left).doit() - to_sympy(identity.right).doit()) == 0 for identity in found
    )


def test_sympy_catches_a_fault_in_the_kernels_arithmetic(monkeypatch):
    claim, _ = read_claim("(x + y)^2 = x^2 + y^2")
    monkeypatch.setattr(Poly, "__pow__", lambda p, n: Poly({m * n: c**n for m, c in p.items()}))
    outcome = decide(claim, example=False)
    with pytest.raises(InternalError, match="SymPy disagrees"):
        identities(outcome.replay, outcome.certificate)


def test_a_bad_certificate_from_the_search_is_no_verdict(monkeypatch):
    other = decide(read_claim("x^2 >= 0")[0]).certificate
    monkeypatch.setattr(methods, "search", lambda *_: other)
    with pytest.raises(InternalError, match="kernel rejects"):
        prove("x^2 > 0")


def test_smtlib_means_what_the_kernel_means():
    random, compared = Random(0), 0
    for _ in range(400):
        goal, at = formula(random, 2), point(random)
        claim = Claim(tuple(Term("=", v, number(at[v.value])) for v in sorted(goal.free, key=repr)), goal)
        try:
            expected = z3.unsat if standing(claim, at) == "true" else z3.sat
            script = "\n".join(Script(claim).commands)
        except (Undecided, Inexpressible):
            continue
        solver = z3.Solver(ctx=z3.Context())
        solver.set(timeout=200)
        solver.from_string(script)
        reply = solver.check()
        assert reply in (expected, z3.unknown), (to_text(goal), at)
        compared += reply == expected
    assert compared > 300


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_a_timeout_is_positive(timeout):
    with pytest.raises(InputError, match="positive"):
        prove("1 = 1", timeout=timeout)


def test_a_polynomial_past_the_limit_is_unknown_and_says_why():
    answer = prove("(a + b + c + d + f + g)^60 >= 0", timeout=5)
    assert answer.verdict == "proved" or "too large" in answer.notes[0]


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["-x^2<=0"], 0, "taken as real: x"),
        (["n^2 >= n", "--int", "n"], 0, "proved"),
        (["n^2 >= n", "--real", "n"], 1, "refuted at n = 1/2"),
        (["x^3 != 2", "--timeout", "0.5"], 3, "Tried:"),
        (["sin(x + y) = sin(x) + sin(y)"], 1, "refuted"),
        (["erf(x) <= 1"], 2, "erf"),
        (["9^9^9^9 > 0"], 2, "exponent"),
        (["x > 0", "--smtlib"], 0, "(check-sat)"),
        (["--file", "missing.jsonl"], 2, "missing.jsonl"),
    ],
)
def test_command(words, status, text, capsys):
    assert main(["prove", *words]) == status
    assert text in "".join(capsys.readouterr())


def test_a_bad_line_costs_only_itself(tmp_path, capsys):
    lines = [
        b'\xef\xbb\xbf{"id": "first", "claim": "x^2 >= 0"}',
        b"",
        b'{"claim": "x >',
        b'{"claim": "x > 0", "Assume": ["x > 1"]}',
        b'{"claim": "x > 0", "assume": [1]}',
        b'{"claim": "x > 0", "assume": "x > 1", "assume": "y > 1"}',
        b'{"id": "\xff", "claim": "1 = 1"}',
        b"[" * 100_000,
        b'{"id": "typo", "claim": "x +* 1 > 0"}',
        b'{"int": "n", "assume": "n > 0", "claim": "n > 1"}',
    ]
    (path := tmp_path / "claims.jsonl").write_bytes(b"\r\n".join(lines))
    assert main(["prove", "--file", str(path), "--json"]) == 2
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [a["id"] for a in answers] == ["first", 3, 4, 5, 6, 7, 8, "typo", 10]
    assert [a["verdict"] for a in answers] == ["proved", *[None] * 7, "refuted"]
    assert "claims.jsonl:4: the field 'Assume'" in answers[2]["error"]


@pytest.mark.parametrize(
    ("claim", "options", "cause"),
    [
        ("sum(i, 1, 3, x_i)^2 >= 3*sum(i, 1, 3, x_i^2)", {}, "would not vary"),
        ("sum(i, 1, 2, a_ij) = 2*a_ij", {}, "would not vary"),
        ("sum(k, 1, 3, xk) = 3*xk", {}, "ambiguous"),
        ("3*xk = sum(k, 1, 3, xk)", {}, "ambiguous"),
        ("f(2) = f(3)", {"define": "f(t) = at + 1"}, "ambiguous"),
        ("f(2) = f(3)", {"define": "f(n) = a_n"}, "would not vary"),
        (sympy.Eq(sympy.Sum(sympy.Symbol("x_k"), (sympy.Symbol("k"), 1, 2)), 0), {}, "would not vary"),
        ("f(2) = f(3)", {"reals": "x", "define": ["c = x^2", "f(x) = c + 1"]}, "also an index or a parameter"),
        ("sum(k, 1, 2, c) = 2*c", {"integers": "k", "define": "c = k^2"}, "also an index or a parameter"),
    ],
)
def test_what_is_meant_to_vary_is_never_read_as_a_constant(claim, options, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim, **options)


def test_a_hidden_argument_can_be_told_to_vary():
    assert prove("sum(k, 1, 3, c[k := k]) = 14", integers="k", define="c = k^2")


def test_an_undeclared_sympy_integer_is_an_integer():
    n = sympy.Symbol("n", integer=True)
    assert prove(n**2 >= n)


def test_powers_of_a_denominator_that_cancel_at_once():
    claim = "r/(r + 1) - (r/(r + 1))^2 + 2*(r/(r + 3) - (r/(r + 3))^2) = r/(r + 1)^2 + 6*r/(r + 3)^2"
    assert prove(claim, assume=["r + 1 != 0", "r + 3 != 0"]).evidence == "certificate"


def test_the_order_of_terms_does_not_depend_on_earlier_claims():
    orders = []
    for first in (Poly({(0,): 2, (1,): 4}), Poly({(1,): 4, (0,): 2})):
        primitive.cache_clear()
        primitive(first)
        orders.append(list(primitive(Poly({(0,): 2, (1,): 4}))[0]))
    assert orders[0] == orders[1]


def test_numbers_beyond_floating_point():
    assert prove("x^4 + y^4 + 10^400 >= x*y*10^200", timeout=1).verdict in ("proved", "unknown")
    assert prove("((7^900 + 1)^9)^(1/9) = 7^900 + 1")


def test_a_sum_of_quotients_is_defined_if_its_parts_are():
    scope = Scope(integers="m").opaque("a(i)")
    hypotheses = tuple(map(scope.formula, ["m >= 1", "sum(i, 1, m - 1, 1/a(i)) >= 0", "a(m) > 0"]))
    assert decide(Claim(hypotheses, scope.formula("sum(i, 1, m, 1/a(i)) > 0"))).evidence == "certificate"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([{"claim": "1 < 2"}], indent=2), "JSON over several lines"),
        ('{"claim": "1 < 2"}\n# a remark', ":2: expected one JSON object a line: Expecting value at column 1"),
    ],
)
def test_a_file_that_is_not_in_json_lines_gets_one_error(tmp_path, capsys, text, message):
    (path := tmp_path / "claims.jsonl").write_text(text)
    assert main(["prove", "--file", str(path)]) == 2
    (error,) = capsys.readouterr().err.splitlines()
    assert message in error
