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
    candidates: dict[Induction, None] = {}
    sizes = {size for x in claim.variables for size in x.free - {x}}
    for n in (v for v in claim.variables if v.op == "int" and v not in sizes):
        for top, bottom in tops:
            if n in top.free:
                (key,) = algebra.poly(n)
                bounds = [p.poly for p in parts if isinstance(p, Constraint) and p.relation == ">="]
                starts = [algebra.term(algebra.poly(n) - bound) for bound in bounds if bound.get(key) == 1]
                start = next(s for s in (*starts, bottom, number(0)) if n not in s.free)
                for step in range(1, MAX_PERIOD + 1 if periodic else 2):
                    candidates[n, start, step] = None
                for delay in (1, 2, 4):
                    candidates[n, Term("+", start, number(delay)), 1] = None
    return iter(candidates)
