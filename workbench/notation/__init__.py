"""Text to terms, and terms to text and LaTeX. SymPy is in `workbench.notation.symbolic`, imported on demand."""

from workbench.notation.errors import NotationError
from workbench.notation.latex import to_latex
from workbench.notation.scope import Scope, Source, read_claim
from workbench.notation.text import number_term, number_text, to_text

__all__ = ["NotationError", "Scope", "Source", "number_term", "number_text", "read_claim", "to_latex", "to_text"]
