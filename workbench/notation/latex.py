"""Terms as a mathematician would print them, in commands that amsmath, GitHub and MathML converters share."""

import re
import unicodedata

from workbench.kernel.terms import Term
from workbench.notation.grammar import AND, ATOM, COMPARISON, IFF, IMPLIES, NOT, OR, POWER, PRODUCT, SUM
from workbench.notation.names import LETTERS
from workbench.notation.text import as_written, call_parts, chain_links, decimal

_RELATIONS = {"=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_CONNECTIVES = {
    "and": (r"\text{ and }", AND),
    "or": (r"\text{ or }", OR),
    "implies": (r"\implies", IMPLIES),
    "iff": (r"\iff", IFF),
}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_ACCENTS = ("tilde", "bar", "hat", "dot", "vec", "check")
_TALL = re.compile(r"\\(frac|sum|begin|left)")


def to_latex(term: Term) -> str:
    """Mathematics without delimiters around it."""
    return _latex(term, 0, frozenset())


def name_latex(name: str) -> str:
    r"""`lambda_tilde_MF` as `\tilde{\lambda}_{\mathrm{MF}}`, and `K0` as `K_{0}`."""
    first, *parts = name.rstrip("'").split("_")
    if numbered := re.fullmatch(r"(\D+)(\d+)", first):
        first, parts = numbered[1], [numbered[2], *parts]
    text = _word(first)
    for accent in (part for part in parts if part in _ACCENTS):
        text = rf"\{accent}{{{text}}}"
    subscript = ",".join(_word(part) for part in parts if part not in _ACCENTS)
    return text + (subscript and f"_{{{subscript}}}") + "'" * name.count("'")


def _word(word: str) -> str:
    if word in LETTERS.values():
        return f"\\{word}"
    text = "".join(map(_letter, word)).rstrip()
    return text if len(word) == 1 or word.isdigit() else rf"\mathrm{{{text}}}"


def _letter(letter: str) -> str:
    if letter in LETTERS:
        return f"\\{LETTERS[letter]} "
    if letter.isascii() and letter.isalnum():
        return letter
    plain, description = unicodedata.normalize("NFKC", letter), unicodedata.name(letter, "")
    for style, command in (("DOUBLE-STRUCK CAPITAL", "mathbb"), ("SCRIPT CAPITAL", "mathcal"), ("BOLD", "mathbf")):
        if style in description and plain.isascii():
            return rf"\{command}{{{plain}}}"
    return rf"\text{{{letter if letter.isalpha() else '?'}}}"


def _fence(text: str, left: str = "(", right: str = ")") -> str:
    if left != "(":
        text = f" {text} "
    return rf"\left{left}{text}\right{right}" if _TALL.search(text) else f"{left}{text}{right}"


def _latex(term: Term, level: int, bound: frozenset[str]) -> str:
    """In brackets, unless the term binds at least as tightly as `level`."""
    text, own = _bare(as_written(term), bound)
    return text if own >= level else _fence(text)


def _list(terms: tuple[Term, ...], bound: frozenset[str]) -> str:
    return _fence(", ".join([_latex(term, 0, bound) for term in terms]))


