"""Verifying results in the order in which they depend on each other."""

from __future__ import annotations

from collections.abc import Sequence

from workbench.derivation import findings
from workbench.derivation.checker import Checker
from workbench.derivation.judging import Judge, Judged, Trial
from workbench.derivation.library import Library
from workbench.derivation.planning import Plan
from workbench.kernel.ledger import obligation


def run(library: Library, ids: Sequence[str], checker: Checker) -> tuple[findings.Findings, list[Judged]]:
    """`ids` lists each result after those that it uses, and so does the list that comes back."""
    drafts = [library.drafts[id] for id in ids]
    plans = {draft.id: Plan(draft, library.known) for draft in drafts if not draft.erratum}
    # Every obligation is first tried as if the steps before it were right. A trial asks again where they were not.
    owed = [obligation(e, plan.ledger) for plan in plans.values() for e in plan.ledger if e.rule == "obligation"]
    stated = [claim for plan in plans.values() for move in plan.walk() for claim in (move.claim, move.inside) if claim]
    checker.prepare(owed, [found.claim for claim in stated if (found := library.equations.concrete(claim))])

    judge, judged = Judge(library, checker), dict[str, Judged]()
    for draft in drafts:
        judged[draft.id] = judge.erratum(draft) if draft.erratum else Trial(plans[draft.id], judge, judged).run()

    cited = {id for result, *_ in judged.values() for id in result.cites}
    papers = []
    for paper in library.papers:
        results = tuple(judged[draft.id].result for draft in paper.drafts if draft.id in judged)
        citations = tuple(c for c in paper.citations if c.id in cited or len(results) == len(paper.drafts))
        if results or citations:
            definitions = tuple(paper.definitions)
            papers.append(
                findings.Paper(paper.id, paper.title, paper.source, paper.why, definitions, citations, results)
            )
    return findings.Findings(tuple(papers), checker.grid), list(judged.values())
