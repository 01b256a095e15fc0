"""A link that fails is wrong only if it was meant to hold for all values, and nothing in the document explains it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from workbench.audit.context.equations import NearbyEquations, StatedEquation, cited, difference, rewritten
from workbench.audit.decide.alternatives import other_meaning
from workbench.audit.decide.intent import IdentitySigns, is_asserted
from workbench.audit.decide.repairs import Repair, RepairSearch
from workbench.audit.decide.samples import Sample, always, digits, simplified, trials, usual_values, value
from workbench.audit.findings import Finding
from workbench.audit.interpret.links import ChainLink, Document
from workbench.audit.interpret.terms import is_symbol, symbols
from workbench.kernel.terms import Term


@dataclass
class FirstPass:
    """What was found of each link by itself."""

    document: Document
    timeout: float
    terms: dict[ChainLink, Term] = field(default_factory=dict)  # with the declared definitions written out
    confirmed: set[ChainLink] = field(default_factory=set)
    refuted: dict[ChainLink, Sample] = field(default_factory=dict)  # by the prover, under the declared hypotheses

    def is_bridged(self, first: ChainLink | None) -> bool:
        """Whether the link and the next both fail, though the first's left side equals the second's right."""
        if not first or not first.following:
            return False
        pair = [self.terms[x] for x in (first, first.following) if x in self.terms and x not in self.confirmed]
        if [term.op for term in pair] != ["=", "="]:
            return False
        outer, fixed = Term("=", pair[0].args[0], pair[1].args[1]), usual_values(first.constants)
        return always(outer, fixed, each=2) and not always(pair[0], fixed, each=2)


class SlipSearch:
    """In one link, with the definitions `used` written out."""

    def __init__(
        self, link: ChainLink, used: Sequence[StatedEquation], known: FirstPass, nearby: NearbyEquations
    ) -> None:
        self.link, self.used, self.known, self.nearby = link, used, known, nearby
        self.term = self._expand(known.terms[link])
        self.hypotheses = link.place.declarations.hypotheses(self.term)
        self.refutation = None if used else known.refuted.get(link)
        self.fixed = usual_values(link.constants)

    def _expand(self, term: Term) -> Term:
        term = self.link.place.declarations.expand(term)
        for equation in self.used:
            term = rewritten(term, equation)
        return term

    def finding(self) -> Finding | None:
        link = self.link
        if self.refutation is not None and is_asserted(link):
            return self._wrong("fails where the comments' hypotheses hold", self._repair(), None)
        if link.op != "=" or self._is_definition():
            return None
        is_supported = not self.known.confirmed.isdisjoint((link.previous, link.following))
        signs = IdentitySigns(
            link, self.term, self.known.document, is_bridged=bool(self._bridge()), is_supported=is_supported
        )
        return self._examine(signs) if signs.may_be_identity() else None

    def _is_definition(self) -> bool:
        link = self.link
        if link.relation.symbol == ":=":
            return True
        if self.used and link.written and is_symbol(link.written.args[0]):  # it may give the name a new value
            return True
        return any(map(is_symbol, self.term.args)) and not self._bridge()

    def _bridge(self) -> ChainLink | None:
        """The first of two failing links, this being one, that have a slip between them."""
        return next(filter(self.known.is_bridged, (self.link, self.link.previous)), None)

    def _examine(self, signs: IdentitySigns) -> Finding | None:
        link, term = self.link, self.term
        found = list(trials(term, self.fixed, self.hypotheses, each=2))
        failure = next((trial.point for trial in found if not trial.holds), None)
        has_no_value = not found and self.refutation is None
        # A step that has no value anywhere is a slip too, if nothing but itself can be the cause.
        is_void_step = has_no_value and signs.is_supported and not self.hypotheses
        if failure is None and self.refutation is None and not is_void_step:
            return None
        if meaning := other_meaning(link, term, self._expand, self.known.timeout):
            return Finding("unconfirmed", f"may hold {meaning}")
        for other, equations in self.nearby.substitutions(link, term, values=not signs.is_algebra):
            if always(other, self.fixed, each=1):
                return Finding("unconfirmed", f"holds with {cited(equations)}")
        # Where the sides differ in their letters, changing a letter would mend too much.
        repair = self._repair(numerical=not signs.has_same_symbols and not signs.is_bridged)
        if not signs.is_identity(repair):
            return None
        if has_no_value:
            return repair and self._wrong("one side has no value where the other has", repair, repair.point)
        if equation := self.nearby.sharing_a_factor(link, term, values=not signs.is_algebra):
            return Finding("unconfirmed", f"may rest on {cited([equation])}, or lead to it")
        return self._at_the_line_between(self._wrong("the sides differ", repair, failure), repair)

    def _at_the_line_between(self, finding: Finding, repair: Repair | None) -> Finding:
        if not (first := self._bridge()):
            return finding
        start, end = first.sides[1][0].start, first.sides[1][-1].end
        return replace(
            finding,
            reason="both links of this line fail, and the expressions before and after it agree",
            line=self.link.source.line(repair.offset if repair and start <= repair.offset <= end else start),
            repeats=first is not self.link,
        )

    def _repair(self, numerical: bool = False) -> Repair | None:
        link, confirmed = self.link, self.known.confirmed
        if self.term.op != "=":
            return None
        # A side that another link confirms is the less likely to be at fault.
        is_right_vouched_for = link.following in confirmed and link.previous not in confirmed
        sides = (0, 1) if is_right_vouched_for or self.known.is_bridged(link.previous) else (1, 0)
        return RepairSearch(link, self.term, self._expand, self.known.timeout).repair(sides, numerical)

    def _wrong(self, reason: str, repair: Repair | None, failure: Sample | None) -> Finding:
        """At a sample where it fails, or else at the prover's counterexample."""
        term = self.term
        point = self.refutation if failure is None else simplified(term, self.hypotheses, failure)
        assert point is not None
        witness = {str(unknown): digits(x) for unknown, x in point.items() if unknown not in self.fixed}
        for name in self.link.written.free if self.link.written else ():
            if name.value not in point and (text := _shown(self._expand(name), point)):  # it has a definition
                witness[name.value] = text
        has_values = not term.args[0].boolean
        left, right = (_shown(side, point) or "undefined" for side in term.args) if has_values else ("", "")
        return Finding(
            "wrong",
            f"{reason}, with {cited(self.used)}" if self.used else reason,
            line=self.link.source.line(repair.offset) if repair else 0,
            witness=dict(sorted(witness.items())),
            values=(left, right) if has_values else None,
            difference=difference(term, self.known.timeout) if term.op == "=" and symbols(term) else None,
            suggestion=(repair.old, repair.new) if repair else None,
            given=tuple(equation.term for equation in self.used),
        )


def _shown(term: Term, point: Sample) -> str | None:
    return None if (x := value(term, point)) is None else digits(x)
