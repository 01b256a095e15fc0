"""Which inductions are worth trying."""

from collections.abc import Iterator

from workbench.kernel.algebra import Algebra
from workbench.kernel.polynomials import Constraint, Junction
from workbench.kernel.terms import Claim, Term, number, subterms
from workbench.prover.functions import is_exponential
from workbench.prover.tableau import Induction

MAX_PERIOD = 12  # of a power's remainders


def inductions(claim: Claim, algebra: Algebra) -> Iterator[Induction]:
    """On each integer in an exponent or a factorial, or atop a sum or binomial, from its lower bound or later."""
    formulas = [algebra.formula(term) for term in (*claim.hypotheses, claim.goal)]
    atoms = list(algebra.atoms)
    tops = [(t.args[2], t.args[1]) for t in atoms if t.op in ("sum", "prod")]
    tops += [(t.args[1], number(0)) for t in atoms if is_exponential(t) or t.op == "member"]
    tops += [(t.args[0], number(0)) for t in atoms if t.op in ("factorial", "binomial")]
    summands = subterms(*(t.args[-1] for t in atoms if t.op == "sum"))
    tops = [(t.args[0], number(0)) for t in summands if t.op == "binomial"] + tops
    parts = [p for f in formulas[:-1] for p in (f.parts if isinstance(f, Junction) and f.kind == "and" else [f])]
    periodic = any(t.op == "floor" for t in atoms) and any(map(is_exponential, atoms))
    sizes = {size for x in claim.variables for size in x.free - {x}}
    limits = {n for t in atoms if t.op in ("sum", "prod") for n in t.args[2].free}
    at_once, delayed = list[Induction](), list[Induction]()
    for n in sorted((v for v in claim.variables if v.op == "int" and v not in sizes), key=lambda v: v not in limits):
        for bottom in (bottom for top, bottom in tops if n in top.free):
            (key,) = algebra.poly(n)
            bounds = [p.poly for p in parts if isinstance(p, Constraint) and p.relation == ">="]
            starts = [algebra.term(algebra.poly(n) - bound) for bound in bounds if bound.get(key) == 1]
            start = next(s for s in (*starts, bottom, number(0)) if n not in s.free)
            steps = (*_moduli(algebra, atoms, n), *range(1, MAX_PERIOD + 1)) if periodic else [1]
            at_once += [(n, start, step) for step in steps]
            delayed += [(n, Term("+", start, number(delay)), 1) for delay in (1, 2, 4)]
    return iter(dict.fromkeys(at_once + delayed))


def _moduli(algebra: Algebra, atoms: list[Term], n: Term) -> list[int]:
    """Those by which the claim itself divides n: a step of another length would lose the remainder."""
    (key,) = algebra.poly(n)
    quotients = (algebra.poly(t.args[0]) for t in atoms if t.op == "floor")
    return [x[key].denominator for x in quotients if x.keys() - {()} == {key} and x[key].denominator <= MAX_PERIOD]
