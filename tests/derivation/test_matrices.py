"""Claims about matrices: for all sizes, with symbolic entries, and at instances."""

import json
from itertools import product

import numpy as np
import pytest

from workbench import Paper, recheck, step, verify
from workbench.derivation.findings import flatten
from workbench.derivation.manifest import digest
from workbench.errors import InputError
from workbench.notation import to_text

SHAPES = {"A": "m × n", "B": "n × m", "P": "n × n", "Q": "n × n", "S": "n × n"}


def setting():
    paper = Paper("t", integers="m, n", reals="x")
    return paper, paper.matrices(**SHAPES)


def judged(statement, **options):
    paper, matrices = setting()
    matrices.result("r", statement, **options)
    return verify(paper, cache=False).results["t/r"]


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        ("(P + Q)(P - Q) = P P - P Q + Q P - Q Q", [], "proved"),
        ("(P + Q)(P - Q) = P P - Q Q", [], "refuted"),
        ("(P + Q)(P - Q) = P P - Q Q", "P Q = Q P", "proved"),
        ("(A P)^T = P^T A^T", [], "proved"),
        ("(P Q)^T = P^T Q^T", [], "refuted"),
        ("Q = S", ["Q P = I(n)", "P S = I(n)"], "proved"),
        ("(B A)(B A) = B A", "A B = I(m)", "proved"),
        ("B A = I(n)", "A B = I(m)", "refuted"),
        ("P = O", "I(m) = O", "refuted"),  # m = 0 says nothing of n
        ("[I(m), A; O, I(n)] [I(m), -A; O, I(n)] = [I(m), O; O, I(n)]", [], "proved"),
        ("[P, Q; S, P]^T = [P^T, Q^T; S^T, P^T]", [], "refuted"),
        ("[[P, Q]; [S, P]]^T = [P^T, S^T; Q^T, P^T]", [], "proved"),
        ("2 (P + Q)/4 = P/2 + Q/2", [], "proved"),
    ],
)
def test_identities_for_all_sizes(statement, assume, verdict):
    assert judged(statement, assume=assume).verdict == verdict


def test_a_step_follows_from_what_it_names_and_never_from_a_failed_one():
    paper, matrices = setting()
    with matrices.result("r", "Q = S", assume=["Q P = I(n)", "P S = I(n)"]) as proof:
        proof.chain("Q", step("= Q P S", "1", by="P S = I(n)"), step("= S", "2", by="P S = I(n)"))
        proof.fact("P = O", "3")
        proof.fact("P Q = O", "4", by="3")
        proof.fact("Q - Q P S = O", "5", by="1")
    result = verify(paper, cache=False).results["t/r"]
    verdicts = {s.label: s.verdict for s in flatten(result.steps) if s.label}
    assert verdicts == {"1": "proved", "2": "refuted", "3": "refuted", "4": "refuted", "5": "proved"}
    assert result.verdict == "unknown" and result.status == 1


def test_what_holds_at_one_size_is_never_shown_as_proved():
    result = judged("P Q = Q P", at={"n": 1})
    assert (result.verdict, result.evidence, result.status) == ("tested", None, 0) and "n = 1" in result.sizes
    assert {s.verdict for s in flatten(result.steps)} == {"tested"}
    assert judged("P = P", sizes="one size").verdict == "tested"
    result = judged("P Q = Q P", at={"n": 2})
    P, Q = (np.array(result.witness[x].rows) for x in "PQ")
    assert result.verdict == "refuted" and (P @ Q != Q @ P).any()


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("tr(A B) = total(A ⊙ B^T) and norm(A)^2 = sum(i, 1, m, sum(j, 1, n, A[i, j]^2))", "tested"),
        ("grad(tr(A B), A) = B^T and kron(I(1), A) = A and A[:, 1] = A [1; 0; 0]", "tested"),
        ("max(A) >= A and max(A, x) >= x", "tested"),
        ("A ⊘ A = 1", "undefined"),
        ("A != O", "refuted"),
        ("P[4, 1] = 0", "undefined"),
        ("P^2 = P P and rank(P) <= n", "tested"),
    ],
)
def test_symbolic_entries(statement, verdict):
    assert judged(statement, at={"m": 2, "n": 3}).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        ("tr(P ⊘ I(n)) = tr(P)", [], "undefined"),
        ("(P ⊘ Q)[1, 1] Q[1, 1] = P[1, 1]", "Q[1, 1] > 0", "undefined"),
        ("(P ⊘ Q)[1, 1] Q[1, 1] = P[1, 1]", "Q > 0", "tested"),
        ("grad(total(P ⊘ P), P) = 0", [], "undefined"),
        ("grad(norm(P)^2, P) = 2 P", [], "tested"),
        ("grad(total(log(P)), P) = 1 ⊘ P", "P < 0", "undefined"),
        ("grad(total(log(P)), P) = 1 ⊘ P", "P > 0", "tested"),
        ("grad(sqrt(P[1, 1])^2, P)[1, 1] = 1", [], "undefined"),
    ],
)
def test_no_operation_hides_an_undefined_entry(statement, assume, verdict):
    assert judged(statement, assume=assume, at={"n": 2}).verdict == verdict


