"""Putting claims to the prover and the grid: each one once, from the cache if it is there, and on every core."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from typing import Any, NamedTuple

from workbench import processes
from workbench.derivation.cache import Cache
from workbench.derivation.findings import Check
from workbench.derivation.samples import Samples
from workbench.derivation.sweep import REACH, default_reach
from workbench.errors import InputError
from workbench.grid import Tally, survey
from workbench.kernel.terms import Claim
from workbench.notation.points import dump_point, load_point
from workbench.prover import Outcome, decide, restrict
from workbench.prover.identities import identities

Progress = Callable[[str, int, int], None]  # what is being done, how much of it is done, and out of how much
Survey = Callable[[], tuple[Tally, object]]  # tries a step on the grid, or at its samples
CLAIMS_A_WORKER = 100  # fewer do not repay starting a process and importing SymPy in it


class Decision(NamedTuple):
    outcome: Outcome  # `used` counts the hypotheses of the claim as it was asked
    check: Check | None  # if it is proved


class Checker:
    def __init__(self, cache: Cache, grid: int | None, jobs: int | None, progress: Progress) -> None:
        """A grid of a given size is visited in full; without one, the default shrinks where it would take long."""
        self._grid, self._cache, self._progress = grid, cache, progress
        self.grid = grid or REACH
        self._jobs = jobs or processes.cores()
        self._decisions: dict[tuple[Claim, bool], Decision] = {}
        self._tallies: dict[Claim, tuple[Tally, int | None]] = {}
        self._sampled: dict[tuple[Claim, Samples], Tally] = {}
        self._questions: dict[Samples, str] = {}

    def prepare(self, stated: Iterable[Claim], owed: Mapping[Claim, Survey], meanwhile: Callable[[], None]) -> None:
        """Do at once the work that `tally` and `decide` are about to ask for.

        `owed` gives each obligation the survey of the step that it serves. It is dropped if that step is false.
        `meanwhile` is other work that will be needed, to be done while the workers are busy.
        """
        pending = [claim for claim in owed if not self._recall(claim, False)]
        workers = min(self._jobs - 1, len(pending) // CLAIMS_A_WORKER)
        with processes.pool(workers) if workers else nullcontext() as pool:
            futures = {claim: pool.submit(_answer, claim, False) for claim in pending} if pool else {}
            self._survey(stated)
            if pool:
                meanwhile()
            # The workers take claims from the front; this process joins in from the back.
            for count, claim in enumerate(reversed(pending)):
                ahead = bisect(pending, False, hi=len(futures), key=lambda other: not futures[other].done())
                self._progress("proving", count + ahead, len(pending))
                future = futures.pop(claim, None)
                mine = future is None or future.cancel()
                if not owed[claim]()[0].violations:
                    self._keep(claim, False, future.result() if future and not mine else _answer(claim, False))

    def decide(self, claim: Claim, example: bool = False) -> Decision:
        if not self._recall(claim, example):
            self._keep(claim, example, _answer(claim, example))
        return self._decisions[claim, example]

    def tally(self, claim: Claim) -> tuple[Tally, int | None]:
        """What the grid finds, and how far its variables ran from 0: None if they are too many for a grid."""
        self._survey([claim])
        return self._tallies[claim]

    def tally_at(self, claim: Claim, samples: Samples) -> Tally:
        """What the result's samples show of one of its steps."""
        if (claim, samples) not in self._sampled:
            if (question := self._questions.get(samples)) is None:
                question = self._questions[samples] = self._cache.key(f"samples {samples.instances}", samples.whole)
            if (answer := self._cache.read(question, claim)) is None:
                self._cache.write(question, claim, answer := _dump_tally(samples.tally(claim), claim))
            self._sampled[claim, samples] = _load_tally(answer, claim)
        return self._sampled[claim, samples]

    def _recall(self, claim: Claim, example: bool) -> bool:
        if (claim, example) not in self._decisions and (answer := self._cache.read(f"decide {example}", claim)):
            self._decisions[claim, example] = _decision(claim, answer)
        return (claim, example) in self._decisions

    def _keep(self, claim: Claim, example: bool, answer: dict[str, Any]) -> None:
        self._cache.write(f"decide {example}", claim, answer)
        self._decisions[claim, example] = _decision(claim, answer)

    def _survey(self, claims: Iterable[Claim]) -> None:
        question, groups = f"grid {self._grid}", defaultdict(list)
        for claim in dict.fromkeys(claims):
            if claim in self._tallies:
                continue
            if answer := self._cache.read(question, claim):
                self._tallies[claim] = _load_tally(answer[1], claim), answer[0]
            else:
                groups[self._grid or default_reach(claim), tuple(x.value for x in claim.variables)].append(claim)
        for count, ((reach, names), group) in enumerate(groups.items()):
            self._progress("checking on the grid", count, len(groups))
            try:
                tallies = survey(group, dict.fromkeys(names, range(-reach, reach + 1)))
            except InputError:  # the grid refuses only what is too large, which is no reason not to prove it
                self._tallies |= dict.fromkeys(group, (Tally(), None))
                continue
            for claim, tally in zip(group, tallies, strict=True):
                self._cache.write(question, claim, [reach, _dump_tally(tally, claim)])
                self._tallies[claim] = tally, reach


def _dump_tally(tally: Tally, claim: Claim) -> list[Any]:
    witness, example = (dump_point(point, claim.variables) for point in (tally.witness, tally.example))
    return [tally.points, tally.violations, witness, example, tally.undecided]


def _load_tally(answer: list[Any], claim: Claim) -> Tally:
    points, violations, witness, example, undecided = answer
    return Tally(
        points, violations, load_point(witness, claim.variables), load_point(example, claim.variables), undecided
    )


def _answer(claim: Claim, example: bool) -> dict[str, Any]:
    """The prover's verdict, checked by the kernel and by SymPy, as JSON."""
    outcome = decide(claim, example=example)
    certificate, equations = None, []
    if outcome.verdict == "proved" and outcome.replay:
        certificate = restrict(claim, outcome)[1].certificate
        # Those in entries or at witnesses are checked too, but are in letters that no author wrote.
        is_as_written = not claim.has_matrices and not (certificate or {}).get("in indices")
        equations = identities(outcome.replay, outcome.certificate, shown=is_as_written)
    return {
        "verdict": outcome.verdict,
        "evidence": outcome.evidence,
        "witness": dump_point(outcome.witness, claim.variables),
        "example": dump_point(outcome.example, claim.variables),
        "used": outcome.used if certificate else list(range(len(claim.hypotheses))),
        "notes": outcome.notes,
        "proof": Check.store(certificate, equations),
    }


def _decision(claim: Claim, answer: dict[str, Any]) -> Decision:
    witness, example = (load_point(answer[key], claim.variables) for key in ("witness", "example"))
    used, notes = tuple(answer["used"]), tuple(answer["notes"])
    outcome = Outcome(answer["verdict"], answer["evidence"], witness, example, used=used, notes=notes)
    if outcome.verdict != "proved":
        return Decision(outcome, None)
    return Decision(outcome, Check(_narrowed(claim, used), answer["evidence"], answer["proof"]))


def _narrowed(claim: Claim, used: Iterable[int]) -> Claim:
    return Claim(tuple(claim.hypotheses[i] for i in used), claim.goal)
