"""Results about matrices at stated sizes, written out in symbolic entries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice, pairwise
from typing import Any

from workbench.derivation.drafts import Draft, Line, Reading, Use
from workbench.derivation.entries import Formulas, Matrix, entry_name
from workbench.derivation.findings import Step, Working
from workbench.derivation.judging import Judged, Standing, weakest
from workbench.derivation.proof import at
from workbench.errors import InputError
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.matrices import operation, operator
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import COMPARISONS, TRUE, Claim, Definition, Term, substitute, subterms, unfold, variable
from workbench.kernel.values import Point
from workbench.notation import number_term
from workbench.notation.points import point_text


def block(matrix: Matrix) -> Term:
    """A matrix of terms, as a formula."""
    return operator("block", *(operator("row", *matrix.row(i)) for i in range(matrix.height)))


class Expansion:
    """A result written out in the entries of its matrices, and the way back to what its author wrote."""

    def __init__(self, written: Draft, reading: Reading, known: Mapping[str, Claim]) -> None:
        self._written, self._known, self._shapes = written, known, reading.shapes
        self._sizes = {x for shape in reading.shapes.values() for size in shape for x in size.free}
        self._lines: dict[Line, list[Line]] = {}
        self._shown: dict[Term, Term] = {}
        with at(written.place):
            fixed = {variable(name, integer=True): number_term(n) for name, n in (reading.at or {}).items()}
            size = Formulas(fixed).size
            self._values: dict[Term, Any] = dict(fixed)
            for x, (height, width) in reading.shapes.items():
                self._values[x] = _symbolic(x.value, size(height), size(width))
            if taken := sorted({x.value for x in self._entries()} & written.scope.variables.keys()):
                raise InputError(f"'{taken[0]}' is a variable, and would also be the name of an entry: rename it")
            self._reader = Formulas(self._values)
            claim = Claim(tuple(map(self._scalar, written.claim.hypotheses)), self._scalar(written.claim.goal))
        self.draft = replace(written, claim=claim, lines=[part for line in written.lines for part in self._line(line)])

    def _scalar(self, term: Term) -> Term:
        self._shown.setdefault(scalar := self._reader.scalar(term), term)
        return scalar

    def _line(self, line: Line) -> list[Line]:
        """One line, unless it is a use at matrices: that is a use at each entry."""
        with at(line.place):
            terms = (TRUE,) if line.kind == "chain" else tuple(map(self._scalar, line.terms))
            by = line.by and tuple(part for reason in line.by for part in self._reason(reason))
            children = [part for child in line.children for part in self._line(child)]
            uses = self._uses(line.use) if line.use else [None]
        self._lines[line] = [replace(line, terms=terms, by=by, children=children, use=use) for use in uses]
        return self._lines[line]

    def _reason(self, reason: Line | Term) -> Sequence[Line | Term]:
        if isinstance(reason, Line) and reason not in self._lines:
            raise InputError(f"the step at {reason.place} does not come before this one")
        return self._lines[reason] if isinstance(reason, Line) else [self._scalar(reason)]

    def _substitution(self, use: Use) -> dict[str, Term]:
        names = [x.value for x in self._known[use.target].variables]
        return {name: use.scope.expression(name) for name in names if name not in use.values} | use.values

    def _uses(self, use: Use) -> Sequence[Use | None]:
        values = self._substitution(use)
        return [replace(use, values=dict(zip(values, xs, strict=True))) for xs in self._reader.spread(values.values())]

    def shown(self, judged: Judged) -> Judged:
        """The findings in the author's formulas. What is filed for a recheck stays in entries."""
        result, (hypotheses, goal) = judged.result, self._written.claim
        conclusion = Line("conclusion", (goal,), self._written.place)
        steps = self._steps(result.steps, [*self._written.lines, conclusion]) if result.steps else ()
        working = None if result.witness is None else self._working(result.witness)
        result = replace(result, hypotheses=hypotheses, statement=goal, steps=steps, example=None, working=working)
        return judged._replace(result=result, filed=self.draft.claim)

    def _steps(self, steps: Iterable[Step], lines: list[Line]) -> tuple[Step, ...]:
        rest = iter(steps)
        return tuple(self._step(list(islice(rest, len(self._lines.get(line, [line])))), line) for line in lines)

    def _step(self, parts: list[Step], line: Line) -> Step:
        worst = weakest(Standing(part.verdict, part.evidence) for part in parts if part.verdict != "cited")
        step = next((part for part in parts if (part.verdict, part.evidence) == worst), parts[0])
        terms, values = line.terms, {}
        if line.use:
            general, written = self._known[line.use.target], self._substitution(line.use)
            values = {x: written[x.value] for x in general.variables if written[x.value] is not x}
            terms = (self._entry_by_entry(general.goal, values),)
            self._shown |= {part.terms[0]: terms[0] for part in parts}
        reasons = (x._replace(formula=self._shown.get(x.formula, x.formula)) for part in parts for x in part.reasons)
        failure = [] if step.witness is None else [f"It fails at {point_text(step.witness)}."]
        step = replace(step, terms=terms, reasons=tuple(dict.fromkeys(reasons)), substitution=tuple(values.items()))
        children = self._steps(step.children, line.children)
        return replace(step, children=children, checks=(), witness=None, example=None, notes=(*failure, *step.notes))

    def _entry_by_entry(self, formula: Term, values: Mapping[Term, Term]) -> Term:
        """A formula about numbers, at matrices: its products and quotients are those of entries."""
        if not formula.args or formula.op == "sum":
            return substitute(formula, values)
        args = [self._entry_by_entry(arg, values) for arg in formula.args]
        if formula.op in ("*", "/") and sum(isinstance(self._reader.value(arg), Matrix) for arg in args) > 1:
            return reduce(partial(operator, "⊙" if formula.op == "*" else "⊘"), args)
        return Term(formula.op, *args, value=formula.value)

    def _working(self, point: Point) -> Working:
        point = {**dict.fromkeys((x.value for x in self._entries()), 0), **point}  # entries that the claim omits
        claim = self._written.claim
        free = sorted((x for x in claim.variables if x not in self._sizes), key=lambda x: x not in self._shapes)
        given = tuple(Term("=", x, value) for x in free if (value := self._at(x, point)))
        part = claim.goal
        while part.op == "and" and (false := [x for x in part.args if self._at(x, point) is not TRUE]):
            part = false[0]
        sides = [side for term in subterms(part) if term.op in COMPARISONS for side in term.args]
        found, opened = [], set[Definition]()
        for term in dict.fromkeys([*_named(*claim.hypotheses, part), *sides]):
            if term.args and (value := self._at(term, point)) not in (None, term):
                stages = [term, value]
                if operation(term) == "call" and term.value not in opened:  # so that the lines can be checked alone
                    opened.add(term.value)
                    stages.insert(1, unfold(term, term.value.body))
                found.append(Term("and", *(Term("=", *pair) for pair in pairwise(stages))))
        return Working(given, tuple(found), part)

    def _entries(self) -> Iterator[Term]:
        return (entry for value in self._values.values() if isinstance(value, Matrix) for entry in value.entries)

    def _at(self, term: Term, point: Point) -> Term | None:
        """The value at the point, by the kernel. A truth value is TRUE or None."""
        try:
            if isinstance(found := self._reader.value(term), Matrix):
                return block(found._replace(entries=tuple(number_term(evaluate(x, point)) for x in found.entries)))
            value = evaluate(found, point)
        except (Undefined, Undecided, InputError, KeyError):  # the last two: it has the index of a sum in it
            return None
        return (TRUE if value else None) if term.boolean else number_term(value)


def _named(*terms: Term) -> Iterator[Term]:
    """The defined numbers and matrices in the terms, each after those that its formula has."""
    for term in subterms(*terms):
        if operation(term) == "call" and term.value.body:
            yield from _named(unfold(term, term.value.body))
            yield from () if term.boolean else (term,)


def _symbolic(name: str, height: int, width: int) -> Matrix:
    return Matrix.of(height, width, lambda i, j: variable(entry_name(name, i, j), integer=False))
