"""Terms as a mathematician would print them, in commands that amsmath, GitHub and MathML converters share."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import Term
from workbench.notation.grammar import AND, ATOM, COMPARISON, IFF, IMPLIES, NOT, OR, POWER, PRODUCT, SUM
from workbench.notation.names import LETTERS
from workbench.notation.overloading import written
from workbench.notation.spellings import BY_OPERATOR
from workbench.notation.text import (
    as_written,
    block_lines,
    call_parts,
    chain_links,
    decimal,
    function_arguments,
    operands,
    sign_of,
    written_indices,
)

_RELATIONS = {"=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_CONNECTIVES = {
    "and": (r"\text{ and }", AND),
    "or": (r"\text{ or }", OR),
    "implies": (r"\implies", IMPLIES),
    "iff": (r"\iff", IFF),
}
_ENTRYWISE = {"⊙": r"\odot", "⊘": r"\oslash"}
_ACCENTS = ("tilde", "bar", "hat", "dot", "vec", "check")
_TALL = re.compile(r"\\(frac|binom|sum|prod|begin|left)")
_FENCED = re.compile(r"(.*?)(\[|\\l[A-Za-z]+) ?(\{0\}.*?) ?(\]|\\r[A-Za-z]+)")  # a template whose brackets can grow
_PRIME, _STAR = "'", r"^{\star}"
_MAX_COLUMNS = 10  # of amsmath's bmatrix


def to_latex(term: Term) -> str:
    """Mathematics without delimiters around it."""
    return _latex(term, 0, frozenset())


def name_latex(name: str) -> str:
    r"""`lambda_tilde_MF` as `\tilde{\lambda}_{\mathrm{MF}}`, and `K0` as `K_{0}`."""
    if entry := re.fullmatch(r"(.+)\[(\d+, \d+)\]", name):  # as the kernel writes a matrix out
        matrix = name_latex(entry[1])
        return f"{fenced(matrix) if _has_script(matrix) else matrix}_{{{entry[2]}}}"
    if name.endswith("_star") and not name.endswith("_star_star"):
        return name_latex(name.removesuffix("_star")) + _STAR
    first, *parts = name.rstrip("'").split("_")
    if numbered := re.fullmatch(r"(\D+)(\d+)", first):
        first, parts = numbered[1], [numbered[2], *parts]
    text = _word(first)
    for accent in (part for part in parts if part in _ACCENTS):
        text = rf"\{accent}{{{text}}}"
    subscript = ",".join(_word(part) for part in parts if part not in _ACCENTS)
    return text + (subscript and f"_{{{subscript}}}") + "'" * name.count("'")


def _has_script(name: str) -> bool:
    return "_" in name or name.endswith((_PRIME, _STAR))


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


def fenced(text: str, left: str = "(", right: str = ")") -> str:
    """In brackets that grow if the text is tall."""
    if left.startswith("\\"):
        text = f" {text} "
    return rf"\left{left}{text}\right{right}" if _TALL.search(text) else f"{left}{text}{right}"


def _latex(term: Term, level: int, bound: frozenset[str]) -> str:
    """In brackets, unless the term binds at least as tightly as `level`."""
    text, own = _bare(as_written(term), bound)
    return text if own >= level else fenced(text)


def _list(terms: Sequence[Term], bound: frozenset[str]) -> str:
    return ", ".join([_latex(term, 0, bound) for term in terms])


def _bare(term: Term, bound: frozenset[str]) -> tuple[str, int]:
    op, args = written(term)
    if links := chain_links(term):
        rest = [f" {_RELATIONS[sign_of(link)]} {_latex(operands(link)[1], COMPARISON, bound)}" for link in links]
        return _latex(operands(links[0])[0], COMPARISON, bound) + "".join(rest), COMPARISON
    if term.operator.variable:
        return name_latex(term.value), ATOM
    if term.operator.unrolled:
        return _over_range(term, bound)
    match op:
        case "num":
            return str(decimal(term.value)), ATOM
        case "and" | "or" if not args:
            return r"\text{true}" if op == "and" else r"\text{false}", ATOM
        case "and" | "or" | "implies" | "iff":
            # Readers do not rank "and" against "or", nor one arrow against another.
            word, level = _CONNECTIVES[op]
            return f" {word} ".join([_latex(arg, NOT if level >= OR else OR, bound) for arg in args]), level
        case "not":
            return rf"\neg {_latex(args[0], ATOM, bound)}", NOT
        case "neg":
            return f"-{_latex(args[0], PRODUCT, bound)}", SUM
        case "+":
            return _addition(args, bound), SUM
        case "*":
            return _product(args, bound), PRODUCT
        case "/":
            return rf"\frac{{{_latex(args[0], 0, bound)}}}{{{_latex(args[1], 0, bound)}}}", POWER
        case "⊙" | "⊘":
            return f" {_ENTRYWISE[op]} ".join([_latex(arg, POWER, bound) for arg in args]), SUM
        case "^":
            return _power(args[0], args[1], bound), POWER
        case "e^":
            return f"e^{{{_latex(args[0], 0, bound)}}}", POWER
        case "transpose":
            return _raised(args[0], r"\top", bound), POWER
        case "if":
            return _cases(term, bound), COMPARISON
        case "diff" | "grad":
            return _derivative(term, bound), PRODUCT
        case "call":
            shown, changed = call_parts(term, bound)
            text = name_latex(term.value.name) + (fenced(_list(shown, bound)) if shown else "")
            return (_where(text, changed, bound), PRODUCT) if changed else (text, ATOM)
        case "drawn":
            return name_latex(args[0].value), ATOM
        case "member" | "entry" | "row" | "column":
            return _indexed(term, bound), ATOM
        case "above" | "beside":
            return _block(block_lines(term), bound), ATOM
        case "O":
            return "O", ATOM
    return _function(term, bound)


def _function(term: Term, bound: frozenset[str]) -> tuple[str, int]:
    """By its row's template, whose form says how tightly it binds."""
    op, args = sign_of(term), function_arguments(term)
    if op not in BY_OPERATOR or (op == "abs" and term.sort == MATRIX):  # bars would be a determinant or a norm
        return rf"\mathrm{{{op}}}{fenced(_list(args, bound))}", ATOM
    row = BY_OPERATOR[op]
    if "{0}" not in (template := row.latex):
        # Authors also write log x without brackets, so in log(x)^2 the exponent may belong to x.
        level = POWER if row.arity == (1, 1) and not row.needs else ATOM
        return template + (fenced(_list(args, bound)) if args else ""), level

    def filled(text: str, level: int) -> str:
        return text.format(*[_latex(arg, level, bound) for arg in args])

    if template.startswith("{0} "):  # a predicate, or a sign between two operands
        return filled(template, SUM if term.boolean else POWER), COMPARISON
    if template.startswith("{0}"):
        return filled(template, ATOM), POWER
    if form := _FENCED.fullmatch(template):
        name, left, inside, right = form.groups()
        return name.format() + fenced(filled(inside, 0), left, right), ATOM
    return filled(template, 0), POWER if op == "sqrt" else ATOM  # an exponent would seem to stand under the root