def _bare(term: Term, bound: frozenset[str]) -> tuple[str, int]:
    op, args = term.op, term.args
    if links := chain_links(term):
        rest = [f" {_RELATIONS[link.op]} {_latex(link.args[1], COMPARISON, bound)}" for link in links]
        return _latex(links[0].args[0], COMPARISON, bound) + "".join(rest), COMPARISON
    match op:
        case "num":
            return str(decimal(term.value)), ATOM
        case "int" | "real":
            return name_latex(term.value), ATOM
        case "and" | "or" if not args:
            return r"\text{true}" if op == "and" else r"\text{false}", ATOM
        case "and" | "or" | "implies" | "iff":
            # Readers do not rank "and" against "or", nor one arrow against another.
            word, level = _CONNECTIVES[op]
            return f" {word} ".join([_latex(arg, NOT if level >= OR else OR, bound) for arg in args]), level
        case "not":
            return rf"\neg {_latex(args[0], ATOM, bound)}", NOT
        case "even" | "odd" | "defined":
            return rf"{_latex(args[0], SUM, bound)} \text{{ is {op}}}", COMPARISON
        case "neg":
            return f"-{_latex(args[0], PRODUCT, bound)}", SUM
        case "+":
            return _addition(args, bound), SUM
        case "*":
            return _product(args, bound), PRODUCT
        case "/":
            return rf"\frac{{{_latex(args[0], 0, bound)}}}{{{_latex(args[1], 0, bound)}}}", POWER
        case "mod":
            return rf"{_latex(args[0], POWER, bound)} \bmod {_latex(args[1], POWER, bound)}", COMPARISON
        case "^":
            base = _latex(args[0], ATOM, bound)
            base = _fence(base) if base.endswith("'") else base
            return f"{base}^{{{_latex(args[1], 0, bound)}}}", POWER
        case "sqrt":
            return rf"\sqrt{{{_latex(args[0], 0, bound)}}}", POWER
        case "gap":  # in the certificates of sums
            return rf"\mathrm{{gap}}{_list(args, bound)}", ATOM
        case "min" | "max":
            return f"\\{op}{_list(args, bound)}", ATOM
        case "if":
            return _cases(term, bound), COMPARISON
        case "sum":
            index, low, high = (_latex(arg, 0, bound) for arg in args[:3])
            return rf"\sum_{{{index} = {low}}}^{{{high}}} {_latex(args[3], PRODUCT, bound | {args[0].value})}", PRODUCT
        case "call":
            written, changed = call_parts(term, bound)
            text = name_latex(term.value.name) + (_list(written, bound) if written else "")
            values = ", ".join([f"{name_latex(name)} = {_latex(arg, 0, bound)}" for name, arg in changed.items()])
            return (rf"\left. {text} \right\rvert_{{{values}}}", PRODUCT) if changed else (text, ATOM)
    return _fence(_latex(args[0], 0, bound), *_FENCES[op]), ATOM


def _addition(summands: tuple[Term, ...], bound: frozenset[str]) -> str:
    text = ""
    for count, summand in enumerate(map(as_written, summands), 1):
        sign, operand = ("-", summand.args[0]) if summand.op == "neg" else ("+", summand)
        piece = _latex(operand, PRODUCT, bound)
        if count < len(summands) and _ends_in_sum(operand) and not _ends_in_sum(summands[count]):
            piece = _fence(piece)  # or the next summand would seem to stand under the sign
        text += f" {sign} {piece}" if text else sign.strip("+") + piece
    return text


def _ends_in_sum(term: Term) -> bool:
    return term.op == "sum" or (term.op in ("*", "neg") and _ends_in_sum(term.args[-1]))


def _product(factors: tuple[Term, ...], bound: frozenset[str]) -> str:
    text, previous = "", None
    for count, factor in enumerate(map(as_written, factors), 1):
        # A sum's sign reaches to the end of the product, so only the last factor may go without brackets.
        piece = _latex(factor, PRODUCT if factor.op == "sum" and count == len(factors) else POWER, bound)
        if factor.op == "sum" and count == len(factors):
            text += " " if text else ""
        elif previous is not None:
            # Without a dot, these would read as one numeral, a mixed number, or a function's argument.
            numeral = piece[0].isdigit() or (factor.op == "/" and previous.op in ("num", "/"))
            applied = previous.op == "call" and not previous.value.shown and previous.value.body is None
            text += r" \cdot " if numeral or (applied and piece.startswith(("(", r"\left("))) else " "
        text, previous = text + piece, factor
    return text


def _cases(term: Term, bound: frozenset[str]) -> str:
    rows = []
    while term.op == "if":
        condition, value, term = term.args
        rows.append(rf"{_latex(value, 0, bound)} & \text{{if }} {_latex(condition, 0, bound)}")
    rows.append(rf"{_latex(term, 0, bound)} & \text{{otherwise}}")
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
