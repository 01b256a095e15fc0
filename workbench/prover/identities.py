"""The identities behind a proof, for its reader. SymPy has checked each, and the proof as a whole."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import Any, NamedTuple

from workbench.kernel.certificates import Replay
from workbench.kernel.digits import rational
from workbench.kernel.polynomials import NEVER, Formula, Poly, Rational
from workbench.kernel.terms import COMPARISONS, Term, subterms
from workbench.prover.sympy_replay import Quotient, SympyReplay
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
    """Those that a reader needs, if any are `shown`. Raises InternalError unless SymPy's replay succeeds."""
    algebra, sympy = replay.algebra, SympyReplay(replay, certificate)
    if not shown:
        return []
    found = []
    for term in subterms(replay.claim.goal):
        if term.op in COMPARISONS and term in algebra.formulas:
            left, right = term.args
            sympy.confirm(sympy.difference(left, right), difference := algebra.poly(left) - algebra.poly(right))
            residual = Identity(Term("+", left, Term("neg", right)), written(algebra, difference))
            found.append(residual if difference else Identity(left, right))
    writers = cache(partial(written, algebra)), cache(partial(written_formula, algebra))
    for position, line in enumerate(certificate["lines"]):
        if line[0] == "sum" and replay.lines[position].formula == NEVER == sympy.lines[position].formula:
            found.append(_closing(replay, sympy, position, line, *writers))
    return list(dict.fromkeys(found))


def _closing(
    replay: Replay,
    sympy: SympyReplay,
    position: int,
    line: Any,
    write: Callable[[Poly], Term],
    write_formula: Callable[[Formula], Term],
) -> Identity:
    """The sum on a line that closes a case."""
    _, products, multiples = line
    summands: list[tuple[Rational, list[Poly], list[int]]] = [
        *((rational(weight), [replay.poly(root)] * 2, cited) for weight, root, cited in products),
        *((1, [replay.poly(cofactor)], [cited]) for cofactor, cited in multiples),
    ]
    cited = {i: replay.constraint(i) for _, _, lines in summands for i in lines}
    for i, constraint in cited.items():
        sympy.confirm(Quotient(sympy.sign_at(i).poly), constraint.poly)
    left = []
    for weight, own, lines in summands:
        polys = [*own, *(cited[i].poly for i in lines)]
        weight *= prod(p.offset for p in polys if not p.degree)
        left.append(product_of(weight, [write(p) for p in polys if p.degree]))
    top, bottom = sympy.totals[position]
    total = Poly({_monomial(exponents): Fraction(int(c), bottom) for exponents, c in top.items()})
    cases = [write_formula(replay.parts(i, "or")[k]) for i, k in sorted(replay.lines[position].cases)]
    facts = [Term(relation, write(poly), sum_of([])) for poly, relation in dict.fromkeys(cited.values())]
    return Identity(sum_of(left), write(total), tuple(dict.fromkeys(cases)), tuple(facts))


def _monomial(exponents: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(atom for atom, exponent in enumerate(exponents) for _ in range(exponent))
