"""The report's content, worded and arranged once for every format."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from workbench.derivation.findings import (
    FAILURES,
    OFF_THE_GRID,
    UNDECIDED_POINTS,
    CheckedPaper,
    Citation,
    CountTable,
    Defined,
    Figure,
    Findings,
    Result,
    flatten,
)
from workbench.derivation.judging import blame
from workbench.kernel.terms import TRUE, Claim, Term, everything
from workbench.notation.overloading import applied
from workbench.phrases import count
from workbench.report import values
from workbench.report.coverage import Coverage, Mention, standing
from workbench.report.drawing import Drawing
from workbench.report.faults import MOST_NAMED, Fault, Faults
from workbench.report.figures import FigureView, figure_view
from workbench.report.graph import GraphNode, graph
from workbench.report.parts import Badge, Directory, Paragraph, paper_page, tag
from workbench.report.proofs import PrintedBlock, ProofLayout, points, skipped
from workbench.report.prose import Link, Text, capitalised, clauses, prose, series, some
from workbench.report.statements import OUR_READING, Statement, names, signs
from workbench.report.summary import FALSE, KINDS, kind_of, summary
from workbench.report.tables import TableView, table_view

NEIGHBOURS = 30  # the most nodes on either side of a result in its own graph

_EVIDENCE = {
    "certificate": "each with a certificate that the kernel accepted",
    "enumeration": "resting in part on visiting all of finitely many points",
    "solver": "resting in part on Z3’s word, without a certificate",
}


class CitationView(Statement):
    def __init__(self, citation: Citation, directory: Directory) -> None:
        super().__init__(citation, directory)
        self.source = citation.source.rstrip(".")
        checks = [
            (directory.link(id), f" ({directory.badge(id).word})") for id in citation.support if id in directory.results
        ]
        self.support: Text = (" Its algebra is checked in ", series(checks), ".") if checks else ()
        every = ("for all ", names(citation.quantified), " that meet its hypotheses" * bool(citation.hypotheses))
        fixed = ("for the paper’s own ", names(self._constants), " only")
        ranges = [part for part, letters in ((every, citation.quantified), (fixed, self._constants)) if letters]
        self.quantified: Text = (" It is assumed ", series(ranges, ", and "), ".") if ranges else ()


class ErratumView(Statement):
    def __init__(self, erratum: Result, directory: Directory) -> None:
        super().__init__(erratum, directory)
        self.working = _working(erratum)
        self.repair = Statement(directory.results[erratum.repair], directory) if erratum.repair else None
        self.cites = _trust(erratum.cites, directory)
        self.kind = kind_of(erratum)
        self.at_fault = self.kind.at_fault
        self.remedy = "Repaired in" if self.at_fault else "What holds is in"  # the words before `repair`


class ResultView(Statement):
    def __init__(
        self, result: Result, definitions: Sequence[DefinitionView], directory: Directory, faults: Faults | None = None
    ) -> None:
        super().__init__(result, directory)
        self._result, self._definitions = result, definitions
        self.working, self.layout = _working(result), ProofLayout(result, directory)
        self.proof: PrintedBlock = self.layout.proof
        self.cites, self.size = result.cites, sum(step.kind != "chain" for step in flatten(result.steps))
        self.figures: list[FigureView | TableView] = []
        self._faults = faults or Faults(directory)
        self.failure = _failure(self._faults.failures(self.id), self.link)
        if reasons := self._faults.sentences(self.id):
            self.working.append(Paragraph(reasons))

    @property
    def heading(self) -> str:
        return "Proof" if self.badge.word == "proved" else "Steps"

    @property
    def trust(self) -> Text:
        """All that it cites, however indirectly."""
        return tuple(("; " * bool(i), cited) for i, cited in enumerate(_trust(self.cites, self._directory)))

    @property
    def repairs(self) -> Text:
        ids = [id for id in self._directory.repaired.get(self.id, []) if kind_of(self._directory.results[id]).at_fault]
        quoted = [("“", self._directory.link(id), "”") for id in ids]
        return ("the errata " if ids[1:] else "the erratum ", series(quoted)) if ids else ()

    @property
    def standing(self) -> str:
        result = self._result
        steps = count(self.size, "step")
        grid = f"The statement holds at {points(result, result)}." if result.grid_points else ""
        grid = f"{grid} {skipped(result, result)}".strip()
        if result.verdict == "proved" and result.evidence:
            how = (
                _EVIDENCE[result.evidence]
                if len(result.steps) > 1
                else _EVIDENCE[result.evidence].removeprefix("each ")
            )
            sizes = " for matrices of all sizes," * any(size.free for x in self._matrices for size in x.shape)
            return f"Proved{sizes} in {steps}, {how}. {grid}".strip()
        if result.verdict == "tested" and result.sizes:
            return f"Checked only at {result.sizes}, and not proved in general."
        if result.witness is not None:  # its counterexample says it all
            return ""
        if result.verdict == "unknown":
            if self.failure:
                return "Until that is mended, the statement counts as neither proved nor refuted."
            return "The statement itself is neither proved nor refuted."
        return f"{self.badge.meaning} {grid if result.verdict == 'tested' else ''}".strip()

    @cached_property
    def _terms(self) -> list[Term]:
        result = self._result
        return [*result.hypotheses, result.statement, *(t for step in flatten(result.steps) for t in step.terms)]

    @property
    def signs(self) -> Text:
        return signs(*self._terms, *(defined.formula for defined in self.notation))

    @cached_property
    def notation(self) -> list[DefinitionView]:
        """The paper's definitions that the statement and its proof use."""
        terms = self._terms
        called = {term.value.name for term in everything(*terms) if term.op == "call"}
        known = {definition.call.value for definition in self._definitions}
        exact = {term.value for term in everything(*terms) if term.op == "call"} & known
        called -= {definition.name for definition in exact}  # what is left was read anew, for other shapes
        return [d for d in self._definitions if d.call.value in exact or d.call.value.name in called]

    @cached_property
    def graph(self) -> Drawing | None:
        """All that it rests on, nearest first, and what uses it directly."""
        ids, results = [self.id], self._directory.results
        for id in ids:
            if id in results and len(ids) <= NEIGHBOURS:
                ids += [used for used in results[id].uses if used not in ids]
        supported = [citation.id for citation in self._directory.citations.values() if self.id in citation.support]
        ids += [*self._directory.users[self.id][:NEIGHBOURS], *supported]
        return _graph(list(dict.fromkeys(ids)), self._directory, self._faults, current=0)


