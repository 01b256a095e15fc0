"""The figures that a paper declares, with every point evaluated by the kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from workbench.derivation.findings import Figure
from workbench.derivation.opaque import Equations
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided, floor, multiply
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point
from workbench.notation import to_text
from workbench.report.charts import Series, chart
from workbench.report.drawing import XY, Drawing
from workbench.report.prose import Link, Text, prose
from workbench.report.values import assignment, truth

_PRECISION = 2**64


@dataclass(frozen=True)
class FigureView:
    link: Link
    file: str  # where Markdown keeps it
    drawing: Drawing
    caption: Text
    key: tuple[Text, ...]  # the formula behind each series


def figure_view(figure: Figure, link: Link, file: str, equations: Equations) -> FigureView:
    names = list(figure.over)
    grid = [{**figure.at, **dict(zip(names, values, strict=True))} for values in product(*figure.over.values())]
    allowed = _computable(Term("and", *figure.hypotheses), equations)
    points = [point for point in grid if truth(allowed, point)]
    plotted, shown = [], set[XY]()
    places = _places(points, figure.across, figure.up, equations) if figure.up else {}
    for name, formula in figure.series.items():
        if figure.up:
            region = _computable(formula, equations)
            marks = dict.fromkeys(place for i, place in places.items() if truth(region, points[i]))
        else:
            marks = dict.fromkeys(_places(points, figure.across, formula, equations).values())
        plotted.append(Series(name, list(marks), joined=not figure.up))
        shown.update(marks)
    backdrop = [place for place in dict.fromkeys(places.values()) if place not in shown]
    drawing = chart(figure.caption, to_text(figure.across), to_text(figure.up) if figure.up else "", plotted, backdrop)
    fixed = assignment(figure.at)
    caption = (prose(figure.caption), (" Here ", fixed, ".") if fixed else ())
    return FigureView(link, file, drawing, caption, tuple((prose(name), ": ", x) for name, x in figure.series.items()))


def _computable(term: Term, equations: Equations) -> Term:
    """With cited equations in the place of opaque quantities. A formula is then false where they do not apply."""
    concrete = equations.concrete(Claim((), term if term.boolean else Term("=", term, term)))
    if concrete is None or not concrete.cites:
        return term
    applies, goal = Term("and", *concrete.claim.hypotheses), concrete.claim.goal
    return Term("and", applies, goal) if term.boolean else Term("if", applies, goal.args[0], term)


def _places(points: Sequence[Point], across: Term, up: Term, equations: Equations) -> dict[int, XY]:
    """By position in `points`, leaving out those where a coordinate has no value that can be drawn."""
    places, coordinates = {}, [_computable(term, equations) for term in (across, up)]
    for i, point in enumerate(points):
        try:
            x, y = (floor(multiply(evaluate(term, point), _PRECISION)) / _PRECISION for term in coordinates)
        except (Undefined, Undecided, OverflowError):
            continue
        places[i] = x, y
    return places
