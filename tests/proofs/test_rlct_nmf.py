"""The bundled proofs hold, and stop holding when they are mutated. An independent brute force says which should."""

import math
import operator
import os
import random
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy
import pytest

from workbench import recheck, rlct_bounds
from workbench.derivation import manifest
from workbench.derivation.cache import Cache
from workbench.derivation.checker import Checker
from workbench.derivation.findings import FAILURES, flatten
from workbench.derivation.loading import load
from workbench.derivation.run import run
from workbench.files import publish
from workbench.kernel.terms import TRUE, Claim, Term, number
from workbench.notation import to_text
from workbench.report import render
from workbench.report.view import Report

THREE = ["rlct-nmf/lemma-4.4", "rlct-nmf/lemma-5.1", "rlct-nmf/proposition-5.1"]
SIZE = 4
SAMPLE = None if os.environ.get("ALL_MUTANTS") else 3  # of each kind, in each result


@pytest.fixture(scope="module")
def checker():
    return Checker(Cache(None), SIZE, 1, lambda *_: None)


@pytest.fixture(scope="module")
def library():
    return load(["rlct-nmf"])[0]


@pytest.fixture(scope="module")
def verified(library, checker):
    return run(library, library.select(["rlct-nmf"]), checker)


def threshold(I, J, K, r):
    """The RLCT of matrix factorization as a minimum over ranks, which shares nothing with Theorem 4.1's branches."""
    I, J, K = I - r, J - r, K - r
    return Fraction(r * (I + J + r) + min(K * k + (I - k) * (J - k) for k in range(min(I, J) + 1)), 2)


def local(M, N, H_0, r, a, b):
    return Fraction(M * N - (M - a) * (N - b), 2) + threshold(M - a, N - b, H_0 - a - b + r, 0)


def null(M, N, H, φ_U=1, φ_V=1):
    return H * min(M * φ_U, N * φ_V) * Fraction(1, 2)


def whole(M, N, H, H_0, r, a, b):
    return local(M, N, H, r, a, b) if H_0 else null(M, N, H)


def gamma(φ_U, φ_V, M, N, H, H_0, r, a, b):
    vanishing = local(M, N, H_0, r, a, b) + null(M, N, H - H_0, φ_U, φ_V)
    return min(vanishing, local(M, N, H, r, a, b)) if H_0 else vanishing


# Values of the opaque quantities under which every citation is true: so the citations do not contradict each other.
OPAQUE = {
    "λ": whole,
    "λ_0": null,
    "λ_0_γ": null,
    "λ_γ": gamma,
    "λ_bar": lambda M, N, H, H_0, r, a, b: local(M, N, H_0, r, a, b) + null(M, N, H - H_0),
    "λ_free": threshold,
    "λ_corner": lambda: 1,
    "G_lead": lambda n, *sizes: whole(*sizes) / n,
    "F_lead": lambda L, *sizes: whole(*sizes) * L,
    "λ_loc": local,
    "λ_sq": lambda d: Fraction(d, 2),
    "λ_XY": lambda I, J, K: threshold(I, J, K, 0),
}
STRICT = {
    "+": lambda *xs: sum(xs),
    "*": lambda *xs: math.prod(xs),
    "neg": operator.neg,
    "/": Fraction,
    "^": operator.pow,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "iff": operator.eq,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceil": math.ceil,
    "mod": operator.mod,
    "not": operator.not_,
    "even": lambda n: n % 2 == 0,
    "odd": lambda n: n % 2 == 1,
}


def value(term, point):
    values = (value(arg, point) for arg in term.args)
    match term.op:
        case "num":
            return int(term.value)
        case "int" | "real":
            return point[term.value]
        case "and" | "or":
            return (all if term.op == "and" else any)(values)
        case "implies":
            return not next(values) or next(values)
        case "if":
            return value(term.args[1 if next(values) else 2], point)
        case "call":
            inner = dict(zip((p.value for p in term.value.parameters), values, strict=True))
            if not value(term.value.domain, inner):
                raise ArithmeticError(term)
            return value(term.value.body, inner) if term.value.body else OPAQUE[term.value.name](*inner.values())
    return STRICT[term.op](*values)


