"""`prove`: one claim from text to an answer that explains itself."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from workbench import processes
from workbench.errors import InputError
from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import FALSE, Claim, Term
from workbench.notation import Source, number_text, to_text
from workbench.notation.claim_files import PosedClaim, pose, read_claims
from workbench.notation.declarations import Names, Structures
from workbench.notation.points import dump_point, point_text
from workbench.notation.text import operands
from workbench.prover import advice
from workbench.prover.budget import USUAL_TIMEOUT, Budget, Spent
from workbench.prover.decision import decide_within
from workbench.prover.outcome import Outcome

ADVICE_SHARE = 0.04  # of the time, which is kept back to explain the verdict
ALONE_SECONDS = 1.0  # a file that takes no longer is not worth starting workers for

BASIS = {
    "certificate": "the kernel checked a certificate",
    "enumeration": "the hypotheses leave finitely many points, and all were visited",
    "solver": "on Z3's word, without a certificate",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Answer(Outcome):
    claim: Claim
    sides: Mapping[Term, Any] = field(default_factory=dict)  # of the comparisons that fail at the witness
    difference: Term | None = None  # of the sides of an equation that fails
    undefined: Term | None = None  # the part that has no value at the witness
    needs: Term | None = None  # the hypothesis that would give it one
    clash: tuple[Term, ...] = ()  # hypotheses that contradict each other
    unneeded: tuple[Term, ...] | None = None  # hypotheses that can all be dropped, if that was asked
    read_as: Mapping[str, Term] = field(default_factory=dict)  # by what was typed, where that is not the same

    def __bool__(self) -> bool:
        """So that `assert prove(...)` means what it says."""
        return self.verdict == "proved"

    def as_json(self) -> dict[str, Any]:
        extras = {
            "read_as": {typed: to_text(term) for typed, term in self.read_as.items()} or None,
            "example": dump_point(self.example, self.claim.variables),
            "sides": {to_text(side): number_text(x) for side, x in self.sides.items()} or None,
            "difference": self.difference and to_text(self.difference),
            "undefined": self.undefined and to_text(self.undefined),
            "needs": self.needs and to_text(self.needs),
            "clash": list(map(to_text, self.clash)) or None,
            "unneeded": None if self.unneeded is None else list(map(to_text, self.unneeded)),
            "notes": list(self.notes) or None,
        }
        witness = dump_point(self.witness, self.claim.variables)
        always = {"verdict": self.verdict, "evidence": self.evidence, "witness": witness}
        return always | {key: value for key, value in extras.items() if value is not None}

    def __repr__(self) -> str:
        heading: str = f"{self.verdict}: {BASIS[self.evidence]}" if self.evidence else self.verdict
        lines = [f"{heading} at {point_text(self.witness)}" if self.witness else heading]
        for term in self.read_as.values():
            lines.append(f"{'read as' if term is self.claim.goal else 'a hypothesis was read as'}: {to_text(term)}")
        lines += [f"{to_text(side)} = {number_text(x)}" for side, x in self.sides.items()]
        if self.difference:
            lines.append(f"left - right = {to_text(self.difference)}")
        if self.undefined:
            needs = f": it needs {to_text(self.needs)}" if self.needs else ""
            lines.append(f"{to_text(self.undefined)} has no value there{needs}")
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
    constants: Names = (),
    **structures: Unpack[Structures],
) -> Answer:
    """Prove that the claim is defined and true wherever the hypotheses `assume` hold, or find a point where it is not.

    `sequence="a(i)"`, `vector={"x": "d"}`, `matrix={"A": "m × n"}` and `random="X"` declare the other variables.
    With `unneeded`, also find hypotheses that the proof can do without. Raises InputError on bad notation.
    """
    posed = pose(claim, assume, integers=integers, reals=reals, define=define, constants=constants, **structures)
    return _answer_posed(posed, timeout, unneeded)


def prove_file(
    path: str | Path, *, timeout: float = USUAL_TIMEOUT, unneeded: bool = False, jobs: int | None = 1
) -> Iterator[tuple[Any, Answer | InputError]]:
    """Each line's id with its answer, or with what is wrong with the line, in order.

    The timeout is for one claim. `jobs` is the number of cores to use; None for all.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs has to be at least 1, not {jobs}")
    workers, start = jobs or processes.cores(), time.monotonic()
    answer_line, lines = partial(_answer_line, timeout, unneeded), read_claims(path)
    for line in lines:
        yield answer_line(line)
        if workers > 1 and time.monotonic() - start > ALONE_SECONDS:
            break
    if rest := list(lines):
        with processes.pool(min(workers, len(rest))) as pool:
            futures = deque(pool.submit(answer_line, line) for line in rest)
            while futures:
                yield futures.popleft().result()


def _answer_line(
    timeout: float, unneeded: bool, line: tuple[Any, PosedClaim | InputError]
) -> tuple[Any, Answer | InputError]:
    name, entry = line
    return name, entry if isinstance(entry, InputError) else _answer_posed(entry, timeout, unneeded)


def _answer_posed(posed: PosedClaim, timeout: float, unneeded: bool) -> Answer:
    claim, scope, typed = posed
    # The goal first. A hypothesis that was added for a size has no text.
    pairs = [(typed[-1], claim.goal), *zip(typed[:-1], claim.hypotheses, strict=False)]
    texts = ((str(source), term) for source, term in pairs)
    read_as = {text: term for text, term in texts if "".join(text.split()) != "".join(to_text(term).split())}
    return replace(answer(claim, scope.implicit, timeout, unneeded), read_as=read_as)


def answer(claim: Claim, implicit: bool, timeout: float, unneeded: bool) -> Answer:
    budget = Budget.of(timeout)
    outcome = decide_within(claim, budget.share(1 - ADVICE_SHARE), example=True)
    result = Answer(claim=claim, **vars(replace(outcome, replay=None)))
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
        shown = (side for c in failing for side in operands(c) if side.op != "num" and not side.boolean)
        sides = {side: evaluate(side, witness) for side in shown if side.op != "matrix"}
        result = replace(result, sides={side: x for side, x in sides.items() if to_text(side) != number_text(x)})
        if (
            len(failing) == 1
            and failing[0].op == "="
            and advice.is_algebraic(failing[0])
            and not evaluate(failing[0], witness)
        ):
            with suppress(Spent, Undecided):
                result = replace(result, difference=advice.difference(failing[0], budget))
    elif result.verdict == "undefined":
        part, condition = advice.undefined_part(goal, witness)
        result = replace(result, undefined=part, needs=condition)
    elif result.verdict == "unknown":
        result = replace(result, notes=(*result.notes, *advice.what_would_help(result.claim, budget)))
    elif (result.verdict == "vacuous" and result.used) or (result.verdict == "proved" and unneeded):
        vacuous = result.verdict == "vacuous"
        kept, minimal = advice.needed(Claim(hypotheses, FALSE if vacuous else goal), result.used, budget)
        notes = result.notes if minimal else (*result.notes, "Still fewer hypotheses may do.")
        if vacuous:
            return replace(result, clash=tuple(hypotheses[i] for i in kept), notes=notes)
        return replace(result, unneeded=tuple(h for i, h in enumerate(hypotheses) if i not in kept), notes=notes)
    return result
