"""LaTeX as MathML that breaks across lines.

Chromium never breaks a <math> element, so a long formula becomes several, cut where a typesetter would cut it. The
pieces are converted one by one; they recur all through a derivation, so most are converted only once.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from html import unescape
from typing import NamedTuple

from latex2mathml.converter import convert

from workbench.notation.latex import fenced
from workbench.notation.spellings import ROWS
from workbench.report.prose import glyphs

UNBROKEN = 20  # symbols: what fits on a phone
WIDEST_FRACTION = 26  # symbols above or below the bar, where they are smaller

# From the best place for a break to the worst.
_BREAKS = (
    ("",),  # after a colon or a comma
    (r"\implies", r"\iff"),
    (r"\text{ or }", r"\text{ and }"),
    ("=", "<", ">", r"\le", r"\ge", r"\ne", r"\succeq", r"\succ"),
    ("+", "-"),
    (r"\odot", r"\oslash", r"\otimes", r"\cdot"),
)
_OPERATORS = "|".join(re.escape(operator) for level in _BREAKS for operator in level if operator)
_FENCE = "(?:[vV]ert|floor|ceil|angle)"  # after \l or \r
_TOKEN = re.compile(
    rf"(?:^| )(?P<operator>{_OPERATORS}) "
    r"|(?P<pause>(?<=[:,]) )"
    rf"|(?P<open>\\left(?:[(\[.]|\\[A-Za-z]+)|\\l{_FENCE}|\\begin|[(\[{{])"
    rf"|(?P<close>\\right(?:[)\]]|\\[A-Za-z]+)|\\r{_FENCE}|\\end|[)\]}}])"
)
_SCRIPTS = re.compile(r"^(?:[_^]\{(?:[^{}]|\{[^{}]*\})*\})*")
_CASES = re.compile(
    r"(.*?)(\\left\()?\\begin\{cases\} (.*) \\end\{cases\}(?(2)\\right\))"
)  # after factors or sums, if any
_BRACKETS = {"(": ("(", ")"), "[": ("[", "]"), r"\lVert": ("‖", "‖"), r"\lvert": ("|", "|"), r"\langle": ("⟨", "⟩")}
_SMALL_LEFT = re.compile(rf"(?<!\\left)([(\[]|\\l{_FENCE})")
_SMALL_RIGHT = re.compile(rf"(?<!\\right)([)\]]|\\r{_FENCE})")
# TeX leaves a thin space between a factor and the name of a function. MathML Core does not.
_NAMES = "|".join(re.escape(row.latex) for row in ROWS if row.arity[0] and "{0}" not in row.latex and row.arity[0] < 3)
_BEFORE_NAME = re.compile(rf"((?<![\\A-Za-z])[A-Za-z]|[0-9)\]}}!']) (?=(?:{_NAMES})(?![A-Za-z]))")

# Where the converter's output is not what MathML Core, which browsers implement, needs to look like TeX.
_MENDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r'<mo(?: movablelimits="true")?>(min|max|gcd|det|Pr)</mo>', r"<mi>\1</mi>"),
        # A binomial takes its exponent as a whole.
        (r'<mo minsize="[.0-9]+em" maxsize="[.0-9]+em">\(</mo>(?=<mfrac)', "<mrow><mo>(</mo>"),
        (r'(?<=</mfrac>)<mo minsize="[.0-9]+em" maxsize="[.0-9]+em">\)</mo>', "<mo>)</mo></mrow>"),
        (r"<mi>([:⪰])</mi>", r"<mo>\1</mo>"),
        (r"<mo>:</mo>(?=<mo>,|</mrow>)", '<mo lspace="0" rspace="0">:</mo>'),  # a whole row or column
        ("<mo>:</mo>", '<mo lspace="0.17em" rspace="0.44em">:</mo>'),
        ("<mo>,</mo>$", '<mo rspace="0.17em">,</mo>'),
        ("<mo>([⊙⊘⊗])</mo>", r'<mo lspace="0.22em" rspace="0.22em">\1</mo>'),
        ("<mo>([⋆∇/])</mo>", r'<mo stretchy="false" lspace="0" rspace="0">\1</mo>'),
        (r'<mn mathvariant="bold">1</mn>', "<mn>\N{MATHEMATICAL BOLD DIGIT ONE}</mn>"),
        (r"<mo>mod</mo>", r'<mo lspace="0.28em" rspace="0.28em">mod</mo>'),
        (r"<mo>·</mo>", r"<mo>⋅</mo>"),
        (r"<m[io]>([⌊⌋⌈⌉|‖⟨⟩])</m[io]>", r'<mo stretchy="false" lspace="0" rspace="0">\1</mo>'),
        (r"<mi>([⟹⟺])</mi>", r'<mo lspace="0.56em" rspace="0.56em" stretchy="false">\1</mo>'),
        (r"<mi>([Α-Ω])</mi>", r'<mi mathvariant="normal">\1</mi>'),
        ('<mo stretchy="true">→', '<mo stretchy="false" mathsize="60%">→'),
        (r"<msubsup>(<mo>[∑∏]</mo>(?:(?!<msubsup>).)*?)</msubsup>", r"<munderover>\1</munderover>"),
        (r"([(\[,=≠≤≥;|‖⟨⌊⌈⟹⟺]</mo>|</mtext>|<mtd>)<mo>−", r'\1<mo form="prefix">−'),
        (r"<mrow>(<m[in]>[^<]*</m[in]>)</mrow>", r"\1"),
        (r' fence="true"', ""),
        ("<mtext>\N{NO-BREAK SPACE}", '<mspace width="0.33em"/><mtext>'),
        ("\N{NO-BREAK SPACE}</mtext>", '</mtext><mspace width="0.33em"/>'),
        ("(?<=[a-z])\N{NO-BREAK SPACE}(?=[a-z])", " "),
    )
]


@lru_cache(maxsize=1 << 14)
def mathml(latex: str) -> str:
    first, *others = _broken(_pieces(latex), 0, _part).split("<math>")
    # Firefox needs to be told where a line may break, since the stylesheet has to forbid it inside a <math>.
    return first + "<wbr/>".join(f"<math>{other}" for other in others)


def _inner(latex: str) -> str:
    """Of what stands in brackets. It is not put in parts, which would keep the brackets from being glued to it."""
    return _broken(_pieces(latex), 0, str)


def _part(markup: str) -> str:
    """The stylesheet has a line break before such a part sooner than inside it."""
    return f"<formula-part>{markup}</formula-part>" if markup.count("<math>") > 1 and "<span" not in markup else markup


def _pieces(latex: str) -> list[tuple[str, str]]:
    """The formula cut at the operators outside all brackets: each operator, and what follows it."""
    pieces, operator, start, depth = [], "", 0, 0
    for token in _TOKEN.finditer(latex):
        if token.lastgroup in ("open", "close"):
            depth += 1 if token.lastgroup == "open" else -1
        elif not depth:
            pieces.append((operator, latex[start : token.start()]))
            operator, start = token["operator"] or "", token.end()
    return [piece for piece in (*pieces, (operator, latex[start:])) if any(piece)]


def _broken(pieces: list[tuple[str, str]], level: int, part: Callable[[str], str]) -> str:
    """With a chance to break before each operator of this level in `_BREAKS`, and of later ones where need be."""
    if len(pieces) == 1 and glyphs(pieces[0][1]) > UNBROKEN:
        operator, latex = pieces[0]
        if markup := _cases(latex) or _fraction(latex) or _opened(latex) or _product(latex):
            return _glued(_math(_operator(operator)), markup)
    if level == len(_BREAKS) or len(pieces) == 1 or sum(glyphs(text) + 2 for _, text in pieces) <= UNBROKEN:
        return _math("".join(_operator(operator) + _operand(text) for operator, text in pieces))
    groups: list[list[tuple[str, str]]] = []
    for piece in pieces:
        if not groups or piece[0] in _BREAKS[level]:
            groups.append([])
        groups[-1].append(piece)
    parts = [_broken(group, level + 1, part) for group in groups]
    if parts[1:] and len(groups[0]) == 1 and glyphs(pieces[0][1]) <= 3 and not pieces[0][0]:  # a lone letter
        parts[:2] = [_glued(*parts[:2])]
    return "".join(map(part, parts)) if parts[1:] else parts[0]


def _math(content: str) -> str:
    return content and f"<math>{content}</math>"


def _glued(*parts: str) -> str:
    """With no break where the parts meet."""
    return "\0".join(filter(None, parts)).replace("</math>\0<math>", "").replace("\0", "")


def _either(latex: str, narrow: str) -> str:
    """The formula whole, and a form of it that the stylesheet shows instead on a narrow screen."""
    return f'<span class="wide">{_math(_operand(latex))}</span><span class="narrow" hidden="">{narrow}</span>'


def _cases(latex: str) -> str | None:
    """A definition by cases, with each condition under its value."""
    if latex.count(r"\begin") != 1 or not (cases := _CASES.fullmatch(latex)):
        return None
    cells = "".join(f"<span>{_inner(cell)}</span>" for cell in re.split(r" & | \\\\ ", cases[3]))
    return _either(latex, f'{_inner(cases[1].rstrip())}<span class="cases">{cells}</span>')


def _fraction(latex: str) -> str | None:
    """A wide fraction, with a slash."""
    brackets = list(_brackets(latex))
    if len(brackets) != 2 or brackets[0].before not in (r"\frac", r"-\frac") or brackets[1].after:
        return None
    parts = [bracket.inside for bracket in brackets]
    if max(map(glyphs, parts)) <= WIDEST_FRACTION:
        return None
    top, bottom = (part if part.isalnum() else fenced(part) for part in parts)
    sign = brackets[0].before.removesuffix(r"\frac")
    return _either(latex, _inner(sign + top) + _glued(_math(_operand("/")), _inner(bottom)))


class _Bracket(NamedTuple):
    before: str
    opening: str
    inside: str
    after: str


def _brackets(latex: str) -> Iterator[_Bracket]:
    """The outermost ones, and the outermost groups in braces. None, if the formula has a matrix."""
    opened: list[re.Match[str]] = []
    for token in () if r"\begin" in latex else _TOKEN.finditer(latex):
        if token.lastgroup == "open":
            opened.append(token)
        elif token.lastgroup == "close" and opened:
            first = opened.pop()
            if not opened:
                inside = latex[first.end() : token.start()].strip()
                yield _Bracket(latex[: first.start()], first[0], inside, latex[token.end() :])


def _opened(latex: str) -> str | None:
    """With breaks inside its longest bracket, which then has a fixed size, and after it."""
    brackets = [bracket for bracket in _brackets(latex) if bracket.opening.removeprefix(r"\left") in _BRACKETS]
    if not brackets:
        return None
    before, opening, inside, after = max(brackets, key=lambda bracket: glyphs(bracket.inside))
    if (inner := _inner(inside)).count("<math>") == 1:
        return None
    left, right = _BRACKETS[opening.removeprefix(r"\left")]
    look = 'lspace="0" rspace="0" ' + ('minsize="2.1em"' if opening.startswith(r"\left") else 'stretchy="false"')
    rest = _SCRIPTS.sub("", after)
    closing = _convert("?" + after.removesuffix(rest))  # with its exponent
    closing = closing.replace("<mo>?</mo>", f'<mrow><mo form="postfix" {look}>{right}</mo></mrow>', 1)
    whole = _glued(_math(f'<mrow><mo form="prefix" {look}>{left}</mo></mrow>'), inner, _math(closing))
    is_factor = before.endswith(" ") and glyphs(before) > UNBROKEN / 3  # and no function's name
    return (_inner(before.rstrip()) + whole if is_factor else _glued(_inner(before), whole)) + _inner(rest.lstrip())


def _product(latex: str) -> str | None:
    """With a break between two factors, near its middle."""
    spaces = (match.start() for match in re.finditer(" ", latex))
    hidden = [range(len(bracket.before), len(latex) - len(bracket.after)) for bracket in _brackets(latex)]
    cuts = [at for at in spaces if not any(at in span for span in hidden)]
    if not cuts or r"\begin" in latex or r"\text" in latex:
        return None
    cut = min(cuts, key=lambda at: abs(2 * at - len(latex)))
    return _inner(latex[:cut]) + _inner(latex[cut + 1 :])


@lru_cache
def _operator(latex: str) -> str:
    return latex and _convert(latex).replace("<mo>", '<mo form="infix">')


@lru_cache(maxsize=1 << 14)
def _operand(latex: str) -> str:
    if not latex:
        return ""
    # In a group of its own, a bracket takes its exponent as a whole, and a leading minus is a sign.
    grouped = _SMALL_RIGHT.sub(r"\1}", _SMALL_LEFT.sub(r"{\1", latex))
    grouped = grouped.replace(r"\begin{bmatrix}", r"{\begin{bmatrix}").replace(r"\end{bmatrix}", r"\end{bmatrix}}")
    grouped = _BEFORE_NAME.sub(r"\1 \\, ", grouped)
    return _convert(f"{{{grouped}}}" if latex.startswith("-") else grouped)


def _convert(latex: str) -> str:
    markup = convert(latex).partition("<mrow>")[2].removesuffix("</mrow></math>")
    markup = re.sub(r"&#x\w+;", lambda code: _character(code[0]), markup)
    for pattern, replacement in _MENDS:
        markup = pattern.sub(replacement, markup)
    return markup


@lru_cache(maxsize=1 << 10)
def _character(reference: str) -> str:
    return {"<": "&lt;", ">": "&gt;", "&": "&amp;"}.get(character := unescape(reference), character)
