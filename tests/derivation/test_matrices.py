"""Claims about matrices: for all sizes, with symbolic entries, and at instances."""

import json
import random
from itertools import product

import numpy as np
import pytest
import sympy
from workbench.kernel.matrices import Mismatch, check

from workbench import Paper, recheck, step, verify
from workbench.derivation.entries import Matrix, Values
from workbench.derivation.findings import flatten
from workbench.derivation.manifest import digest
from workbench.errors import InputError
from workbench.kernel.terms import Claim
from workbench.notation import Scope, to_text

SHAPES = {"A": "m × n", "B": "n × m", "P": "n × n", "Q": "n × n", "S": "n × n"}
SCOPE = Scope(integers="m, n", reals=SHAPES).with_matrices()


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
        ("(P + Q)(P - Q) = P P - Q Q", [], "unknown"),
        ("(P + Q)(P - Q) = P P - Q Q", "P Q = Q P", "proved"),
        ("(A P)^T = P^T A^T", [], "proved"),
        ("(P Q)^T = P^T Q^T", [], "unknown"),
        ("Q = S", ["Q P = I(n)", "P S = I(n)"], "proved"),
        ("(B A)(B A) = B A", "A B = I(m)", "proved"),
        ("B A = I(n)", "A B = I(m)", "unknown"),
        ("P = O", "I(m) = O", "unknown"),  # m = 0 says nothing of n
        ("[I(m), A; O, I(n)] [I(m), -A; O, I(n)] = [I(m), O; O, I(n)]", [], "proved"),
        ("[P, Q; S, P]^T = [P^T, Q^T; S^T, P^T]", [], "unknown"),
        ("[[P, Q]; [S, P]]^T = [P^T, S^T; Q^T, P^T]", [], "proved"),
        ("2 (P + Q)/4 = P/2 + Q/2", [], "proved"),
    ],
)
def test_identities_for_all_sizes(statement, assume, verdict):
    assert judged(statement, assume=assume).verdict == verdict


def random_formula(rng, depth):
    """Text, and a function that computes it with NumPy."""
    if not depth:
        name = rng.choice("PQ")
        return name, lambda v: v[name]
    (s, f), (t, g) = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"({s} + {t})", lambda v: f(v) + g(v)),
            (f"({s} - {t})", lambda v: f(v) - g(v)),
            (f"({s} {t})", lambda v: f(v) @ g(v)),
            (f"({s})^T", lambda v: f(v).T),
            (f"([{s}, {t}] [{t}; I(n)])", lambda v: f(v) @ g(v) + g(v)),
        ]
    )


def test_the_kernel_and_the_entries_agree_with_numpy():
    rng, n = random.Random(0), SCOPE.expression("n")
    arrays = {name: np.random.default_rng(ord(name)).integers(-9, 10, (4, 4)) for name in "PQ"}
    reader = Values({n: 4} | {SCOPE.expression(x): Matrix(4, 4, tuple(map(int, v.flat))) for x, v in arrays.items()})
    shapes = {SCOPE.expression(name): (n, n) for name in "PQ"}
    formulas = {SCOPE.expression(text): f(arrays) for text, f in (random_formula(rng, 2) for _ in range(40))}
    equal = 0
    for term, value in formulas.items():
        assert reader.value(term).entries == tuple(value.flat) and SCOPE.expression(to_text(term)) is term
    for (s, left), (t, right) in product(formulas.items(), repeat=2):
        goal = SCOPE.formula(f"{to_text(s)} = {to_text(t)}")
        try:
            check(Claim((), goal), shapes, [(goal, [])])
        except ValueError:
            assert (left != right).any()
        else:
            assert (left == right).all()
            equal += s is not t
    assert equal


def test_ranks_and_kernels_agree_with_sympy():
    rng, A = random.Random(0), SCOPE.expression("A")
    for _ in range(100):
        m, k, n = (rng.randint(1, 4) for _ in range(3))
        left, right = (sympy.Matrix(*shape, lambda *_: rng.randint(-2, 2)) for shape in ((m, k), (k, n)))
        reader = Values({A: Matrix(m, n, tuple(map(int, left * right)))})
        rank = (left * right).rank()
        claim = f"rank(A) = {rank} and A kernel(A) = O and rank([A, extend(A, I({m}))]) = {m}"
        assert reader.value(SCOPE.formula(claim))
        height, width, entries = reader.value(SCOPE.expression("kernel(A)"))
        assert sympy.Matrix(height, width, entries).rank() == width == n - rank


def test_a_cofactor_has_to_fit():
    """Without shapes, I(m) = O would make every matrix zero."""
    m, n, P = map(SCOPE.expression, "mnP")
    claim = Claim((SCOPE.formula("I(m) = O"),), SCOPE.formula("P = O"))
    with pytest.raises(Mismatch, match="wrong shape"):
        check(claim, {P: (n, n)}, [(claim.goal, [[["1", ["P"], 0, []]]])])
    check(claim, {P: (n, m)}, [(claim.goal, [[["1", ["P"], 0, []]]])])


def test_a_step_follows_from_what_it_names_and_never_from_a_failed_one():
    paper, matrices = setting()
    with matrices.result("r", "Q = S", assume=["Q P = I(n)", "P S = I(n)"]) as proof:
        proof.chain("Q", step("= Q P S", "1", by="P S = I(n)"), step("= S", "2", by="P S = I(n)"))
        proof.fact("P = O", "3")
        proof.fact("P Q = O", "4", by="3")
        proof.fact("Q - Q P S = O", "5", by="1")
    result = verify(paper, cache=False).results["t/r"]
    verdicts = {s.label: s.verdict for s in flatten(result.steps) if s.label}
    assert verdicts == {"1": "proved", "2": "unknown", "3": "unknown", "4": "unknown", "5": "proved"}
    assert result.verdict == "unknown" and result.status == 3


