"""Verifying proofs and writing their report."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from workbench.caching import default_folder
from workbench.derivation import manifest
from workbench.derivation.cache import Cache
from workbench.derivation.checker import Checker, Progress
from workbench.derivation.findings import Findings
from workbench.derivation.judging import Judged
from workbench.derivation.loading import Target, load
from workbench.derivation.run import run
from workbench.errors import InputError
from workbench.export.paths import SYSTEMS
from workbench.files import publish
from workbench.report.rendering import kept, render

FORMATS = ("html", "md")
_KNOWN = (*FORMATS, "tex", *SYSTEMS)


def verify(
    *targets: Target,
    out: str | PathLike[str] | None = None,
    formats: Iterable[str] = FORMATS,
    templates: str | PathLike[str] | None = None,
    grid: int | None = None,
    cache: bool = True,
    jobs: int | None = None,
    progress: Progress = lambda task, done, total: None,
) -> Findings:
    """Check papers, proof files, folders of them or results by id; with no target, the bundled proofs.

    With `out`, write the report, the manifest and the certificates there. Each step is also checked at every integer
    point whose coordinates lie between -grid and grid: by default 12, or less where that would take long.
    `formats` are among html, md and tex, for the report, and sympy and lean, for files that those systems check.
    A file in the folder `templates` replaces the report's built-in template of its name.
    """
    if any(count is not None and count < 1 for count in (grid, jobs)):
        raise InputError("the grid's size and the number of jobs are at least 1")
    formats = [formats] if isinstance(formats, str) else list(formats)
    if unknown := [format for format in formats if format not in _KNOWN]:
        raise InputError(f"there is no format '{unknown[0]}'; there are {', '.join(_KNOWN)}")
    library, ids = load(targets)
    store = Cache(default_folder() if cache else None)
    findings, judged = run(library, ids, Checker(store, grid, jobs, progress))
    if out is not None:
        exports = _exports([format for format in formats if format in SYSTEMS], findings, judged, progress)
        pages = [format for format in formats if format not in SYSTEMS]
        report = render(findings, pages, templates, store if cache else None, exports)
        write = partial(manifest.write, findings.citations.values(), judged)
        records = kept(store if cache else None, "manifest", findings, [proof.ledger for proof in judged], write)
        publish(Path(out), report | records | exports)
    return findings


def _exports(formats: list[str], findings: Findings, judged: list[Judged], progress: Progress) -> dict[str, bytes]:
    if not formats:
        return {}
    from workbench.export.results import exported

    return {path: file for format in formats for path, file in exported(format, findings, judged, progress).items()}
