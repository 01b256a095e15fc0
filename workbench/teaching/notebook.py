"""Answers, results and findings in Jupyter. The mathematics is MathML, so it shows with no network."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from workbench.derivation.findings import Findings, Result, Step
from workbench.kernel.terms import Claim, Term
from workbench.notation import to_latex, to_text
from workbench.prover.answers import BASIS, Answer
from workbench.report import values
from workbench.report.parts import Badge, Paragraph, step_badge, tag
from workbench.report.proofs import continuation
from workbench.report.prose import Text, clauses, prose, series
from workbench.report.typesetting import Typesetter
from workbench.teaching.lesson import TEMPLATES

_LEADS = {
    "let": "Put ",
    "induction": "By induction on ",
    "case": "Case ",
    "suppose": "Suppose ",
    "impossible": "It cannot be that ",
    "cover": "The cases have to cover everything: ",
    "thus": "Thus ",
    "conclusion": "To show: ",
}


class Row(NamedTuple):
    label: str
    text: Text
    badge: Badge | None = None
    remark: Text = ()
    depth: int = 0


def bundle(shown: Term | Answer | Result | Findings) -> dict[str, str]:
    """By media type. The plain text is short, because a notebook stores it too."""
    if isinstance(shown, Term):
        return {"text/plain": to_text(shown), "text/latex": rf"$\displaystyle {to_latex(shown)}$"}
    if isinstance(shown, Answer):
        head = Row("", _claim(shown.claim), Badge(shown.verdict), BASIS[shown.evidence] if shown.evidence else "")
        return _bundle(repr(shown), [head], list(_working(shown)))
    results = [shown] if isinstance(shown, Result) else list(shown.results.values())
    text = "\n".join(f"{result.id}: {result.verdict}" for result in results)
    if isinstance(shown, Findings):
        return _bundle(text, list(map(_summary, results)), [])
    claim = Claim(shown.hypotheses, shown.statement)
    worked = [] if shown.witness is None else values.counterexample(claim, shown.witness)
    return _bundle(text, [_summary(shown), *_steps(shown.steps, shown, 0)], [*worked, *map(Paragraph, shown.notes)])


@cache
def _typesetter() -> Typesetter:
    return Typesetter("html", TEMPLATES)


def _bundle(text: str, rows: list[Row], working: list[Paragraph]) -> dict[str, str]:
    return {
        "text/plain": text,
        "text/html": _typesetter().page("notebook.html", "", rows=rows, working=working).decode(),
    }


def _claim(claim: Claim) -> Text:
    return ("If ", clauses(claim.hypotheses), ", then ", claim.goal) if claim.hypotheses else claim.goal


def _working(answer: Answer) -> Iterator[Paragraph]:
    if answer.witness is not None:
        yield from values.counterexample(answer.claim, answer.witness)
    if answer.difference:
        yield Paragraph(("The left side less the right is ", answer.difference, "."))
    if answer.clash:
        yield Paragraph(("No point meets ", clauses(answer.clash), "."))
    if answer.unneeded:
        yield Paragraph(("The proof does not need ", clauses(answer.unneeded), "."))
    yield from map(Paragraph, answer.notes)


def _summary(result: Result) -> Row:
    remarks: list[Text] = [
        "an erratum" * result.erratum,
        ("at ", values.assignment(result.witness, result.claim.variables)) if result.witness else "",
        result.sizes and f"only at {result.sizes}",
        BASIS["solver"] * (result.evidence == "solver"),
        f"taking on trust {', '.join(result.cites)}" if result.cites else "",
    ]
    claim = _claim(Claim(result.hypotheses, result.statement))
    return Row(result.title, claim, Badge(result.verdict), series(filter(None, remarks), ", "))


def _steps(steps: tuple[Step, ...], result: Result, depth: int) -> Iterator[Row]:
    for step in steps:
        shown: tuple[Term, ...] = step.terms[:1] if step.kind == "induction" else step.terms
        formula = continuation(shown[0]) if step.kind == "link" else series(shown, ", ")
        lead = f"By {step.target}, " if step.target else _LEADS.get(step.kind, "")
        remark = (
            ("fails at ", values.assignment(step.witness, result.claim.variables)) if step.witness else prose(step.why)
        )
        badge = None if step.kind == "chain" else step_badge(step, result)
        yield Row(tag(step.label), (lead, formula), badge, remark, depth)
        yield from _steps(step.children, result, depth + 1)
