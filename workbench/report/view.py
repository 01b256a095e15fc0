"""The report's content, worded and arranged once for every format."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from workbench.derivation.findings import (
    OFF_THE_GRID,
    CheckedPaper,
    Citation,
    CountTable,
    Defined,
    Figure,
    Findings,
    Result,
    flatten,
)
from workbench.kernel.terms import TRUE, Claim, Term, everything
from workbench.notation.overloading import applied
from workbench.notation.text import chain_links
from workbench.phrases import count
from workbench.report import values
from workbench.report.coverage import Coverage, Mention, standing
from workbench.report.drawing import Drawing
from workbench.report.figures import FigureView, figure_view
from workbench.report.graph import GraphNode, graph
from workbench.report.parts import Badge, Directory, Paragraph, entry, paper_page, tag
from workbench.report.proofs import PrintedBlock, ProofLayout, points, skipped
from workbench.report.prose import Link, Math, Text, clauses, glyphs, latex, prose, series
from workbench.report.summary import FALSE, KINDS, kind_of, summary
from workbench.report.tables import TableView, table_view

OUR_READING = "our reading, unrefereed"
ONE_LINE = 50  # symbols
NEIGHBOURS = 30  # the most nodes on either side of a result in its own graph

_SORTS = (
    ("int", "an integer", "integers"),
    ("real", "a real number", "real numbers"),
    ("sequence", "a real sequence", "real sequences"),
    ("random", "a random variable", "random variables"),
)
_EVIDENCE = {
    "certificate": "each with a certificate that the kernel accepted",
    "enumeration": "resting in part on visiting all of finitely many points",
    "solver": "resting in part on Z3’s word, without a certificate",
}


class Statement:
    """What a result, an erratum and a citation have in common."""

    def __init__(self, stated: Result | Citation, directory: Directory) -> None:
        self._directory = directory
        self.id, self.title, self.tag, self.ours = stated.id, stated.title, tag(stated.label), stated.ours
        self.link, self.badge = directory.link(stated.id), directory.badge(stated.id)
        self.why, self.caveat = prose(stated.why), "" if isinstance(stated, Citation) else _caveat(stated, directory)
        self.provenance = OUR_READING if isinstance(stated, Citation) else "ours"
        self.entry = entry(self.id)
        # In a list, "refuted" beside a remark's title would seem to be said of the paper.
        self.blameless = isinstance(stated, Result) and stated.kind == "remark" and stated.verdict in FALSE
        self._then = ". Then" if self.badge.word in ("proved", "cited") else ". The claim is that"
        self._claim = Claim(stated.hypotheses, stated.statement)
        self._matrices = [x for x in self._claim.variables if x.op == "matrix"]
        self._constants = [x for x in self._claim.variables if x.value in stated.constants]

    @property
    def premise(self) -> Text:
        """The sentence that the formula ends."""
        sorts: list[Text] = []
        shaped = {size for x in self._matrices for size in x.free}
        for op, one, many in _SORTS:
            if names := [x for x in self._claim.variables if x.op == op and x not in (*shaped, *self._constants)]:
                sorts.append((_names(names), " be ", many if names[1:] else one))
        if self._constants:
            sorts.append((_names(self._constants), " be the paper’s constant", "s" * (len(self._constants) > 1)))
        for shape in dict.fromkeys(x.shape for x in self._matrices):
            names = [x for x in self._matrices if x.shape == shape]
            sorts.append((_names(names), " be ", Math(r" \times ".join(map(_size, shape)))))
        if not self._claim.hypotheses:
            return ("Let ", series(sorts), self._then) if sorts else ()
        opening = ("Let ", series(sorts), " with ") if sorts else "Suppose that "
        return (opening, clauses(self._claim.hypotheses), self._then)

    @property
    def formulas(self) -> list[Term]:
        """The statement, with a line for each part if it is a long conjunction."""
        goal = self._claim.goal
        if goal.op != "and" or glyphs(latex(goal)) <= ONE_LINE:
            return [goal]
        parts: list[list[Term]] = []
        for part in goal.args:
            if parts and chain_links(Term("and", *parts[-1], part)):
                parts[-1].append(part)
            else:
                parts.append([part])
        return [Term("and", *part) for part in parts]

    @property
    def used_by(self) -> list[Link]:
        return [self._directory.link(id) for id in self._directory.users[self.id]]


class CitationView(Statement):
    def __init__(self, citation: Citation, directory: Directory) -> None:
        super().__init__(citation, directory)
        self.source = citation.source.rstrip(".")
        checks = [
            (directory.link(id), f" ({directory.badge(id).word})") for id in citation.support if id in directory.results
        ]
        self.support: Text = (" Its algebra is checked in ", series(checks), ".") if checks else ()
        every = ("for all ", _names(citation.quantified), " that meet its hypotheses" * bool(citation.hypotheses))
        fixed = ("for the paper’s own ", _names(self._constants), " only")
        ranges = [part for part, names in ((every, citation.quantified), (fixed, self._constants)) if names]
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
    def __init__(self, result: Result, definitions: Sequence[DefinitionView], directory: Directory) -> None:
        super().__init__(result, directory)
        self._result, self._definitions = result, definitions
        self.working, self.layout = _working(result), ProofLayout(result, directory)
        self.proof: PrintedBlock = self.layout.proof
        self.cites, self.size = result.cites, sum(step.kind != "chain" for step in flatten(result.steps))
        self.figures: list[FigureView | TableView] = []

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
        grid = f"{grid} {skipped(result)}".strip()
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
            return "The statement itself is neither proved nor refuted."
        return f"{self.badge.meaning} {grid if result.verdict == 'tested' else ''}".strip()

    @cached_property
    def notation(self) -> list[DefinitionView]:
        """The paper's definitions that the statement and its proof use."""
        result = self._result
        terms = [*result.hypotheses, result.statement, *(t for step in flatten(result.steps) for t in step.terms)]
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
        return _graph([*ids, *self._directory.users[self.id][:NEIGHBOURS]], self._directory, current=0)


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
    def __init__(self, paper: CheckedPaper, directory: Directory) -> None:
        self._paper, self._directory = paper, directory
        self.id, self.title, self.source, self.why = paper.id, paper.title, paper.source, prose(paper.why)
        self.link, self.graph_file = Link(prose(paper.title), paper_page(paper.id)), f"{paper.id}/figures/graph.svg"
        self.definitions = [
            DefinitionView(defined, Link("Definitions", self.link.page, f"definition-{i}"))
            for i, defined in enumerate(paper.definitions, 1)
        ]
        self.errata = [ErratumView(result, directory) for result in paper.results if result.erratum]
        self.results = [
            ResultView(result, self.definitions, directory) for result in paper.results if not result.erratum
        ]
        self.citations = [CitationView(citation, directory) for citation in paper.citations]
        self.figures = [self._figure(figure, paper.figures[: i + 1]) for i, figure in enumerate(paper.figures)]
        self.coverage = Coverage(paper.equations, self._labelled())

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
        return _graph(list(dict.fromkeys(ids + used)), self._directory)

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
        self.papers = [PaperView(paper, directory) for paper in findings.papers]
        self.title = self.papers[0].title if len(self.papers) == 1 else f"A check of {count(len(self.papers), 'paper')}"
        self.link = Link("Summary", "index")
        self.legend = [
            Badge(word) for word in ("proved", "refuted", "undefined", "vacuous", "tested", "unknown", "cited")
        ]
        self.method = (
            "A step with a certificate was checked in two ways that share no arithmetic: SymPy expanded its "
            "identities, and a small kernel replayed the certificate against the claim as written. A step about "
            f"numbers was also evaluated exactly at integer points from −{self.grid} to {self.grid} that meet its "
            "hypotheses, and any other step at a few small matrices or tables. "
            "Each says at how many, whether its grid was smaller, and how many it skipped: a quantity "
            "known only through citations has no value where none of them gives an equation for it. "
            "A result is proved when every step holds, its cases leave nothing out and its "
            "statement follows. The checks are of the formulas printed here: whether those say what the paper says is "
            "for the reader to compare."
        )