class DefinitionView:
    def __init__(self, defined: Defined, link: Link) -> None:
        self.call, self.link, self.tag, self.why = defined.call, link, tag(defined.label), prose(defined.why)
        relation = "iff" if defined.call.boolean else "="
        self.formula = applied(relation, defined.call, defined.formula) if defined.formula else defined.call
        hidden = defined.call.args[defined.call.value.shown :]
        opaque = ("A function of ", series(hidden), " that is known") if hidden else "Known"
        self.remark: Text = tuple(filter(None, (
            (opaque, " only through citations. ") if defined.formula is None else (),
            ("Defined for ", clauses([defined.domain]), ".") if defined.domain is not TRUE else (),
        )))  # fmt: skip


class PaperView:
    def __init__(self, paper: CheckedPaper, directory: Directory, faults: Faults) -> None:
        self._paper, self._directory, self._faults = paper, directory, faults
        self.id, self.title, self.source, self.why = paper.id, paper.title, paper.source, prose(paper.why)
        self.link, self.graph_file = Link(prose(paper.title), paper_page(paper.id)), f"{paper.id}/figures/graph.svg"
        self.definitions = [
            DefinitionView(defined, Link("Definitions", self.link.page, f"definition-{i}"))
            for i, defined in enumerate(paper.definitions, 1)
        ]
        self.errata = [ErratumView(result, directory) for result in paper.results if result.erratum]
        self.results = [
            ResultView(result, self.definitions, directory, faults) for result in paper.results if not result.erratum
        ]
        self.citations = [CitationView(citation, directory) for citation in paper.citations]
        self.figures = [self._figure(figure, paper.figures[: i + 1]) for i, figure in enumerate(paper.figures)]
        self.coverage = Coverage(paper.equations, self._labelled())

    @property
    def broken(self) -> list[tuple[Badge, Text]]:
        """A sentence for each thing that fails in its proofs, with what rests on it."""
        sentences: list[tuple[Badge, Text]] = []
        for result in self.results:
            resting = self._faults.resting_on(result.id) if result.failure else []
            verb = "rest" if resting[1:] else "rests"
            consequence = (" ", some(resting, MOST_NAMED), f" {verb} on it.") if resting else ()
            for fault in self._faults.within(result.id):
                if fault.badge.word in FAILURES:
                    sentences.append((fault.badge, (capitalised(fault.clause()), ".", consequence)))
        return sentences

    @property
    def overview(self) -> list[tuple[str, str, Sequence[Statement]]]:
        """Everything under a few headings, each with the verdict that colours it."""
        groups: list[tuple[str, str, Sequence[Statement]]] = [
            ("Failing", "refuted", [result for result in self.results if result.badge.word in FALSE])
        ]
        groups += [(heading, "refuted" if kind[0].at_fault else "definition", kind) for heading, kind in self.kinds]
        for ours, prefix in ((False, ""), (True, "Ours, ")):
            results = [result for result in self.results if result.ours == ours and result.badge.word not in FALSE]
            for heading, tint in (("not proved", "unknown"), ("proved", "proved")):
                members = [result for result in results if (result.badge.word == "proved") == (tint == "proved")]
                groups.append(((prefix + heading).capitalize(), tint, members))
        return [group for group in (*groups, ("Taken on trust", "cited", self.citations)) if group[2]]

    @property
    def kinds(self) -> list[tuple[str, list[ErratumView]]]:
        """The errata of each kind that has any, under its heading."""
        groups = [(kind.heading, [e for e in self.errata if e.kind is kind]) for kind in KINDS.values()]
        return [group for group in groups if group[1]]

    @property
    def opening(self) -> Text:
        """The first sentence of `why`, for the front page."""
        return prose(re.split(r"(?<=[.!?]) (?=[A-Z])", self._paper.why, maxsplit=1)[0])

    @property
    def summary(self) -> str:
        return summary(self._paper, self._directory)

    @cached_property
    def graph(self) -> Drawing | None:
        ids = [statement.id for statement in (*self.citations, *self.results)]
        used = [id for result in self.results for id in self._directory.results[result.id].uses]
        return _graph(list(dict.fromkeys(ids + used)), self._directory, self._faults)

    def _labelled(self) -> Iterator[tuple[str | None, Mention]]:
        """What is ours, or no fault of the paper, says nothing of its equations, whatever numbers it borrows."""
        paper = self._paper
        for defined, view in zip(paper.definitions, self.definitions, strict=True):
            yield defined.label, Mention(Badge("definition"), view.link)
        statements: list[Citation | Result] = [*paper.citations, *paper.results]
        for stated in statements:
            if not stated.ours and (isinstance(stated, Citation) or kind_of(stated).at_fault):
                yield stated.label, Mention(self._directory.badge(stated.id), self._directory.link(stated.id))
        for result in (result for result in self.results if not result.ours):
            for step, anchor in result.layout.anchors:
                if step.kind != "conclusion":  # it has the result's own label
                    badge = standing(step, self._directory.results[result.id])
                    yield step.label, Mention(badge, replace(result.link, anchor=anchor))

    def _figure(self, figure: Figure | CountTable, so_far: Sequence[Figure | CountTable]) -> FigureView | TableView:
        number, equations = sum(type(other) is type(figure) for other in so_far), self._directory.equations
        view: FigureView | TableView
        if isinstance(figure, CountTable):
            view = table_view(figure, Link(f"Table {number}", self.link.page, f"table-{number}"), equations)
        else:
            link = Link(f"Figure {number}", self.link.page, f"figure-{number}")
            view = figure_view(figure, link, f"{self.id}/figures/{number}.svg", equations)
        for result in self.results:
            if result.id == figure.result:
                result.figures.append(view)
        return view


