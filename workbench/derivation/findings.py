"""What a run found: the frozen record that reports read."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast

from workbench.kernel.storage import Table, load_terms
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point
from workbench.prover.identities import Identity
from workbench.prover.outcome import Evidence, Verdict

FAILURES = ("refuted", "undefined", "vacuous")
OFF_THE_GRID = "Not checked on the grid: no citation gives an equation for its opaque quantities."
UNDECIDED_POINTS = "Exact arithmetic could not decide"  # and their number
GRID_TOO_LARGE = "Not checked on the grid: it has too many variables."
UNKNOWN_CONSTANT = "Not checked on the grid: there is no telling which values the citations leave to its constants."

# What it means that an erratum's statement fails.
ErratumKind = Literal[
    "error",  # the paper is wrong as printed
    "hypothesis",  # it needs a hypothesis that it does not state
    "conjecture",  # a conjecture is settled
    "remark",  # it is no fault of the paper
]

# What `Step.terms` holds for each kind.
Kind = Literal[
    "fact",  # the formula
    "let",  # one equation for each new name
    "chain",  # the first line; the children are its links
    "link",  # the relation between the line before and this one: `notation.text.operands` gives both
    "use",  # the statement of `target`, under `substitution`
    "induction",  # the variable, its first value and the induction hypothesis
    "case",  # the condition; the children are the steps under it
    "suppose",  # the same, for a condition that is no part of a split
    "impossible",  # the condition of a case that cannot occur
    "cover",  # the disjunction of the cases just before it
    "thus",  # a formula shown in each of the cases just before it, or at any index of the `suppose` before it
    "conclusion",  # the result's statement; always its last step
]


class Reason(NamedTuple):
    kind: Literal["hypothesis", "condition", "step"]
    label: str | None
    formula: Term


@dataclass(frozen=True)
class Check:
    """A claim that a step owes, with only the hypotheses that its proof needs."""

    claim: Claim
    evidence: Evidence
    stored: str = field(repr=False)  # the rest, as JSON: a run that finds its report in the cache never reads it

    @staticmethod
    def store(certificate: dict[str, Any] | None, identities: Iterable[Identity]) -> str:
        table = Table()
        rows = [[[*map(table.add, part)] for part in (x[:2], x.cases, x.facts)] for x in identities]
        return json.dumps([certificate, rows, table.rows], separators=(",", ":"))

    @cached_property
    def _parts(self) -> Any:
        return json.loads(self.stored)

    @property
    def certificate(self) -> dict[str, Any] | None:
        """Accepted by the kernel. None unless the evidence is `certificate`."""
        return cast("dict[str, Any] | None", self._parts[0])

    @cached_property
    def identities(self) -> tuple[Identity, ...]:
        """SymPy expanded the difference of each one's sides to 0."""
        terms = load_terms(self._parts[2])
        parts = ([tuple(terms[row] for row in rows) for rows in identity] for identity in self._parts[1])
        return tuple(Identity(left, right, cases, facts) for (left, right), cases, facts in parts)


@dataclass(frozen=True)
class Step:
    kind: Kind
    terms: tuple[Term, ...]
    verdict: Verdict  # of a chain: its weakest link's. Of a case: whether its condition is defined
    evidence: Evidence | None = None
    label: str | None = None  # the paper's equation number, such as "94" or "105a", or a case's name
    why: str = ""
    children: tuple[Step, ...] = ()
    reasons: tuple[Reason, ...] = ()  # what its proof really used
    checks: tuple[Check, ...] = ()
    witness: Point | None = None
    grid_points: int = 0  # that meet the hypotheses and the case's conditions; for `impossible`, always 0
    example: Point | None = None  # one of them
    target: str | None = None  # the id of the result or citation that a `use` draws on
    substitution: tuple[tuple[Term, Term], ...] = ()  # its variables that change, and their values
    notes: tuple[str, ...] = ()
    place: str = ""  # file and line: for messages, not for reports
    grid_skipped: int = 0  # further grid points that no hypothesis rules out, but at which it was not evaluated
    skip_reason: str = ""  # a clause, to follow "skipped, because"
    unmet: Term | None = None  # of a `use`: the hypothesis of `target` that fails at `witness`
    owed: tuple[Term, ...] = ()  # of a `use`: the hypotheses of `target` that it has to meet

    @property
    def name(self) -> str:
        """How a sentence refers to it."""
        if self.kind in ("cover", "conclusion"):
            return "the claim that the cases cover everything" if self.kind == "cover" else "the conclusion"
        return f"step ({self.label})" if self.label else f"the step on line {self.place.rpartition(':')[2]}"

    @property
    def unreached(self) -> bool:
        """Whether this is a case that no grid point reaches."""
        on_the_grid = {OFF_THE_GRID, GRID_TOO_LARGE, UNKNOWN_CONSTANT}.isdisjoint(self.notes)
        return self.kind in ("case", "suppose") and not self.grid_points and on_the_grid

    def to_sympy(self) -> tuple[Any, ...]:
        from workbench.notation.symbolic import to_sympy

        return tuple(map(to_sympy, self.terms))


def flatten(steps: tuple[Step, ...]) -> Iterator[Step]:
    """The steps and all that are under them, in reading order."""
    for step in steps:
        yield step
        yield from flatten(step.children)