def points(claim):
    """Those from -1 to SIZE that meet the hypotheses, each of which is tested as soon as its variables have values."""
    found, bound = [{}], set()
    for x in claim.variables:
        bound.add(x)
        ready = [h for h in claim.hypotheses if x in h.free and h.free <= bound]
        wider = (point | {x.value: n} for point in found for n in range(-1, SIZE + 1))
        found = [point for point in wider if all(value(h, point) for h in ready)]
    return found


def fails(formula, point):
    try:
        return not value(formula, point)
    except ArithmeticError:
        return True


def test_the_three_results_are_proved_three_ways(verified):
    findings, _ = verified
    assert findings.status == 0
    for result in map(findings.results.get, THREE):
        assert (result.verdict, result.evidence) == ("proved", "certificate")
        for step in flatten(result.steps):
            assert step.evidence == "certificate" and (step.grid_points or step.kind == "impossible"), step.place
            assert step.kind not in ("fact", "link") or any(check.identities for check in step.checks), step.place
    lemma, algebra, proposition = map(findings.results.get, THREE)
    assert proposition.cites == lemma.cites and len(lemma.cites) == 4 and not algebra.cites
    assert {lemma.id, algebra.id} <= set(proposition.uses)


def test_every_equation_has_a_standing_and_only_analysis_is_cited(verified):
    (paper,) = Report(verified[0]).papers
    standings = {int(equation.number): equation.badge.word for equation in paper.coverage.equations}
    assert list(standings) == list(range(1, 175))
    found = {word: {number for number in standings if standings[number] == word} for word in standings.values()}
    assert found.keys() == {"proved", "tested", "undefined", "cited", "definition"}
    assert found["cited"] == {6, 7, 21, 22, 25, 26, 69, *range(71, 77), 78, 121}
    assert found["undefined"] == {139, 142}
    # What speaks of the ranks of matrices is not proved by arithmetic on the letters that name them.
    assert found["tested"] >= {24, *range(34, 44), 46, 107, 108, 145}


def test_only_the_checks_of_ranks_fall_short_of_a_certificate(verified):
    results = [result for result in verified[0].results.values() if not result.erratum]
    short = {result.id.partition("/")[2]: result for result in results if result.evidence != "certificate"}
    assert short.keys() == {"lemma-4.2", "lemma-4.3-dimensions"}
    assert all(result.verdict == "tested" and result.sizes for result in short.values())


def test_the_citations_can_all_be_true_together(library):
    for citation in library.citations.values():
        found = points(Claim(citation.hypotheses, citation.statement))
        assert found and not any(fails(citation.statement, point) for point in found), citation.id


def test_our_results_are_marked_and_do_not_assume_where_the_minimum_lies(verified):
    findings = verified[0]
    names = "sharper-bound sharper-bound-gamma conjecture-5.1-part-1 conjecture-5.1-part-2 example-threshold"
    for name in names.split():
        result = findings.results[f"rlct-nmf/{name}"]
        assert result.ours and "rlct-nmf/minimum-over-zeros" not in result.cites
        assert "rlct-nmf/lemma-4.3-anywhere" in result.cites and findings.citations["rlct-nmf/lemma-4.3-anywhere"].ours
    assert not any(findings.citations[id].ours for id in findings.results["rlct-nmf/theorem-3.1"].cites)


def test_each_bound_of_the_command_has_the_standing_of_its_proof(verified):
    results, citations = verified[0].results, verified[0].citations
    models = product([(4, 4, 2, 2), (5, 5, 4, 4), (4, 4, 3, 1), (4, 4, 3, 0)], [None, (1, 1), (2, 3)])
    bounds = {bound for sizes, shapes in models for bound in rlct_bounds(*sizes, shapes=shapes).bounds}
    assert len({bound.name for bound in bounds}) == 8
    for bound in bounds:
        id = f"rlct-nmf/{bound.proof}"
        assert id in citations or results[id].verdict == "proved"
        rests_on = results[id].cites if id in results else [id]
        assert {f"rlct-nmf/{name}" for name in bound.unrefereed} == {c for c in rests_on if citations[c].ours}
        assert bound.ours == (results.get(id) or citations[id]).ours


