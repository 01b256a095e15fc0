"""Text to tokens. Every way of spelling a symbol or a name ends here: the parser sees one."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from workbench.notation.errors import NotationError
from workbench.notation.limits import MAX_DIGITS, MAX_LENGTH
from workbench.notation.names import KEYWORDS
from workbench.notation.spellings import RESERVED


class Token(NamedTuple):
    """`text` is the standard spelling of what stands at `start:end` in the source. Keywords are symbols."""

    kind: Literal["number", "name", "symbol", "end"]
    text: str
    start: int
    end: int


_SPELLINGS = {
    "-": "− – ‐ ‑",
    "*": "· ⋅ × ∗ ∙",
    "/": "÷ ∕ ⁄",
    "^": "**",
    "=": "==",
    "!=": "≠ <>",
    "<=": "≤ ≦ ⩽",
    ">=": "≥ ≧ ⩾",
    ":=": "≔",
    "±": "+/- +/−",
    "‖": "∥",
    "⟨": "\u2329 \u3008",
    "⟩": "\u232a \u3009",
    "not": "¬",
    "and": "∧ &&",
    "or": "∨",
    "implies": "=> ==> -> ⇒ ⟹ →",
    "iff": "<=> <==> <-> ⇔ ⟺ ↔",
}
SYMBOLS = {symbol: symbol for symbol in "+-*/^%=<>()[]{},|⌊⌋⌈⌉√!;:⊙⊘⊤"} | {
    spelling: symbol
    for symbol, spellings in _SPELLINGS.items()
    for spelling in (*spellings.split(), symbol)
    if spelling not in KEYWORDS
}
_HINTS = {
    "&": "write 'and'",
    "//": "write floor(a/b)",
    "_": "a subscript follows a name, and is letters or digits: H_0, H_{10}",
    ".": "a decimal point needs a digit after it, and a product is written with *",
    "≡": "write mod(a - b, n) = 0",
    "∣": "write mod(b, a) = 0 for 'a divides b', and abs(x) for a size",
}

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵃᵇᶜᵈʲᵏᵐᵖʳˣʸᵀ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_PRIMES = {"'": "'", "′": "'", "’": "'", "″": "''"}
_LETTER = rf"[^\W\d_{_RAISED}{_LOWERED}]"
_PLAIN = rf"(?:{_LETTER}|[0-9])"
_PRIME = f"[{''.join(_PRIMES)}]"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\ufeff\u200b\u2061\u2062]+)
    |(?P<number>[0-9]*\.[0-9]+|[0-9]+)
    |(?P<name>{_LETTER}{_PLAIN}*(?:{_PRIME}|_{_PLAIN}+|_\{{\s*{_PLAIN}+\s*\}}|[{_LOWERED}]+)*)
    |(?P<raised>[{_RAISED}]+)
    |(?P<symbol>(?!//)(?:{"|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True)))}))
    |(?P<stray>//|.)""",
    re.VERBOSE,
)
_DOUBLE_SIGN = re.compile(r"(?<![^\s=(])\+[-−]")  # as in x = +-1 or a +- b; a+-b is how programs write a - b
_SCIENTIFIC = re.compile(r"([eE])([-+−]?[0-9]+)")


def tokenise(source: str) -> list[Token]:
    """The tokens of a formula, the last of kind `end`."""
    if len(source) > MAX_LENGTH:
        raise NotationError(f"the formula is longer than {MAX_LENGTH:,} characters", source, MAX_LENGTH)
    end = len(source.rstrip())
    return [*(token for match in _TOKEN.finditer(source) for token in _read(match)), Token("end", "", end, end)]


def _read(match: re.Match[str]) -> Iterator[Token]:
    text, source, (start, end) = match[0], match.string, match.span()
    match match.lastgroup:
        case "number":
            _check_number(text, source, start)
            yield Token("number", text, start, end)
        case "name":
            for offset, character in enumerate(text, start):
                if unicodedata.category(character) in ("No", "Nl", "Lm") and character not in _LOWERED:
                    raise NotationError(f"{character!r} is not part of the notation", source, offset)
            yield Token("symbol" if text in KEYWORDS else "name", _standard_name(text), start, end)
        case "symbol":
            if _DOUBLE_SIGN.match(source, start):
                raise NotationError("'+-' may mean either sign: write ± or +/-, or put a space between", source, start)
            yield Token("symbol", SYMBOLS[text], start, end)
        case "raised":
            if re.compile(rf"\s*(\^|\*\*|[{_RAISED}])").match(source, end):
                raise NotationError("a power of a power needs brackets", source, end)
            try:
                exponent = tokenise(unicodedata.normalize("NFKC", text))[:-1]
            except NotationError as error:
                raise NotationError(error.cause, source, start + error.offset) from None
            yield from (Token("symbol", symbol, start, start) for symbol in "^{")
            yield from (token._replace(start=start + token.start, end=start + token.end) for token in exponent)
            yield Token("symbol", "}", end, end)
        case "stray":
            hint = f": {_HINTS[text]}" if text in _HINTS else ""
            raise NotationError(f"{text!r} is not part of the notation{hint}", source, start)


def _check_number(text: str, source: str, start: int) -> None:
    end = start + len(text)
    if len(text) > MAX_DIGITS:
        raise NotationError(f"the number has more than {MAX_DIGITS:,} digits", source, start)
    if re.match("0[0-9]", text):
        raise NotationError("write numbers without leading zeros or thousands separators", source, start)
    if text == "0" and source[end : end + 1].isalpha():
        raise NotationError("numbers are decimal; for a product write 0*...", source, start)
    if match := _SCIENTIFIC.match(source, end):
        product = f", or {text}*{match[0]} for a product" if not match[2].isdigit() else ""
        raise NotationError(f"'{text}{match[0]}' is ambiguous: write {text}*10^({match[2]}){product}", source, start)


def is_name(text: str) -> bool:
    """Whether the text is one name, spelled as the parser would spell it."""
    try:
        return [token[:2] for token in tokenise(text)][:-1] == [("name", text)] and text not in RESERVED
    except NotationError:
        return False


def _standard_name(text: str) -> str:
    """Subscripts after an underscore, and primes last: `H′₀` and `H_{0}'` are both `H_0'`."""
    if text.isascii() and text.isalnum():
        return text
    primes = "".join(_PRIMES.get(character, "") for character in text)
    text = re.sub(rf"[{_LOWERED}]+", r"_\g<0>", re.sub(rf"[{{}}\s]|{_PRIME}", "", text))
    return "".join(map(_standard_letter, text)) + primes


def _standard_letter(letter: str) -> str:
    # Text copied from a PDF has italic letters. Bold and script letters stay apart: authors mean them to.
    plain = letter in _LOWERED + "µℎ\u2126" or unicodedata.name(letter, "").startswith("MATHEMATICAL ITALIC")
    return unicodedata.normalize("NFKC", letter) if plain else letter