@dataclass(frozen=True)
class Result:
    """A lemma, proposition or theorem, or an erratum: a claim kept as printed, which has no steps."""

    id: str  # "rlct-nmf/lemma-4.4"
    title: str  # "Lemma 4.4"
    hypotheses: tuple[Term, ...]
    statement: Term
    verdict: Verdict
    evidence: Evidence | None = None  # the weakest among its steps and the results it uses
    label: str | None = None
    why: str = ""
    steps: tuple[Step, ...] = ()
    uses: tuple[str, ...] = ()  # the results and citations that its steps draw on directly
    cites: tuple[str, ...] = ()  # every citation that it rests on, however indirectly
    witness: Point | None = None
    grid_points: int = 0
    example: Point | None = None  # where the hypotheses hold
    erratum: bool = False
    repair: str | None = None  # the id of the result that says what an erratum should have said
    expected: Verdict = "proved"  # `tested` or `unknown` if its author declared so
    notes: tuple[str, ...] = ()  # such as the steps that failed
    place: str = ""
    ours: bool = False  # it goes beyond the paper
    sizes: str = ""  # if it is a general claim written out at these sizes only; then it is at best `tested`
    implied: tuple[Term, ...] = ()  # further hypotheses: that its sizes are at least 0, or are those of `at`
    at_instances: bool = False  # its grid points are instances that its author gave
    kind: ErratumKind | None = None  # of an erratum
    constants: tuple[str, ...] = ()  # the names in it that stand for one value; it holds for all values of the others
    grid_skipped: int = 0  # like `grid_points`, those of its conclusion
    skip_reason: str = ""

    @property
    def claim(self) -> Claim:
        return Claim((*self.hypotheses, *self.implied), self.statement)

    @property
    def status(self) -> int:
        """The exit status that this result alone would give."""
        if self.erratum:
            return 0 if self.verdict in ("refuted", "undefined") else 1
        if any(verdict in FAILURES for verdict in (self.verdict, *(step.verdict for step in flatten(self.steps)))):
            return 1
        return 0 if self.verdict in ("proved", self.expected) or self.expected == "unknown" else 3


@dataclass(frozen=True)
class Citation:
    """A fact taken on trust."""

    id: str
    title: str
    hypotheses: tuple[Term, ...]
    statement: Term
    source: str
    label: str | None = None
    why: str = ""
    ours: bool = False  # our own reading of the source, which nobody has refereed
    support: tuple[str, ...] = ()  # the ids of results that check a part of it
    constants: tuple[str, ...] = ()  # the names in it that stand for one value

    @property
    def quantified(self) -> tuple[Term, ...]:
        """The variables for all of whose values it is believed."""
        return tuple(x for x in Claim(self.hypotheses, self.statement).variables if x.value not in self.constants)


@dataclass(frozen=True)
class Defined:
    """A name that holds throughout a paper."""

    call: Term  # the name at its own parameters
    formula: Term | None  # None for an opaque quantity
    domain: Term  # TRUE if it has none
    label: str | None = None
    why: str = ""


@dataclass(frozen=True)
class Figure:
    """Conditions drawn as regions of a plane, or numbers as curves."""

    caption: str
    series: Mapping[str, Term]
    over: Mapping[str, range]  # the variables that run
    at: Point  # the others
    across: Term
    up: Term | None  # None for curves
    hypotheses: tuple[Term, ...] = ()  # points that do not meet them are left out
    result: str | None = None  # the id of the result that it illustrates


@dataclass(frozen=True)
class CountTable:
    """How often a condition holds in each of some cases, on a grid."""

    caption: str
    cases: Mapping[str, Term]
    condition: Term
    over: Mapping[str, range]
    hypotheses: tuple[Term, ...] = ()
    result: str | None = None


@dataclass(frozen=True)
class CheckedPaper:
    id: str
    title: str
    source: str
    why: str
    definitions: tuple[Defined, ...]
    citations: tuple[Citation, ...]
    results: tuple[Result, ...]  # errata among them, in the author's order
    figures: tuple[Figure | CountTable, ...] = ()
    equations: tuple[int, ...] = ()  # the numbers of all the paper's equations, if its proofs were all checked


@dataclass(frozen=True)
class Findings:
    papers: tuple[CheckedPaper, ...]
    grid: int  # each variable ran from -grid to grid, unless a result's notes say otherwise

    def __repr__(self) -> str:
        return "\n".join(f"{result.verdict:10} {id}" for id, result in self.results.items()) or "no results"

    @property
    def results(self) -> Mapping[str, Result]:
        return {result.id: result for paper in self.papers for result in paper.results}

    @property
    def citations(self) -> Mapping[str, Citation]:
        return {citation.id: citation for paper in self.papers for citation in paper.citations}

    @property
    def status(self) -> int:
        """0: all as expected. 1: something is refuted, undefined or vacuous. 3: something is left open."""
        return min({result.status for result in self.results.values()} - {0}, default=0)

    def graph(self) -> Any:
        """A `networkx.DiGraph` of ids, with an edge from each result or citation to each result that uses it.

        A node has a `title`, a `verdict` and a `kind`: result, erratum or citation.
        """
        import networkx

        graph = networkx.DiGraph()
        for citation in self.citations.values():
            graph.add_node(citation.id, title=citation.title, verdict="cited", kind="citation")
        for result in self.results.values():
            kind = "erratum" if result.erratum else "result"
            graph.add_node(result.id, title=result.title, verdict=result.verdict, kind=kind)
        graph.add_edges_from((used, result.id) for result in self.results.values() for used in result.uses)
        return graph