def test_what_the_corner_would_break_asks_for_interior_factors(verified):
    """The bounds fail without them, by `erratum-13`, and no formula of ours can say "interior"."""
    upper = {f"rlct-nmf/{name}" for name in ("monotonicity", "monotonicity-gamma", "split-zero", "split-zero-gamma")}
    bounds = [result for result in verified[0].results.values() if upper & set(result.cites)]
    assert len(bounds) >= 9 and [result.id for result in bounds if "interior" not in result.why] == []


def test_the_algebra_of_the_theorem_is_checked_where_the_threshold_has_no_value(library, verified):
    theorem = verified[0].results["rlct-nmf/theorem-3.1"]
    grid = points(library.drafts[theorem.id].claim)
    assert theorem.grid_points == sum(point["H"] == point["H_0"] for point in grid)
    assert theorem.grid_points + theorem.grid_skipped == len(grid)
    in_its_place = theorem.steps[-2]
    assert to_text(in_its_place.terms[0]).replace("λ_bar", "λ") == to_text(theorem.statement)
    assert (in_its_place.grid_points, in_its_place.grid_skipped) == (len(grid), 0)


def test_only_slips_are_called_errors(verified):
    errors = {result.id for result in verified[0].results.values() if result.kind == "error"}
    assert errors == {"rlct-nmf/erratum-142", "rlct-nmf/erratum-148"}
    front = render(verified[0], ["md"])["index.md"].decode()
    assert "No displayed value is wrong" in front and "fail as printed" not in front
    assert "unrefereed" in next(line for line in front.splitlines() if "id-erratum-13)" in line)


def test_the_later_statements_agree_with_brute_force(library):
    names = (
        "theorem-3.1 equation-128 equation-130 sharper-bound sharper-bound-gamma sharper-than-13 conjecture-5.1-part-2"
    )
    for claim in (library.drafts[f"rlct-nmf/{name}"].claim for name in names.split()):
        assert points(claim) and not any(fails(claim.goal, point) for point in points(claim))


def test_every_pattern_of_ranks_has_its_instance(library, verified):
    instances = library.drafts["rlct-nmf/lemma-4.2"].instances()
    found = set()
    for U, V in ((numpy.array(x["U_0"]), numpy.array(x["V_0"])) for x in instances):
        found.add((*U.shape, V.shape[1], *map(numpy.linalg.matrix_rank, (U, V, U @ V))))
    sizes = product(range(1, 4), range(1, 5), range(1, 4), range(5), range(5), range(5))
    assert found == {(M, H, N, a, b, r) for M, H, N, a, b, r in sizes if a + b - H <= r <= a <= M and r <= b <= N}
    for name in ("lemma-4.2", "lemma-4.3-dimensions"):
        assert verified[0].results[f"rlct-nmf/{name}"].sizes.startswith(f"{len(found)} exact instances")


def test_the_statements_and_counts_agree_with_brute_force(library, verified):
    for id in THREE:
        claim = library.drafts[id].claim
        assert len(points(claim)) == verified[0].results[id].grid_points
        assert not any(fails(claim.goal, point) for point in points(claim))


def test_the_formula_is_the_minimum_over_ranks(library):
    formula = library.papers[0].scope.expression("λ_MF(M, N, H, r)")
    for M, N, H, r in product(range(1, 8), range(1, 8), range(8), range(8)):
        if r <= min(M, N, H):
            assert value(formula, {"M": M, "N": N, "H": H, "r": r}) == threshold(M, N, H, r)


def test_the_errata_fail_and_the_checker_finds_that_unaided(library, verified, checker, monkeypatch):
    errata = [result for result in verified[0].results.values() if result.erratum]
    for erratum in errata:
        assert all(value(h, erratum.witness) for h in erratum.hypotheses) and fails(erratum.statement, erratum.witness)
        monkeypatch.setattr(library.drafts[erratum.id], "witness", None)
    findings, _ = run(library, [erratum.id for erratum in errata], checker)
    assert [result.verdict for result in findings.results.values()] == [erratum.verdict for erratum in errata]


