"""The report's sentences and lines, for a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import wrap

from workbench.derivation.findings import Step
from workbench.kernel.terms import Term
from workbench.notation import to_text
from workbench.notation.text import operands, sign_of
from workbench.report.parts import Paragraph
from workbench.report.proofs import PrintedBlock, PrintedLine
from workbench.report.prose import Link, Math, Symbol, Text
from workbench.report.view import ResultView

WIDTH = 100
MARGIN = 7  # for the number of a line


def plain(text: Text) -> str:
    match text:
        case tuple():
            return "".join(map(plain, text))
        case Term():
            return to_text(text)
        case Symbol():
            return text.name
        case Link():
            return plain(text.text)
        case Math():
            return text.latex.replace(r"\times", "×")
    return text


def filled(text: Text) -> list[str]:
    return wrap(plain(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def indented(text: Text, depth: int = 0, margin: str = "", more: int = 0) -> list[str]:
    """Wrapped to the width, under `depth` cases, with `margin` to the left of its first line."""
    indent = " " * (MARGIN + 2 * depth + more)
    first = f"{margin} ".ljust(len(indent))
    words = plain(text).strip()
    return wrap(words, WIDTH, initial_indent=first, subsequent_indent=indent + "  ", break_long_words=False,
                break_on_hyphens=False)  # fmt: skip


def paragraphs(parts: Iterable[Paragraph]) -> Iterator[str]:
    for paragraph in parts:
        yield from filter(None, (plain(part) for part in (paragraph.text, paragraph.display or "", *paragraph.items)))


def setting(view: ResultView) -> Text:
    """The sentence about the variables and the hypotheses, without the words that lead on to the statement."""
    premise = view.premise
    return (*premise[:-1], ".") if isinstance(premise, tuple) and premise else ()


def statement(view: ResultView, whole: bool = True) -> Iterator[str]:
    if whole and view.listed:
        yield from filled(view.opening)
        for hypothesis, tag in view.listed.items():
            yield from indented(hypothesis, margin=tag)
        yield view.then
    else:
        yield from filled(view.premise if whole else setting(view))
    for i, formula in enumerate(view.formulas if whole else ()):
        yield from indented(formula, margin="" if i else view.tag)
    if view.notation:
        yield "where"
    for defined in view.notation:
        yield from indented((defined.formula, "  ", defined.remark), margin=defined.tag)


def heading(case: PrintedBlock) -> str:
    return f"{case.name}{case.stop} {plain(case.condition or '')}."


def formula(line: PrintedLine, step: Step | None) -> str:
    """Of a link in a chain, from its relation on."""
    if step is None or step.kind != "link":
        return plain(line.formula)
    return f"{sign_of(step.terms[0])} {to_text(operands(step.terms[0])[1])}"


def opening(line: PrintedLine, depth: int) -> Iterator[str]:
    """What stands above the line: its introduction, and the first line of its chain."""
    yield from indented(line.lead, depth)
    if line.left and not line.continued:
        yield from indented(line.left, depth)
