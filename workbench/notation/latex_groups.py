"""Braces do not print, so a group is no bracket: `x {+ 1}` is the x + 1 that a reader sees.

After `regrouped`, every argument of a command stands in braces, and a subscript stands before its superscript. The
other groups are gone, but for those that can only be one operand. Where the author may have meant a bracket, as in
`2{a+b}`, the formula is refused.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.notation.errors import NotationError
from workbench.notation.grammar import ATOM, COMPARISON, IFF, LEVELS, NOT, POWER, PRODUCT, SUM
from workbench.notation.latex_forms import ARGUMENTS, BRACKETS, FENCES, INFIXES, PREDICATES, is_function
from workbench.notation.limits import MAX_DEPTH, TOO_DEEP
from workbench.notation.tokens import Token

_PAIRS = BRACKETS | FENCES
_SIGNS = ("+", "-", "±")
_SCRIPTS = ("^", "_", "'", "!")
_DIVIDERS = (r"\over", r"\choose")
_REACHING = (r"\sum", r"\prod", r"\nabla", r"\partial")  # each acts on all the factors after it
# How tightly each sign binds what stands beside it.
_BINDING = LEVELS | dict.fromkeys(("*", "/", "⊙", "⊘", r"\bmod", *INFIXES), PRODUCT) | {"not": NOT}
_BINDING |= dict.fromkeys((r"\succeq", r"\succ", r"\preceq", r"\prec", *PREDICATES), COMPARISON)
_BINDING |= dict.fromkeys((r"\forall", r"\exists", ",", ":", "&", "\\\\", "when", "for"), IFF)


class _Unit(NamedTuple):
    """A token, a command with its arguments, or a group."""

    head: str
    tokens: list[Token]
    inside: Sequence["_Unit"] = ()  # of a group


def regrouped(source: str, tokens: Sequence[Token]) -> list[Token]:
    if not any(token.text == "{" or token.text in ARGUMENTS for token in tokens):
        return list(tokens)
    return _Groups(source, tokens).whole()


class _Groups:
    def __init__(self, source: str, tokens: Sequence[Token]) -> None:
        self.source, self.pending, self.depth = source, list(reversed(tokens)), 0

    def whole(self) -> list[Token]:
        return [*_flat(self._units("")), *reversed(self.pending)]

    def _error(self, cause: str, token: Token) -> NotationError:
        return NotationError(cause, self.source, token.start)

    def _units(self, closing: str) -> list[_Unit]:
        units = list[_Unit]()
        while self.pending[-1].text not in ("", "}", closing):
            units.append(self._unit())
        return _subscripts_first(list(self._opened(units)))

    def _unit(self) -> _Unit:
        token = self.pending.pop()
        if token.text != "{" and token.text not in ARGUMENTS:
            return _Unit(token.text, [token])
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:
            raise self._error(TOO_DEEP, token)
        unit = self._group(token, "}") if token.text == "{" else _Unit(token.text, [token])
        if token.text == r"\sqrt" and self.pending[-1].text == "[":
            unit.tokens.extend(self._group(self.pending.pop(), "]").tokens)
        for remaining in range(ARGUMENTS.get(token.text, 0), 0, -1):
            unit.tokens.extend(self._argument(token, is_last=remaining == 1))
        self.depth -= 1
        return unit

    def _group(self, opening: Token, closing: str) -> _Unit:
        inside = self._units(closing)
        if self.pending[-1].text != closing:
            raise self._error(f"'{opening.text}' is never closed", opening)
        return _Unit("{", [opening, *_flat(inside), self.pending.pop()], inside)

    def _argument(self, command: Token, is_last: bool) -> list[Token]:
        """Without braces, an argument is one letter or one digit."""
        token = self.pending[-1]
        if token.text in _SIGNS and command.text == "^":
            raise self._error("an exponent with a sign needs braces", token)
        if token.text in ("", "}", "^", "_", *_PAIRS):
            raise self._error(f"expected an argument in braces after '{command.text}'", token)
        if token.kind == "number" and token.text[1:]:
            if is_last or "." in token.text:
                raise self._error(f"TeX takes only the first digit here: write {{{token.text}}}", token)
            self.pending[-1] = token._replace(text=token.text[1:], start=min(token.start + 1, token.end))
            self.pending.append(token._replace(text=token.text[0]))
        unit = self._unit()
        return unit.tokens if unit.head == "{" else _enclosed(unit.tokens, "{}")

    def _opened(self, units: list[_Unit]) -> Iterator[_Unit]:
        """The units, with each group's own in its place."""
        before = owner = ""  # the last unit, and the last that is no script
        for index, unit in enumerate(units):
            if unit.head == "{":
                after = next((_first(x) for x in units[index + 1 : index + 9] if x.head != "{" or x.inside), "")
                parts = self._contents(unit, before, owner, after)
            else:
                parts = [unit]
            for part in parts:
                before, owner = part.head, owner if part.head in _SCRIPTS else part.head
                yield part

    def _contents(self, group: _Unit, before: str, owner: str, after: str) -> Sequence[_Unit]:
        outermost = _outermost(group.inside)
        if any(head in _DIVIDERS for head in outermost):
            return [group._replace(head="}")]
        if not outermost:
            if after in _SCRIPTS:
                raise self._error("it is unclear what the script after these empty braces belongs to", group.tokens[0])
            return ()
        level = _level(outermost)
        if level == ATOM and after in _SCRIPTS and "^" in outermost:  # {x^2}^3, which TeX allows in no other way
            return [group._replace(head="}")]
        is_argument = is_function(owner) and outermost[0] not in _PAIRS
        if is_argument and level > SUM and (_grip_from_right(after) < PRODUCT or is_function(after)):  # \sin{2 x}
            return [_Unit("(", _enclosed(group.tokens[1:-1], "()")[:1]), *group.inside, _closing(group)]
        # In x {+ 1}, the sign is between two summands. So it does not matter how tightly x would bind.
        continues = outermost[0] in _BINDING and _ends_operand(before) and not _awaits_operand(owner)
        grip = max(IFF if continues else _grip_from_left(before), _grip_from_right(after))
        if outermost[0] in _SIGNS and not continues and _grip_from_right(after) > PRODUCT:  # {-x}^2
            level = SUM
        if outermost[-1] in _BINDING:  # it ends in a sign, so it is no operand
            return group.inside
        if grip > level or (is_argument and after in _SCRIPTS) or (_reaches(group) and _grip_from_right(after) > SUM):
            raise self._error("these braces do not print, so they are no brackets: write brackets", group.tokens[0])
        return group.inside


