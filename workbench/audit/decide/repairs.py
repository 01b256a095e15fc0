"""One small edit of the author's LaTeX that makes a false equation true."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import accumulate
from time import monotonic
from typing import NamedTuple

from workbench.audit.decide.samples import Sample, Sampling, always, trials, usual_values
from workbench.audit.interpret.links import ChainLink
from workbench.audit.interpret.parser import FUNCTION_NAMES
from workbench.kernel.numbers import is_rational
from workbench.kernel.terms import Term
from workbench.notation import NotationError
from workbench.notation.latex_tokens import tokenise_latex
from workbench.notation.tokens import Token

_OPENERS = ("(", "[", r"\{", "{")
_CLOSERS = (")", "]", r"\}", "}")


class Edit(NamedTuple):
    side: int
    start: int  # in tokens
    stop: int
    text: str


class Summand(NamedTuple):
    start: int  # in tokens, with its sign
    stop: int
    value: Fraction


class Repair(NamedTuple):
    offset: int
    old: str
    new: str
    equation: Term
    point: Sample  # where the link fails, and the mended one holds


@cache
def _tokens(text: str) -> list[Token]:
    return tokenise_latex(text)[:-1]


class RepairSearch:
    def __init__(self, link: ChainLink, equation: Term, expand: Callable[[Term], Term], timeout: float) -> None:
        """`equation` is the link with `expand` applied."""
        self.link, self.equation, self.expand, self.deadline = link, equation, expand, monotonic() + timeout
        self.fixed = usual_values(link.constants)
        points = [trial.point for trial in trials(equation, self.fixed, each=1) if not trial.holds]
        for side in () if points else equation.args:  # one side may have no value anywhere
            points += [trial.point for trial in trials(Term("=", side, side), self.fixed, each=1)]
        self.point = points[-1] if points else None
        # Edits leave most parts as they are, so one evaluation serves them all.
        self._at_point = None if self.point is None else Sampling(self.point)
        self._summands = [self._split(side) for side in (0, 1)]

    def repair(self, sides: Sequence[int], numerical: bool) -> Repair | None:
        """With `numerical`, only signs and numbers are changed."""
        for way in [self._signs, self._numbers] + [self._powers, self._slips] * (not numerical):
            for edit in (edit for side in sides for edit in way(side)):
                if self.point is None or not self._at_point or monotonic() > self.deadline:
                    return None
                if self._gap(edit):
                    continue
                mended = self._edited(edit)
                if mended and self._at_point.value_if_any(mended) and always(mended, self.fixed, each=2):
                    return Repair(*self._described(edit), mended, self.point)
        return None

    def _edited(self, edit: Edit) -> Term | None:
        tokens, sides = self.link.tokens[edit.side], list(self.equation.args)
        with suppress(NotationError):
            edited = [*tokens[: edit.start], *_tokens(edit.text), *tokens[edit.stop :]]
            sides[edit.side] = self.expand(self.link.side(edited, self.link.reading).term)
            return Term("=", *sides)
        return None

    def _value(self, side: int, tokens: Sequence[Token]) -> Fraction | None:
        """Of some tokens of a side, at the point, if it is rational."""
        with suppress(NotationError):
            if self._at_point:
                term = self.link.side([*tokens, self.link.tokens[side][-1]], self.link.reading).term
                return Fraction(x) if is_rational(x := self._at_point.value_if_any(self.expand(term))) else None
        return None

    def _split(self, side: int) -> list[Summand]:
        """The side's summands; itself alone if their values do not add up to its own, and none if it has no value."""
        tokens, summands, start = self.link.tokens[side][:-1], list[Summand](), 0
        depths = accumulate((token.text in _OPENERS) - (token.text in _CLOSERS) for token in tokens)
        signs = [i for i, depth in enumerate(depths) if i and not depth and tokens[i].text in ("+", "-")]
        for stop in (*signs, len(tokens)):
            if (x := self._value(side, tokens[start:stop])) is not None:
                summands.append(Summand(start, start := stop, x))
        if (whole := self._value(side, tokens)) is None:
            return []
        adds_up = start == len(tokens) and sum(summand.value for summand in summands) == whole
        return summands if adds_up else [Summand(0, len(tokens), whole)]

    def _gap(self, edit: Edit) -> Fraction | None:
        """The edited side less the other, at the point. Only the summands that the edit touches are read again."""
        tokens, own, other = self.link.tokens[edit.side], self._summands[edit.side], self._summands[1 - edit.side]
        touched = [summand for summand in own if summand.start < max(edit.stop, 1) and edit.start <= summand.stop]
        if not touched or not other:
            return None
        edited = [*tokens[touched[0].start : edit.start], *_tokens(edit.text), *tokens[edit.stop : touched[-1].stop]]
        if (x := self._value(edit.side, edited)) is None:
            return None
        return x + sum(s.value for s in own if s not in touched) - sum(s.value for s in other)

    def _described(self, edit: Edit) -> tuple[int, str, str]:
        """Its place, and the summands that it touches, before and after."""
        tokens, text = self.link.tokens[edit.side], self.link.source.text
        sign = tokens[edit.start].text in ("+", "-") and edit.stop > edit.start
        first = _summand_end(tokens, edit.start - 1, -1) + 1
        last = _summand_end(tokens, edit.stop if sign else edit.start, 1) - 1
        inserted = edit.start == edit.stop
        start = tokens[edit.start - 1].end if inserted and edit.start > first else tokens[edit.start].start
        stop = start if inserted else tokens[edit.stop - 1].end
        before = text[min(tokens[first].start, start) : start].rpartition("\n")[2]
        after = text[stop : max(tokens[last].end, stop)].partition("\n")[0]
        spaced = " " * (edit.text[:1].isalpha() and before[-2:].isalpha())
        old, new = (before + middle + after for middle in (text[start:stop], spaced + edit.text))
        return start, " ".join(old.split()), " ".join(new.split())

    def _places(self, side: int) -> Iterator[tuple[int, str, Token]]:
        """Each token outside subscripts, with its index and the token before it."""
        tokens, depth = self.link.tokens[side], 0
        for index, token in enumerate(tokens[:-1]):
            before = tokens[index - 1].text
            if depth or before == "_":
                depth += (token.text == "{") - (token.text == "}")
            else:
                yield index, before, token

    def _signs(self, side: int) -> Iterator[Edit]:
        for index, before, token in self._places(side):
            if token.text in ("+", "-"):
                yield Edit(
                    side, index, index + 1, "-" if token.text == "+" else "" if before in ("", *_OPENERS) else "+"
                )
        for index, before, token in self._places(side):
            if before in ("", *_OPENERS) and token.text not in ("+", "-"):
                yield Edit(side, index, index, "-")

    def _numbers(self, side: int) -> Iterator[Edit]:
        for index, before, token in self._places(side):
            if token.kind == "number":
                edit = Edit(side, index, index + 1, "")
                if token.text.isdigit() and (before == "^" or (before == "{" and index > 1)):  # not linear, as a rule
                    n = int(token.text)
                    yield from (edit._replace(text=str(k)) for k in (n - 1, n + 1, 2 * n, n // 2) if k > 0)
            elif before in ("", "+", "-", *_OPENERS) and token.text not in ("+", "-"):
                edit = Edit(side, index, index, "")
            else:
                continue
            if (solution := self._solve(edit)) is not None:
                yield from (edit._replace(text=text) for text in [""] * (solution == 1) + [str(solution)])

    def _solve(self, edit: Edit) -> int | None:
        """The whole number to write, if the difference of the sides is linear in it."""
        one, two = (self._gap(edit._replace(text=text)) for text in "12")
        if one is None or two is None or one == two:
            return None
        solution = 1 - one / (two - one)
        return int(solution) if solution.denominator == 1 and 0 < solution < 10**6 else None

    def _powers(self, side: int) -> Iterator[Edit]:
        tokens = self.link.tokens[side]
        for index, before, token in self._places(side):
            end = _past_subscript(tokens, index)
            if token.text == "^":
                yield Edit(side, index, index + (4 if tokens[index + 1].text == "{" else 2), "")
            elif (token.kind == "name" or token.text in (")", "]")) and before != "^":
                yield Edit(side, end, end, "^2")
                if before == "2" and token.kind == "name":
                    yield Edit(side, index - 1, end, self._source(tokens[index:end]) + "^2")

    def _slips(self, side: int) -> Iterator[Edit]:
        """A letter too many, one for another or off by one, or a plus that is missing or too many."""
        tokens = self.link.tokens[side]
        letters = {
            self._source(self.link.tokens[k][index : _past_subscript(self.link.tokens[k], index)])
            for k in (0, 1)
            for index, _, token in self._places(k)
            if token.kind == "name" and token.text not in FUNCTION_NAMES
        }
        for index, before, token in self._places(side):
            end = _past_subscript(tokens, index)
            if token.kind == "name" or token.text == "+":
                yield Edit(side, index, end, "")
            if before == ")" and (token.kind == "name" or token.text == "("):
                yield Edit(side, index, index, " + ")
            if token.kind == "name" and token.text not in FUNCTION_NAMES:
                letter = self._source(tokens[index:end])
                if before in _OPENERS and tokens[end].text in ("}", ")"):
                    yield from (Edit(side, end, end, step) for step in ("-1", "+1"))
                yield from (Edit(side, index, end, other) for other in sorted(letters - {letter}))

    def _source(self, tokens: Sequence[Token]) -> str:
        return self.link.source.text[tokens[0].start : tokens[-1].end]


def _summand_end(tokens: Sequence[Token], index: int, step: int) -> int:
    """The first sign or unmatched bracket from here on, in one direction."""
    depth = 0
    while 0 <= index < len(tokens) - 1:
        text = tokens[index].text
        depth += step * ((text in _OPENERS) - (text in _CLOSERS))
        if depth < 0 or (not depth and text in ("+", "-")):
            break
        index += step
    return index


def _past_subscript(tokens: Sequence[Token], index: int) -> int:
    if tokens[index + 1].text != "_":
        return index + 1
    depth = 0
    for end in range(index + 2, len(tokens) - 1):
        if not (depth := depth + (tokens[end].text == "{") - (tokens[end].text == "}")):
            return end + 1
    return index + 1
