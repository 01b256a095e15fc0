"""A result with numbers for its parameters, so that each student gets other ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from math import prod
from random import Random

from workbench.derivation.drafts import Line, walk
from workbench.derivation.library import Library
from workbench.errors import InputError
from workbench.kernel.terms import UNIT, ZERO, Claim, Term, number, substitute, subterms
from workbench.notation import number_term
from workbench.notation.text import operands
from workbench.report.values import truth, value
from workbench.teaching.copies import tidy
from workbench.teaching.lesson import Choice

MOST_DRAWS = 20_000

Values = Mapping[str, int]


def read_ranges(texts: Iterable[str]) -> dict[str, Sequence[int]]:
    """From `a=1..5` or `b=-4,-2,2,4`."""
    ranges = dict[str, Sequence[int]]()
    for text in texts:
        name, _, listed = "".join(text.split()).partition("=")
        if span := re.fullmatch(r"(-?\d{1,9})\.\.(-?\d{1,9})", listed):
            ranges[name] = range(int(span[1]), int(span[2]) + 1)
        elif re.fullmatch(r"-?\d{1,9}(,-?\d{1,9})*", listed):
            ranges[name] = list(map(int, listed.split(",")))
        else:
            raise InputError(f"'{text}' does not give a parameter whole numbers: write a=1..5 or a=2,3,5")
    return ranges


def draws(ranges: Mapping[str, Sequence[int]], seed: int) -> Iterator[Values]:
    """Different values each time, in an order that only the seed decides."""
    if empty := [name for name, choices in ranges.items() if not choices]:
        raise InputError(f"there is no value for {empty[0]} to take")
    random, seen = Random(seed), set[tuple[int, ...]]()
    for _ in range(min(MOST_DRAWS, 20 * prod(map(len, ranges.values())))):
        # Of Random's methods, only `random` is promised to stay the same in later versions of Python.
        drawn = tuple(choices[int(random.random() * len(choices))] for choices in ranges.values())
        if drawn not in seen:
            seen.add(drawn)
            yield dict(zip(ranges, drawn, strict=True))


def parameters(choice: Choice, names: Iterable[str]) -> tuple[Term, ...]:
    """The variables of the result that have these names."""
    draft = choice.library.drafts[choice.id]
    found = tuple(x for x in draft.claim.variables if x.value in names)
    hidden = {p.value for f in draft.scope.definitions.values() for p in f.parameters[f.shown :]}
    counted = {line.terms[0] for line in walk(draft.lines) if line.kind == "induction"}
    for x in found:
        if x.op not in ("int", "real") or x.value in (*hidden, *draft.constants) or x in counted:
            cause = "it is no plain number, or is a constant, or an induction or a definition depends on it"
            raise InputError(f"{x.value} of {choice.id} cannot be given numbers: {cause}")
    return found


def with_numbers(choice: Choice, values: Values) -> Choice | None:
    """The result at these values, not yet checked. None if they do not meet its hypotheses."""
    library, draft = choice.library, choice.library.drafts[choice.id]
    if not (numbers := {x: number_term(values[x.value]) for x in parameters(choice, values)}):
        return choice

    def at(term: Term) -> Term:
        return _worked_out(substitute(term, numbers), term)

    copies: dict[Line, Line] = {}

    def copied(line: Line) -> Line:
        by = line.by and tuple(at(x) if isinstance(x, Term) else copies[x] for x in line.by)
        copies[line] = new = replace(line, terms=tuple(map(at, line.terms)), by=by)
        if line.kind == "link" and _is_idle(new) and not _is_idle(line):
            raise InputError(f"the step at {line.place} changes nothing")
        new.children = list(map(copied, line.children))
        if line.use:
            names = {x.value for x in library.known[line.use.target].variables}
            given = {x.value: x for x in numbers if x.value in names} | line.use.values
            new.use = replace(line.use, values={name: at(term) for name, term in given.items()})
        return new

    hypotheses = list(map(at, draft.claim.hypotheses))
    if not all(truth(h, {}) for h in hypotheses if not h.free):
        return None
    claim = Claim(tuple(h for h in hypotheses if h.free), at(draft.claim.goal))
    instance = replace(draft, claim=claim, lines=list(map(copied, draft.lines)))
    papers = [copy(paper) for paper in library.papers]
    for paper in papers:
        paper.drafts = [instance if x is draft else x for x in paper.drafts]
    return Choice(Library(papers), choice.id, tuple(numbers))


def _is_idle(link: Line) -> bool:
    before, after = map(tidy, operands(link.terms[0]))
    return before is after


def _worked_out(term: Term, general: Term) -> Term:
    """As a teacher would write it: `x^2 - 3x` for `1 x^2 + (-3) x + 0`. What had no parameter stays as it was."""
    if term is general or term.op != general.op or term.has_matrices:
        return term
    if not term.free and not term.boolean and _rational(exact := value(term, {}) or term) is not None:
        return exact
    args = list(map(_worked_out, term.args, general.args))
    match term.op:
        case "+":
            summands = [x for x in args if x is not ZERO] or [ZERO]
            return Term("+", *summands) if summands[1:] else summands[0]
        case "neg":
            return _signed(-1, args[0])
        case "*":
            weight = Fraction(prod(x for x in map(_rational, args) if x is not None))
            factors = [x for x in args if _rational(x) is None]
            factors = factors if abs(weight) == 1 and factors else [number_term(abs(weight)), *factors]
            return _signed(weight, Term("*", *factors) if factors[1:] else factors[0])
        case "/" if (divisor := _rational(args[1])) and divisor.denominator == 1:
            sign, top = (-1, args[0].args[0]) if args[0].op == "neg" else (1, args[0])
            return _signed(sign * divisor, top if abs(divisor) == 1 else Term("/", top, number(abs(divisor))))
        case "^" if args[1] is UNIT:
            return args[0]
    return Term(term.op, *args, value=term.value)


def _rational(term: Term) -> Fraction | None:
    """The value of a numeral, a fraction or its negative."""
    if any(x.op not in ("num", "neg", "/") for x in subterms(term)):
        return None
    parts = [x for x in map(_rational, term.args) if x is not None]
    if term.op == "/":
        return parts[0] / parts[1] if parts[1:] and parts[1] else None
    return Fraction(term.value) if term.op == "num" else -parts[0] if parts else None


def _signed(sign: Fraction | int, term: Term) -> Term:
    if not sign or term is ZERO:
        return ZERO
    return term if sign > 0 else term.args[0] if term.op == "neg" else Term("neg", term)
