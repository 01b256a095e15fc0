"""The scratch pad: hypotheses and lines, as they were typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from workbench.errors import InputError
from workbench.kernel.terms import COMPARISONS, Claim, Term, all_of, conjuncts
from workbench.notation import Scope, names, to_text
from workbench.notation.declarations import listed
from workbench.notation.overloading import applied
from workbench.notation.spellings import BY_NAME
from workbench.notation.text import chain_links, operands, sign_of
from workbench.notation.tokens import is_name, tokenise
from workbench.prover import Outcome
from workbench.prover.budget import Budget
from workbench.prover.decision import decide_within
from workbench.report import values
from workbench.report.parts import Paragraph
from workbench.teaching.key import compose
from workbench.teaching.mistakes import ADVICE, name_mistake
from workbench.teaching.typed import read_lines, shorthand, words

FIELDS = {"integers": "k, m, n", "hypotheses": "", "lines": ""}  # and what each holds at first
MAX_LINES = 100

_ARROWS = ("iff", "implies")
_NAME = re.compile(r"(?<![\\_A-Za-z])([A-Za-z]+|[^\W\d_])(_\d+|_\{\d+\}|[₀-₉]+)?('*)")


@dataclass(frozen=True)
class PadLine:
    number: int  # of its row in the field
    relation: str = ""
    formula: Term | None = None
    claim: Term | None = None  # none for a line that only starts a chain
    error: str = ""
    outcome: Outcome | None = None
    explanation: Sequence[Paragraph] = ()


@dataclass
class Pad:
    scope: Scope
    definitions: list[str] = field(default_factory=list)
    hypotheses: list[Term] = field(default_factory=list)
    lines: list[PadLine] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # outside the lines. With one, nothing is checked


def read_pad(fields: Mapping[str, str]) -> Pad:
    """A line that starts with a relation carries on from the one before. Any other statement is a claim by itself."""
    integers, assumed, written = (fields.get(name, default) for name, default in FIELDS.items())
    given, rows = _rows(assumed), _rows(written)
    try:
        if len(given) + len(rows) > MAX_LINES:
            raise InputError(f"The pad holds at most {MAX_LINES} lines.")
        pad = Pad(_scope(list(listed(integers)), list(given.values()), list(rows.values())))
    except InputError as error:
        return Pad(Scope(), errors=[str(error)])
    for number, row in given.items():
        try:
            _assume(pad, row)
        except InputError as error:
            pad.errors.append(f"Hypothesis {number}: {error}")
    for number, row in rows.items():
        try:
            _add_line(pad, number, row)
        except InputError as error:
            pad.lines.append(PadLine(number, error=str(error)))
    return pad


def _rows(text: str) -> dict[int, str]:
    """Without comments, and without the rows of pasted LaTeX that only open or close a display."""
    rows = (row.partition("#")[0].strip() for row in text.splitlines())
    return {number: row for number, row in enumerate(rows, 1) if shorthand.plain_signs(row)}


def _scope(integers: Sequence[str], given: Sequence[str], rows: Sequence[str]) -> Scope:
    """Every letter is a real variable, but for e, the integers, and f, g and h before a bracket."""
    text = shorthand.plain_signs("\n".join([*given, *rows]))
    text = re.sub(r"\\(var)?([A-Za-z]+)", lambda x: x[0][1:] if x[0][1:] in names.LETTERS.values() else "", text)
    text = re.sub(r"\bd\s?/\s?d|\{d\}\{d|[ΣⁿC](?=[_(\s])", " ", text)
    found = dict.fromkeys(name for match in _NAME.finditer(text) for name in _variables(*match.groups("")))
    functions = re.findall(r"(?<![A-Za-z])[fgh](?=\()", text)
    defined = [head[0] for row in given if _is_definition(row) and (head := re.match(r"[^\s(:]+", row))]
    taken = {*integers, *functions, *defined, "e", "pi", "π"}
    return Scope(integers, list({names.spelled(name): name for name in found if name not in taken}.values()))


def _variables(word: str, subscript: str, primes: str) -> Iterator[str]:
    """A longer word is a function or English, unless it spells a Greek letter."""
    letters = [x for x in re.findall("|".join([*words.FUNCTIONS, "."]), word) if not x[1:]]
    is_reserved = word in names.KEYWORDS or (word in BY_NAME and word[1:])
    if word in names.LETTERS.values():
        letters = [word]
    elif is_reserved or letters[3:] or (word != "by" and words.is_english(word, ()) and not word[3:]):
        return
    for name in (*letters[:-1], *(last + subscript + primes for last in letters[-1:])):
        if not re.search(r"[⁰-ⁿ¹²³ᵃ-ᶿʰ-ʸˣ]", name) and is_name(standard := tokenise(name)[0].text):
            yield standard


def _is_definition(row: str) -> bool:
    return bool(words.outside_brackets(":=", row))


def _assume(pad: Pad, row: str) -> None:
    if _is_definition(row):
        pad.scope = pad.scope.define(row)
        pad.definitions.append(row)
        return
    for part in filter(None, words.split("[,;]", row)):
        ((relation, hypothesis),) = read_lines(part, pad.scope, arrows_join=False)
        if relation or not hypothesis.boolean:
            raise InputError("a hypothesis is a statement, such as x > 0")
        pad.hypotheses.append(hypothesis)


def _add_line(pad: Pad, number: int, row: str) -> None:
    ((relation, formula),) = read_lines(row, pad.scope, arrows_join=False)
    last = pad.lines[-1] if pad.lines else PadLine(0)
    before = last.formula
    if not relation:
        claim = formula if formula.boolean else None
    elif before is None:
        raise InputError("There is no line before this one to carry on from.")
    elif relation in _ARROWS:
        if last.relation in COMPARISONS or not (before.boolean and formula.boolean):
            raise InputError("An arrow, or 'so', stands between two whole statements.")
        claim = applied(relation, before, formula)
        if not last.relation:  # such as an equation that is to be solved
            pad.lines[-1] = replace(last, claim=None)
    else:
        links = chain_links(formula)
        left = operands(ends[-1])[1] if (ends := chain_links(before)) else before
        claim = all_of(applied(relation, left, operands(links[0])[0] if links else formula), *links)
    pad.lines.append(PadLine(number, relation, formula, claim))


def checked(pad: Pad, effort: float) -> list[PadLine]:
    hypotheses = tuple(pad.hypotheses)
    return [_checked(line, hypotheses, effort) if line.claim and not pad.errors else line for line in pad.lines]


@lru_cache(maxsize=1 << 12)  # with each key that is pressed, all lines but one are as they were
def _checked(line: PadLine, hypotheses: tuple[Term, ...], effort: float) -> PadLine:
    assert line.claim
    claim = Claim(hypotheses, line.claim)
    outcome = decide_within(claim, Budget(patience=effort), example=bool(hypotheses))
    explanation = []
    if outcome.witness is not None:
        explanation = values.counterexample(claim, outcome.witness)
        if line.claim.op in ("=", *_ARROWS):
            before, after = operands(line.claim)
            if mistake := name_mistake(before, line.claim.op, after, hypotheses, outcome.witness):
                explanation.insert(0, Paragraph(ADVICE[mistake]))
    return replace(line, outcome=Outcome(outcome.verdict, outcome.evidence), explanation=explanation)


def proof_file(fields: Mapping[str, str]) -> str:
    """The pad for `workbench verify`. All that was typed stands in it as Python strings."""
    pad = read_pad(fields)
    if errors := [*pad.errors, *(f"Line {line.number}: {line.error}" for line in pad.lines if line.error)]:
        raise InputError(errors[0])
    chains = list[list[PadLine]]()
    for line in pad.lines:
        chains += [] if line.relation else [[]]
        chains[-1].append(line)
    if not (chains := [chain for chain in chains if chain[-1].claim]):
        raise InputError("There is nothing to prove yet.")
    variables = pad.scope.variables.values()
    integers, reals = (", ".join(x.value for x in variables if x.op == sort) for sort in ("int", "real"))
    rows = ["# From the scratch pad. Check it with `workbench verify`.", "", "from workbench import Paper", ""]
    rows.append(f"paper = Paper('scratch', 'Scratch pad', integers={integers!r}, reals={reals!r})")
    rows += (f"paper.define({definition!r})" for definition in pad.definitions)
    rows.append(f"hypotheses = {list(map(to_text, pad.hypotheses))!r}")
    for count, chain in enumerate(chains, 1):
        rows += ["", *_result(str(count), [link for line in chain if line.claim for link in conjuncts(line.claim)])]
    return "\n".join(rows) + "\n"


def _result(name: str, links: Sequence[Term]) -> Iterator[str]:
    signs = list(map(sign_of, links))
    relation = compose(signs) if links[1:] else None
    if not relation or any(operands(x)[1] is not operands(y)[0] for x, y in pairwise(links)):
        yield f"paper.lemma({name!r}, {to_text(all_of(*links))!r}, assume=hypotheses)"
        return
    first, last = operands(links[0])[0], operands(links[-1])[1]
    yield f"with paper.lemma({name!r}, {to_text(applied(relation, first, last))!r}, assume=hypotheses) as proof:"
    yield from ("    proof.chain(", f"        {to_text(first)!r},")
    yield from (f"        {f'{sign_of(link)} {to_text(operands(link)[1])}'!r}," for link in links)
    yield "    )"
