"""A proof as it stands on the page: runs of lines, and cases that hold more of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count as counter

from workbench.derivation.findings import FAILURES, OFF_THE_GRID, UNDECIDED_POINTS, Reason, Result, Step, flatten
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import TRUE, UNIT, ZERO, Claim, Term, body_at
from workbench.kernel.values import Point
from workbench.notation.overloading import applied
from workbench.notation.text import operands, sign_of
from workbench.phrases import count
from workbench.prover.sizes import is_plain
from workbench.prover.witnesses import is_number
from workbench.report import values
from workbench.report.examples import Example, example
from workbench.report.numbering import LineName, Numbering, listed
from workbench.report.parts import Badge, Directory, Paragraph, step_badge, tag
from workbench.report.prose import Link, Math, Text, clauses, display, glyphs, latex, prose, series, some
from workbench.report.reasons import argument

SHORT = 16  # symbols: a chain whose first line is longer than this gives it a line of its own

_OWED = {
    "let": "The names are defined.",
    "use": "All its hypotheses hold here.",
    "induction": "The first value is defined.",
}
_EVIDENCE = {
    "certificate": "Certificate accepted by the kernel",
    "enumeration": "The hypotheses leave finitely many points, and all were visited",
    "solver": "Proved on Z3’s word, without a certificate",
}


@dataclass(frozen=True)
class PrintedLine:
    anchor: str
    tag: str  # the paper's number in brackets, or else ours in square ones
    numbered: bool  # by the paper
    formula: Text  # of a link in a chain: from its relation on
    values: Sequence[tuple[int, Text]]  # at the examples of the cases around it, by their depth
    lead: Text = ()  # the words before the formula
    remark: Text = ()  # the words beside it
    left: Term | None = None  # the first line of its chain, which the relations are aligned after
    continued: bool = False  # whether `left` only holds its place
    badge: Badge | None = None
    evidence: str = ""  # in a few words
    grounds: Text = ()  # what it follows from, in a sentence
    explanation: Sequence[Paragraph] = ()

    @property
    def linked(self) -> bool:
        return isinstance(self.formula, Math)

    @property
    def failed(self) -> bool:
        return self.badge is not None and self.badge.word in FAILURES

    @property
    def aligned(self) -> Text:
        """The line as one formula, for Markdown. GitHub refuses \\phantom, so a later link is only indented."""
        return self._after(r"\quad" if self.left is None or self.continued else latex(self.left))

    @property
    def exactly_aligned(self) -> Text:
        """The same for LaTeX, with each relation of a chain under the first."""
        return self._after(rf"\phantom{{{latex(self.left)}}}") if self.left and self.continued else self.aligned

    def _after(self, start: str) -> Text:
        return display(Math(f"{start} {{}}{self.formula.latex}") if isinstance(self.formula, Math) else self.formula)

    @property
    def brief(self) -> Text:
        """For a format that cannot fold the explanation away."""
        return (self.grounds, " ", self.evidence[:1].upper(), self.evidence[1:], "." if self.evidence else "")


@dataclass
class PrintedBlock:
    """A case, or at depth 0 the whole proof."""

    anchor: str
    depth: int
    name: str = ""
    condition: Text = ()
    remark: Text = ()
    reach: str = ""
    example: Text = ()
    parts: list[list[PrintedLine] | PrintedBlock] = field(default_factory=list)

    @property
    def stop(self) -> str:
        """What comes between the name and the condition."""
        return "" if self.name.startswith("Suppose") else ":"

    @property
    def deepest(self) -> int:
        return max((part.deepest for part in self.parts if isinstance(part, PrintedBlock)), default=self.depth)

    def add(self, line: PrintedLine) -> None:
        if not self.parts or isinstance(self.parts[-1], PrintedBlock):
            self.parts.append([])
        self.parts[-1].append(line)  # type: ignore[union-attr]


@dataclass(frozen=True)
class _Setting:
    conditions: tuple[Term, ...]
    examples: tuple[tuple[int, Example], ...]  # those of the blocks around that lead here
    number: str  # of the case, such as "2.1."


class ProofLayout:
    """The layout of one result's proof, and the anchor that each step got."""

    def __init__(self, result: Result, directory: Directory) -> None:
        self._result, self._directory, self._page = result, directory, directory.link(result.id).page
        self._numbering, self._cases, self._listed = Numbering(result), counter(1), listed(result.hypotheses)
        self._references: dict[Term | str, Link] = {}
        self.anchors: list[tuple[Step, str]] = []
        self.proof = PrintedBlock("proof", 0)
        self._fill(self.proof, result.steps, result.example, _Setting(result.hypotheses, (), ""))

    def _fill(self, block: PrintedBlock, steps: Sequence[Step], start: Point | None, setting: _Setting) -> None:
        formulas = [term for step in flatten(tuple(steps)) for term in step.terms]
        reach, equations = self._directory.grid, self._directory.equations
        wanted = start is not None and formulas and not self._result.at_instances
        if wanted and (found := example(start or {}, setting.conditions, formulas, reach, equations)):
            block.example = found.assignment
            setting = replace(setting, examples=(*setting.examples, (block.depth, found)))
        cases = counter(1)
        for before, step in zip([None, *steps], steps, strict=False):
            if step.kind in ("case", "suppose", "impossible"):
                number = "" if step.kind == "suppose" else f"{setting.number}{next(cases)}"
                block.parts.append(self._case(step, block.depth + 1, number, setting))
            elif step.kind == "chain":
                for line in self._chain(step, setting):
                    block.add(line)
            else:
                block.add(self._single(step, before, setting))

    def _case(self, step: Step, depth: int, number: str, setting: _Setting) -> PrintedBlock:
        (condition,) = step.terms
        name, anchor = "Suppose" if step.kind == "suppose" else f"Case {number}", f"case-{next(self._cases)}"
        if step.label and step.label.startswith("Case "):
            name, number = step.label, step.label.removeprefix("Case ")
        elif step.label:
            name = f"{name} {tag(step.label)}"
        block = PrintedBlock(
            anchor, depth, name, clauses([condition]) if condition.op == "and" else condition, prose(step.why)
        )
        if step.kind == "impossible":
            block.add(self._line(step, setting, "This case cannot occur."))
            return block
        self.anchors.append((step, anchor))
        reached = f"{points(step, self._result)}." if step.grid_points else ""
        unreached = "No grid point reaches this case." * _is_on_the_grid(step, self._result)
        block.reach = f"{reached} {skipped(step, self._result)}".strip() or unreached
        if step.verdict != "proved":
            block.add(self._line(step, setting, Term("defined", condition)))
        examples = tuple((level, found) for level, found in setting.examples if found.meets(condition))
        inner = _Setting((*setting.conditions, condition), examples, f"{number}." if number else setting.number)
        self._fill(block, step.children, step.example, inner)
        return block

    def _chain(self, chain: Step, setting: _Setting) -> Iterator[PrintedLine]:
        (first,) = chain.terms
        short = glyphs(latex(first)) <= SHORT and not chain.label
        if not short:
            anchor, name, _ = self._name(chain) if chain.label else ("", "", False)
            yield PrintedLine(anchor, name, True, first, self._readings(setting, [first], first), lead=prose(chain.why))
        for i, link in enumerate(chain.children):
            relation = link.terms[0]
            printed = [relation if short and not i else operands(relation)[1]]
            line = self._line(link, setting, continuation(relation), self._readings(setting, printed, relation))
            lead, left = prose(chain.why) if short and not i else (), first if short else None
            yield replace(line, lead=lead, remark=prose(link.why), left=left, continued=bool(i))

    def _single(self, step: Step, before: Step | None, setting: _Setting) -> PrintedLine:
        shown = (without_guards(step.terms[2]),) if step.kind == "induction" else step.terms
        shown = tuple(map(_without_single_indices, shown)) if step.kind == "use" else shown
        formula = shown[0] if len(shown) == 1 else series(shown, ", ")
        if step.kind == "let":
            line = self._line(step, setting, ("Put ", formula), self._readings(setting, shown, None))
        else:
            line = self._line(step, setting, formula, self._readings(setting, shown, shown[0]))
        if step.kind in ("fact", "let"):
            return replace(line, remark=prose(step.why))
        return replace(line, lead=(prose(step.why), " ", self._introduction(step, before)))

    def _introduction(self, step: Step, before: Step | None) -> Text:
        if step.kind == "use" and step.target:
            return ("By ", self._directory.link(step.target), _substitution(step), ",")
        if step.kind == "induction":
            return ("By induction on ", step.terms[0], " from ", step.terms[1], ", assume that")
        verdict = step_badge(step, self._result).word
        holds = verdict == "proved" or (self._result.sizes and verdict == "tested")
        match step.kind:
            case "cover":
                return "The cases leave nothing out:" if holds else "The cases have to leave nothing out:"
            case _ if not holds:
                return "The proof is to end in" if step.verdict == "proved" else "It remains to show that"
            case "thus" if before and before.kind == "suppose":
                return _arbitrary(step.terms[0])
            case "thus":
                return "In every case,"
            case _ if before is None:
                return "Directly from the hypotheses," if self._result.hypotheses else "Directly,"
        return "Hence"

    def _line(
        self, step: Step, setting: _Setting, formula: Text, readings: Sequence[tuple[int, Text]] = ()
    ) -> PrintedLine:
        grounds, name = self._grounds(step, setting), self._name(step)
        evidence = [step.evidence or "", points(step, self._result) if step.grid_points else ""]
        evidence.append(f"{step.grid_skipped:,} skipped" if step.grid_skipped else "")
        return PrintedLine(
            *name,
            formula,
            readings,
            badge=step_badge(step, self._result),
            evidence=", ".join(filter(None, evidence)),
            grounds=grounds,
            explanation=list(self._explanation(step, setting, grounds)),
        )

    def _name(self, step: Step) -> LineName:
        """The step's anchor and tag, by which later steps can now refer to it."""
        name = self._numbering[step]
        self.anchors.append((step, name.anchor))
        link = Link(name.tag, self._page, name.anchor)
        self._references[step.label if name.numbered and step.label else step.terms[-1]] = link
        if step.kind == "induction":  # its hypothesis is drawn on as a formula, whatever its label
            self._references[step.terms[-1]] = link
        return name

    def _readings(self, setting: _Setting, printed: Sequence[Term], line: Term | None) -> list[tuple[int, Text]]:
        """At each example, the values of the letters that are printed, and what the line comes to."""
        readings = ((depth, (x.letters(printed), x.reading(line) if line else ())) for depth, x in setting.examples)
        return [(depth, reading) for depth, reading in readings if any(reading)]

    def _explanation(self, step: Step, setting: _Setting, grounds: Text) -> Iterator[Paragraph]:
        if step.witness is not None:
            yield from values.counterexample(Claim(setting.conditions, self._failing(step)), step.witness)
        said = (OFF_THE_GRID, UNDECIDED_POINTS) if step.skip_reason else ()  # by `skipped`
        if notes := [note for note in step.notes if not note.startswith(said)]:
            yield Paragraph(prose(" ".join(notes)))
        if citation := self._directory.citations.get(step.target or ""):
            yield Paragraph(("Taken on trust. Source: ", citation.source.rstrip("."), "."))
        if step.witness is None:
            if grounds:
                yield Paragraph(grounds)
            if step.kind not in ("let", "use", "induction"):
                yield from argument(step.checks, step.terms[-1])
        if closing := self._closing(step):
            yield Paragraph(prose(closing))

    def _failing(self, step: Step) -> Term:
        """What the step claims. A use claims the hypotheses of what it uses, too."""
        if step.kind == "use":
            return Term("and", *(h for h in step.owed if h.op != "defined" or h.args[0].args), *step.terms)
        if step.kind == "induction":
            return Term("=", step.terms[1], step.terms[1])
        goal = step.terms[0] if len(step.terms) == 1 else Term("and", *step.terms)
        return Term("not", goal) if step.kind == "impossible" else goal

    def _grounds(self, step: Step, setting: _Setting) -> Text:
        steps = list(dict.fromkeys(self._reference(reason) for reason in step.reasons if reason.kind == "step"))
        hypotheses = [reason.formula for reason in step.reasons if reason.kind == "hypothesis"]
        # The others are the ranges of the indices at which a result is used, which the page does not show.
        conditions = [r.formula for r in step.reasons if r.kind == "condition" and r.formula in setting.conditions]
        steps += [self._listed[h] for h in hypotheses if h in self._listed]
        hypotheses = [h for h in hypotheses if h not in self._listed]
        parts: list[Text] = [some(steps, 16)] if steps else []
        if hypotheses:
            parts.append(("the hypotheses " if hypotheses[1:] else "the hypothesis ", clauses(hypotheses)))
        if conditions:
            parts.append(("the conditions " if conditions[1:] else "the condition ", clauses(conditions)))
        sources = tuple(part for group in parts for part in (", and from ", group))[1:]
        if step.kind == "use" and step.checks and step.owed:
            because = (". That follows from ", sources) if parts else ", as is always so"
            return ("It needs ", _needs(step.owed), because, ".")
        return ("From ", sources, ".") if parts else ()

    def _reference(self, reason: Reason) -> Text:
        """The tag of an earlier step. One made inside a case comes with the case's condition in front."""
        formula = reason.formula
        keys = (reason.label, formula, formula.args[1] if formula.op == "implies" else None)
        return next((self._references[key] for key in keys if key and key in self._references), formula)

    def _closing(self, step: Step) -> str:
        sentences = []
        if step.evidence and step.checks and step.verdict in ("proved", "cited"):
            own = max((check.evidence for check in step.checks), key=list(_EVIDENCE).index)
            sentences.append(f"{_OWED.get(step.kind, '')} {_EVIDENCE[own]}.".strip())
        if step.grid_points and step.witness is None:
            sentences.append(f"Checked at {points(step, self._result)}.")
        if left_out := skipped(step, self._result):
            sentences.append(left_out)
        if self._result.sizes and step.verdict == "tested":
            sentences.append(f"Checked only at {self._result.sizes}.")
        if self._result.verdict == "vacuous":
            sentences.append("Since nothing meets the hypotheses, that shows nothing.")
        elif step.kind == "conclusion" and step.verdict == "proved" != self._result.verdict:
            sentences.append("The result counts as proved only when every step is: mend or remove the others.")
        return " ".join(sentences)


