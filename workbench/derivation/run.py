"""Verifying results in the order in which they depend on each other."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from workbench.derivation import findings
from workbench.derivation.checker import Checker
from workbench.derivation.cofactors import at_all_sizes
from workbench.derivation.constants import ConstantMisused, Constants
from workbench.derivation.drafts import Draft, ProofError
from workbench.derivation.instances import at_instances
from workbench.derivation.judging import Judge, Judged, JudgeWithoutGrid, Trial
from workbench.derivation.library import Library
from workbench.derivation.matrices import narrowed
from workbench.derivation.planning import Plan
from workbench.derivation.sizes import Expansion
from workbench.kernel.ledger import obligation
from workbench.kernel.terms import Claim


def run(library: Library, ids: Sequence[str], checker: Checker) -> tuple[findings.Findings, list[Judged]]:
    """`ids` lists each result after those that it uses, and so does the list that comes back."""
    written = [narrowed(library.drafts[id]) for id in ids]
    expansions = {
        d.id: Expansion(d, d.reading, library.known) for d in written if d.reading and d.reading.at is not None
    }
    drafts = [expansions[d.id].draft if d.id in expansions else d for d in written]
    plans = {d.id: Plan(d, library.known) for d in drafts if not d.erratum and (d.id in expansions or not d.reading)}
    constants = _constants(library, drafts, plans)
    checker.prepare(*_work(plans.values(), library))

    judged: dict[str, Judged] = {}
    for draft in drafts:
        judge = (JudgeWithoutGrid if draft.reading else Judge)(library, checker, library.equations_for(draft.id))
        if draft.reading and draft.id not in expansions:
            found = (at_instances if draft.reading.instances else at_all_sizes)(draft, draft.reading)
        else:
            found = judge.erratum(draft) if draft.erratum else Trial(plans[draft.id], judge, judged).run()
        found = found._replace(result=replace(found.result, constants=constants.of(draft.id)))
        judged[draft.id] = expansions[draft.id].shown(found) if draft.id in expansions else found

    cited = {id for result, *_ in judged.values() for id in result.cites}
    papers = []
    for paper in library.papers:
        results = tuple(judged[draft.id].result for draft in paper.drafts if draft.id in judged)
        whole = len(results) == len(paper.drafts)
        citations = tuple(c for c in paper.citations if c.id in cited or whole)
        if results or citations:
            figures = tuple(figure for figure, _ in paper.figures if figure.result in judged or whole)
            contents = tuple(paper.definitions), citations, results, figures, paper.equations if whole else ()
            papers.append(findings.Paper(paper.id, paper.title, paper.source, paper.why, *contents))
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


def _work(plans: Iterable[Plan], library: Library) -> tuple[list[Claim], dict[Claim, Claim | None]]:
    """Every obligation is first tried as if the steps before it were right. A trial asks again where they were not."""
    stated, owed = list[Claim](), dict[Claim, Claim | None]()
    for plan in plans:
        equations = library.equations_for(plan.draft.id)
        for move in plan.walk():
            claims = (None, None) if plan.draft.reading else (move.claim, move.inside)
            step, inside = (claim and equations.concrete(claim) for claim in claims)
            stated += [concrete.claim for concrete in (step, inside) if concrete]
            for entry in (plan.ledger[i] for i in move.entries if plan.ledger[i].rule == "obligation"):
                owed[obligation(plan.shortlist(entry), plan.ledger)] = step.claim if step else None
    return stated, owed
