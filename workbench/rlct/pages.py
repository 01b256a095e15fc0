"""The pages of `workbench rlct --out` and `workbench rank --out`."""

from __future__ import annotations

import os
from math import log10
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import InputError
from workbench.files import publish
from workbench.report.charts import Series, chart
from workbench.report.drawing import Drawing
from workbench.report.typesetting import Typesetter
from workbench.rlct.bounds import Threshold
from workbench.rlct.standing import numeral

if TYPE_CHECKING:
    from workbench.rlct.choice import Selection
    from workbench.rlct.measurement import Measurement

TEMPLATES = Path(__file__).parent / "templates"
MAX_MODELS = 200
LEGENDS = {
    "earlier": "Earlier bound (125)",
    "paper": "Theorem 3.1 (13)",
    "gamma": "Corollary 3.2 (19)",
    "known-ranks": "Known ranks (130)",
    "zero-truth": "Lemma 4.1",
    "true-dimension": "The paper, at H = H₀",
    "sharper": "Our upper bound, unrefereed",
    "unconstrained": "Our lower bound, unrefereed",
}
SHORT_LEGENDS = {"earlier": "(125)", "paper": "(13)", "gamma": "(19)", "known-ranks": "(130)"}
SHORT_LEGENDS |= {"zero-truth": "Lemma 4.1", "true-dimension": "the paper’s"}


def rlct_report(
    known: Threshold, out: str | os.PathLike[str], *, measure: bool = False, **options: Any
) -> list[Measurement]:
    """Write `rlct.html` and `rlct.svg`: the bounds as the inner dimension grows from H_0 to that of `known`.

    With `measure`, each is measured too, under the `options` of `measure_rlct`, and the measurements are returned.
    """
    dimensions = range(max(known.H_0, 1), known.H + 1)
    if len(dimensions) > MAX_MODELS:
        raise InputError(f"a report shows at most {MAX_MODELS} inner dimensions, not {len(dimensions):,}")
    models, measurements = [known.with_dimension(H) for H in dimensions], []
    if measure:
        from workbench.rlct.measurement import measure_rlct

        # The largest comes first, so that one too large is refused at once.
        measurements = [measure_rlct(model, **options) for model in reversed(models)][::-1]

    # Bounds that coincide throughout are one curve.
    curves: dict[tuple[tuple[int, float], ...], list[str]] = {}
    bounds = sorted(known.bounds, key=lambda bound: list(LEGENDS).index(bound.name))
    for bound in bounds:
        curves.setdefault(tuple((model.H, float(model[bound.name])) for model in models), []).append(bound.name)
    series = [Series(_legend(names), points, True) for points, names in curves.items()]
    if points := [(H, one.value) for H, one in zip(dimensions, measurements, strict=False) if one.value is not None]:
        series.append(Series("Measured", points))
    drawing = chart("The bounds on the threshold against the inner dimension", "H", "λ", series)
    context = {"known": known, "models": models, "bounds": bounds, "measurements": measurements}
    _write(out, "rlct", drawing, legends=LEGENDS, numeral=numeral, **context)
    return measurements


def rank_report(selection: Selection, out: str | os.PathLike[str]) -> None:
    """Write `rank.html` and `rank.svg`: the scores against the rank."""
    _write(out, "rank", (_criteria if selection.scores else _held_out_errors)(selection), selection=selection)


def _held_out_errors(selection: Selection) -> Drawing:
    series = Series("Held-out entries", [(rank, 100 * error) for rank, error in selection.held_out], True)
    return chart("The error on held-out entries against the rank", "Rank", "Error, %", [series])


def _criteria(selection: Selection) -> Drawing:
    ranks, _, sbic, bic = zip(*selection.scores, strict=True)
    series = [
        Series(name, [(rank, -log10(1 + max(scores) - score)) for rank, score in zip(ranks, scores, strict=True)], True)
        for name, scores in (("Singular BIC", sbic), ("BIC", bic))
    ]
    return chart("Both criteria against the rank", "Rank", "−log₁₀(1 + distance from the best score)", series)


def _legend(names: list[str]) -> str:
    """For bounds that share a curve, in words that fit the chart."""
    if len(names) == 1:
        return LEGENDS[names[0]]
    theirs = [SHORT_LEGENDS[name] for name in names if name in SHORT_LEGENDS]
    ours = "ours" if theirs else "both of ours, unrefereed"
    text = " = ".join(theirs if len(theirs) == len(names) else [*theirs, ours])
    return text[0].upper() + text[1:]


def _write(out: str | os.PathLike[str], name: str, drawing: Drawing, **context: Any) -> None:
    typesetter = Typesetter("html", TEMPLATES)
    page = typesetter.page(f"{name}.html", name, drawing=drawing, **context)
    publish(out, {f"{name}.html": page, f"{name}.svg": typesetter.picture(drawing), **typesetter.assets()}, job=name)
