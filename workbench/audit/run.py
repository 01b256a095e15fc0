"""Auditing a document."""

import os
from collections.abc import Callable
from pathlib import Path

from workbench.audit.decide.judging import LinkJudge
from workbench.audit.findings import Audit
from workbench.audit.interpret.links import Document
from workbench.prover.budget import Budget

USUAL_TIMEOUT = 2.0


def audit_file(
    path: str | os.PathLike[str],
    *,
    timeout: float = USUAL_TIMEOUT,
    preamble: str | os.PathLike[str] | None = None,
    progress: Callable[[str, int, int], None] = lambda task, done, total: None,
) -> Audit:
    """Check each link of each chain in a document. The timeout is in seconds, for one attempt at a link.

    `preamble` is a LaTeX file with the macros that the document uses.
    Raises InputError if the file, or a `workbench:` comment in it, cannot be read.
    """
    Budget.of(timeout)  # refuses a bad one before any work is done
    document = Document(Path(path), timeout, Path(preamble) if preamble else None)
    links = tuple(LinkJudge(document, timeout).judge(progress))
    empty = [] if links else [f"{path}: no equation or inequality was found, so nothing was checked"]
    return Audit(Path(path), links, (*document.notes, *empty))
