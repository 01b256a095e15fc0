"""Verifying results in the order in which they depend on each other."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workbench.derivation import findings
from workbench.derivation.checker import Checker, Survey
from workbench.derivation.constants import ConstantMisused, Constants
from workbench.derivation.drafts import Draft, ProofError
from workbench.derivation.judging import Judge, Judged, ResultTrial
from workbench.derivation.library import Library
from workbench.derivation.planning import Plan
from workbench.derivation.samples import Samples
from workbench.kernel.ledger import obligation
from workbench.kernel.terms import TRUE, Claim, Term
from workbench.prover.sizes import is_plain


def run(library: Library, ids: Sequence[str], checker: Checker) -> tuple[findings.Findings, list[Judged]]:
    """`ids` lists each result after those that it uses, and so does the list that comes back."""
    drafts = [library.drafts[id] for id in ids]
    plans = {draft.id: Plan(draft, library.known) for draft in drafts if not draft.erratum}
    constants = _constants(library, drafts, plans)
    judges = {draft.id: _judge(draft, plans.get(draft.id), library, checker) for draft in drafts}
    checker.prepare(*_work(plans.values(), judges), meanwhile=partial(_rehearse, plans, judges))

    judged: dict[str, Judged] = {}
    for draft in drafts:
        judge = judges[draft.id]
        found = judge.erratum(draft) if draft.erratum else ResultTrial(plans[draft.id], judge, judged).run()
        judged[draft.id] = found._replace(result=replace(found.result, constants=constants.of(draft.id)))

    cited = {id for result, *_ in judged.values() for id in result.cites}
    papers = []
    for paper in library.papers:
        results = tuple(judged[draft.id].result for draft in paper.drafts if draft.id in judged)
        whole = len(results) == len(paper.drafts)
        citations = tuple(c for c in paper.citations if c.id in cited or whole)
        if results or citations:
            figures = tuple(figure for figure, _ in paper.figures if figure.result in judged or whole)
            contents = tuple(paper.definitions), citations, results, figures, paper.equations if whole else ()
            papers.append(findings.CheckedPaper(paper.id, paper.title, paper.source, paper.why, *contents))
    return findings.Findings(tuple(papers), checker.grid), list(judged.values())


def _constants(library: Library, drafts: Iterable[Draft], plans: Mapping[str, Plan]) -> Constants:
    """Raises ProofError at a step that gives a constant another value."""
    constants = Constants()
    for id, citation in library.citations.items():
        constants.add_citation(id, library.known[id], citation.constants)
    for draft in drafts:
        ledger = plans[draft.id].ledger if draft.id in plans else []
        try:
            constants.add_result(draft.id, draft.claim, draft.constants, ledger)
        except ConstantMisused as error:
            if ledger[error.position].rule == "induction":  # whose entry comes last, wherever it is written
                line = next(line for line in draft.lines if line.kind == "induction")
            else:
                line = next(move.line for move in plans[draft.id].walk() if error.position in move.entries)
            raise ProofError(line.place, error) from None
    return constants


def _judge(draft: Draft, plan: Plan | None, library: Library, checker: Checker) -> Judge:
    equations, samples = library.equations_for(draft.id), None
    claims = [move.inside or move.claim for move in plan.walk()] if plan else [draft.claim]
    if draft.instances or not all(map(is_plain, claims)):
        formulas = dict.fromkeys(formula for claim in claims for formula in (*claim.hypotheses, claim.goal))
        whole = Claim(draft.claim.hypotheses, Term("and", *formulas))
        samples = Samples(draft, equations.constrained(whole) or whole)
    return Judge(library, checker, equations, samples)


def _rehearse(plans: Mapping[str, Plan], judges: Mapping[str, Judge]) -> None:
    """What the trials will ask that depends on no proof. The checker remembers it."""
    for id, plan in plans.items():
        for claim in (claim for move in plan.walk() for claim in (move.claim, move.inside) if claim):
            judges[id].skipped(claim)
        if judges[id].tally(plan.draft.claim)[0].example is None:
            judges[id].decide(Claim(plan.draft.claim.hypotheses, TRUE), example=True)


def _work(plans: Iterable[Plan], judges: Mapping[str, Judge]) -> tuple[list[Claim], dict[Claim, Survey]]:
    """Every obligation is first tried as if the steps before it were right. A trial asks again where they were not."""
    stated, owed = list[Claim](), dict[Claim, Survey]()
    for plan in (plan for plan in plans if not plan.draft.instances):
        judge = judges[plan.draft.id]
        for move in plan.walk():
            on_the_grid = (claim if claim and is_plain(claim) else None for claim in (move.claim, move.inside))
            stated += [found.claim for claim in on_the_grid if claim and (found := judge.equations.concrete(claim))]
            for entry in (plan.ledger[i] for i in move.entries if plan.ledger[i].rule == "obligation"):
                owed[obligation(plan.shortlist(entry), plan.ledger)] = partial(judge.tally, move.claim)
    return stated, owed