def test_a_jump_has_no_gradient():
    found = judged("grad(if(P[1, 1] > 0, 1, 0), P) = 0", at={"n": 1})
    assert found.verdict != "proved" and not found.steps[-1].checks


@pytest.mark.parametrize("size", ["-1", "1/2", "1/0", "x", "P"])
def test_what_is_no_size_is_refused(size):
    with pytest.raises(InputError, match="a size is a whole number"):
        judged(f"I({size}) = I({size})")


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("if(n >= 1, tr(I(n - 1)), 5) = n - 1", "refuted"),
        ("n >= 3 or tr(I(n - 3)) = 7", "undefined"),
        ("sum(n, 1, 2, tr(I(n))) + n >= 3", "refuted"),
        ("n < 3 or tr(I(n - 3)) = n - 3", "proved"),
        ("tr(I(n - 3)) = n - 3", "proved"),
    ],
)
def test_a_size_behind_a_guard_or_under_an_index_is_not_assumed_to_be_one(statement, verdict):
    assert judged(statement).verdict == verdict


def test_hypotheses_that_only_empty_matrices_meet_prove_nothing():
    assert judged("P = Q", assume=["P = I(n)", "P = 2 I(n)"]).verdict == "vacuous"


def test_contradictory_hypotheses_are_found():
    assert judged("P = Q", assume=["P > 0", "tr(P) < 0"], at={"n": 2}).verdict == "vacuous"


def test_a_result_about_numbers_is_used_at_each_entry():
    paper, matrices = setting()
    paper.lemma("1", "x y > 0", reals="y", assume=["x > 0", "y > 0"])
    for name, assume in (("all", "Q > 0"), ("one-row", "Q[1, :] > 0")):
        matrices.result(name, "P ⊙ Q > 0", assume=["P > 0", assume], at={"n": 2}).use("lemma-1", x="P", y="Q")
    results = verify(paper, cache=False).results
    assert (results["t/all"].verdict, to_text(results["t/all"].steps[0].terms[0])) == ("tested", "P ⊙ Q > 0")
    assert results["t/one-row"].verdict == results["t/one-row"].steps[0].verdict == "refuted"


def instances():
    return ({"n": 2, "P": [entries[:2], entries[2:]]} for entries in product((0, 1), repeat=4))


def test_instances():
    options = {"instances": instances, "sizes": "2 × 2"}
    result = judged("rank(P P) = 2", assume="rank(P) = 2", **options)
    assert (result.verdict, result.sizes) == ("tested", "6 exact instances: 2 × 2")
    result = judged("rank(P P) = rank(P)", **options)
    assert result.verdict == "refuted" and result.witness["P"].rows == [(0, 0), (1, 0)]
    assert judged("P = O", assume="rank(P) = 3", **options).status == 3
    assert judged("P ⊘ P = 1", **options).steps[0].verdict == "undefined"


