"""Which files a report has, and the template of each."""

import os
from collections.abc import Collection, Iterable, Iterator

from workbench.derivation.findings import Findings
from workbench.export import paths
from workbench.report.figures import FigureView
from workbench.report.typesetting import Typesetter
from workbench.report.view import Report


def pages(
    findings: Findings, formats: Iterable[str], templates: str | os.PathLike[str] | None, exports: Collection[str] = ()
) -> dict[str, bytes]:
    presses = {suffix: Typesetter(suffix, templates) for suffix in formats}
    report, files = Report(findings), dict[str, bytes]()
    for suffix, typesetter in presses.items():
        if suffix == "tex":
            files["report.tex"] = typesetter.page("report.tex", "index", report=report)
        else:
            files.update(_linked(report, typesetter, exports))
    if "html" in presses:
        files |= presses["html"].assets()
    if "md" in presses:
        files.update(_pictures(report, presses.get("html") or Typesetter("html", templates)))
    return files


def _linked(report: Report, typesetter: Typesetter, exports: Collection[str]) -> Iterator[tuple[str, bytes]]:
    def page(kind: str, path: str, **subject: object) -> tuple[str, bytes]:
        suffix = typesetter.format.suffix
        return f"{path}.{suffix}", typesetter.page(f"{kind}.{suffix}", path, report=report, **subject)

    yield page("index", report.link.page)
    for paper in report.papers:
        yield page("paper", paper.link.page, paper=paper)
        around = [None, *paper.results, None]
        for i, result in enumerate(paper.results):
            files = {system.name: paths.path(format, result.id) for format, system in paths.SYSTEMS.items()}
            own = {system: path for system, path in files.items() if path in exports}
            neighbours = {"before": around[i], "after": around[i + 2]}
            yield page("result", result.link.page, paper=paper, result=result, exports=own, **neighbours)


def _pictures(report: Report, typesetter: Typesetter) -> Iterator[tuple[str, bytes]]:
    """Markdown cannot hold a drawing, so each is a file."""
    for paper in report.papers:
        drawings = {paper.graph_file: paper.graph} | {
            f.file: f.drawing for f in paper.figures if isinstance(f, FigureView)
        }
        yield from ((path, typesetter.picture(drawing)) for path, drawing in drawings.items() if drawing)
