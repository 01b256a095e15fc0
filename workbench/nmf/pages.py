"""The pages about a factorization, and about the paper's experiments."""

from base64 import b64encode
from collections.abc import Sequence
from math import isfinite, log10
from pathlib import Path

import numpy as np

from workbench.nmf.experiments import STEPS, BoundTest
from workbench.nmf.images import png
from workbench.nmf.results import Factorization, Study
from workbench.report.charts import Series, chart
from workbench.report.drawing import Drawing
from workbench.report.press import Press

TEMPLATES = Path(__file__).parent / "templates"
LEADING = 8  # features that are named for each component


def factorization_pages(found: Factorization, column_major: bool) -> dict[str, bytes]:
    data, model, press = found.data, found.model, Press("html", TEMPLATES)
    pictures, leading = [], []
    for component in model.components_:
        if data.image_shape:
            picture = png(component.reshape(data.image_shape, order="F" if column_major else "C"))
            pictures.append(b64encode(picture).decode())
        else:
            heaviest = [i for i in np.argsort(-component, kind="stable")[:LEADING].tolist() if component[i] > 0]
            leading.append(", ".join(data.feature_names[i] if data.feature_names else str(i) for i in heaviest))
    curve = Series("objective", _logarithms(model.objective_history_.tolist()), joined=True)
    page = press.page(
        "factorization.html",
        "index",
        found=found,
        convergence=chart("The objective at each iteration", "iteration", "log₁₀ of the objective", [curve]),
        pictures=pictures,
        leading=leading,
        clusters=_clusters(found),
    )
    return {"index.html": page} | press.assets()


def experiment_pages(studies: Sequence[Study], skipped: Sequence[str], seeds: int) -> dict[str, bytes]:
    press = Press("html", TEMPLATES)
    context = {"studies": studies, "skipped": skipped, "seeds": seeds, "sizes": _sizes, "objectives": _objectives}
    return {"index.html": press.page("experiments.html", "index", **context)} | press.assets()


def _clusters(found: Factorization) -> list[tuple[int, int, str, float]]:
    """Each cluster with its size and, if there are labels, its commonest label and that label's share."""
    rows, labels, truth = [], found.model.labels_, found.data.labels
    for cluster, size in zip(*np.unique(labels, return_counts=True), strict=True):
        commonest, share = "", 0.0
        if truth is not None:
            names, counts = np.unique(truth[labels == cluster], return_counts=True)
            commonest, share = str(names[counts.argmax()]), float(counts.max() / size)
        rows.append((int(cluster), int(size), commonest, share))
    return rows


def _sizes(test: BoundTest) -> Drawing:
    measure = "largest entry of X over its sample's sum" if test.theorem == 1 else "largest norm of a column of X"
    curves = [Series(f"start × {run.start:g}", _logarithms(run.sizes), joined=True) for run in test.runs]
    bound = Series(f"Theorem {test.theorem}'s bound", [(step, log10(test.bound)) for step in (0, STEPS)], joined=True)
    return chart(f"The {measure}, and its bound", "iteration", f"log₁₀ of the {measure}", [*curves, bound])


def _objectives(test: BoundTest) -> Drawing:
    """From the first iteration, since the starts themselves lie far apart."""
    curves = [Series(f"start × {run.start:g}", _logarithms(run.objectives)[1:], joined=True) for run in test.runs]
    return chart("The objective from each start", "iteration", "log₁₀ of the objective", curves)


def _logarithms(values: Sequence[float]) -> list[tuple[float, float]]:
    return [(step, round(log10(value), 6)) for step, value in enumerate(values) if value > 0 and isfinite(value)]