@pytest.mark.parametrize(("Q", "status"), [([[0, 0], ["1/2", 0]], 0), ([[1, 0], [0, 1]], 1)])
def test_an_erratum_has_to_fail_at_its_witness(Q, status, tmp_path):
    paper, matrices = setting()
    matrices.erratum("e", "P Q = Q P", witness={"P": [[0, 1], [0, 0]], "Q": Q})
    assert verify(paper, cache=False, out=tmp_path).status == recheck(tmp_path).status == status
    assert status or r"P Q = \begin{bmatrix} 1/2 & 0" in (tmp_path / "t/index.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("A A = A", {}, "do not fit: m × n, m × n"),
        ("A A = A", {"at": {"m": 2, "n": 3}}, "do not fit: 2 × 3, 2 × 3"),
        ("[P, O; O, O] = O", {}, r"needs O\(m, n\)"),
        ("[P, Q; P] = O", {}, "differ in length"),
        ("A = A", {"at": {"m": 2}}, "n needs a value"),
        ("P = P", {"at": {"x": 2}}, "integer variable"),
        ("P = P", {"at": {"n": 1000}}, "cannot be 1000 × 1000"),
        ("P = P", {"at": {"n": -1}}, "cannot be -1 × -1"),
        ("log(P) = 0", {"at": {"n": 2}}, "could be its matrix logarithm"),
        ("sqrt(P) sqrt(P) = P", {}, "could be a matrix function"),
        ("2^P = P", {}, "not read as an exponent"),
        ("|P| >= 0", {}, "ambiguous"),
        ("P = P", {"instances": instances}, "'sizes' says which"),
        ("P = Q", {"instances": instances, "sizes": "2"}, "Q has no value"),
        ("P = P", {"instances": lambda: [{"n": 1, "P": [[0.5]]}], "sizes": "1"}, "not exact"),
        ("P = P", {"instances": lambda: [{"n": 2, "P": [[1]]}], "sizes": "1"}, "a list of 2 rows"),
    ],
)
def test_mistakes_are_named_with_their_place(statement, options, message):
    with pytest.raises(InputError, match=rf"test_matrices.py:\d+: .*{message}"):
        judged(statement, **options)


def test_a_matrix_result_has_cases_and_is_used_at_other_shapes(tmp_path):
    paper, matrices = setting()
    matrices.result("projection", "(B A)(B A) = B A", assume="A B = I(m)")
    with matrices.result("either", "(P Q)(P Q) = P Q", assume="Q P = I(n) or P = O") as proof:
        proof.case("Q P = I(n)").use("projection", A="Q", B="P")
        proof.case("P = O")
    matrices.result("misfit", "P = P").use("projection", A="Q", B="B")
    found = verify(paper, cache=False, out=tmp_path).results
    assert found["t/either"].verdict == "proved" and found["t/either"].uses == ("t/projection",)
    assert found["t/misfit"].status == 1
    assert set(recheck(tmp_path).proved) == {"t/projection", "t/either"}


def test_a_result_about_numbers_uses_one_about_matrices(tmp_path):
    paper = Paper("t", reals="x, y")
    paper.result("gram", "det(A^T A) >= 0", matrix={"A": "2 × 2"})
    paper.lemma("1", "(x^2 - y^2)^2 >= 0").use("gram", A="[x, y; y, x]")
    assert verify(paper, cache=False, out=tmp_path).status == 0
    assert recheck(tmp_path).proved == ["t/gram", "t/lemma-1"]


def test_a_step_may_bring_in_a_new_size_but_no_impossible_one():
    paper, matrices = setting()
    matrices.result("new", "P = P").fact("(A P)^T = P^T A^T")
    matrices.result("impossible", "P = P", assume="n <= 2").fact("I(n - 5) = 2 I(n - 5)")
    found = verify(paper, cache=False).results
    assert (found["t/new"].verdict, found["t/impossible"].steps[0].verdict) == ("proved", "undefined")


def test_no_false_line_is_shown_for_a_use_at_each_entry():
    paper = Paper("t", reals="x, y")
    paper.define("s(x, y) = x y")
    paper.lemma("1", "x >= 0 or x < 0")
    paper.lemma("2", "s(x, y) = s(y, x)")
    with paper.result("r", "A = A", matrix={"A, B": "2 × 2"}) as proof:
        proof.use("lemma-1", x="A")
        proof.use("lemma-2", x="A", y="B")
    result = verify(paper, cache=False).results["t/r"]
    assert result.verdict == "proved"
    assert [to_text(s.terms[0]) for s in result.steps[:2]] == [
        "forall(i, 1, 2, forall(j, 1, 2, A[i, j] >= 0 or A[i, j] < 0))",
        "forall(i, 1, 2, forall(j, 1, 2, s(A[i, j], B[i, j]) = s(B[i, j], A[i, j])))",
    ]


