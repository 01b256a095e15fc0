"""`prove`: one claim from text to an answer that explains itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.claim_files import read_claims
from workbench.display import Displayed
from workbench.errors import InputError
from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import Number, Undecided
from workbench.kernel.terms import FALSE, Claim, Term
from workbench.notation import Source, number_text, read_claim, to_text
from workbench.notation.declarations import Names
from workbench.notation.points import dump_point, point_text
from workbench.prover import advice
from workbench.prover.budget import USUAL_TIMEOUT, Budget, Spent
from workbench.prover.decision import decide_within
from workbench.prover.outcome import Outcome

BASIS = {
    "certificate": "the kernel checked a certificate",
    "enumeration": "the hypotheses leave finitely many points, and all were visited",
    "solver": "on Z3's word, without a certificate",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Answer(Outcome, Displayed):
    claim: Claim
    sides: Mapping[Term, Number] = field(default_factory=dict)  # of the comparisons that fail at the witness
    difference: Term | None = None  # of the sides of an equation that fails
    undefined: Term | None = None  # the part that has no value at the witness
    needs: Term | None = None  # the hypothesis that would give it one
    clash: tuple[Term, ...] = ()  # hypotheses that contradict each other
    unneeded: tuple[Term, ...] | None = None  # hypotheses that can all be dropped, if that was asked

    def __bool__(self) -> bool:
        """So that `assert prove(...)` means what it says."""
        return self.verdict == "proved"

    def as_json(self) -> dict[str, Any]:
        extras = {
            "example": dump_point(self.example),
            "sides": {to_text(side): number_text(x) for side, x in self.sides.items()} or None,
            "difference": self.difference and to_text(self.difference),
            "undefined": self.undefined and to_text(self.undefined),
            "needs": self.needs and to_text(self.needs),
            "clash": list(map(to_text, self.clash)) or None,
            "unneeded": None if self.unneeded is None else list(map(to_text, self.unneeded)),
            "notes": list(self.notes) or None,
        }
        always = {"verdict": self.verdict, "evidence": self.evidence, "witness": dump_point(self.witness)}
        return always | {key: value for key, value in extras.items() if value is not None}

    def __repr__(self) -> str:
        heading: str = f"{self.verdict}: {BASIS[self.evidence]}" if self.evidence else self.verdict
        lines = [f"{heading} at {point_text(self.witness)}" if self.witness else heading]
        lines += [f"{to_text(side)} = {number_text(x)}" for side, x in self.sides.items()]
        if self.difference:
            lines.append(f"left - right = {to_text(self.difference)}")
        if self.undefined and self.needs:
            lines.append(f"{to_text(self.undefined)} has no value there: it needs {to_text(self.needs)}")
        if self.clash:
            lines.append(f"no point meets: {'; '.join(map(to_text, self.clash))}")
        if self.example and self.claim.hypotheses:
            lines.append(f"the hypotheses hold at {point_text(self.example)}")
        if self.unneeded is not None:
            lines.append(f"not needed: {'; '.join(map(to_text, self.unneeded)) or 'none'}")
        return "\n  ".join([*lines, *self.notes])


def prove(
    claim: Source,
    *,
    integers: Names = (),
    reals: Names = (),
    assume: Source | Iterable[Source] = (),
    define: str | Iterable[str] = (),
    timeout: float = USUAL_TIMEOUT,
    unneeded: bool = False,
) -> Answer:
    """Prove that the claim is defined and true wherever the hypotheses `assume` hold, or find a point where it is not.

    With `unneeded`, also find hypotheses that the proof can do without. Raises InputError on bad notation.
    """
    parsed, scope = read_claim(claim, integers=integers, reals=reals, assume=assume, define=define)
    return answer(parsed, scope.implicit, timeout, unneeded)


def prove_file(
    path: str | Path, *, timeout: float = USUAL_TIMEOUT, unneeded: bool = False
) -> Iterator[tuple[Any, Answer | InputError]]:
    """Each line's id with its answer, or with what is wrong with the line. The timeout is for one claim."""
    for name, entry in read_claims(path):
        yield name, entry if isinstance(entry, InputError) else answer(entry[0], entry[1].implicit, timeout, unneeded)


def answer(claim: Claim, implicit: bool, timeout: float, unneeded: bool) -> Answer:
    budget = Budget.of(timeout)
    result = Answer(claim=claim, **vars(decide_within(claim, budget, example=True)))
    if implicit and (names := ", ".join(variable.value for variable in claim.variables if variable.op == "real")):
        result = replace(result, notes=(*result.notes, f"Nothing was declared, so these were taken as real: {names}."))
    if claim.goal is FALSE and result.verdict == "proved":
        result = replace(result, verdict="vacuous")
    with suppress(Spent, Undecided):  # the verdict stands without its explanation
        return _explained(result, budget, unneeded)
    return result


def _explained(result: Answer, budget: Budget, unneeded: bool) -> Answer:
    (hypotheses, goal), witness = result.claim, result.witness or {}
    if result.verdict == "refuted":
        failing = list(advice.decisive(goal, witness))
        sides = {side: evaluate(side, witness) for c in failing for side in c.args if side.op != "num"}
        result = replace(result, sides={side: x for side, x in sides.items() if to_text(side) != number_text(x)})
        if len(failing) == 1 and failing[0].op == "=" and failing[0].free and not evaluate(failing[0], witness):
            with suppress(Spent, Undecided):
                result = replace(result, difference=advice.difference(failing[0], budget))
    elif result.verdict == "undefined":
        part, condition = advice.undefined_part(goal, witness)
        result = replace(result, undefined=part, needs=condition)
    elif result.verdict == "vacuous" or (result.verdict == "proved" and unneeded):
        vacuous = result.verdict == "vacuous"
        kept, minimal = advice.needed(Claim(hypotheses, FALSE if vacuous else goal), result.used, budget)
        notes = result.notes if minimal else (*result.notes, "Still fewer hypotheses may do.")
        if vacuous:
            return replace(result, clash=tuple(hypotheses[i] for i in kept), notes=notes)
        return replace(result, unneeded=tuple(h for i, h in enumerate(hypotheses) if i not in kept), notes=notes)
    return result