def _first(unit: _Unit) -> str:
    return _first(unit.inside[0]) if unit.head == "{" and unit.inside else unit.head


def _flat(units: Sequence[_Unit]) -> list[Token]:
    return [token for unit in units for token in unit.tokens]


def _enclosed(tokens: list[Token], pair: str) -> list[Token]:
    start, end = tokens[0].start, tokens[-1].end
    return [Token("symbol", pair[0], start, start), *tokens, Token("symbol", pair[1], end, end)]


def _closing(group: _Unit) -> _Unit:
    return _Unit(")", [group.tokens[-1]._replace(text=")")])


def _subscripts_first(units: list[_Unit]) -> list[_Unit]:
    for index in range(len(units) - 1):
        if (units[index].head, units[index + 1].head) == ("^", "_"):
            units[index : index + 2] = units[index + 1], units[index]
    return units


def _outermost(units: Sequence[_Unit]) -> list[str]:
    """What stands outside all brackets. Each pair of those is given by the one that opens it."""
    heads, closings = list[str](), list[str]()
    for unit in units:
        if closings and unit.head == closings[-1]:
            closings.pop()
            continue
        if not closings:
            heads.append(unit.head)
        if unit.head in _PAIRS or unit.head in ("|", "‖"):
            closings.append(_PAIRS.get(unit.head, unit.head))
    return heads


def _level(heads: list[str]) -> int:
    """How tightly the parts of a group hold together."""
    infixes = [_BINDING[head] for head in heads[heads[0] in _SIGNS :] if head in _BINDING]
    operands = [head for head in heads if head not in _SCRIPTS and head not in _SIGNS]
    is_call = len(operands) == 2 and is_function(operands[0]) and operands[1] in BRACKETS
    return min(infixes, default=ATOM if len(operands) <= 1 or is_call else PRODUCT)


def _reaches(group: _Unit) -> bool:
    """Whether it has an operator that would take in a factor after it, were it not for the braces."""
    texts = [token.text for token in group.tokens]
    is_derivative = any(texts[i : i + 3] == [r"\frac", "{", "d"] for i in range(len(texts)))
    return is_derivative or any(head in _REACHING[1:] for head in _outermost(group.inside)) or r"\partial" in texts


def _awaits_operand(head: str) -> bool:
    return is_function(head) or head in _REACHING


def _ends_operand(head: str) -> bool:
    return bool(head) and head not in _BINDING and head not in _PAIRS


def _grip_from_left(head: str) -> int:
    """How tightly a unit binds the operand after it. What is subtracted or divided by has to be one piece."""
    if head in ("-", "±", "/", r"\bmod", "⊘"):
        return _BINDING[head] + 1
    if head in ("|", "‖"):  # it opens as often as it closes, and then the parser finds a factor or an error
        return PRODUCT
    return PRODUCT if _ends_operand(head) else _BINDING.get(head, IFF)


def _grip_from_right(head: str) -> int:
    if head in _SCRIPTS:
        return POWER
    if not head or head in _PAIRS.values() or head in (*_DIVIDERS, r"\dots"):
        return IFF
    return _BINDING.get(head, PRODUCT)
