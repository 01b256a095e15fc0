"""How findings are counted: each kind of erratum by itself, and the paper's results apart from ours."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.derivation.findings import CheckedPaper, Result
from workbench.phrases import count
from workbench.report.parts import VERDICTS, Directory

FALSE = ("refuted", "undefined")


class KindWording(NamedTuple):
    heading: str
    one: str
    many: str
    at_fault: bool  # the paper needs a change, so the erratum lowers its equation's standing and has a repair


KINDS = {
    "error": KindWording("Errata", "error", "errors", True),
    "hypothesis": KindWording("Unstated hypotheses", "unstated hypothesis", "unstated hypotheses", True),
    "conjecture": KindWording(
        "Conjectures", "counterexample to a conjecture", "counterexamples to a conjecture", False
    ),
    "remark": KindWording(
        "Remarks", "remark that is no fault of the paper", "remarks that are no fault of the paper", False
    ),
}


def kind_of(erratum: Result) -> KindWording:
    return KINDS[erratum.kind or "error"]


def summary(paper: CheckedPaper, directory: Directory) -> str:
    results = [result for result in paper.results if not result.erratum]
    theirs, ours = [r for r in results if not r.ours], [r for r in results if r.ours]
    sentences = [_verdicts(theirs, " of the paper" * bool(ours)), _verdicts(ours, " of our own")]
    if unrefereed := sum(any(map(directory.ours, result.cites)) for result in results):
        sentences.append(f"{count(unrefereed, 'result rests', 'results rest')} on our unrefereed reading.")
    sentences += _errata([result for result in paper.results if result.erratum])
    if trusted := {*(c.id for c in paper.citations), *(id for result in results for id in result.cites)}:
        own = sum(map(directory.ours, trusted))
        whose = f", {own:,} of them on our own reading" if own else ""
        sentences.append(f"{count(len(trusted), 'fact is', 'facts are')} taken on trust{whose}.")
    return " ".join(filter(None, sentences))


def _verdicts(results: Sequence[Result], whose: str) -> str:
    verdicts, subject = Counter[str](result.verdict for result in results), count(len(results), "result") + whose
    if len(verdicts) > 1:
        return f"{subject}: {', '.join(f'{verdicts[word]:,} {word}' for word in reversed(VERDICTS) if verdicts[word])}."
    return f"{subject}, {'all ' * (len(results) > 1)}{results[0].verdict}." if results else ""


def _errata(errata: Sequence[Result]) -> Iterator[str]:
    shown = Counter(kind_of(erratum) for erratum in errata if erratum.verdict in FALSE)
    if shown:
        yield f"Found: {', '.join(count(shown[kind], kind.one, kind.many) for kind in KINDS.values() if shown[kind])}."
    if unshown := len(errata) - shown.total():
        yield f"{count(unshown, 'supposed erratum has', 'supposed errata have')} no counterexample."
