"""Why a result is not proved: the lines to look at, in its own proof and in those that it rests on."""

from dataclasses import dataclass, replace
from functools import cache

from workbench.derivation.findings import FAILURES, Result, Step, flatten
from workbench.report.numbering import Numbering
from workbench.report.parts import Badge, Directory
from workbench.report.prose import Link, Text, series, some

MOST_NAMED = 5  # steps or results in one sentence


@dataclass(frozen=True)
class Fault:
    """The steps of one result that have one thing the matter with them. With no steps, it is the statement."""

    result: Link
    badge: Badge
    steps: tuple[Link, ...] = ()
    unmet: bool = False  # they use a result outside its hypotheses, which says nothing against that result

    @property
    def place(self) -> Link:
        return self.steps[0] if self.steps else self.result

    def clause(self, page: str = "") -> Text:
        """Such as "step (4) of Lemma 1 is refuted". The result's own page leaves out its name."""
        several = len(self.steps) > 1
        if self.unmet:
            matter = f"{'use results' if several else 'uses a result'} whose hypotheses are not met"
        else:
            matter = f"{'are' if several else 'is'} {_MATTERS.get(self.badge.word, self.badge.word)}"
        if not self.steps:
            return (self.result, " ", matter)
        where = () if page == self.result.page else (" of ", self.result)
        return ("steps " if several else "step ", some(self.steps, MOST_NAMED), where, " ", matter)


_MATTERS = {"tested": "only tested", "unknown": "open"}


class Faults:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self.within = cache(self._within)
        self._beneath: dict[str, list[str]] = {}  # the results with faults that each rests on, however indirectly
        for id in directory.results:
            self.beneath(id)

    def beneath(self, id: str) -> list[str]:
        if id not in self._beneath:
            results = self._directory.results
            unproved = [used for used in results[id].uses if used in results and results[used].verdict != "proved"]
            sources = (source for used in unproved for source in (used, *self.beneath(used)))
            self._beneath[id] = list(filter(self.within, dict.fromkeys(sources)))
        return self._beneath[id]

    def failures(self, id: str) -> list[Fault]:
        """What is false, in the result or beneath it. What is merely open is left out."""
        faults = (fault for source in (id, *self.beneath(id)) for fault in self.within(source))
        return [fault for fault in faults if fault.badge.word in FAILURES]

    def resting_on(self, id: str) -> list[Link]:
        results = self._directory.results.values()
        return [self._directory.link(x.id) for x in results if not x.erratum and id in self.beneath(x.id)]

    def sentences(self, id: str) -> Text:
        """For the result's own page."""
        link = self._directory.link(id)
        own = [fault.clause(link.page) for fault in self.within(id) if fault.steps]
        below = [fault.clause() for source in self.beneath(id) for fault in self.within(source)]
        here = ("In its proof, ", series(own), ".") if own else ()
        there = ("It rests on what is not proved: ", some(below, MOST_NAMED), ".") if below else ()
        return (here, " ", there) if here and there else here or there

    def _within(self, id: str) -> list[Fault]:
        result, link = self._directory.results[id], self._directory.link(id)
        if result.verdict == "proved" or result.erratum:
            return []
        if not (steps := self._to_blame(result)):
            inherited = result.verdict not in FAILURES and not result.sizes and self.beneath(id)
            return [] if inherited else [Fault(link, Badge(result.verdict))]
        numbering = Numbering(result)
        groups: dict[tuple[str, bool], list[Link]] = {}
        for step in steps:
            line = replace(link, text=numbering[step].tag, anchor=numbering[step].anchor)
            groups.setdefault((step.verdict, step.unmet is not None), []).append(line)
        return [Fault(link, Badge(verdict), tuple(lines), unmet) for (verdict, unmet), lines in groups.items()]

    def _to_blame(self, result: Result) -> list[Step]:
        """Those that fail or, if nothing else explains the verdict, the first that is open. Not the conclusion."""
        steps = [step for step in flatten(result.steps[:-1]) if step.kind != "chain"]
        if failing := [step for step in steps if step.verdict in FAILURES]:
            return failing
        if result.verdict in FAILURES or result.sizes or self.beneath(result.id):
            return []
        return [step for step in steps if step.verdict not in ("proved", "cited")][:1]