def _substitution(use: Step) -> Text:
    """What stands for the variables of the result that is used. A matrix for a number means each of its entries."""
    changes: list[Text] = []
    for x, value in use.substitution:
        if is_number(x) and value.sort == MATRIX:
            changes.append(("each entry of ", value, " for ", x))
        elif latex(value) != latex(x):
            changes.append((value, " for ", x))
    return (", with ", series(changes)) if changes else ()


def _needs(owed: Sequence[Term]) -> Text:
    """The hypotheses of a result that is used. That the values put in are defined is said once, at the end."""
    formulas = [_without_single_indices(h) for h in owed if h.op != "defined"]
    defined = [h.args[0] for h in owed if h.op == "defined"]
    exist = (series(defined), " to be defined") if defined else ()
    return (clauses(formulas), ", and ", exist) if formulas and defined else exist or clauses(formulas)


def _arbitrary(formula: Term) -> Text:
    indices = []
    while formula.op == "forall":
        indices.append(formula.args[0])
        formula = formula.args[-1]
    return ("Since ", series(indices), " were" if indices[1:] else " was", " arbitrary,")


def _without_single_indices(formula: Term) -> Term:
    """At each entry of a vector, one of the two indices runs from 1 to 1."""
    if formula.op != "forall":
        return formula
    index, first, last, body = formula.args
    if first is last is UNIT:
        return _without_single_indices(body_at(formula, UNIT))
    return Term("forall", index, first, last, _without_single_indices(body))


