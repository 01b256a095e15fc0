"""Operations on matrices, as text and as LaTeX. Each function is given the printer for their arguments."""

import re
from collections.abc import Callable

from workbench.kernel.matrices import operation
from workbench.kernel.terms import Term
from workbench.notation.parser import ATOM, POWER, SUM

Printer = Callable[[Term, int], str]  # in brackets, unless the term binds at least as tightly as the level

_LATEX = {
    "#:": r"{{\cdot}}",
    "#I": "I_{{{0}}}",
    "#norm": r"\lVert {0} \rVert",
    "#ones": r"\mathbf{{1}}_{{{0}, {1}}}",
    "#total": r"\Sigma({0})",
    "#kernel": r"\mathrm{{ker}}({0})",
    "#grad": r"\nabla_{{{1}}} ({0})",
}


def matrix_text(term: Term, write: Printer) -> tuple[str, int]:
    name, args = operation(term)[1:], term.args
    match name:
        case "T":
            return f"{write(args[0], ATOM)}^T", POWER
        case "⊙" | "⊘":
            return f"{write(args[0], POWER)} {name} {write(args[1], POWER)}", SUM
        case "entry":
            return f"{write(args[0], ATOM)}[{write(args[1], 0)}, {write(args[2], 0)}]", ATOM
        case "block":
            return f"[{'; '.join(', '.join(write(x, 0) for x in row.args) for row in args)}]", ATOM
    return f"{name}({', '.join(write(x, 0) for x in args)})" if args else name, ATOM


def _entry(term: Term, write: Printer) -> str:
    """A fraction of numerals stays on one line."""
    return re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", write(term, 0))


def matrix_latex(term: Term, write: Printer) -> tuple[str, int]:
    name, args = operation(term), term.args
    match name:
        case "#T":
            base = write(args[0], ATOM)
            return rf"{{{base}}}^{{\top}}" if base.endswith("'") else rf"{base}^{{\top}}", POWER
        case "#⊙" | "#⊘" | "#kron":
            symbol = {"#⊙": r"\odot", "#⊘": r"\oslash", "#kron": r"\otimes"}[name]
            return f"{write(args[0], POWER)} {symbol} {write(args[1], POWER)}", SUM
        case "#entry":
            base = write(args[0], 0)
            return f"{base if len(base) == 1 else f'[{base}]'}_{{{write(args[1], 0)}, {write(args[2], 0)}}}", ATOM
        case "#block":
            rows = r" \\ ".join(" & ".join(_entry(x, write) for x in row.args) for row in args)
            return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}", ATOM
    parts = [write(x, 0) for x in args]
    if name == "#O":
        return f"O_{{{', '.join(parts)}}}" if parts else "O", ATOM
    return _LATEX[name].format(*parts) if name in _LATEX else rf"\mathrm{{{name[1:]}}}({', '.join(parts)})", ATOM
