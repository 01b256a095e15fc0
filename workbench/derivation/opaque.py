"""Opaque quantities, computed from the equations that are cited for them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from workbench.derivation.findings import Citation
from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.ledger import cited, contribution
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.terms import TRUE, Claim, Definition, Term, holds, is_integer, substitute, subterms, unfold
from workbench.kernel.values import Point


def opaque_calls(*terms: Term) -> Iterator[Term]:
    """The calls of opaque functions, those that definitions make among them."""
    for term in subterms(*filter(_has_opaque, terms)):
        if term.op == "call":
            if term.value.body is None:
                yield term
            for part in filter(_has_opaque, (term.value.domain, term.value.body or TRUE)):
                yield from opaque_calls(unfold(term, part))


@lru_cache(maxsize=1 << 12)
def _has_opaque(term: Term) -> bool:
    calls = (part.value for part in subterms(term) if part.op == "call")
    return any(f.body is None or _has_opaque(f.body) or _has_opaque(f.domain) for f in calls)


class _Equation(NamedTuple):
    id: str
    hypotheses: tuple[Term, ...]  # like the formula, in the function's own parameters
    formula: Term


class Concrete(NamedTuple):
    claim: Claim  # free of opaque functions, and confined to where their equations apply
    cites: tuple[str, ...]


class Equations:
    """For each opaque function f, the first citation of the form f(x, y, ...) = formula in x, y, ..."""

    def __init__(self, citations: Mapping[str, Claim]) -> None:
        self._about_constants: list[Citation] = []
        self._equations: dict[Definition, _Equation] = {}
        self._replaced: dict[Term, Term] = {}
        self._needs: dict[Term, tuple[list[Term], list[str]] | None] = {}
        for id, claim in citations.items():
            for equation in claim.goal.args if claim.goal.op == "and" else [claim.goal]:
                if equation.op == "=":
                    self._consider(id, claim.hypotheses, *equation.args)
                    self._consider(id, claim.hypotheses, *reversed(equation.args))

    @classmethod
    def cited_in(cls, citations: Iterable[Citation]) -> "Equations":
        # An equation at a constant gives a function one value, and is no formula for it.
        return cls({c.id: Claim(c.hypotheses, c.statement) for c in citations if not c.constants})

    def respecting(self, citations: Iterable[Citation]) -> "Equations":
        """The same equations, for claims whose constants take only the values that these citations allow."""
        other = copy(self)
        other._about_constants = [citation for citation in citations if citation.constants]
        return other

    def constrained(self, claim: Claim) -> Claim | None:
        """The claim, assuming what is cited of its constants. None if that cannot be evaluated at a point."""
        names, premises = {x.value for x in claim.variables}, dict[str, Term]()
        # A citation can tie one constant to another, of which further citations speak.
        while more := [c for c in self._about_constants if c.id not in premises and names & {*c.constants}]:
            for citation in more:
                if citation.quantified or any(opaque_calls(*citation.hypotheses, citation.statement)):
                    return None
                premises[citation.id] = contribution(cited(Claim(citation.hypotheses, citation.statement)), ())
                names.update(citation.constants)
        return Claim((*claim.hypotheses, *premises.values()), claim.goal)

    def _consider(self, id: str, hypotheses: tuple[Term, ...], call: Term, formula: Term) -> None:
        if call.op != "call" or call.value.body or call.value in self._equations:
            return
        arguments = set(call.args)
        plain = len(arguments) == len(call.args) and all(x.op in ("int", "real") for x in arguments)
        closed = all(term.free <= arguments for term in (formula, *hypotheses))
        if plain and closed and call.value not in self._reach(formula, *hypotheses):
            renaming = dict(zip(call.args, call.value.parameters, strict=True))
            whole = (is_integer(x) for x in call.args if x.op == "int")
            partial = [] if definedness(formula) is TRUE else [Term("defined", formula)]  # cited only where it is
            conditions = tuple(substitute(h, renaming) for h in (*whole, *hypotheses, *partial))
            self._equations[call.value] = _Equation(id, conditions, substitute(formula, renaming))

    def _reach(self, *terms: Term) -> set[Definition]:
        """The opaque functions that computing the terms calls for. No equation may lead back to itself."""
        direct = {call.value for call in opaque_calls(*terms)}
        known = (self._equations[f] for f in direct if f in self._equations)
        return direct.union(*(self._reach(equation.formula, *equation.hypotheses) for equation in known))

    def concrete(self, claim: Claim) -> Concrete | None:
        """The claim in a form that can be evaluated, or None if an equation is missing."""
        if (constrained := self.constrained(claim)) is None:
            return None
        hypotheses, cites = list[Term](), list[str]()
        for formula in (*constrained.hypotheses, claim.goal):
            if (needs := self._conditions(formula)) is None:
                return None
            hypotheses += [*needs[0], formula]
            cites += needs[1]
        *kept, goal = map(self._replace, hypotheses)
        return Concrete(Claim(tuple(dict.fromkeys(kept)), goal), tuple(dict.fromkeys(cites)))

    def where_unknown(self, claim: Claim, anywhere: bool) -> tuple[Term, ...] | None:
        """Hypotheses for the points that `concrete` leaves out for want of a value; None if there can be none.

        `anywhere` says that a value is already known to be wanting at every point.
        """
        possible, known = list[Term](), list[Term]()
        for position, formula in enumerate((*claim.hypotheses, claim.goal)):
            if (needs := self._conditions(formula)) is None:
                anywhere = True
                continue
            has_value = [holds(self._replace(condition)) for condition in needs[0]]
            known += has_value
            if position < len(claim.hypotheses):  # which rules a point out only where it can be evaluated
                hypothesis = self._replace(formula)
                possible.append(Term("implies", Term("and", *has_value), hypothesis) if has_value else hypothesis)
        if anywhere:
            return tuple(possible)
        return (*possible, Term("not", Term("and", *dict.fromkeys(known)))) if known else None

    def _conditions(self, term: Term) -> tuple[list[Term], list[str]] | None:
        """Where the equations give the term's opaque calls their values, and which equations those are."""
        if term not in self._needs:
            self._needs[term] = None
            conditions, cites = list[Term](), list[str]()
            for call in opaque_calls(term):
                if call.value not in self._equations or not call.free <= term.free:  # or it is inside a sum
                    return None
                id, hypotheses, formula = self._equations[call.value]
                for part in (*hypotheses, formula):
                    if (needs := self._conditions(part := unfold(call, part))) is None:
                        return None
                    obvious = not part.boolean or any(part is is_integer(x) for x in call.args if x.op == "int")
                    conditions += needs[0] if obvious else [*needs[0], part]
                    cites += [id, *needs[1]]
            self._needs[term] = list(dict.fromkeys(conditions)), list(dict.fromkeys(cites))
        return self._needs[term]

    def _replace(self, term: Term) -> Term:
        if not _has_opaque(term):
            return term
        if term not in self._replaced:
            value = term.value
            if term.op == "call":
                body = value.body or self._equations[value].formula
                value = value._replace(body=self._replace(body), domain=self._replace(value.domain))
            self._replaced[term] = Term(term.op, *map(self._replace, term.args), value=value)
        return self._replaced[term]

    def complete(self, claim: Claim, point: Point) -> Point:
        """The point, with the values that the equations give to the claim's opaque calls."""
        values = dict(point)
        for call in opaque_calls(*claim.hypotheses, claim.goal):
            if (needs := self._conditions(call)) and all(x.value in point for x in call.free):
                with suppress(Undefined, Undecided):
                    if all(evaluate(self._replace(condition), point) for condition in needs[0]):
                        *arguments, value = (evaluate(self._replace(term), point) for term in (*call.args, call))
                        if all(map(is_rational, arguments)):
                            values[call.value.name] = {**values.get(call.value.name, {}), tuple(arguments): value}
        return values
