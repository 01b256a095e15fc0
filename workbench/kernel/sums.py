"""A normal form for sums and expectations, so that linearity, swapping and tr(A B) = tr(B A) hold by expansion.

A sum is split over `+`, and what does not hold its index is taken out. Nested sums become one, whose indices are named
in a way that does not depend on their order. All of that is true of total values: the total value of a sum is the sum
of those of its summands, and that of a matrix is what `indices` makes it.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, groupby, permutations, product
from math import factorial, prod
from typing import NamedTuple

from workbench.kernel import indices
from workbench.kernel.algebra import Algebra
from workbench.kernel.domains import same_shape
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import ALWAYS, NEVER, ONE, Constraint, Formula, Monomial, Poly, constant, total
from workbench.kernel.terms import Definition, Term, all_of, body_at, compare, number, renamed, substitute, variable

MAX_ORDERS = 720  # in which the indices of one sum are tried
MAX_SHORT = 12  # summands: a range of constant length is written out up to this

Range = tuple[Poly, Poly] | Term  # the first and the last index, or the distribution of an outcome


class Index(NamedTuple):
    variable: Term
    range: Range


class Contraction(NamedTuple):
    """A product of atoms, summed over indices that tie all of them together. No range depends on one of them."""

    indices: tuple[Index, ...]
    product: Poly


class IndexAlgebra(Algebra):
    """Here a quantifier, or a statement about all entries, is an unknown 0 or 1. `index_laws` says what it means."""

    def __init__(self) -> None:
        super().__init__()
        self.contractions: dict[int, Contraction] = {}
        self.brackets: dict[int, Constraint] = {}  # the atoms that are 1 where a constraint holds, and 0 elsewhere
        self.parts: list[frozenset[int]] = []  # of each atom: the atoms in its arguments
        self.depends: list[frozenset[Term]] = []  # of each atom: the variables on which its value depends
        self._renamings: dict[Hashable, Poly] = {}
        self._colours: dict[Hashable, int] = {}

    def variables(self, *polys: Poly | Term) -> frozenset[Term]:
        sets = (x.free if isinstance(x, Term) else self.depends[atom] for x in polys for atom in _atoms_in(x))
        return frozenset[Term]().union(*sets)

    def replaced(self, poly: Poly, values: Mapping[Term, Term]) -> Poly:
        """The polynomial with values for some variables."""
        return total(prod((self._replaced(a, values) for a in m), start=constant(c)) for m, c in poly.items())

    def _replaced(self, atom: int, values: Mapping[Term, Term]) -> Poly:
        own = {x: value for x, value in values.items() if x in self.depends[atom]}
        if (key := (atom, *own.items())) not in self._renamings:
            self._renamings[key] = self.poly(substitute(self.atoms[atom], own)) if own else Poly({(atom,): 1})
        return self._renamings[key]

    def binder(self, index: Index, body: Term) -> Term:
        if isinstance(index.range, Term):
            return Term("E", index.variable, index.range, body)
        return Term("sum", index.variable, *map(self.term, index.range), body)

    def apart(self, contraction: Contraction, taken: Iterable[Term]) -> Contraction:
        """With indices whose names are not among the variables that are taken."""
        used = {*taken, *self.variables(contraction.product), *self._range_variables(contraction.indices)}
        names = {
            old.variable: new
            for old, new in zip(contraction.indices, _names(contraction.indices, "i", used), strict=True)
        }
        renamed_indices = tuple(Index(names[index.variable], index.range) for index in contraction.indices)
        return Contraction(renamed_indices, self.replaced(contraction.product, names))

    def _range_variables(self, over: Iterable[Index]) -> frozenset[Term]:
        return self.variables(*_pieces(tuple(index.range for index in over)))

    # What differs from the algebra of numbers

    def _atom(self, key: Hashable, term: Term, integer: bool = False, bound: Iterable[Term] = ()) -> Poly:
        poly = super()._atom(key, term, integer)
        if len(self.parts) < len(self.atoms):
            pieces = list(_pieces(key))
            self.parts.append(frozenset(atom for x in pieces if isinstance(x, Poly) for atom in chain(*x)))
            self.depends.append(self.variables(*pieces).difference(bound))
        return poly

    def _translate(self, term: Term) -> Formula:
        if term.op == "exists":  # it stops just where the `forall` of the negation does
            return self.formula(Term("not", Term("forall", *term.args[:3], Term("not", term.args[3]))))
        if term.op == "forall" and not self._longer(term):
            return self.constraint(self.poly(Term("indicator", term)), ">")
        if term.op == "differentiable" and term.args[0].op == "matrix" and indices.is_smooth(term):
            x, at, _ = term.args
            fits = all_of(*(Term("defined", part) for part in (at, *x.shape)), same_shape(at, *x.shape))
            return self.formula(all_of(fits, Term("defined", body_at(term, at))))
        return super()._translate(term)

    def _expand(self, term: Term) -> Poly:
        if longer := indices.opened(term):
            return self.poly(longer)
        if term.op == "if":
            chosen = self._bracket(term.args[0])
            return chosen * self.poly(term.args[1]) + (ONE - chosen) * self.poly(term.args[2])
        if term.op == "E":
            return self._sum(Index(term.args[0], term.args[1]), self.poly(term.args[2]))
        if term.op == "sum" and all(self.integral(self.poly(bound)) for bound in term.outside):
            first, last = map(self.poly, term.outside)
            if not (gap := last - first).degree and gap.offset < MAX_SHORT and self._is_defined(term.args[1]):
                places = (Term("+", term.args[1], number(n)) for n in range(int(gap.offset) + 1))
                return total(self.poly(body_at(term, place)) for place in places)
            k = renamed(term.args[0], *term.outside, term)
            return self._sum(Index(k, (first, last)), self.poly(body_at(term, k)))
        if term.op == "det":  # a matrix and its transpose have one determinant
            return self._of_matrix(term, term.args[0], (), either_way=True)
        if term.op == "entry" and term.args[0].op == "power":
            (matrix, exponent), place = term.args[0].args, term.args[1:]
            if self.poly(exponent) == -ONE:
                return self._of_matrix(term, matrix, place)
            # A numeral for the exponent would multiply it out, and that takes more of the matrix than its entries.
            return self._atom(("power", matrix, *map(self.poly, (exponent, *place))), term)
        return super()._expand(term)

    def _is_defined(self, value: Term) -> bool:
        """Only such a term may be put for an index, which always has a value: the summand may ask whether it has."""
        return self.formula(Term("defined", value)) == ALWAYS

    def _of_matrix(self, term: Term, matrix: Term, numbers: Sequence[Term], either_way: bool = False) -> Poly:
        """An atom that depends on a square matrix through its entries alone, however they are written."""
        j = renamed(variable("#column", integer=True), term, i := renamed(variable("#row", integer=True), term))
        entries = frozenset(self.poly(indices.entry(matrix, *at)) for at in [(i, j), (j, i)][: 1 + either_way])
        others = tuple(map(self.poly, (matrix.shape.rows, *numbers)))
        return self._atom((term.op, entries, others, i.value, j.value), term, bound=(i, j))

    def _bracket(self, test: Term) -> Poly:
        formula = self.formula(test)
        if formula in (ALWAYS, NEVER):
            return ONE if formula == ALWAYS else Poly()
        if test.op == "!=":
            return ONE - self._bracket(Term("=", *test.args))
        is_equation = isinstance(formula, Constraint) and formula.relation == "="
        key = frozenset((formula.poly, -formula.poly)) if isinstance(formula, Constraint) and is_equation else formula
        poly = self._atom(("if", key), indices.bracket(test), integer=True)
        if isinstance(formula, Constraint):
            self.brackets.setdefault(next(iter(poly))[0], formula)
        return poly

    # Sums

    def _sum(self, index: Index, summand: Poly) -> Poly:
        summands = []
        for monomial, c in summand.items():
            inside = tuple(atom for atom in monomial if index.variable in self.depends[atom])
            outside = Poly({tuple(atom for atom in monomial if atom not in inside): c})
            summands.append(self.times(outside, self._sum_of_product(index, inside)))
        return total(summands)

    def _sum_of_product(self, index: Index, factors: Monomial) -> Poly:
        kept: list[int] = []
        for position, atom in enumerate(factors):
            if atom in self.brackets and not isinstance(index.range, Term):
                if (only := self._only_index(index.variable, self.brackets[atom])) is not None:
                    return self._at_one_index(index, Poly({(*kept, *factors[position + 1 :]): 1}), only)
                if (throughout := self._throughout(index, self.brackets[atom])) is not None:
                    if not throughout:
                        return Poly()
                    continue
            if not (atom in self.brackets and atom in kept):  # a bracket is its own square
                kept.append(atom)
        if kept:
            return self._contracted(self._merged(index, kept))
        if isinstance(index.range, Term):  # the probabilities add up to 1
            return ONE
        length = index.range[1] - index.range[0] + ONE
        return self._bracket(compare(self.term(length), ">=")) * length

    def _only_index(self, k: Term, test: Constraint) -> Term | None:
        """The one whole value of k at which the test holds, if it is an equation that is linear in k."""
        for sign in (1, -1) if test.relation == "=" else ():
            rest = self.poly(k) - test.poly.scaled(sign)
            if k not in self.variables(rest) and self.integral(rest) and self._is_defined(self.term(rest)):
                return Term("+", self.term(rest))  # never a numeral: see `at_index`
        return None

    def _at_one_index(self, index: Index, summand: Poly, k: Term) -> Poly:
        assert not isinstance(index.range, Term)
        first, last = map(self.term, index.range)
        in_range = self._bracket(compare(first, "<=", k)) * self._bracket(compare(k, "<=", last))
        return in_range * self.replaced(summand, {index.variable: k})

    def _throughout(self, index: Index, test: Constraint) -> bool | None:
        """Whether an inequality holds at every index or at none, if it says how far the index is from an end."""
        assert not isinstance(index.range, Term)
        k, (first, last) = self.poly(index.variable), index.range
        for distance in (k - first, last - k) if test.relation == ">=" else ():
            if not (gap := test.poly - distance).degree and gap.offset >= 0:
                return True
            if not (gap := test.poly + distance).degree and gap.offset < 0:
                return False
        return None

    def _merged(self, index: Index, factors: Sequence[int]) -> Contraction:
        """The sums among the factors become part of this one."""
        over, summand = [index], ONE
        taken = {index.variable, *self._range_variables(over), *self.variables(Poly({tuple(factors): 1}))}
        for atom in factors:
            inner = self.contractions.get(atom)
            inner = inner and self._rectangular(self.apart(inner, taken), index)
            over += inner.indices if inner else ()
            taken.update(x.variable for x in over)
            summand *= inner.product if inner else Poly({(atom,): 1})
        return Contraction(tuple(over), summand)

    def _rectangular(self, inner: Contraction, outer: Index) -> Contraction | None:
        """With ranges that do not depend on the outer index: one that ends at it runs on, and a bracket cuts it off."""
        over, summand = [], inner.product
        for index in inner.indices:
            if outer.variable not in self._range_variables([index]):
                over.append(index)
                continue
            if isinstance(outer.range, Term) or isinstance(index.range, Term):
                return None
            ends = list(index.range)
            for side, end in enumerate(index.range):
                if outer.variable in self.variables(end):
                    if outer.variable in self.variables(shift := end - self.poly(outer.variable)):
                        return None
                    ends[side] = outer.range[side] + shift
                    summand *= self._bracket(compare(index.variable, (">=", "<=")[side], self.term(end)))
            over.append(Index(index.variable, (ends[0], ends[1])))
        return Contraction(tuple(over), summand)

    def _contracted(self, contraction: Contraction) -> Poly:
        """Its atom. The indices are put in the order that gives the least key, among those that keep the colours'."""
        over, summand = contraction
        colours = {index: self._colour(index, contraction) for index in over}
        groups = [list(group) for _, group in groupby(sorted(over, key=colours.__getitem__), colours.__getitem__)]
        if prod(factorial(len(group)) for group in groups) > MAX_ORDERS:
            raise Undecided("a sum with too many indices that look alike")
        free = (self.variables(summand) - {index.variable for index in over}) | self._range_variables(over)
        ordered = list(chain(*groups))
        names = _names(ordered, "#", free)
        orders = (chain(*order) for order in product(*map(permutations, groups)))
        variants = (
            self.replaced(summand, dict(zip((x.variable for x in order), names, strict=True))) for order in orders
        )
        least = Contraction(
            tuple(Index(name, x.range) for name, x in zip(names, ordered, strict=True)), min(variants, key=sorted)
        )
        term = self.term(least.product)
        for index in reversed(least.indices):
            term = self.binder(index, term)
        poly = self._atom(
            ("sum", tuple(x.range for x in ordered), tuple(x.value for x in names), least.product), term, bound=names
        )
        self.contractions.setdefault(next(iter(poly))[0], least)
        return poly

    def _colour(self, index: Index, contraction: Contraction) -> int:
        """A number for all that can be seen of the index when the others are not told apart."""
        if len(contraction.indices) == 1:
            return 0
        marks = {
            x.variable: Term(x.variable.op, value="#this" if x is index else "#other") for x in contraction.indices
        }
        own = (
            self._replaced(atom, marks) for atom in chain(*contraction.product) if index.variable in self.depends[atom]
        )
        return self._colours.setdefault((index.range, prod(own, start=ONE)), len(self._colours))


def _names(over: Sequence[Index], stem: str, taken: Iterable[Term]) -> list[Term]:
    """A variable for each index, the first such names that none of the taken variables has."""
    used = {x.value for x in taken}
    free = (name for n in count(1) if (name := f"{stem} {n}") not in used)
    return [Term(index.variable.op, value=next(free)) for index in over]


def _atoms_in(x: Poly | Term) -> Iterable[int]:
    return [0] if isinstance(x, Term) else chain(*x)


def _pieces(key: object) -> Iterator[Poly | Term]:
    """The polynomials and terms in an atom's key."""
    if isinstance(key, Poly | Term):
        yield key
    elif isinstance(key, tuple | frozenset) and not isinstance(key, Definition):
        for part in key:
            yield from _pieces(part)