def _is_on_the_grid(found: Step | Result, result: Result) -> bool:
    terms = found.terms if isinstance(found, Step) else (result.statement,)
    return is_plain(Claim((*result.hypotheses, *terms), TRUE))


def _kind_of_point(found: Step | Result, result: Result) -> str:
    return "instance" if result.at_instances else "grid point" if _is_on_the_grid(found, result) else "sample point"


def points(found: Step | Result, result: Result) -> str:
    return count(found.grid_points, _kind_of_point(found, result))


def skipped(found: Step | Result, result: Result) -> str:
    """A sentence on the points at which it was not evaluated, if there are any."""
    if not found.skip_reason or found.witness is not None:
        return ""
    kind = _kind_of_point(found, result)
    points = count(found.grid_skipped, "further " * bool(found.grid_points) + kind)
    return f"It was not evaluated at {points if found.grid_skipped else f'some {kind}s'}: {found.skip_reason}."


def without_guards(formula: Term) -> Term:
    """The kernel's induction hypothesis says of each part that it is defined and true. A reader takes that as read."""
    if formula.op not in ("and", "implies"):
        return formula
    parts = [part for part in formula.args if not (part.op == "defined" and part.args[0] in formula.args)]
    return without_guards(parts[0]) if len(parts) == 1 else Term(formula.op, *map(without_guards, parts))


def continuation(relation: Term) -> Math:
    """A link's relation and right side, with the brackets that it has in the whole."""
    right = operands(relation)[1]
    stub = TRUE if right.boolean else ZERO
    return Math(latex(applied(sign_of(relation), stub, right)).removeprefix(latex(stub)).lstrip())
