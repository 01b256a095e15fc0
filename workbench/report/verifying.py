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
from workbench.derivation.loading import Target, load
from workbench.derivation.run import run
from workbench.errors import InputError
from workbench.files import publish
from workbench.report.rendering import kept, render

FORMATS = ("html", "md")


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
    A file in the folder `templates` replaces the report's built-in template of its name.
    """
    if any(count is not None and count < 1 for count in (grid, jobs)):
        raise InputError("the grid's size and the number of jobs are at least 1")
    library, ids = load(targets)
    store = Cache(default_folder() if cache else None)
    findings, judged = run(library, ids, Checker(store, grid, jobs, progress))
    if out is not None:
        report = render(findings, formats, templates, store if cache else None)
        write = partial(manifest.write, findings.citations.values(), judged)
        records = kept(store if cache else None, "manifest", findings, [proof.ledger for proof in judged], write)
        publish(Path(out), report | records)
    return findings
