"""From a result's ledger to the verdicts on its steps, and on itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from workbench.derivation.checker import Checker, Decision
from workbench.derivation.drafts import Draft
from workbench.derivation.findings import (
    FAILURES,
    GRID_TOO_LARGE,
    OFF_THE_GRID,
    UNDECIDED_POINTS,
    UNKNOWN_CONSTANT,
    Check,
    Reason,
    Result,
    Step,
    flatten,
)
from workbench.derivation.library import Library
from workbench.derivation.opaque import Equations
from workbench.derivation.planning import Move, Plan
from workbench.derivation.samples import Samples
from workbench.derivation.skipping import UNDECIDED, Skipped, skipped
from workbench.errors import InternalError
from workbench.grid import Tally
from workbench.kernel.evaluation import standing
from workbench.kernel.ledger import Entry, Unjustified, audit, contribution, obligation
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import FALSE, TRUE, Claim, Term
from workbench.kernel.values import Point
from workbench.notation import to_text
from workbench.notation.points import point_text
from workbench.phrases import count
from workbench.prover.budget import Budget
from workbench.prover.outcome import Evidence, Outcome, Verdict
from workbench.prover.sizes import is_plain
from workbench.prover.witnesses import shrink

_VERDICTS = ("proved", "tested", "unknown", "vacuous", "undefined", "refuted")  # strongest first
CONTRADICTION = "Its hypotheses contradict each other."
_EVIDENCE = ("certificate", "enumeration", "solver")


class Standing(NamedTuple):
    """How far an entry of the ledger can be relied on."""

    verdict: Verdict = "proved"
    evidence: Evidence | None = "certificate"


def weakest(standings: Iterable[Standing]) -> Standing:
    verdicts, evidence = zip(Standing(), *standings, strict=True)
    verdict = max(verdicts, key=_VERDICTS.index)
    return Standing(verdict, max(evidence, key=_EVIDENCE.index) if verdict == "proved" else None)


def _passed_on(verdict: Verdict) -> Verdict:
    """What rests on a false claim is not thereby false."""
    return "unknown" if verdict in FAILURES else verdict


class Judged(NamedTuple):
    result: Result
    ledger: Sequence[Entry] = ()  # of a proved result; each obligation has only what its proof needs
    checks: Mapping[int, Check] = {}  # by position in the ledger


class Judge:
    """Tries claims as they stand: under their hypotheses alone, with opaque quantities computed from citations."""

    def __init__(self, library: Library, checker: Checker, equations: Equations, samples: Samples | None) -> None:
        self.library, self.checker, self.equations, self._samples = library, checker, equations, samples
        self._only_instances = bool(samples and samples.given)

    def decide(self, claim: Claim, example: bool = False) -> Decision:
        """Of a result that is to be tried at its instances, the prover is not asked."""
        return Decision(Outcome("unknown"), None) if self._only_instances else self.checker.decide(claim, example)

    def is_on_the_grid(self, claim: Claim) -> bool:
        return is_plain(claim) and not self._only_instances

    def tally(self, claim: Claim) -> tuple[Tally, tuple[str, ...]]:
        """What the grid finds, and what the reader should know about that."""
        if (concrete := self.equations.concrete(claim)) is None:
            return Tally(), (OFF_THE_GRID if self.equations.constrained(claim) else UNKNOWN_CONSTANT,)
        if not self.is_on_the_grid(claim):
            return self.checker.tally_at(concrete.claim, self._samples) if self._samples else Tally(), ()
        tally, reach = self.checker.tally(concrete.claim)
        if reach is None:
            return tally, (GRID_TOO_LARGE,)
        extent = f"from -{reach} to {reach}" if reach else "at 0"
        notes = [f"To stay quick, its grid ran only {extent}."] if reach < self.checker.grid else []
        if tally.undecided:
            notes.append(f"{UNDECIDED_POINTS} {count(tally.undecided, 'grid point')}.")
        return tally, tuple(notes)

    def skipped(self, claim: Claim) -> Skipped:
        if self.is_on_the_grid(claim):
            return skipped(claim, self.equations, self.checker)
        return Skipped(undecided, UNDECIDED) if (undecided := self.tally(claim)[0].undecided) else Skipped()

    def counterexample(self, claim: Claim) -> Outcome:
        """How the claim fails, at a small witness from the grid or the prover; `unknown` if neither has one."""
        if (concrete := self.equations.concrete(claim)) is None:
            return Outcome("unknown")
        if (point := self.tally(claim)[0].witness) is not None:
            if not self.failure(concrete.claim, point):
                raise InternalError(f"the kernel does not confirm the grid's counterexample {point_text(point)}")
            point = point if self._only_instances else shrink(concrete.claim, point, Budget(effort=2_000))
        else:
            point = self.decide(concrete.claim).outcome.witness
        return (point is not None and self.failure(claim, point)) or Outcome("unknown")

    def failure(self, claim: Claim, point: Point) -> Outcome | None:
        """How the claim fails at the point, if it does."""
        if (constrained := self.equations.constrained(claim)) is None:
            return None
        claim, point = constrained, self.equations.complete(claim, point)
        try:
            found = standing(claim, point) if all(x.value in point for x in claim.variables) else "outside"
        except Undecided:
            return None
        if found in ("outside", "true"):
            return None
        return Outcome("refuted" if found == "false" else "undefined", witness=point)

    def erratum(self, draft: Draft) -> Judged:
        outcome = (draft.witness is not None and self.failure(draft.claim, draft.witness)) or None
        notes: tuple[str, ...] = ()
        if outcome is None:
            outcome = self.counterexample(draft.claim)
            if outcome.witness is None:
                notes = ("An erratum has to fail, but no counterexample to this one was found.",)
            elif draft.witness is not None:
                instead = point_text(outcome.witness)
                notes = (f"It does not fail at its witness {point_text(draft.witness)}; it does at {instead}.",)
            outcome = Outcome("unknown") if notes else outcome
        concrete = self.equations.concrete(draft.claim)
        found = stated(draft, outcome.verdict)
        cites = concrete.cites if concrete else ()
        return Judged(replace(found, witness=outcome.witness, uses=cites, cites=cites, notes=notes))


def stated(draft: Draft, verdict: Verdict) -> Result:
    hypotheses, goal = draft.claim
    written = len(hypotheses) - draft.implied
    return Result(
        draft.id,
        draft.title,
        hypotheses[:written],
        goal,
        verdict,
        implied=hypotheses[written:],
        label=draft.label,
        why=draft.why,
        place=draft.place,
        erratum=draft.erratum,
        repair=draft.repair,
        expected=draft.expected,
        ours=draft.ours,
        sizes=draft.sizes,
        at_instances=draft.instances is not None,
        kind=draft.kind,
    )


def only_tested(result: Result) -> Result:
    """What was proved at some sizes is less than what the result and its steps stand for."""

    def lowered(step: Step) -> Step:
        step = replace(step, children=tuple(map(lowered, step.children)))
        return replace(step, verdict="tested", evidence=None) if step.verdict == "proved" else step

    result = replace(result, steps=tuple(map(lowered, result.steps)))
    return replace(result, verdict="tested", evidence=None) if result.verdict == "proved" else result


def _counted(result: Result) -> Result:
    """A result that was tried at its instances."""
    if not result.grid_points:
        return replace(result, verdict="unknown", notes=("No instance meets its hypotheses.",))
    return replace(result, sizes=f"{result.grid_points:,} exact instances: {result.sizes}")


def blame(steps: tuple[Step, ...]) -> Iterator[str]:
    """A sentence for each step that fails or, if none does, for the first that is open."""
    open_steps = [s for s in flatten(steps) if s.kind != "chain" and s.verdict not in ("proved", "cited")]
    for step in [s for s in open_steps if s.verdict in FAILURES] or open_steps[:1]:
        yield f"{step.name[0].upper()}{step.name[1:]} {complaint(step)}."


def complaint(step: Step) -> str:
    """What is the matter with a step. A use whose hypothesis fails says nothing against what it brings in."""
    return (
        f"does not meet the hypothesis {to_text(step.unmet)} of {step.target}" if step.unmet else f"is {step.verdict}"
    )


def unmet(hypotheses: Iterable[Term], point: Point) -> Term | None:
    """The first that is known to fail at the point."""
    for hypothesis in hypotheses:
        with suppress(Undecided, KeyError):
            if standing(Claim((), hypothesis), point) != "true":
                return hypothesis
    return None


class ResultTrial:
    """The judging of one result, entry by entry. No step is proved from one that is not."""

    def __init__(self, plan: Plan, judge: Judge, earlier: Mapping[str, Judged]) -> None:
        self._plan, self._judge, self._earlier = plan, judge, earlier
        self._ledger = list(plan.ledger)
        self._standings: dict[int, Standing] = {}
        self._checks: dict[int, Check] = {}
        self._implied = stated(plan.draft, "unknown").implied

    def run(self) -> Judged:
        judged = self._run()
        return Judged(only_tested(judged.result)) if self._plan.draft.sizes else judged

    def _run(self) -> Judged:
        draft, library = self._plan.draft, self._judge.library
        steps = tuple(map(self._step, self._plan.moves))
        verdict, evidence = weakest(self._standings.values())
        uses = tuple(dict.fromkeys(entry.source for entry in self._ledger if entry.rule == "import"))
        cites = {id for used in uses for id in (self._earlier[used].result.cites if used in self._earlier else [used])}
        result = replace(
            stated(draft, verdict),
            evidence=evidence,
            steps=steps,
            uses=uses,
            cites=tuple(id for id in library.citations if id in cites),
            grid_points=steps[-1].grid_points,
            grid_skipped=steps[-1].grid_skipped,
            skip_reason=steps[-1].skip_reason,
            example=steps[-1].example,
            notes=(*self._blame(steps, uses), *self._judge.tally(draft.claim)[1]),
        )
        if verdict != "proved" and (found := self._judge.counterexample(draft.claim)).witness is not None:
            return Judged(replace(result, verdict=found.verdict, witness=found.witness))
        if result.at_instances:
            return Judged(_counted(result))
        if result.example is None or any(step.kind == "use" and not step.grid_points for step in flatten(steps)):
            result = self._without_grid(result)
        if result.verdict != "proved":
            return Judged(result)
        self._audit()
        return Judged(result, self._ledger, self._checks)

    def _audit(self) -> None:
        """The kernel has the last word on whether the claims that were proved add up to the statement."""
        try:
            owed = audit(self._plan.draft.claim, self._ledger, self._judge.library.known)
        except Unjustified as error:
            raise InternalError(f"{self._plan.draft.id}: {error}") from error
        if owed != {position: check.claim for position, check in self._checks.items()}:
            raise InternalError(f"{self._plan.draft.id}: what was proved is not what was owed")

    def _without_grid(self, result: Result) -> Result:
        """No grid point shows that the hypotheses and citations can hold together, so ask the prover."""
        decide, hypotheses = self._judge.decide, result.claim.hypotheses
        outcome = decide(Claim(hypotheses, TRUE), example=True).outcome
        if outcome.verdict == "vacuous" and result.statement is not FALSE:
            return replace(result, verdict="vacuous", evidence=None, notes=outcome.notes or (CONTRADICTION,))
        if outcome.verdict == "unknown" and result.verdict == "proved":  # only empty matrices seem to meet them
            return replace(result, verdict="unknown", evidence=None, notes=outcome.notes)
        if result.cites and outcome.verdict != "vacuous":
            used = (i for i, entry in enumerate(self._ledger) if entry.rule == "cut")
            facts = [self._ledger[i].claim for i in used if self._standings[i].verdict == "proved"]
            outcome = decide(Claim((*hypotheses, *(contribution(f, hypotheses) for f in facts)), TRUE), True).outcome
            if outcome.verdict == "vacuous":
                note = "What it cites contradicts itself or the hypotheses."
                return replace(result, verdict="vacuous", evidence=None, notes=(note,))
        return replace(result, example=result.example or outcome.example, notes=(*result.notes, *outcome.notes))

    def _blame(self, steps: tuple[Step, ...], uses: tuple[str, ...]) -> Iterator[str]:
        for id in uses:
            if id in self._earlier and (verdict := self._earlier[id].result.verdict) != "proved":
                yield f"It uses {id}, which is {verdict}."
        if not self._plan.draft.instances or any(step.verdict != "tested" for step in steps):
            yield from blame(steps)

    def _step(self, move: Move) -> Step:
        line, (tally, notes) = move.line, self._judge.tally(move.claim)
        own, witness, remarks = self._try(move, tally)
        children = tuple(map(self._step, move.children))
        if line.kind == "chain":
            own = weakest(Standing(link.verdict, link.evidence) for link in children)
        target = line.use.target if line.use else None
        reached = self._judge.tally(move.inside)[0] if move.inside else Tally() if line.kind == "impossible" else tally
        if (
            move.owed
            and witness is None
            and not self._plan.draft.instances
            and self._checks.keys().isdisjoint(move.entries)
        ):
            remarks += (f"It is not shown to meet the hypotheses of {target}: {', '.join(map(to_text, move.owed))}.",)
        left_out = self._judge.skipped(move.inside or move.claim)
        return Step(
            kind=line.kind,
            terms=line.terms,
            verdict="cited" if target in self._judge.library.citations and own.verdict == "proved" else own.verdict,
            evidence=own.evidence,
            label=line.label,
            why=line.why,
            children=children,
            reasons=tuple(dict.fromkeys(self._reasons(move))),
            checks=tuple(self._checks[position] for position in move.entries if position in self._checks),
            witness=witness,
            grid_points=reached.points,
            grid_skipped=left_out.points,
            skip_reason=left_out.reason,
            example=reached.example,
            target=target,
            unmet=None if witness is None else unmet(move.owed, witness),
            owed=move.owed,
            substitution=tuple(move.substitution.items()),
            notes=notes + remarks,
            place=line.place,
        )

    def _try(self, move: Move, tally: Tally) -> tuple[Standing, Point | None, tuple[str, ...]]:
        """The standing of a step's own entries, a witness against it, and notes."""
        if tally.violations:  # which the kernel confirms, so there is no proof to look for
            return self._fail(move, self._judge.counterexample(move.claim))
        outcomes = [outcome for position in move.entries if (outcome := self._settle(position, tally))]
        own = weakest(self._standings[position] for position in move.entries)
        if own.verdict != "proved" and all(outcome.verdict == "proved" for outcome in outcomes):
            if (found := self._judge.counterexample(move.claim)).witness is not None:
                return self._fail(move, found)
            return own, None, ("It rests on something that is not proved.",)
        for outcome in outcomes:
            if outcome.witness is not None:
                return self._fail(move, outcome)
        return own, None, tuple(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))

    def _fail(self, move: Move, outcome: Outcome) -> tuple[Standing, Point | None, tuple[str, ...]]:
        self._standings.update(dict.fromkeys(move.entries, Standing("unknown", None)))
        notes: tuple[str, ...] = ()
        names = {x.value for x in move.claim.variables}
        variables = {name: value for name, value in (outcome.witness or {}).items() if name in names}
        if outcome.witness is not None and not self._judge.failure(move.claim, variables):
            source = "what is known at this point" if move.line.by is None else "the reasons it names"
            notes = (f"It may be true, but the witness shows that it does not follow from {source}.",)
        return Standing(outcome.verdict, None), outcome.witness, notes

    def _settle(self, position: int, tally: Tally) -> Outcome | None:
        """Give an entry its standing. For an obligation, return what the prover said of it."""
        entry, outcome, own = self._ledger[position], None, Standing()
        if entry.rule == "import" and entry.source in self._earlier:
            used = self._earlier[entry.source].result
            own = Standing(_passed_on(used.verdict), used.evidence)
        elif entry.rule == "obligation":
            narrow, (outcome, check) = self._attempt(entry)
            if check and any(self._standings[i].verdict != "proved" for i in narrow.draws_on):
                sound = tuple(i for i in entry.draws_on if self._standings[i].verdict == "proved")
                if (again := self._attempt(entry._replace(draws_on=sound)))[1].check:
                    narrow, (outcome, check) = again
            if check:
                self._checks[position] = check
                own = Standing("proved", check.evidence)
            else:
                seen = outcome.verdict in ("tested", "unknown") and tally.points
                own = Standing("tested" if seen else "unknown", None)
            entry = self._ledger[position] = narrow
        self._standings[position] = weakest([own, *(self._standings[i] for i in entry.draws_on)])
        return outcome

    def _attempt(self, entry: Entry) -> tuple[Entry, Decision]:
        """The decision on an obligation, and the obligation with only what its proof needs."""
        for tried in (self._plan.shortlist(entry), entry):
            if (decision := self._judge.decide(obligation(tried, self._ledger))).check:
                break
        used, count = decision.outcome.used if decision.check else (), len(tried.terms)
        needs = tuple(tried.terms[i] for i in used if i < count)
        draws_on = tuple(tried.draws_on[i - count] for i in used if i >= count)
        return entry._replace(terms=needs, draws_on=draws_on), decision

    def _reasons(self, move: Move) -> Iterator[Reason]:
        entries = {position: self._ledger[position] for position in move.entries if position in self._checks}
        asides = {i for entry in entries.values() for i in entry.draws_on}  # reasons that were written as formulas
        for entry in (entry for position, entry in entries.items() if position not in asides):
            for term in (term for term in entry.terms if term not in self._implied):
                kind = "hypothesis" if term in self._plan.draft.claim.hypotheses else "condition"
                yield Reason("step" if term is self._plan.hypothesis else kind, None, term)  # type: ignore[arg-type]
            for i in (
                i for i in entry.draws_on if self._ledger[i].rule not in ("cut", "every") or i not in move.entries
            ):
                line = self._plan.origin.get(i)
                yield Reason(
                    "step", line.label if line else None, contribution(self._ledger[i].claim, entry.claim.hypotheses)
                )