def test_a_power_of_a_number_is_no_transpose():
    paper = Paper("t", integers="T", reals="g")
    matrices = paper.matrices(A="2 × 2")
    matrices.result("two", "2^T = 2", at={})
    matrices.result("discount", "g^T tr(A) = g tr(A)", assume="T >= 2 and g > 1", at={})
    assert {result.verdict for result in verify(paper, cache=False).results.values()} == {"refuted"}


def test_a_gradient_captures_no_argument():
    paper = Paper("t")
    matrices = paper.matrices(A="2 × 2", B="2 × 2")
    matrices.define("f(X) = grad(tr(X A), X)")
    for name, statement in enumerate(("f(B) = A^T", "f(A) = A^T", "f(A) = 2 A^T")):
        matrices.result(f"r{name}", statement)
    assert [result.verdict for result in verify(paper, cache=False).results.values()] == ["proved", "proved", "refuted"]


def test_guards_hold_at_instances():
    paper = Paper("t", matrix={"A": "1 × 1"})
    options = {"instances": lambda: ({"A": [[a]]} for a in (0, 1, 2)), "sizes": "0, 1, 2"}
    paper.result("true", "tr(A) = 0 or tr(A)/tr(A) = 1", **options)
    paper.result("false", "tr(A) > 0", assume="tr(A) = 0 or 1/tr(A) > 0", **options)
    paper.result("let", "A = A", **options).let("q = 1/(tr(A) - tr(A))")
    found = verify(paper, cache=False).results.values()
    assert [result.steps[0].verdict for result in found] == ["tested", "refuted", "undefined"]


@pytest.mark.parametrize("n", ["2", "n"])
@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("A B A - B A A = A", "A B - B A = I({n})"),
        ("C D C D = I({n} + 1)", "C D = I({n} + 1)"),
        ("A^T A A^T A = I({n})", "A^T A = -I({n})"),
        ("A A = O", ["A = I({n})", "A = O"]),
    ],
)
def test_nothing_is_proved_from_hypotheses_that_no_matrices_meet(statement, assume, n, tmp_path):
    shapes = {"A, B": f"{n} × {n}", "C": f"{n} + 1 × 1", "D": f"1 × {n} + 1"}
    paper = Paper("t", integers="n", matrix=shapes)
    hypotheses = [text.format(n=n) for text in ([assume] if isinstance(assume, str) else assume)]
    paper.result("r", statement.format(n=n), assume=[*hypotheses, "n >= 1"] if "C" in statement else hypotheses)
    assert verify(paper, cache=False, out=tmp_path).results["t/r"].verdict in ("vacuous", "unknown")
    assert recheck(tmp_path).status == 0


def tampered(folder, change):
    """With the digests made good, as a forger would."""
    files = folder / "certificates/t/r.json", folder / "manifest.json"
    record, manifest = (json.loads(file.read_bytes()) for file in files)
    change(record, manifest["results"][0])
    manifest["results"][0]["sha256"] = digest(record)
    del manifest["sha256"]
    for file, data in zip(files, (record, manifest | {"sha256": digest(manifest)}), strict=True):
        file.write_text(json.dumps(data), encoding="utf-8")
    return recheck(folder)


def another_cofactor(record, summary):
    (line,) = [line for line in record["ledger"][0]["certificate"]["lines"] if line[0] == "cofactors"]
    line[3][0][0][0] = "2"


def another_shape(record, summary):
    summary["matrices"]["A"] = "n × m"


@pytest.mark.parametrize("change", [another_cofactor, another_shape])
def test_recheck_vouches_for_the_claim_as_it_is_written(tmp_path, change):
    paper, matrices = setting()
    matrices.result("r", "B A B = B", assume="A B = I(m)")
    verify(paper, out=tmp_path, cache=False)
    assert recheck(tmp_path).proved == ["t/r"]
    found = tampered(tmp_path, change)
    assert found.status == 1 and not found.proved and "altered" not in found.failures[0]