def test_what_holds_at_one_size_is_never_shown_as_proved():
    result = judged("P Q = Q P", at={"n": 1})
    assert (result.verdict, result.evidence, result.status) == ("tested", None, 0) and "n = 1" in result.sizes
    assert {s.verdict for s in flatten(result.steps)} == {"tested"}
    assert judged("P = P", sizes="one size").verdict == "tested"
    result = judged("P Q = Q P", at={"n": 2})
    P, Q = (np.array([[result.witness[f"{x}_{i}_{j}"] for j in (1, 2)] for i in (1, 2)]) for x in "PQ")
    assert result.verdict == "refuted" and (P @ Q != Q @ P).any()


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("tr(A B) = total(A ⊙ B^T) and norm(A)^2 = sum(i, 1, m, sum(j, 1, n, A[i, j]^2))", "tested"),
        ("grad(tr(A B), A) = B^T and kron(I(1), A) = A and A[:, 1] = A [1; 0; 0]", "tested"),
        ("max(A) >= A and max(A, x) >= x", "tested"),
        ("A ⊘ A = 1", "undefined"),
        ("A != O", "refuted"),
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
        ("grad(total(log(P)), P) = 1 ⊘ P", "P < 0", "undefined"),
        ("grad(total(log(P)), P) = 1 ⊘ P", "P > 0", "tested"),
        ("grad(sqrt(P[1, 1])^2, P)[1, 1] = 1", [], "undefined"),
    ],
)
def test_no_operation_hides_an_undefined_entry(statement, assume, verdict):
    assert judged(statement, assume=assume, at={"n": 2}).verdict == verdict


def test_a_jump_has_no_gradient():
    with pytest.raises(InputError, match="grad takes arithmetic"):
        judged("grad(if(P[1, 1] > 0, 1, 0), P) = 0", at={"n": 1})


@pytest.mark.parametrize("size", ["-1", "1/2", "1/0", "x", "P"])
def test_what_is_no_size_is_refused(size):
    with pytest.raises(InputError, match="a size is a whole number"):
        judged(f"I({size}) = I({size})")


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
    assert result.status == 1 and result.steps[0].notes == ("It fails at n = 2, P = [0, 0; 1, 0].",)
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
        ("A A = A", {}, "sizes or their partitions differ"),
        ("A A = A", {"at": {"m": 2, "n": 3}}, "do not fit: 2 × 3, 2 × 3"),
        ("P >= 0", {}, "only equations"),
        ("x P = P x", {}, "for all sizes, a formula has only"),
        ("[P, O; O, O] = O", {}, r"needs O\(m, n\)"),
        ("[P, Q; P] = O", {}, "differ in length"),
        ("A = A", {"at": {"m": 2}}, "n needs a value"),
        ("P[1, 1] = P_1_1", {"at": {"n": 1}, "reals": "P_1_1"}, "also be the name of an entry"),
        ("P = P", {"at": {"x": 2}}, "integer variable"),
        ("P = P", {"at": {"n": 1000}}, "cannot be 1000 × 1000"),
        ("P = P", {"at": {"n": -1}}, "cannot be -1 × -1"),
        ("P[3, 1] = 0", {"at": {"n": 2}}, "outside a 2 × 2 matrix"),
        ("P^2 = P P", {"at": {"n": 2}}, "write products of matrices out"),
        ("log(P) = 0", {"at": {"n": 2}}, "only stand inside grad"),
        ("rank(P) <= n", {"at": {"n": 2}}, r"rank\(P\) has no value"),
        ("P = P", {"instances": instances}, "'sizes' says which"),
        ("P = Q", {"instances": instances, "sizes": "2"}, "Q has no value"),
        ("P = P", {"instances": lambda: [{"n": 1, "P": [[0.5]]}], "sizes": "1"}, "integers and Fractions"),
        ("P = P", {"instances": lambda: [{"n": 2, "P": [[1]]}], "sizes": "1"}, "a list of 2 rows"),
    ],
)
def test_mistakes_are_named_with_their_place(statement, options, message):
    with pytest.raises(InputError, match=rf"test_matrices.py:\d+: .*{message}"):
        judged(statement, **options)


def test_a_claim_about_matrices_is_never_taken_for_one_about_numbers():
    paper, matrices = setting()
    matrices.result("r", "P = P")
    paper.lemma("1", "x = x").use("r", P="x")
    with pytest.raises(InputError, match="about matrices"):
        verify(paper, cache=False)


@pytest.mark.parametrize("change", ["cofactor", "shape", "steps"])
def test_recheck_replays_the_cofactors(tmp_path, change):
    paper, matrices = setting()
    matrices.result("r", "B A B = B", assume="A B = I(m)")
    verify(paper, out=tmp_path, cache=False)
    assert recheck(tmp_path).proved == ["t/r"]
    files = tmp_path / "certificates/t/r.json", tmp_path / "manifest.json"
    record, manifest = (json.loads(file.read_bytes()) for file in files)
    if change == "cofactor":
        record["identities"][0][1][0][0][0] = "2"
    elif change == "shape":
        record["shapes"][0][1:] = record["shapes"][0][:0:-1]
        manifest["results"][0]["matrices"]["A"] = "n × m"
    else:
        record["identities"] = []
    manifest["results"][0]["sha256"] = digest(record)
    del manifest["sha256"]
    for file, data in zip(files, (record, manifest | {"sha256": digest(manifest)}), strict=True):
        file.write_text(json.dumps(data), encoding="utf-8")
    found = recheck(tmp_path)
    assert found.status == 1 and not found.proved and "altered" not in found.failures[0]
