"""A link that fails is wrong only if it was meant to hold for all values, and nothing in the document explains it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from workbench.audit import excuses, suspicion
from workbench.audit.context import Context, Equation, cited, difference, is_symbol, rewritten, symbols
from workbench.audit.findings import Finding
from workbench.audit.links import Document, Link
from workbench.audit.repairs import Mender, Repair
from workbench.audit.values import NoValue, Sample, Value, always, digits, smaller, trials, value
from workbench.kernel.terms import Term
from workbench.kernel.values import Point
from workbench.notation import number_text


@dataclass
class Record:
    """What the first pass over the links has found."""

    document: Document
    timeout: float
    terms: dict[Link, Term] = field(default_factory=dict)  # with the declared definitions written out
    confirmed: set[Link] = field(default_factory=set)
    refuted: dict[Link, Point] = field(default_factory=dict)  # by the prover, under the declared hypotheses

    def is_bridged(self, first: Link | None) -> bool:
        """Whether the link and the next both fail, though the first's left side equals the second's right."""
        if not first or not first.following:
            return False
        pair = [self.terms[x] for x in (first, first.following) if x in self.terms and x not in self.confirmed]
        if [term.op for term in pair] != ["=", "="]:
            return False
        outer = Term("=", pair[0].args[0], pair[1].args[1])
        return always(outer, first.constants, each=2) and not always(pair[0], first.constants, each=2)


class Inquiry:
    """Into one link, with the definitions `used` written out."""

    def __init__(self, link: Link, used: Sequence[Equation], record: Record, context: Context) -> None:
        self.link, self.used, self.record, self.context = link, used, record, context
        self.term = self._expand(record.terms[link])
        self.hypotheses = link.place.declarations.hypotheses(self.term)
        self.refutation = None if used else record.refuted.get(link)

    def _expand(self, term: Term) -> Term:
        term = self.link.place.declarations.expand(term)
        for equation in self.used:
            term = rewritten(term, equation)
        return term

    def finding(self) -> Finding | None:
        link, term = self.link, self.term
        if self.refutation is not None and suspicion.is_asserted(link):
            return self._wrong("fails where the comments' hypotheses hold", self._repair(), None)
        defining = link.relation.symbol == ":=" or (self.used and link.written and is_symbol(link.written.args[0]))
        if link.op != "=" or defining or (any(map(is_symbol, term.args)) and not self._bridge()):
            return None
        supported = not self.record.confirmed.isdisjoint((link.previous, link.following))
        signs = suspicion.Signs(link, term, bool(self._bridge()), supported, self.record.document)
        return self._examine(signs) if signs.worth_a_look() else None

    def _bridge(self) -> Link | None:
        """The first of two failing links, this being one, that have a slip between them."""
        return next(filter(self.record.is_bridged, (self.link, self.link.previous)), None)

    def _examine(self, signs: suspicion.Signs) -> Finding | None:
        link, term, constants = self.link, self.term, self.link.constants
        found = list(trials(term, constants, self.hypotheses, each=2))
        failure = next((trial.point for trial in found if not trial.holds), None)
        if failure is None and self.refutation is None and (found or self.hypotheses or not signs.supported):
            return None
        if excuse := (
            excuses.other_reading(link, term, self._expand)
            or excuses.partly(term, constants)
            or excuses.inexact(link, term)
        ):
            return Finding("unconfirmed", f"may hold {excuse}")
        # That x = 0 somewhere nearby explains an equation being solved, but hardly a step in the midst of algebra.
        values = not (signs.bridged or ((signs.computed or signs.long) and signs.same_symbols and term.free))
        for other, equations in self.context.substitutions(link, term, values):
            if always(other, constants, each=1):
                return Finding("unconfirmed", f"holds with {cited(equations)}")
        repair = self._repair(numerical=not signs.same_symbols and not signs.bridged)
        if not signs.meant_as_identity(repair):
            return None
        if not found and self.refutation is None:
            return repair and self._wrong("one side has no value where the other has", repair, repair.point)
        if equation := self.context.sharing_a_factor(link, term, values):
            return Finding("unconfirmed", f"may rest on {cited([equation])}, or lead to it")
        finding = self._wrong("the sides differ", repair, failure)
        if not (first := self._bridge()):
            return finding
        start, end = first.sides[1][0].start, first.sides[1][-1].end
        return replace(
            finding,
            reason="both links of this line fail, and the expressions before and after it agree",
            line=link.source.line(repair.offset if repair and start <= repair.offset <= end else start),
            repeats=first is not link,
        )

    def _repair(self, numerical: bool = False) -> Repair | None:
        link, confirmed = self.link, self.record.confirmed
        if self.term.op != "=":
            return None
        # A side that another link confirms is the less likely to be at fault.
        left = (link.following in confirmed and link.previous not in confirmed) or self.record.is_bridged(link.previous)
        mender = Mender(link, self.term, self._expand, self.record.timeout)
        return mender.repair((0, 1) if left else (1, 0), numerical)

    def _wrong(self, reason: str, repair: Repair | None, failure: Sample | None) -> Finding:
        term, point = self.term, dict[str, Value]()
        if failure is not None:
            point = smaller(term, self.hypotheses, failure)
            witness = {name: digits(x) for name, x in point.items() if name not in self.link.constants}
        else:
            point = {name: Fraction(x) if isinstance(x, int) else x for name, x in (self.refutation or {}).items()}
            witness = {name: number_text(x) for name, x in (self.refutation or {}).items()}
        for name in self.link.written.free if self.link.written else ():
            if name.value not in point and (text := _shown(self._expand(name), point)):
                witness[name.value] = text
        left, right = (None if side.boolean else _shown(side, point) for side in term.args)
        return Finding(
            "wrong",
            reason + f", with {cited(self.used)}" * bool(self.used),
            line=self.link.source.line(repair.offset) if repair else 0,
            witness=dict(sorted(witness.items())),
            values=(left or "undefined", right or "undefined") if (left and right) or failure is not None else None,
            difference=difference(term, self.record.timeout) if term.op == "=" and symbols(term) else None,
            suggestion=(repair.old, repair.new) if repair else None,
            given=tuple(equation.term for equation in self.used),
        )


def _shown(term: Term, point: Mapping[str, Value]) -> str | None:
    with suppress(NoValue, KeyError):
        return digits(value(term, point))
    return None
