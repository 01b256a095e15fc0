"""The grade of each answer to a chain with blanks. No comment gives a solution away."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from workbench.errors import InputError
from workbench.kernel.terms import COMPARISONS, Claim, Term, subterms
from workbench.kernel.values import Point
from workbench.notation import to_text
from workbench.notation.overloading import applied, written
from workbench.notation.shapes import refuse_misfits
from workbench.notation.text import chain_links, operands, sign_of
from workbench.prover import advice
from workbench.report import values
from workbench.report.prose import Text
from workbench.teaching.copies import is_copy, says_nothing, tidy
from workbench.teaching.fitting import Grounds, fit, glance, most_like
from workbench.teaching.key import Exercise, compose
from workbench.teaching.mistakes import ADVICE, name_mistake
from workbench.teaching.plain import plain
from workbench.teaching.typed import TypedLine, read_lines

Grade = Literal["correct", "wrong", "unfinished", "copied", "undecided", "unreadable", "missing"]

MAX_LINES = 60  # in one answer

# What each relation may be strengthened to, and what is left of it between two lines that may coincide.
_STRONGER = {"<=": ("=", "<"), ">=": ("=", ">"), "!=": ("<", ">"), "implies": ("iff",)}
_AT_LEAST = {"<": "<=", ">": ">=", "!=": "="}
_EXACT = {"=", "iff"}
_WORST_FIRST = ("unreadable", "wrong", "unfinished", "undecided")


@dataclass(frozen=True)
class GradedLine:
    grade: Grade
    relation: str = ""
    formula: Term | None = None
    comment: Text = ()
    mistake: str = ""
    witness: Point | None = None


@dataclass(frozen=True)
class Mark:
    question: int
    grade: Grade
    answer: str = ""  # as it was read
    comment: str = ""  # for the student
    witness: Point | None = None
    mistake: str = ""  # the name of a usual one, or the form that is not met
    lines: tuple[GradedLine, ...] = field(default=(), repr=False)


class _Neighbour(NamedTuple):
    name: str
    line: Term
    relation: str  # from the earlier of it and the answer to the later


class Grader:
    def __init__(self, exercise: Exercise, effort: float) -> None:
        """`effort` is a multiple of what the prover usually spends."""
        self._exercise, self._effort = exercise, effort
        self._grounds = Grounds(exercise.conditions, exercise.links, exercise.known, exercise.citations)
        # The lines that an answer is measured against: those printed, and the student's own that were correct.
        self._standing = {i: line for i, line in enumerate(exercise.lines) if i not in exercise.blanks}

    def marks(self, given: Mapping[int, Sequence[str]]) -> Iterator[Mark]:
        for number in dict.fromkeys(self._exercise.blanks.values()):
            positions = [i for i, question in self._exercise.blanks.items() if question == number]
            match [text for text in given.get(number, []) if text.strip()]:
                case []:
                    yield Mark(number, "missing")
                case [text]:
                    yield _summed_up(number, self._grade(text, min(positions), max(positions)))
                case _:
                    yield Mark(number, "unreadable", comment="It is answered more than once.")

    def _grade(self, text: str, first: int, last: int) -> list[GradedLine]:
        """The lines of an answer that stands for the author's from `first` to `last`."""
        exercise, after = self._exercise, self._after(last)
        is_derivation = exercise.blanks[first] in exercise.derivations
        lines = self._steps(list(self._read(text, exercise.lines[0].boolean)), first, last, after)
        own = [i for i, line in enumerate(lines) if line.grade == "correct" and not line.comment]
        if any(line.grade != "correct" for line in lines):
            return lines
        if not own:
            return [*lines[:-1], replace(lines[-1], grade="copied")]
        end, is_printed = own[-1], last + 1 in self._standing
        if is_derivation and is_printed:
            if not self._repeats(lines[-1].formula, after.line):
                lines[-1] = replace(lines[-1], grade="unfinished", comment="Carry on, and end with the line after.")
        else:
            lines[end] = self._leading_on(lines[end], after, {line.relation for line in lines} - {""}, last)
            lines[-1] = self._in_form(lines[-1]) if last == len(exercise.relations) else lines[-1]
        if (formula := lines[end].formula) and all(line.grade == "correct" for line in lines):
            self._standing[last] = formula
        return lines

    def _read(self, text: str, boolean: bool) -> Iterator[TypedLine | InputError]:
        """Between expressions, `a = b <= c` is three lines."""
        rows = [row.strip() for row in text.splitlines() if row.strip()]
        if len(rows) > MAX_LINES:
            rows = []
            yield InputError(f"An answer has at most {MAX_LINES} lines.")
        for row in rows:
            try:
                typed = read_lines(row, self._exercise.scope, expression=not boolean)
            except InputError as error:
                yield error
                continue
            for relation, formula in typed:
                links = () if boolean else chain_links(formula)
                start = operands(links[0])[0] if links else formula
                if start.boolean != boolean:
                    yield InputError(f"The blank holds {'a statement' if boolean else 'a single expression'}.")
                    break
                yield TypedLine(relation, start)
                yield from (TypedLine(sign_of(link), operands(link)[1]) for link in links)

    def _steps(
        self, typed: Sequence[TypedLine | InputError], first: int, last: int, after: _Neighbour
    ) -> list[GradedLine]:
        """Each line against the one before it. One that is only repeated is correct so far, and has a comment."""
        relations, start = self._exercise.relations, max(i for i in self._standing if i < first)
        is_derivation = self._exercise.blanks[first] in self._exercise.derivations
        printed = compose(relations[first - 1 : last + is_derivation]) or relations[first - 1]
        name = "the line before" if start == first - 1 else "the last sound line before it"
        before, skipped, is_sound = _Neighbour(name, self._standing[start], ""), relations[start : first - 1], True
        lines: list[GradedLine] = []
        for count, line in enumerate(typed):
            if isinstance(line, InputError):
                lines.append(GradedLine("unreadable", comment=str(line)))
                continue
            is_goal = bool(count and after.name) and self._repeats(line.formula, after.line)
            allowed = [printed, *[after.relation] * is_goal]
            if typed[1:] and printed != "!=":  # of several steps, one strict one is enough
                allowed.insert(0, _AT_LEAST.get(printed, printed))
            found = GradedLine("correct", _relation(line, allowed), line.formula, self._copied(line.formula, last))
            if found.relation not in (*allowed, *(x for relation in allowed for x in _STRONGER.get(relation, ()))):
                comment = f"The sheet has {printed} before this blank, not {found.relation}."
                lines.append(replace(found, grade="unreadable", comment=comment))
            elif found.comment and not typed[1:]:
                lines.append(found)
            elif found.comment and not count and tidy(line.formula) is tidy(before.line):
                lines.append(replace(found, relation=""))
            else:
                before = before._replace(relation=compose([*skipped, found.relation]) or "")
                lines.append(self._following(found, before, is_sound))
                is_sound &= lines[-1].grade == "correct" and before.relation in _EXACT
                before, skipped = _Neighbour("your line before", line.formula, ""), ()
        return lines

    def _following(self, found: GradedLine, before: _Neighbour, is_sound: bool) -> GradedLine:
        """If the line before `is_sound` and the chain is one of equals, any of the author's lines can stand for it."""
        exercise, line = self._exercise, found.formula
        assert line
        is_exact = is_sound and {before.relation, *exercise.relations} <= _EXACT and not line.has_matrices
        equals = exercise.lines if is_exact else ()
        if equals and glance(applied(before.relation, most_like(line, equals), line), exercise.conditions):
            return found
        graded = self._fitted(found, before, (before.line, line))
        if graded.witness is None:
            return graded
        name = name_mistake(before.line, before.relation, line, exercise.conditions, graded.witness, equals)
        return replace(graded, comment=(ADVICE[name], " ", graded.comment), mistake=name) if name else graded

    def _leading_on(self, found: GradedLine, after: _Neighbour, relations: set[str], last: int) -> GradedLine:
        """`relations` are those of the answer's steps. Where all are exact, the author's links do the rest."""
        assert found.formula
        start = max(i for i in range(last) if i not in self._exercise.blanks)
        if {*self._exercise.relations[start:last], *relations, after.relation} <= _EXACT:
            return found
        return self._fitted(found, after, (found.formula, after.line))

    def _fitted(self, found: GradedLine, neighbour: _Neighbour, sides: tuple[Term, Term]) -> GradedLine:
        assert found.formula
        try:
            step = applied(neighbour.relation, *sides)
            refuse_misfits(Claim(self._exercise.conditions, step))
        except InputError as error:
            return replace(found, grade="unreadable", comment=str(error))
        proved, witness = fit(step, self._grounds, self._effort)
        if proved:
            return found
        if witness is None:
            comment = f"The prover can neither confirm nor refute that it fits {neighbour.name or 'the proof'}."
            return replace(found, grade="undecided", comment=comment)
        solutions = [self._exercise.lines[i] for i in self._exercise.blanks]
        explanation = _counterexample(found.formula, neighbour, step, witness, solutions)
        return replace(found, grade="wrong", comment=explanation, witness=witness)

    def _in_form(self, found: GradedLine) -> GradedLine:
        unmet = [form for form in self._exercise.forms if found.formula and not form.is_met_by(found.formula)]
        if found.grade != "correct" or not unmet:
            return found
        return replace(
            found, grade="unfinished", comment=f"It follows, but is not {unmet[0]}.", mistake=f"not {unmet[0]}"
        )

    def _after(self, position: int) -> _Neighbour:
        """At the end of a chain it has no name: it is the author's last line, which the rest of the proof draws on."""
        lines, relations = self._exercise.lines, self._exercise.relations
        end = min((i for i in self._standing if i > position), default=len(lines) - 1)
        if end == position:
            return _Neighbour("", lines[end], _AT_LEAST.get(relations[-1], relations[-1]))
        name = "" if end not in self._standing else "the line after" if end == position + 1 else "the next printed line"
        return _Neighbour(name, lines[end], compose(relations[position:end]) or "")

    def _repeats(self, answer: Term | None, line: Term) -> bool:
        return answer is not None and is_copy(answer, line, [x for x in self._exercise.lines if x is not line])

    def _copied(self, answer: Term, position: int) -> str:
        answer, solution = map(tidy, (answer, self._exercise.lines[position]))
        lines, authors = {i: tidy(line) for i, line in self._standing.items()}, answer is solution
        for i in sorted(lines, key=lambda i: abs(i - position)):
            if authors:  # a real step, unless the student has used it already
                copied = i in self._exercise.blanks and answer is lines[i]
            else:
                copied = is_copy(answer, lines[i], [solution, *(lines[j] for j in lines if j != i)])
            if copied:
                name = {-1: "the line before", 1: "the line after"}.get(i - position, "another line of the chain")
                return f"It only repeats {name}."
        return "It says nothing about the variables." if says_nothing(answer) and not authors else ""


