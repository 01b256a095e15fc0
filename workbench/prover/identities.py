"""SymPy's check of a proof: all the polynomial algebra in it, expanded again without the kernel's arithmetic."""

from functools import cache, partial
from math import prod
from typing import Any, NamedTuple

from workbench.errors import InternalError
from workbench.kernel.algebra import Algebra
from workbench.kernel.certificates import Replay
from workbench.kernel.polynomials import NEVER, ONE, Poly, total
from workbench.kernel.storage import rational
from workbench.kernel.terms import COMPARISONS, Term, subterms, unfold
from workbench.prover.writing import product_of, sum_of, written, written_formula


class Identity(NamedTuple):
    """left = right as polynomials: SymPy has expanded left - right to 0.

    Without `facts`, it expands a comparison of the goal. With them, it closes the case in which `cases` hold: at a
    counterexample all of `facts` would hold, and give the left side a sign that the constant on the right lacks.
    """

    left: Term
    right: Term
    cases: tuple[Term, ...] = ()
    facts: tuple[Term, ...] = ()


def identities(replay: Replay, certificate: Any, shown: bool = True) -> list[Identity]:
    """Those that a reader needs, if any are `shown`. The rest are checked too. Raises InternalError."""
    algebra = replay.algebra
    goal = [term for term in subterms(replay.claim.goal) if term.op in COMPARISONS and term in algebra.formulas]
    expansion = _Expansion(replay)
    for comparison in [term for term in algebra.formulas if term.op in COMPARISONS]:
        for side in comparison.args:
            _confirm(expansion.of_term(side) - expansion.of_poly(algebra.poly(side)))
    found = []
    for left, right in (comparison.args for comparison in goal if shown):
        difference = algebra.poly(left) - algebra.poly(right)
        residual = Identity(Term("+", left, Term("neg", right)), written(algebra, difference))
        found.append(residual if difference else Identity(left, right))
    for position, (rule, *arguments) in enumerate(certificate["lines"]):
        if rule == "sum":
            found += _sum(replay, expansion, position, shown, *arguments)
    return list(dict.fromkeys(found))


def _confirm(residual: Any) -> None:
    if residual != 0:
        raise InternalError(f"SymPy disagrees with the kernel's algebra, by {residual}")


def _sum(
    replay: Replay, expansion: "_Expansion", position: int, shown: bool, products: Any, multiples: Any
) -> list[Identity]:
    lines = replay.lines
    summands = [(rational(weight), [replay.poly(root)] * 2, cited) for weight, root, cited in products]
    summands += [(rational("1"), [replay.poly(cofactor)], [cited]) for cofactor, cited in multiples]
    factors = [(weight, [*polys, *(replay.constraint(i).poly for i in cited)]) for weight, polys, cited in summands]
    result = total(prod(polys, start=ONE).scaled(weight) for weight, polys in factors)
    _confirm(
        sum(prod(map(expansion.of_poly, polys)) * expansion.number(w) for w, polys in factors)
        - expansion.of_poly(result)
    )
    if lines[position].formula != NEVER or not shown:
        return []
    left = [
        product_of(
            weight * prod(p.offset for p in polys if not p.degree), [expansion.written(p) for p in polys if p.degree]
        )
        for weight, polys in factors
    ]
    cases = [expansion.written_formula(replay.parts(i, "or")[k]) for i, k in sorted(lines[position].cases)]
    cited = dict.fromkeys(replay.constraint(i) for _, _, indices in summands for i in indices)
    facts = [Term(relation, expansion.written(poly), sum_of([])) for poly, relation in cited]
    return [Identity(sum_of(left), expansion.written(result), tuple(dict.fromkeys(cases)), tuple(facts))]


@cache
def _ring(size: int) -> Any:
    from sympy import QQ, ring

    return ring([f"x{atom}" for atom in range(size)], QQ)[0]


class _Expansion:
    """Terms in SymPy's polynomial ring over the kernel's atoms."""

    def __init__(self, replay: Replay) -> None:
        self.algebra = replay.algebra
        self.ring = _ring(len(self.algebra.atoms) // 4 * 4 + 4)  # making a ring takes a millisecond, so share them
        self._known: dict[Term | Poly, Any] = {}
        self.written = cache(partial(written, self.algebra))
        self.written_formula = cache(partial(written_formula, self.algebra))

    def number(self, c: Any) -> Any:
        return self.ring.domain(c.numerator, c.denominator)

    def of_poly(self, poly: Poly) -> Any:
        if poly not in self._known:
            atoms = range(self.ring.ngens)
            self._known[poly] = self.ring.dtype({tuple(map(m.count, atoms)): self.number(c) for m, c in poly.items()})
        return self._known[poly]

    def of_term(self, term: Term) -> Any:
        if term not in self._known:
            self._known[term] = self._expand(term)
        return self._known[term]

    def _expand(self, term: Term) -> Any:
        args = term.args
        match term.op if type(self.algebra) is Algebra else None:  # another multiplies by rules of its own
            case "num":
                return self.ring(self.number(term.value))
            case "+":
                return sum(map(self.of_term, args))
            case "*":
                return prod(map(self.of_term, args))
            case "neg":
                return -self.of_term(args[0])
            case "/" if (divisor := self.of_term(args[1])) and divisor.is_ground:
                return self.of_term(args[0]).quo_ground(divisor.LC)
            case "^" if args[1].op == "num" and args[1].value.denominator == 1 and args[1].value > 0:
                return self.of_term(args[0]) ** int(args[1].value)
            case "call" if term.value.body:
                return self.of_term(unfold(term, term.value.body))
        return self.of_poly(self.algebra.poly(term))  # cases, floors and quotients are the kernel's to take out