class Report:
    def __init__(self, findings: Findings) -> None:
        directory = Directory(findings)
        self.grid = findings.grid
        faults = Faults(directory)
        self.papers = [PaperView(paper, directory, faults) for paper in findings.papers]
        self.title = self.papers[0].title if len(self.papers) == 1 else f"A check of {count(len(self.papers), 'paper')}"
        self.link = Link("Summary", "index")
        self.broken = [sentence for paper in self.papers for sentence in paper.broken]
        self.legend = [
            Badge(word) for word in ("proved", "refuted", "undefined", "vacuous", "tested", "unknown", "cited")
        ]
        self.method = (
            "A step with a certificate was checked in two ways that share no arithmetic: SymPy expanded its "
            "identities, and a small kernel replayed the certificate against the claim as written. A step about "
            f"numbers was also evaluated exactly at integer points from −{self.grid} to {self.grid} that meet its "
            "hypotheses, and any other step at a few sample points: small matrices or tables. "
            "Each says at how many, whether its grid was smaller, and how many it skipped: a quantity "
            "known only through citations has no value where none of them gives an equation for it. "
            "A result is proved when every step holds, its cases leave nothing out and its "
            "statement follows. The checks are of the formulas printed here: whether those say what the paper says is "
            "for the reader to compare."
        )


