"""What the text has last set each name equal to, whether or not it calls that a definition."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from workbench.audit.context import prose
from workbench.audit.context.equations import BEFORE, MAX_DEFINITIONS, StatedEquation, instance, names_in, rewritten
from workbench.audit.interpret.links import ChainLink
from workbench.audit.interpret.operations import (
    CALCULUS,
    DERIVATIVES,
    MOMENTS,
    Operation,
    kind_of,
    likeliest_variable,
    opaque_call,
    operation,
    operations_in,
    unbound,
)
from workbench.audit.interpret.sorts import SortEvidence
from workbench.audit.interpret.terms import is_symbol, name_of, put_in, rebuilt, symbols
from workbench.kernel.terms import ZERO, Term, subterms, variable
from workbench.notation.limits import Gauge

Rewriting = tuple[Term, list[StatedEquation]]


class LatestDefinitions:
    def __init__(self, terms: Mapping[ChainLink, Term]) -> None:
        self._by_name: dict[str, list[StatedEquation]] = defaultdict(list)
        for link, term in terms.items():
            if term.op == "=" and not link.previous and not link.is_approximate and is_symbol(term.args[0]):
                end = link  # y = A = B leaves y as B
                while (step := end.following) and step in terms and step.op == "=" and not step.is_approximate:
                    end = step
                self._by_name[name_of(term.args[0])].append(
                    StatedEquation(link, Term("=", term.args[0], terms[end].args[1]), end)
                )

    def _earlier(self, name: str, link: ChainLink) -> list[StatedEquation]:
        """In its section, the nearest first."""
        found = self._by_name.get(name, [])
        end = bisect_left(found, (link.place.count, link.start), key=lambda x: (x.order, x.link.start))
        return [
            x
            for x in reversed(found[max(0, end - 6) : end])
            if x.link.chain is not link.chain and x.link.place.section == link.place.section
            if link.place.count - x.order <= BEFORE
        ]

    def has_any(self, name: str, link: ChainLink) -> bool:
        return bool(self._earlier(name, link))

    def of(self, symbol: Term, link: ChainLink) -> StatedEquation | None:
        own = self._as_stated(symbol, link)
        derived = self._derivative(symbol, link) if name_of(symbol).endswith("'") else None
        is_being_given = link.written is not None and link.written.args[0] is symbol
        return derived if derived and (is_being_given or not own or own.order < derived.order) else own

    def _as_stated(self, symbol: Term, link: ChainLink) -> StatedEquation | None:
        for equation in self._earlier(name_of(symbol), link):
            head, body = equation.term.args
            if head.op != "call" or symbol.op != "call":
                return equation if head is symbol and symbol not in body.free else None
            if len(head.args) != len(symbol.args) or prose.is_being_solved(equation.link.place.formula):
                return None
            if general := instance(equation, symbol):
                return general
            if head is symbol:
                return equation if symbol not in subterms(body) else None
            if head.free:
                return None
        return None

    def _derivative(self, symbol: Term, link: ChainLink) -> StatedEquation | None:
        """f'(a) or y', from the formula for f or y."""
        plain = name_of(symbol)[:-1]
        heads = [x.term.args[0] for x in self._earlier(plain.rstrip("'"), link) if x.term.args[0].free][:1]
        if not heads or len(heads[0].args) != len(symbol.args) or len(symbol.args) > 1:
            return None
        lower = opaque_call(plain, *heads[0].args) if symbol.args else Term(symbol.op, value=plain)
        if not (equation := self.of(lower, link)):
            return None
        body = equation.term.args[1]
        x = heads[0].args[0] if symbol.args else likeliest_variable(body.free)
        if not x or x.op != "real" or x not in body.free or (not symbol.args and x.value not in "xt"):
            return None
        slope = operation(Operation.DERIVATIVE, x, body)
        at_argument = operation(Operation.AT, x, *symbol.args, slope) if symbol.args not in ((), (x,)) else slope
        return equation._replace(term=Term("=", symbol, at_argument))

    def with_dependences(self, link: ChainLink, term: Term, sorts: SortEvidence) -> Term:
        """After q = 1 - p, q is no constant under d/dp, nor under an integral or a sum over p. It becomes q(p).

        So does a letter that the text shows to vary with p, or that has p in its subscript.
        """
        moving = _moving_names(term)
        for y in [y for y in term.free if y.op == "real" and y.value not in moving] if moving else ():
            plain = y.value.rstrip("'")
            shown = {x for x in moving if sorts.may_vary(plain, x, link.place.count)} | _subscripts(plain)
            if names := sorted(self._ingredients(plain, link, shown) & moving):
                term = put_in(term, y, opaque_call(y.value, *(variable(name, integer=False) for name in names)))
        return rebuilt(term, partial(_with_its_parameters, moving=moving)) if moving else term

    def _ingredients(self, name: str, link: ChainLink, found: set[str]) -> set[str]:
        """Adds the names in its definition, and in theirs. One may follow the link, after "where"."""
        following = (x for x in self._by_name.get(name, ()) if 0 < x.order - link.place.count <= 3)
        trailing = (x for x in following if prose.defines(x.link.place.formula))
        if equation := self._as_stated(variable(name, integer=False), link) or next(trailing, None):
            body = rebuilt(equation.term.args[1], lambda part: ZERO if kind_of(part) in MOMENTS else part)
            for other in {x.value for x in unbound(body)} - found:
                found.add(other)
                self._ingredients(other, link, found)
        return found

    def rewritings(self, link: ChainLink, term: Term) -> Iterator[Rewriting]:
        """With more and more names written out: first those that only one side has, since the author put those in.

        Algebra in the same letters on both sides is left as it is: at x = 0 or at a = b, too many slips hold.
        """
        used, seen = list[StatedEquation](), set[Term]()
        while len(used) < MAX_DEFINITIONS:
            left, right = map(symbols, term.args)
            passed = seen | _variables_of_operations(term)
            names = [x for x in names_in(term) if x not in passed]
            found = [(x, equation) for x in names if (equation := self.of(x, link))]
            found = [(x, e) for x, e in found if x not in left & right or not _is_a_special_case(e.term.args[1])]
            if not used and not operations_in(term):
                found = [(x, e) for x, e in found if x not in left & right or operations_in(e.term)]
            if not found:
                return
            name, equation = max(found, key=lambda pair: (pair[0] not in left & right, pair[1].order))
            seen.add(name)
            if not any(x.term.args[0] in equation.term.args[1].free for x in used):
                term = Gauge().check(rewritten(term, equation))
                used.append(equation)
                yield term, list(used)


def _subscripts(name: str) -> set[str]:
    """The letters in them. An accent is spelled as a word."""
    return set(re.sub("[a-z]{3,}", "", name.partition("_")[2]))


def _with_its_parameters(term: Term, moving: set[str]) -> Term:
    """p_θ(x) is a function of θ too."""
    if term.op != "call" or kind_of(term):
        return term
    names = sorted(_subscripts(name_of(term)) & moving - {x.value for x in term.free})
    return opaque_call(name_of(term), *term.args, *(variable(x, integer=False) for x in names)) if names else term


def _is_a_special_case(term: Term) -> bool:
    return is_symbol(term) or (not operations_in(term) and all(x.value in ("e", "π") for x in symbols(term)))


def _variables_of_operations(term: Term) -> set[Term]:
    """A definition may be put in for the variable of an antiderivative, and for no other."""
    kinds = (*DERIVATIVES, Operation.INTEGRAL, Operation.LIMIT, Operation.AT, Operation.SERIES, Operation.OVER_SET)
    return {part.args[0] for part in subterms(term) if kind_of(part) in kinds}


def _moving_names(term: Term) -> set[str]:
    """Those by which it differentiates, integrates or sums, and the capitals of which it takes expectations."""
    parts = list(subterms(term))
    bound = [part.args[0] for part in parts if part.operator.unrolled or kind_of(part) in CALCULUS]
    random = [x for part in parts if kind_of(part) in MOMENTS for x in part.free if x.value[0].isupper()]
    return {x.value for x in (*bound, *random) if x.operator.variable}


def restates(link: ChainLink, used: Sequence[StatedEquation]) -> bool:
    """Whether the link says again what the one definition said, as a proof does of its theorem: that checks neither.

    The next line of a calculation does check the one above, unless it is a copy.
    """
    assert link.written
    other = used[0].link
    if used[1:] or not other.written or other.written.args[0] not in link.written.args:
        return False
    return not follows_directly(other, link) or used[0].term.args[1] in link.written.args


def follows_directly(earlier: ChainLink, link: ChainLink) -> bool:
    is_displayed = earlier.place.formula.display and link.place.formula.display
    return is_displayed and link.place.count - earlier.place.count <= 1
