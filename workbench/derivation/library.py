"""Papers together: what each id names, and what depends on what."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from workbench.derivation.drafts import Draft, ProofError, walk
from workbench.derivation.opaque import Equations, opaque_calls
from workbench.derivation.paper import Paper
from workbench.errors import InputError
from workbench.kernel.ledger import cited
from workbench.kernel.terms import Claim, Definition
from workbench.notation import Scope
from workbench.phrases import hint
from workbench.prover.witnesses import is_number


class Library:
    def __init__(self, papers: Sequence[Paper]) -> None:
        """Raises ProofError for a reference that leads nowhere, or round in a circle."""
        self.papers = papers
        first: dict[str, Paper] = {}
        for paper in papers:
            if (other := first.setdefault(paper.id.casefold(), paper)) is not paper:
                raise ProofError(paper.place, f"duplicate paper id '{paper.id}', first used at {other.place}")
        _refuse_namesakes(papers)
        self.drafts = {draft.id: draft for paper in papers for draft in paper.drafts}
        self.citations = {citation.id: citation for paper in papers for citation in paper.citations}
        # What a proof may import.
        self.known = {id: cited(Claim(c.hypotheses, c.statement)) for id, c in self.citations.items()}
        self.known |= {id: draft.claim for id, draft in self.drafts.items() if not draft.erratum}
        for paper in papers:
            own = [draft.id for draft in paper.drafts if not draft.erratum]
            for figure, place in paper.figures:
                if (id := figure.result) and id not in own:
                    raise ProofError(place, f"this paper has no result '{id}'{hint(id, own)}")
            for support, place in paper.supports:
                if support not in self.drafts or self.drafts[support].erratum:
                    raise ProofError(place, f"the support '{support}' is no result{hint(support, self.drafts)}")
        self.uses = {id: self._uses(draft) for id, draft in self.drafts.items()}
        try:
            self.order = [id for id in TopologicalSorter(self.uses).static_order() if id in self.drafts]
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise ProofError(self.uses[cycle[0]][cycle[1]], f"a cycle of results: {' uses '.join(cycle)}") from None

    @cached_property
    def equations(self) -> Equations:
        return Equations.cited_in(self.citations.values())

    def equations_for(self, id: str) -> Equations:
        """With what is cited of the result's constants: in its own paper, and in those that it draws on."""
        if not any(citation.constants for citation in self.citations.values()):
            return self.equations
        drawn_on = {used for result in self.select([id]) for used in (result, *self.uses[result])}
        papers = {used.partition("/")[0] for used in drawn_on}
        return self.equations.respecting(c for c in self.citations.values() if c.id.partition("/")[0] in papers)

    def select(self, names: Iterable[str]) -> list[str]:
        """The results with these ids or in these papers, and all that they use. Each comes after those it uses."""
        pending, chosen = [id for name in names for id in self.find(name)], set[str]()
        while pending:
            if (id := pending.pop()) in self.drafts and id not in chosen:
                chosen.add(id)
                pending += [*self.uses[id], self.drafts[id].repair or id]
        return [id for id in self.order if id in chosen]

    def find(self, name: str) -> list[str]:
        """The results that a name stands for: an id, an id without its paper, or a paper."""
        if found := [id for id in self.drafts if name in (id, *id.split("/"))]:
            return found
        raise InputError(f"'{name}' is no file, folder or result{hint(name, self.drafts)}")

    def claim(self, name: str) -> tuple[Claim, Scope]:
        """A result's claim, with its opaque functions replaced by their cited equations, and its names."""
        id, *others = self.find(name)
        if others:
            raise InputError(f"'{name}' names more than one result: {', '.join([id, *others])}")
        if not all(map(is_number, self.drafts[id].claim.variables)):
            raise InputError(f"{id} has matrices, sequences or random variables, so it has no grid")
        if (equations := self.equations_for(id)).constrained(self.drafts[id].claim) is None:
            raise InputError(f"{id} cannot be evaluated: there is no telling which values its constants may have")
        if (concrete := equations.concrete(self.drafts[id].claim)) is None:
            raise InputError(f"{id} cannot be evaluated: no citation gives an equation for its opaque quantities")
        return concrete.claim, self.drafts[id].scope

    def _uses(self, draft: Draft) -> dict[str, str]:
        """The ids that the proof brings in, and where."""
        if draft.repair and (draft.repair not in self.drafts or self.drafts[draft.repair].erratum):
            raise ProofError(draft.place, f"the repair '{draft.repair}' is no result{hint(draft.repair, self.known)}")
        for name in {*(draft.witness or ())} - {x.value for x in draft.claim.variables}:
            for id, c in self.citations.items():  # there is no telling whether a chosen value agrees with them all
                if any(call.value.name == name for call in opaque_calls(*c.hypotheses, c.statement)):
                    raise ProofError(draft.place, f"a witness cannot choose values of '{name}': {id} speaks of it")
        uses: dict[str, str] = {}
        for line in walk(draft.lines):
            if line.use and (id := line.use.target) not in uses:
                if id in self.drafts and id not in self.known:
                    raise ProofError(line.place, f"{id} is an erratum, which nothing may use")
                if id not in self.known:
                    raise ProofError(line.place, f"there is no result or citation '{id}'{hint(id, self.known)}")
                uses[id] = line.place
        return uses


def _refuse_namesakes(papers: Sequence[Paper]) -> None:
    """The kernel knows an opaque quantity by its name, so what one paper cites of it would hold in the other."""
    first: dict[str, tuple[Definition, str, str]] = {}
    for definition, owner, place in (quantity for paper in papers for quantity in paper.quantities):
        *earlier, there = first.setdefault(definition.name, (definition, owner, place))
        if earlier != [definition, owner]:
            remedy = f"rename one or, if they are the same quantity, declare both alike with of='{earlier[1]}'"
            raise ProofError(place, f"'{definition.name}' is also opaque at {there}: {remedy}")