def _trust(ids: Sequence[str], directory: Directory) -> list[Text]:
    return [(directory.link(id), f" ({OUR_READING})" * directory.ours(id)) for id in ids]


def _failure(failures: Sequence[Fault], result: Link) -> Text:
    """In a few words that link to the line. Nothing, if it is only the statement that fails, as its badge says."""
    fault = next((fault for fault in failures if fault.steps or fault.result != result), None)
    if fault is None:
        return ()
    where = (" of ", fault.result.text) if fault.steps and fault.result != result else ()
    words = ("fails at " if fault.result == result else "rests on ", fault.place.text, where)
    return replace(fault.place, text=words)


def _working(result: Result) -> list[Paragraph]:
    claim = Claim(result.hypotheses, result.statement)
    worked = [] if result.witness is None else values.counterexample(claim, result.witness)
    if worked and not result.erratum:  # how far the grid got no longer matters
        return worked
    # `Faults` says these with links, and the standing counts the points.
    said = [*blame(result.steps), *(f"It uses {id}, " for id in result.uses)]
    if result.verdict == "proved" and result.grid_skipped:
        said += [OFF_THE_GRID, UNDECIDED_POINTS]
    notes = [note for note in result.notes if not note.startswith(tuple(said))]
    return [*worked, Paragraph(prose(" ".join(notes)))] if notes else worked


def _graph(ids: Sequence[str], directory: Directory, faults: Faults, current: int | None = None) -> Drawing | None:
    position = {id: i for i, id in enumerate(ids)}
    uses = [(position[id], position[user]) for id in ids for user in directory.users[id] if user in position]
    citations = [directory.citations[id] for id in ids if id in directory.citations]
    checks = [(position[id], position[cited.id]) for cited in citations for id in cited.support if id in position]
    nodes = [_node(id, directory, faults) for id in ids]
    return graph(nodes, uses, checks, current) if uses or checks else None


def _node(id: str, directory: Directory, faults: Faults) -> GraphNode:
    badge, link = directory.badge(id), directory.link(id)
    caption = f"{badge.sign} {badge.word}{', ours' * directory.ours(id)}"
    own = faults.within(id) if id in directory.results else []
    if fault := next((fault for fault in own if fault.steps and fault.badge.word in FAILURES), None):
        badge, link = fault.badge, fault.place
        caption = f"{badge.sign} fails at {link.text}"
    return GraphNode(directory.title(id), caption, badge.word, link)
