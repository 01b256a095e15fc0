"""The files of one format, for all the results of a run."""

from collections.abc import Callable, Mapping, Sequence

from workbench.derivation.checker import Progress
from workbench.derivation.findings import Findings, flatten
from workbench.derivation.judging import Judged
from workbench.export.errors import NotExported
from workbench.export.lean.files import lean_file
from workbench.export.lean.ledgers import Proved
from workbench.export.paths import listing, path
from workbench.export.scripts.writing import script
from workbench.kernel.terms import Claim


def exported(format: str, findings: Findings, judged: Sequence[Judged], progress: Progress) -> dict[str, bytes]:
    """A file for each proved result that the format covers, and a list that gives the reason for each other."""
    by_id, files, left_out = {one.result.id: one for one in judged}, dict[str, str](), []
    results = [result for result in findings.results.values() if not result.erratum]
    for done, result in enumerate(results):
        progress(f"writing for {format}", done, len(results))
        try:
            if result.verdict != "proved":
                raise NotExported(f"it is {result.verdict}")
            files[path(format, result.id)] = _WRITERS[format](result.id, findings, by_id)
        except NotExported as reason:
            left_out.append(f"{result.id}: not exported, because {reason}.\n")
    if left_out:
        files[listing(format)] = "".join(left_out)
    return {name: text.encode() for name, text in files.items()}


def _in_sympy(id: str, findings: Findings, judged: Mapping[str, Judged]) -> str:
    return script(judged[id].result, findings)


def _in_lean(id: str, findings: Findings, judged: Mapping[str, Judged]) -> str:
    """With all the results that it uses."""
    citations = [findings.citations[cited] for cited in judged[id].result.cites]
    if any(citation.constants for citation in citations):
        raise NotExported("it cites something of a constant")
    needed = {id}
    for other in reversed(list(judged)):  # a run lists each result after those that it uses
        needed.update(judged[other].result.uses if other in needed else ())
    results = [_proved(judged[other]) for other in judged if other in needed]
    return lean_file(results, {c.id: Claim(c.hypotheses, c.statement) for c in citations})


def _proved(judged: Judged) -> Proved:
    result, ledger, checks = judged
    certificates = {i: check.certificate for i, check in checks.items() if check.certificate}
    if len(certificates) < len(checks):
        raise NotExported(f"a step of {result.id} has no certificate")
    label_of = {check: step.label for step in flatten(result.steps) for check in step.checks}
    labels = {i: label for i, check in checks.items() if (label := label_of.get(check))}
    return Proved(result.id, result.title, ledger, certificates, labels)


_WRITERS: dict[str, Callable[[str, Findings, Mapping[str, Judged]], str]] = {"sympy": _in_sympy, "lean": _in_lean}