def _raised(base: Term, exponent: str, bound: frozenset[str]) -> str:
    text = _latex(base, ATOM, bound)
    # Bare, A_{i, j}^{-1} may be an entry of the inverse, and A_{i, j}^{T} one of the transpose.
    is_doubtful = base.op == "entry" and len(written_indices(base)) == 2 and (exponent[0] == "-" or exponent == "T")
    return f"{fenced(text) if is_doubtful or text.endswith((_PRIME, _STAR)) else text}^{{{exponent}}}"


def _power(base: Term, exponent: Term, bound: frozenset[str]) -> str:
    row, raised = BY_OPERATOR.get(base.op), _latex(exponent, 0, bound)
    if row and row.takes_exponent and raised.isdecimal() and int(raised) > 1:
        return f"{row.latex}^{{{raised}}}{fenced(_list(base.args, bound))}"
    return _raised(base, raised, bound)


def _addition(summands: tuple[Term, ...], bound: frozenset[str]) -> str:
    text = ""
    for count, summand in enumerate(map(as_written, summands), 1):
        sign, operand = ("-", operands(summand)[0]) if sign_of(summand) == "neg" else ("+", summand)
        piece = _latex(operand, PRODUCT, bound)
        if count < len(summands) and _ends_in_binder(operand) and not _ends_in_binder(summands[count]):
            piece = fenced(piece)  # or the next summand would seem to stand under the sign
        text += f" {sign} {piece}" if text else sign.strip("+") + piece
    return text