def _relation(line: TypedLine, allowed: Sequence[str]) -> str:
    """Students write "so", => or = for "the next line is". That is read as the sheet's relation, and checked as it."""
    is_loose = line.relation == "implies" or (line.relation == "=" and line.formula.boolean)
    return allowed[0] if is_loose or not line.relation else line.relation


def _summed_up(number: int, lines: list[GradedLine]) -> Mark:
    """An answer is as good as its worst line."""
    if lines[-1].grade != "copied":  # among real steps, a repeated line does no harm
        lines = [replace(line, comment=()) if line.grade == "correct" else line for line in lines]
    worst = next((line for grade in _WORST_FIRST for line in lines if line.grade == grade), lines[-1])
    read = [part for line in lines if line.formula for part in (line.relation, to_text(line.formula))]
    answer = " ".join(read[1:])
    return Mark(number, worst.grade, answer, plain(worst.comment), worst.witness, worst.mistake, tuple(lines))


def _counterexample(answer: Term, neighbour: _Neighbour, step: Term, witness: Point, solutions: Sequence[Term]) -> Text:
    if answer.boolean and any(_is_at(solution, witness) for solution in solutions):
        return f"It does not hold at the same points as {neighbour.name or 'the last line should'}."
    place = ("At ", values.assignment(witness, step.free) or "every point", ", ")
    if values.truth(Term("defined", answer), witness) is False:
        part, need = advice.undefined_part(answer, witness)
        return (place, part, " has no value", (": it needs ", need) if need else (), ".")

    def value(line: Term) -> Term | str | None:
        if line.boolean:
            return {True: "true", False: "false", None: None}[values.truth(line, witness)]
        return values.value(line, witness)

    yours, theirs = value(answer), value(neighbour.line)
    if not neighbour.name:
        return ("It follows, but is too weak for the rest of the proof. ", place, "it is ", yours or answer, ".")
    # Where a solution is a number, the value of the line beside it may be that number.
    numbers = [values.value(solution, {}) for solution in solutions if not solution.free]
    if yours is None or theirs is None or theirs in numbers:
        return (place, ("your line is ", yours, ", which") if yours else "it", f" does not fit {neighbour.name}.")
    sign, sides = written(step)
    left, right = (yours if side is answer else theirs for side in sides)
    needed = () if sign in _EXACT else (" The step needs ", left, f" {sign} ", right, ".")
    return (place, "your line is ", yours, f", but {neighbour.name} is ", theirs, ".", needed)


def _is_at(solution: Term, point: Point) -> bool:
    """Whether the point is a root or a boundary that the solution names with a number, as `x = 2 or x = 3` does."""
    comparisons = (x for x in subterms(solution) if x.op in COMPARISONS and len(x.free) == 1)
    return any(values.truth(Term("=", *x.args), point) for x in comparisons)
