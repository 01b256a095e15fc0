"""Auditing a document."""

import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path

from workbench import processes
from workbench.audit.decide.judging import LinkJudge, LoneVerdict
from workbench.audit.findings import Audit
from workbench.audit.interpret.links import Document
from workbench.prover.budget import Budget

USUAL_TIMEOUT = 2.0
LINKS_A_WORKER = 400  # fewer do not repay starting a process and reading the document in it
BATCH = 20  # links

Reading = tuple[Path, float, Path | None]  # the arguments of Document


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
    reading = Path(path), timeout, Path(preamble) if preamble else None
    judge = LinkJudge(document := Document(*reading), timeout)
    links = tuple(judge.judge(_each_by_itself(judge, reading), progress))
    empty = [] if links else [f"{path}: no equation or inequality was found, so nothing was checked"]
    return Audit(Path(path), links, (*document.notes, *empty))


def _each_by_itself(judge: LinkJudge, reading: Reading) -> Iterator[LoneVerdict]:
    """The workers take batches from the back, and this process from the front, until they meet."""
    links = judge.document.links
    starts, workers = range(0, len(links), BATCH), min(processes.cores() - 1, len(links) // LINKS_A_WORKER)
    with processes.pool(workers) if workers else nullcontext() as pool:
        futures = {start: pool.submit(_batch, reading, start) for start in reversed(starts)} if pool else {}
        for start in starts:
            is_taken = start in futures and not futures[start].cancel()
            yield from futures[start].result() if is_taken else map(judge.by_itself, links[start : start + BATCH])


def _batch(reading: Reading, start: int) -> list[LoneVerdict]:
    judge = _workers_judge(reading)
    return [judge.by_itself(link) for link in judge.document.links[start : start + BATCH]]


@cache
def _workers_judge(reading: Reading) -> LinkJudge:
    return LinkJudge(Document(*reading), reading[1])
