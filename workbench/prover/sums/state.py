"""What a search in indices knows: the kernel's normal form, and which facts of a branch bear on its goal."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any, TypeVar, cast

from workbench.kernel import index_laws
from workbench.kernel.indices import entry
from workbench.kernel.polynomials import ALWAYS, ONE, Constraint, Formula, Junction, Monomial, Poly
from workbench.kernel.sums import Contraction, Index, IndexAlgebra
from workbench.kernel.terms import Term, number, spelled_out, subterms, unfold, variable
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget
from workbench.prover.division import atoms_of, isolated, monomial
from workbench.prover.facts import Case, Deduction, Fact

T = TypeVar("T")

# What a tactic returns when it has added its facts to the branch itself.
PROGRESS = Fact(ALWAYS)
# Values that are looked up at some indices, or at an outcome, in what their first argument names.
LOOKED_UP = ("member", "entry", "drawn", "direction", "cholesky", "eigenvalue")


class IndexDeduction(Deduction, IndexAlgebra):
    laws = index_laws.LAWS

    def __init__(self, budget: Budget, formulas: Sequence[Term]) -> None:
        super().__init__(budget)
        self.claimed, self.written = tuple(formulas), _written(formulas)
        self._cache: dict[Hashable, Any] = {}
        self.lemmas: dict[Formula, list[Fact]] = {}
        self.analysed: set[Term] = set()  # in vain

    def certificate(self, contradiction: Fact, induction: Any = None) -> dict[str, Any]:
        return super().certificate(contradiction, induction) | {"in indices": True}

    def cached(self, function: Callable[[IndexDeduction, Any], T], argument: Hashable) -> T:
        if (function, argument) not in self._cache:
            self._cache[function, argument] = function(self, argument)
        return cast(T, self._cache[function, argument])

    def is_ground(self, *polys: Poly) -> bool:
        """Whether they have a value by themselves, outside any sum."""
        return not any(x.value.startswith("#") for x in self.variables(*polys))

    def is_a_root(self, atom: int) -> bool:
        term = self.atoms[atom]
        return term.op == "^" and term.args[1] is number(Fraction(1, 2))

    def inside(self, atoms: Iterable[int]) -> list[int]:
        """The atoms, and all those in their arguments."""
        found = dict.fromkeys(atoms)
        pending = list(found)
        for atom in pending:
            term = self.atoms[atom]
            # The entries of an inverse are letters of their own.
            if term.op not in ("indicator", "det") and not (term.op == "entry" and term.args[0].op == "power"):
                new = sorted(self.parts[atom] - found.keys())
                found |= dict.fromkeys(new)
                pending += new
        return pending

    def letters(self, *atoms: int) -> set[object]:
        """The sequences, matrices and random variables that they are made of."""
        return set[object]().union(*(self.cached(_letters, atom) for atom in atoms))

    def opened(self, factors: Monomial, taken: Iterable[Term] = ()) -> Contraction:
        """A product of atoms as one sum, over the indices of all the sums among them."""
        over, summand = list[Index](), ONE
        used = {*taken, *self.variables(monomial(*factors))}
        for atom in factors:
            inner = self.apart(self.contractions[atom], used) if atom in self.contractions else None
            over += inner.indices if inner else ()
            used.update(index.variable for index in over)
            summand *= inner.product if inner else monomial(atom)
        return Contraction(tuple(over), summand)

    def summed(self, over: Sequence[Index], summand: Poly) -> Term:
        term = self.term(summand)
        for index in reversed(over):
            term = self.binder(index, term)
        return term


class IndexBranch(Branch):
    deduction: IndexDeduction

    def __init__(self, deduction: IndexDeduction, levels: Sequence[Any]) -> None:
        super().__init__(deduction)
        self.levels = levels  # the tactics here, then those for a lemma, for a lemma's lemma, and so on
        self.passed: frozenset[int] = frozenset()  # sums whose summands are being looked at in their place
        self.earlier = 0  # how many of the solved equations belong to an enclosing goal
        self.goal: Term | None = None  # as it is written, if the branch denies a part of the claim
        self.lemmas = self.rewrites = 0
        self.cases: frozenset[Case] = frozenset()  # those that its facts suppose
        self.outdated: frozenset[int] = frozenset()  # the sums that an equation is to be solved for, if it can be

    def copy(self) -> IndexBranch:
        other = super().copy()
        assert isinstance(other, IndexBranch)
        return other

    def assume(self, fact: Fact) -> None:
        self.cases |= fact.cases
        super().assume(fact)

    def rounds(self, task: Hashable, most: int) -> int:
        """Count one more round of a task. Returns how many there were before, up to `most`."""
        return next((n for n in range(most) if self.first_time(("round", task, n))), most)

    def is_about_indices(self, poly: Poly) -> bool:
        """Whether it says only where an index lies, or whether a quantifier holds."""
        return poly.degree <= 1 and all(self.deduction.cached(_counts, atom) for atom in atoms_of(poly))

    def aims(self) -> Iterator[Constraint]:
        """What the goal's denial says of numbers. The relation `!=` stands for a pair of alternatives."""
        facts = (*self.constraints, *(fact for _, fact in self.solved[self.earlier :]))
        found = [Constraint(fact.poly, fact.relation) for fact in facts if fact.urgent]
        found += [Constraint(p, "!=") for fork in self.forks if fork.fact.urgent and (p := nonzero(fork.view))]
        return (aim for aim in found if self.passed.isdisjoint(chain(*aim.poly)))

    def relevant(self, steps: int = 0) -> list[int]:
        """The atoms in the aims and inside those; then those of the facts that are so many steps away."""
        deduction = self.deduction
        found = dict.fromkeys(deduction.inside(atoms_of(*(aim.poly for aim in self.aims()))))
        others = [fact.poly for fact in (*self.constraints, *(fact for _, fact in self.solved))] if steps else []
        others = [poly for poly in others if self.passed.isdisjoint(chain(*poly))]
        for _ in range(steps):
            shared = {atom for atom in found if atom not in deduction.integers}
            near = (poly for poly in others if not shared.isdisjoint(chain(*poly)))
            found |= dict.fromkeys(deduction.inside(atoms_of(*near)))
        return list(found)

    def sums(self, steps: int = 0) -> list[int]:
        """The relevant sums that have a value by themselves."""
        deduction = self.deduction
        return [x for x in self.relevant(steps) if x in deduction.contractions and deduction.is_ground(monomial(x))]

    def all_sums(self) -> list[int]:
        deduction = self.deduction
        atoms = (x for x in deduction.inside(self.atoms) if x in deduction.contractions and x not in self.passed)
        return [x for x in atoms if deduction.is_ground(monomial(x))]

    def current(self, atoms: Iterable[int]) -> list[int]:
        """Those that have not been rewritten."""
        return [atom for atom in atoms if atom not in self.outdated]

    def truth(self, atom: int) -> bool | None:
        """Of the statement that an indicator stands for, if the branch has settled it."""
        value = self.reduced(monomial(atom))
        if not value.degree:
            return value.offset > 0
        return True if self.positive(value) else False if self.not_negative(-value) else None

    def statements(self, truth: bool) -> list[Term]:
        """The quantifiers, and the statements about matrices, that are known to hold or to fail."""
        atoms = self.deduction.atoms
        return [atoms[x].args[0] for x in self.atoms if atoms[x].op == "indicator" and self.truth(x) is truth]

    def definite(self, truth: bool = True) -> list[Term]:
        """Those of them that are `psd` or `pd`."""
        return [statement for statement in self.statements(truth) if statement.op in ("psd", "pd")]

    def _unknown(self, poly: Poly) -> int | None:
        """The sum that is being rewritten; else a variable that merely names a sum; else the largest sum."""
        deduction, candidates = self.deduction, isolated(poly)
        sums = [atom for atom in candidates if atom in deduction.contractions]
        if outdated := self.outdated.intersection(candidates):
            return min(outdated)
        names = [atom for atom in candidates if deduction.atoms[atom].op in ("real", "member", "abs", "max", "min")]
        if names and not deduction.contractions.keys().isdisjoint(atoms_of(poly)):
            aimed_at = set(atoms_of(*(aim.poly for aim in self.aims())))
            return max(names, key=lambda atom: (atom in aimed_at, atom))
        if sums:
            return max(sums, key=lambda atom: (deduction.contractions[atom].product.degree, atom))
        return super()._unknown(poly)