def _ends_in_binder(term: Term) -> bool:
    return bool(term.operator.unrolled) or (sign_of(term) in ("*", "neg") and _ends_in_binder(operands(term)[-1]))


def _product(factors: tuple[Term, ...], bound: frozenset[str]) -> str:
    text, previous = "", None
    for count, factor in enumerate(map(as_written, factors), 1):
        # The sign of a sum or a derivative reaches to the end of the product, so only the last may go without brackets.
        is_open = count == len(factors) and sign_of(factor) in ("sum", "prod", "diff", "grad")
        piece = _latex(factor, PRODUCT if is_open else POWER, bound)
        if previous is not None:
            # Without a dot, these would read as one numeral, a mixed number, or a function's argument.
            numeral = piece[0].isdigit() or (sign_of(factor) == "/" and sign_of(previous) in ("num", "/"))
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


def _over_range(binder: Term, bound: frozenset[str]) -> tuple[str, int]:
    sign, inner = BY_OPERATOR[sign_of(binder)].latex, bound | {binder.args[0].value}
    index, first, last = (_latex(arg, 0, bound) for arg in binder.args[:3])
    if binder.boolean:
        return rf"{sign} {index} \in \{{{first}, \ldots, {last}\}} : {_latex(binder.args[3], 0, inner)}", IFF
    return f"{sign}_{{{index} = {first}}}^{{{last}}} {_latex(binder.args[3], PRODUCT, inner)}", PRODUCT


def _where(text: str, values: Mapping[str, Term], bound: frozenset[str]) -> str:
    equations = ", ".join([f"{name_latex(name)} = {_latex(value, 0, bound)}" for name, value in values.items()])
    return rf"\left. {text} \right\rvert_{{{equations}}}"


def _derivative(term: Term, bound: frozenset[str]) -> str:
    x, at, body = term.args
    name, order = name_latex(x.value), 1
    takes_exponent = not name.endswith((_PRIME, _STAR))
    while takes_exponent and term.op == body.op == "diff" and body.args[:2] == (x, x):
        body, order = body.args[2], order + 1
    raised = f"^{{{order}}}" if order > 1 else ""
    d = r"\partial" if any(v is not x and (v.op != "int" or v.value == "d") for v in body.free) else "d"
    sign = rf"\nabla_{{{name}}}" if term.op == "grad" else rf"\frac{{{d}{raised}}}{{{d} {name}{raised}}}"
    in_place = at.operator.variable and at.value == x.value
    operand = _latex(body, POWER, bound - {x.value} if in_place else bound)
    text = rf"{sign} \, {operand}" if operand.startswith(r"\frac") else f"{sign} {operand}"  # or their bars would join
    return text if in_place else _where(text, {x.value: at}, bound)


def _indexed(term: Term, bound: frozenset[str]) -> str:
    """A member of a sequence, or a part of a matrix. TeX sets no second subscript, nor an exponent after a prime."""
    whole = term.args[0]
    base = _latex(whole, 0, bound)
    indices = ", ".join([_latex(index, 0, bound) if index else ":" for index in written_indices(term)])
    is_name = whole.operator.variable or (whole.op == "call" and not whole.value.shown)
    if whole.op == "above" or (is_name and not _has_script(base)):
        return f"{base}_{{{indices}}}"
    return base + fenced(indices) if term.op == "member" else f"{fenced(base)}_{{{indices}}}"


def _block(lines: Sequence[Sequence[Term]], bound: frozenset[str]) -> str:
    def entry(term: Term) -> str:
        """A fraction of numerals stays on one line."""
        return re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", _latex(term, 0, bound))

    rows, width = r" \\ ".join([" & ".join(map(entry, line)) for line in lines]), max(map(len, lines))
    if width > _MAX_COLUMNS:
        return fenced(rf"\begin{{array}}{{{'c' * width}}} {rows} \end{{array}}", "[", "]")
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
