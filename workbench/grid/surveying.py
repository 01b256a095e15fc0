"""Many claims over one grid."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from ctypes import c_bool
from math import prod

from workbench.errors import InputError
from workbench.grid.inequalities import Row
from workbench.grid.loops import Box, Polyhedron
from workbench.grid.lowering import Lowered, Lowering
from workbench.grid.planning import arrange, constrain
from workbench.grid.program import Unsupported
from workbench.grid.question import GridFindings, Question, Tally
from workbench.grid.reference import confirm
from workbench.grid.running import complete
from workbench.kernel.terms import Claim

SHARED_STEPS = 100_000  # up to this size, masking another claim's points is quicker than listing one's own
BATCH_STEPS = 3_000_000  # above this size, a claim is worth compiling


def survey(claims: Sequence[Claim], ranges: Mapping[str, range]) -> list[Tally]:
    """Each claim's tally over all the variables that `ranges` names. Real variables take the integer values too."""
    found: dict[Claim, GridFindings] = {}
    batches: dict[tuple[str, ...], list[_Batch]] = {}
    asked = {claim: constrain(Question(claim, _names(claim, ranges)), ranges) for claim in claims}
    if not all(ranges.values()):
        return [Tally() for _ in claims]
    for claim, (rows, question) in sorted(asked.items(), key=lambda item: len(item[1][0])):
        hosts = batches.setdefault(question.names, [])
        fitting = [b for b in hosts if b.rows == rows or (b.rows < rows and b.steps <= SHARED_STEPS)]
        if (batch := min(fitting, key=lambda b: b.steps, default=None)) and batch.admit(claim, rows, question):
            continue
        polyhedron = Polyhedron(rows, len(question.names))
        if (box := polyhedron.box()) is None:
            found[claim] = GridFindings()
        elif not batch and (own := _Batch(rows, question.names, polyhedron, box)).admit(claim, rows, question):
            hosts.append(own)
        else:
            found[claim] = complete(arrange(question, polyhedron, box)) or GridFindings()
    for hosts in batches.values():
        for batch in hosts:
            found |= batch.run()
    return [_extended(found[claim].tally(asked[claim][1].names), ranges, asked[claim][1].names) for claim in claims]


def _names(claim: Claim, ranges: Mapping[str, range]) -> tuple[str, ...]:
    used = {v.value for term in (*claim.hypotheses, claim.goal) for v in term.free}
    if missing := used - set(ranges):
        raise InputError(f"the grid has no range for {', '.join(sorted(missing))}")
    return tuple(name for name in ranges if name in used)


def _extended(tally: Tally, ranges: Mapping[str, range], visited: Sequence[str]) -> Tally:
    """Variables that a claim does not mention only multiply its counts."""
    copies = prod((r[-1] - r[0]) // r.step + 1 for name, r in ranges.items() if name not in visited)
    corner = {name: min(r[0], r[-1]) for name, r in ranges.items()}
    witness, example = (None if point is None else {**corner, **point} for point in (tally.witness, tally.example))
    return Tally(tally.points * copies, tally.violations * copies, witness, example, tally.undecided * copies)


class _Batch:
    """Claims that run over the same loops in one program, and so compute what they share once."""

    def __init__(self, rows: frozenset[Row], names: tuple[str, ...], polyhedron: Polyhedron, box: Box) -> None:
        self.rows, self.loops = rows, polyhedron.loops(range(len(box)), box)
        self.steps = self.loops.estimate(box, 16).steps
        self.lowering = Lowering(names, self.loops)
        self.members: dict[Claim, tuple[Question, Lowered]] = {}

    def admit(self, claim: Claim, rows: frozenset[Row], question: Question) -> bool:
        if self.steps > BATCH_STEPS or not question.names:
            return False
        try:
            lowered = self.lowering.question(question)
        except Unsupported:
            return False
        program = self.lowering.program
        masks = (program.nonnegative(program.row(row)) for row in rows - self.rows)
        self.members[claim] = question, lowered._replace(conditions=(*masks, *lowered.conditions))
        return True

    def run(self) -> dict[Claim, GridFindings]:
        from workbench.grid.arrays import Arrays

        engine = Arrays(self.lowering.program, self.loops, list(self.members.values()))
        found = dict(zip(self.members, engine.visit_all(self.loops.box, c_bool()) or (), strict=True))
        for claim, (question, _) in self.members.items():
            confirm(question._replace(claim=claim), found[claim])
        return found