def _counts(deduction: IndexDeduction, atom: int) -> bool:
    """A whole power gives way to its floor, and is no index for that."""
    op = deduction.atoms[atom].op
    if op == "floor":
        return all(deduction.atoms[part].op != "^" for part in deduction.parts[atom])
    return op in ("int", "witness", "gap", "indicator")


def _letters(deduction: IndexDeduction, atom: int) -> set[object]:
    terms = (deduction.atoms[part] for part in deduction.inside([atom]))
    heads = {term.args[0] for term in terms if term.op in LOOKED_UP}
    i, j = (variable(name, integer=True) for name in ("#row", "#column"))
    # One inverse can be written in many ways.
    return {deduction.poly(entry(x.args[0], i, j)) if x.op == "power" else x for x in heads}


def _written(formulas: Sequence[Term]) -> list[Term]:
    """The parts of the formulas that no binder has a hold on, with definitions and abbreviations opened."""
    free = frozenset[Term]().union(*(formula.free for formula in formulas))
    found, pending = dict[Term, None](), list(formulas)
    for formula in pending:
        for term in (term for term in subterms(formula) if term not in found and term.free <= free):
            found[term] = None
            pending += filter(
                None, [unfold(term, term.value.body) if term.op == "call" and term.value.body else spelled_out(term)]
            )
    return list(found)


def nonzero(formula: Formula) -> Poly | None:
    """p, if the formula says p > 0 or p < 0."""
    match formula:
        case Junction("or", (Constraint(p, ">"), Constraint(q, ">"))) if not p + q:
            return p
    return None


def constraints_in(formula: Formula) -> Iterator[Constraint]:
    if isinstance(formula, Constraint):
        yield formula
    else:
        yield from chain(*map(constraints_in, formula.parts))
