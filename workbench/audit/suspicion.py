"""Whether an equation that is no identity was meant for one. Most are definitions, or are being solved."""

from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property

from workbench.audit import wording
from workbench.audit.chains import ARROWS
from workbench.audit.context import is_symbol, symbols
from workbench.audit.links import Document, Link
from workbench.audit.reading import is_known
from workbench.audit.repairs import Repair
from workbench.kernel.algebra import Algebra
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Term, subterms

FEWEST_LEAVES = 6  # numbers, letters and functions in an equation that stands alone; a shorter one is too easily mended


def _is_supposed(link: Link) -> bool:
    """Whether the formula or its sentence ties the link to a condition."""
    chain, formula = link.chain, link.place.formula
    joined = chain.joint in ARROWS or (chain.following is not None and chain.following.joint in ARROWS)
    return joined or link.start in chain.hedged or (not link.relation.leading and wording.is_condition(formula))


def is_asserted(link: Link) -> bool:
    """Whether the document claims the link of all values that the comments allow."""
    declarations, formula = link.place.declarations, link.place.formula
    term = declarations.expand(link.written) if link.written else None
    if not term or not all(x.op != "call" and x.value in declarations.numbers for x in symbols(term)):
        return False
    if link.op == "=" and any(map(is_symbol, term.args)):
        return False
    if link.op in ARROWS:
        return formula.display and not wording.denies(formula) and bool(declarations.assumptions or declarations.case)
    chained = link.previous is not None or link.following is not None
    solved = not chained and wording.speaks_of_solving(formula)
    return (formula.display or chained) and not (_is_supposed(link) or wording.denies(formula) or solved)


class Signs:
    def __init__(self, link: Link, term: Term, bridged: bool, supported: bool, document: Document) -> None:
        """`bridged`: the chain is right again after it. `supported`: a link beside it is confirmed."""
        self.link, self.term, self.bridged, self.supported, self.document = link, term, bridged, supported, document
        self.left, self.right = map(symbols, term.args)
        self.same_symbols = self.left == self.right
        self.long = _leaves(term) >= 2 * FEWEST_LEAVES
        self.computed = supported or link.relation.leading  # it is a step of a calculation

    @cached_property
    def hedged(self) -> bool:
        formula = self.link.place.formula
        return _is_supposed(self.link) or (not self.link.relation.leading and wording.speaks_of_solving(formula))

    def worth_a_look(self) -> bool:
        link, formula = self.link, self.link.place.formula
        if wording.denies(formula) or any(part.op == "mod" for part in subterms(self.term)):
            return False
        for name in link.applied & link.reading.products:  # D(fg) = Df g + f Dg
            if (name[0].isupper() or name[0] in "dδ") and self.document.kinds.shown_as_matrix(
                name, link.place.count
            ) is not False:
                return False
        if not self.left and not self.right:
            worked = any(side.args and (side.op != "neg" or side.args[0].args) for side in self.term.args)
            whole = not any(part.op == "/" for part in subterms(self.term))
            chained = self.computed or link.previous is not None
            return (
                worked
                and not (self.document.modular and whole)
                and (self.bridged or (chained and not _is_supposed(link)) or not self.hedged)
            )
        if self.bridged or self.same_symbols:
            return True
        return (self.left <= self.right or self.right <= self.left) and _leaves(self.term) >= FEWEST_LEAVES

    def meant_as_identity(self, repair: Repair | None) -> bool:
        if not self.left and not self.right:
            return True
        mended = repair is not None and _shape(repair.equation.args[0]) != _shape(repair.equation.args[1])
        if self.bridged:
            return self.same_symbols or repair is not None
        if not self.same_symbols:
            return mended and (self.computed or (not self.hedged and bool(self.left and self.right)))
        if self.computed and self.hedged:
            return mended
        if self.computed:
            return repair is not None or (self.link.relation.leading and self.supported) or self._resembles()
        if self.hedged or self._is_linear_equation():
            return mended and self.long
        return _leaves(self.term) >= FEWEST_LEAVES and (mended if repair else self._resembles())

    def _resembles(self) -> bool:
        """Whether a side has brackets to multiply out, and most terms of the two sides agree once they are."""
        algebra = Algebra()
        bracketed = any(part.op in ("*", "^") and any(x.op == "+" for x in part.args) for part in subterms(self.term))
        with suppress(Undecided):
            left, right = map(algebra.poly, self.term.args)
            shared = sum(right.get(monomial) == c for monomial, c in left.items())
            return bracketed and shared >= 2 and 2 * shared >= max(len(left), len(right))
        return False

    def _is_linear_equation(self) -> bool:
        """In one unknown, and with a solution: what a school book sets as an exercise."""
        algebra = Algebra()
        with suppress(Undecided):
            left, right = map(algebra.poly, self.term.args)
            return len(algebra.atoms) == 1 and max(left.degree, right.degree) == (left - right).degree == 1
        return False


def _leaves(term: Term) -> int:
    return (sum(map(_leaves, term.args)) or 1) + is_known(term)


def _shape(term: Term) -> Hashable:
    """Equal for terms that differ only in the order of summands and factors."""
    parts = [_shape(arg) for arg in term.args]
    return term.op, term.value, tuple(sorted(parts, key=repr) if term.op in ("+", "*") else parts)