def test_the_certificates_recheck(verified, tmp_path):
    findings, judged = verified
    publish(tmp_path, manifest.write(findings.citations.values(), judged))
    found = recheck(tmp_path)
    assert found.status == 0 and set(found.proved) == {
        id for id, r in findings.results.items() if r.verdict == "proved"
    }


MUTATIONS = {
    "sign": lambda t: t.args[0] if t.op == "neg" else None,
    "constant": lambda t: number(t.value + 1) if t.op == "num" else None,
    "strict": lambda t: Term(t.op[0], *t.args) if t.op in ("<=", ">=") else None,
    "floor": lambda t: Term("floor", *t.args) if t.op == "ceil" else None,
}


def mutants(term, mutation):
    if changed := mutation(term):
        yield changed
    for i, arg in enumerate(term.args):
        for changed in mutants(arg, mutation):
            yield Term(term.op, *term.args[:i], changed, *term.args[i + 1 :], value=term.value)


def mutated(lines, mutation, conditions):
    """Each proof with one step mutated and all after it cut off, beside what that step then claims."""
    for i, line in enumerate(lines):
        if line.kind in ("fact", "link", "thus"):
            for formula in mutants(line.terms[0], mutation):
                yield [*lines[:i], replace(line, terms=(formula,))], Claim(conditions, formula)
        elif line.children:
            chain = line.kind == "chain"
            for children, claim in mutated(line.children, mutation, conditions + (() if chain else line.terms)):
                last = replace(line, kind="chain" if chain else "suppose", children=children)
                yield [*lines[:i], last], claim


def run_with(library, checker, draft, ids):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(library.drafts, draft.id, draft)
        patch.setitem(library.known, draft.id, draft.claim)
        return run(library, library.select(ids), checker)[0].results


@pytest.mark.parametrize("kind", MUTATIONS)
def test_a_false_mutant_of_a_step_is_rejected_with_a_witness(library, checker, verified, kind):
    rejected = 0
    for draft in map(library.drafts.get, THREE):
        candidates = list(mutated(draft.lines, MUTATIONS[kind], draft.claim.hypotheses))
        random.Random(kind).shuffle(candidates)
        for lines, claim in candidates[:SAMPLE]:
            if any(fails(claim.goal, point) for point in points(claim)):
                mutant = replace(draft, lines=lines, claim=draft.claim._replace(goal=TRUE))
                result = run_with(library, checker, mutant, [draft.id])[draft.id]
                (step,) = (s for s in flatten(result.steps) if s.terms == (claim.goal,) and s.witness)
                assert step.verdict in FAILURES and result.verdict == "unknown"
                assert all(value(h, step.witness) for h in claim.hypotheses) and fails(claim.goal, step.witness)
                rejected += 1
    print(f"{rejected} false mutants rejected")
    assert rejected >= 2


def test_a_dropped_hypothesis_is_missed(library, checker, verified):
    draft = library.drafts["rlct-nmf/lemma-5.1"]
    for dropped in draft.claim.hypotheses[:SAMPLE]:
        claim = Claim(tuple(h for h in draft.claim.hypotheses if h is not dropped), draft.claim.goal)
        assert any(fails(claim.goal, point) for point in points(claim))
        result = run_with(library, checker, replace(draft, claim=claim), [draft.id])[draft.id]
        assert result.verdict in FAILURES and fails(claim.goal, result.witness)


def test_a_dropped_case_is_missed_and_so_is_all_that_depends_on_it(library, checker, verified):
    draft = library.drafts["rlct-nmf/lemma-5.1"]
    for case in [line for line in draft.lines if line.kind == "case"]:
        mutant = replace(draft, lines=[line for line in draft.lines if line is not case])
        (cover,) = (s for s in run_with(library, checker, mutant, [draft.id])[draft.id].steps if s.kind == "cover")
        assert cover.verdict == "refuted" and value(case.terms[0], cover.witness)
    results = run_with(library, checker, mutant, THREE)
    assert [results[id].verdict for id in THREE] == ["proved", "unknown", "unknown"]