def _caveat(result: Result, directory: Directory) -> str:
    """What has to be said wherever the verdict is."""
    parts = [f"only at {result.sizes}"] if result.verdict == "tested" and result.sizes else []
    parts += ["on Z3’s word"] if result.evidence == "solver" else []
    unrefereed = sum(map(directory.ours, result.cites))
    if unrefereed or (result.verdict == "proved" and result.cites):
        parts.append(f"given {count(len(result.cites), 'citation')}")
    return ", ".join([*parts, f"{unrefereed} unrefereed"] if unrefereed else parts)


def _trust(ids: Sequence[str], directory: Directory) -> list[Text]:
    return [(directory.link(id), f" ({OUR_READING})" * directory.ours(id)) for id in ids]


def _names(variables: Sequence[Term]) -> Text:
    ordered = sorted(variables, key=lambda x: values.alphabetical(x.value))
    return series(ordered, ", ")


def _size(size: Term) -> str:
    return f"({latex(size)})" if size.op == "+" else latex(size)


def _working(result: Result) -> list[Paragraph]:
    claim = Claim(result.hypotheses, result.statement)
    worked = [] if result.witness is None else values.counterexample(claim, result.witness)
    said = result.verdict == "proved" and result.grid_skipped  # with the standing, which counts the points
    notes = [note for note in result.notes if not (said and note == OFF_THE_GRID)]
    return [*worked, Paragraph(prose(" ".join(notes)))] if notes else worked


def _graph(ids: Sequence[str], directory: Directory, current: int | None = None) -> Drawing | None:
    position = {id: i for i, id in enumerate(ids)}
    edges = [(position[id], position[user]) for id in ids for user in directory.users[id] if user in position]
    nodes = []
    for id in ids:
        badge, ours = directory.badge(id), directory.ours(id)
        nodes.append(
            GraphNode(
                directory.title(id), f"{badge.sign} {badge.word}{', ours' * ours}", badge.word, directory.link(id)
            )
        )
    return graph(nodes, edges, current) if edges else None
