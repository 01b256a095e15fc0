"""LaTeX as MathML that breaks across lines.

Browsers never break a <math> element, so a long formula becomes several, cut where a typesetter would cut it. The
pieces are converted one by one; they recur all through a derivation, so most are converted only once.
"""

import re
from functools import lru_cache
from html import unescape
from itertools import accumulate

from latex2mathml.converter import convert

from workbench.notation.spellings import ROWS
from workbench.report.prose import glyphs

UNBROKEN = 20  # symbols: what fits on a phone

# From the best place for a break to the worst.
_BREAKS = (
    (r"\implies", r"\iff"),
    (r"\text{ or }", r"\text{ and }"),
    ("=", "<", ">", r"\le", r"\ge", r"\ne", r"\succeq", r"\succ"),
    ("+", "-"),
)
_OPERATORS = "|".join(re.escape(operator) for level in _BREAKS for operator in level)
_FENCE = "(?:[vV]ert|floor|ceil|angle)"  # after \l or \r
_TOKEN = re.compile(
    rf"(?:^| )(?P<operator>{_OPERATORS}) "
    rf"|(?P<open>\\left(?:[(\[.]|\\[A-Za-z]+)|\\l{_FENCE}|\\begin|[(\[{{])"
    rf"|(?P<close>\\right(?:[)\]]|\\[A-Za-z]+)|\\r{_FENCE}|\\end|[)\]}}])"
)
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
        (r'<mn mathvariant="bold">1</mn>', "<mn>\N{MATHEMATICAL BOLD DIGIT ONE}</mn>"),
        (r"<mo>mod</mo>", r'<mo lspace="0.28em" rspace="0.28em">mod</mo>'),
        (r"<mo>·</mo>", r"<mo>⋅</mo>"),
        (r"<m[io]>([⌊⌋⌈⌉|‖⟨⟩])</m[io]>", r'<mo stretchy="false" lspace="0" rspace="0">\1</mo>'),
        (r"<mi>([⟹⟺])</mi>", r'<mo lspace="0.56em" rspace="0.56em" stretchy="false">\1</mo>'),
        (r"<mi>([Α-Ω])</mi>", r'<mi mathvariant="normal">\1</mi>'),
        ('<mo stretchy="true">→', '<mo stretchy="false" mathsize="60%">→'),
        (r"<msubsup>(<mo>[∑∏]</mo>(?:(?!<msubsup>).)*?)</msubsup>", r"<munderover>\1</munderover>"),
        (r"([(\[,=≠≤≥;|‖⟨⌊⌈⟹⟺]</mo>|</mtext>)<mo>−", r'\1<mo form="prefix">−'),
        (r"<mrow>(<m[in]>[^<]*</m[in]>)</mrow>", r"\1"),
        (r' fence="true"', ""),
        ("<mtext>\N{NO-BREAK SPACE}", '<mspace width="0.33em"/><mtext>'),
        ("\N{NO-BREAK SPACE}</mtext>", '</mtext><mspace width="0.33em"/>'),
        ("(?<=[a-z])\N{NO-BREAK SPACE}(?=[a-z])", " "),
    )
]


@lru_cache(maxsize=1 << 14)
def mathml(latex: str) -> str:
    return "".join(f"<math>{run}</math>" for run in _runs(_pieces(latex), 0))


def _pieces(latex: str) -> list[tuple[str, str]]:
    """The formula cut at the operators outside all brackets: each operator, and what follows it."""
    pieces, operator, start, depth = [], "", 0, 0
    for token in _TOKEN.finditer(latex):
        if token.lastgroup != "operator":
            depth += 1 if token.lastgroup == "open" else -1
        elif not depth:
            pieces.append((operator, latex[start : token.start()]))
            operator, start = token["operator"], token.end()
    return [piece for piece in (*pieces, (operator, latex[start:])) if any(piece)]


def _runs(pieces: list[tuple[str, str]], level: int) -> list[str]:
    if len(pieces) == 1 and glyphs(pieces[0][1]) > UNBROKEN and (opened := _opened(*pieces[0])):
        return opened
    if level == len(_BREAKS) or len(pieces) == 1 or sum(glyphs(text) + 2 for _, text in pieces) <= UNBROKEN:
        return ["".join(_operator(operator) + _operand(text) for operator, text in pieces)]
    groups: list[list[tuple[str, str]]] = []
    for piece in pieces:
        if not groups or piece[0] in _BREAKS[level]:
            groups.append([])
        groups[-1].append(piece)
    return [run for group in groups for run in _runs(group, level + 1)]


def _opened(operator: str, latex: str) -> list[str] | None:
    """If the piece is all one long bracket, the runs inside it, between brackets of a fixed size."""
    whole = re.fullmatch(r"\\left\((.*)\\right\)|\((.*)\)", latex)
    if not whole or r"\begin" in latex:
        return None
    inside = whole[1] or whole[2]
    depths = accumulate({"open": 1, "close": -1}.get(str(token.lastgroup), 0) for token in _TOKEN.finditer(inside))
    if min(depths, default=0) < 0:  # as in (a + b)(c + d)
        return None
    runs, size = _runs(_pieces(inside), 0), 'minsize="2.1em"' if whole[1] else 'stretchy="false"'
    runs[0] = f'{_operator(operator)}<mo form="prefix" {size}>(</mo>{runs[0]}'
    runs[-1] += f'<mo form="postfix" {size}>)</mo>'
    return runs


@lru_cache
def _operator(latex: str) -> str:
    return latex and _convert(latex).replace("<mo>", '<mo form="infix">')


@lru_cache(maxsize=1 << 14)
def _operand(latex: str) -> str:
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
